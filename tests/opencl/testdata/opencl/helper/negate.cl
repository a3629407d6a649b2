kernel void run(global long* numbers) { numbers[get_global_id(0)] *= -1; }
