/* Included before each CUDA source that clang compiles. */

/* A clang without thread block clusters only warns of this attribute, and builds
   a kernel that would run with no cluster. */
#if !__has_attribute(cluster_dims)
#undef __cluster_dims__
#define __cluster_dims__(...) \
  _Pragma("GCC error \"this clang has no __cluster_dims__: use nvcc, or clang 22 or later\"")
#endif

/* The images go into this section afterwards, and clang omits it from a source that registers nothing. */
#if !defined(__CUDA_ARCH__) && !defined(__CLANG_RDC__)
asm(".pushsection .nv_fatbin, \"a\", @progbits\n.balign 8\n.popsection");
#endif
