#pragma once

long SumOfWeights(int count);
double Norm(double x, double y);
