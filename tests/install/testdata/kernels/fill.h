#pragma once

extern "C" const char* Fill();
