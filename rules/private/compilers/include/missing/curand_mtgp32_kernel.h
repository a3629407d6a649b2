/* clang includes this header of cuRAND in every CUDA source. It is searched for
   last, so that only programs that use cuRAND fetch the real one. */
