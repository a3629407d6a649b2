/* Included before each CUDA source that clang compiles. */

/* A clang without thread block clusters only warns of this attribute, and builds
   a kernel that would run with no cluster. */
#if !__has_attribute(cluster_dims)
#undef __cluster_dims__
#define __cluster_dims__(...) \
  _Pragma("GCC error \"this clang has no __cluster_dims__: use nvcc, or clang 22 or later\"")
#endif

/* The host pass is compiled around a placeholder. `linkwrapper repoint` then needs the
   symbol of the real images, and another name for the placeholder's section. */
#ifdef OFFLOAD_IMAGE
asm(".globl " OFFLOAD_IMAGE "\n.hidden " OFFLOAD_IMAGE "\n"
    ".pushsection .rodata.offload_placeholder, \"a\", @progbits\n.popsection");
#endif
