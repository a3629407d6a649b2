/* A clang without thread block clusters only warns of this attribute, and builds
   a kernel that would run with no cluster. */
#if !__has_attribute(cluster_dims)
#undef __cluster_dims__
#define __cluster_dims__(...) \
  _Pragma("GCC error \"this clang has no __cluster_dims__: use nvcc, or clang 22 or later\"")
#endif
