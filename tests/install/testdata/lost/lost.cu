template <typename T>
__global__ void OnlyOnTheHost(T* p) { *p = 1; }

extern "C" void Launch(double* p) {
  OnlyOnTheHost<<<1, 1>>>(reinterpret_cast<float*>(p));
#ifndef __CUDA_ARCH__
  OnlyOnTheHost<<<1, 1>>>(p);
#endif
}
