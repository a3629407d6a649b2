__global__ void Middle() {}
