kernel void run(global ulong* out) {
#pragma unroll
  for (uint dimension = 0; dimension < 4; ++dimension) {
    *out++ = get_global_id(dimension);
    *out++ = get_global_offset(dimension);
    *out++ = get_global_size(dimension);
    *out++ = get_group_id(dimension);
    *out++ = get_num_groups(dimension);
  }
  *out = get_global_linear_id();
}
