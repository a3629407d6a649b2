#pragma once

// How many kernels the libraries have launched. Each was found by its name in code that they had loaded.
extern int launches;
