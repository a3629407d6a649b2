#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#pragma omp declare target
extern int bias;
int Weight(int i);
#pragma omp end declare target

#ifdef __cplusplus
}
#endif
