#pragma once

bool is_prime(uint n);
