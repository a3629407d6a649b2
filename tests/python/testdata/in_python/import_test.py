from nano import tiny

assert tiny.name_of_success() == "cudaSuccess"
