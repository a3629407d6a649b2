kernel void run(global long* numbers) {
  if (get_global_id(0) == 3) printf("item %d\n", (int)numbers[3]);
}
