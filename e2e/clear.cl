kernel void clear(global int* value) { value[get_global_id(0)] = 0; }
