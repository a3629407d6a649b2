#include "gpu/gpu.h"
template <class A, class B> struct Pair { A a; B b; };
template <class T, int size> __global__ void fill(T* out) { out[size] = T(); }
