/* clang 21 includes this header in every CUDA source. CUDA 13 has dropped it. */
