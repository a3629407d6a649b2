// Built-ins and loops that clang cannot turn into valid SPIR-V unaided.
kernel void run(global long* numbers) {
  local int count, least, swapped;
  local uint most;
  const int i = get_local_id(0);
  if (i == 0) count = least = swapped = most = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&count);
  atomic_inc(&count);
  atomic_dec(&count);
  atomic_min(&least, -i);
  atomic_max(&most, (uint)-i);
  atomic_xchg(&swapped, 5);
  mem_fence(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i != 0) return;

  const int4 v = (int4)(-3, 1, 2, (int)numbers[7]);
  long squares = 0;
  for (long k = 0; k < numbers[7]; ++k) squares += k * k;
  numbers[0] = count;
  numbers[1] = least;
  numbers[2] = most;
  numbers[3] = swapped;
  numbers[4] = convert_long4(v).x + convert_long(convert_uint(v.y));
  numbers[5] = convert_long(convert_double4(v).x * convert_double(2.5f));
  numbers[6] = 100 * any(v) + 10 * all(v) + all(v.xx);
  numbers[7] = squares;
}
