__global__ void Lost() {}
