#include <helper.h>

#ifdef OWN
#error a local define has left its library
#endif
#ifdef NEVER
#include <nowhere.h>
#endif

kernel void run(global long* numbers) {
  local long shared[8];
  const size_t i = get_local_id(0);
  Total total = {OFFSET + kSteps[i % 2]};
  add_square(&total, (long)rint(sqrt((float)(numbers[i] * numbers[i]))));
  shared[i] = total.value;
  barrier(CLK_LOCAL_MEM_FENCE);
  numbers[i] = shared[7 - i];
}
