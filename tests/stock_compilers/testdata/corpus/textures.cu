// An array that is written as a surface and read as a texture.
#include "gpu.h"

__global__ void Fill(GPU(SurfaceObject_t) surface) {
  surf2Dwrite(float(threadIdx.x * threadIdx.x), surface, threadIdx.x * sizeof(float), 0);
}

__global__ void Sample(GPU(TextureObject_t) texture, double* out) {
  out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 0.75f, 0.5f);
}

int main() {
  double* out = Start();
  const GPU(ChannelFormatDesc) format = GPU(CreateChannelDesc)<float>();
  GPU(ResourceDesc) resource = {};
  resource.resType = GPU(ResourceTypeArray);
  CHECK(GPU(MallocArray)(&resource.res.array.array, &format, kThreads, 1, GPU(ArraySurfaceLoadStore)));
  GPU(SurfaceObject_t) surface;
  CHECK(GPU(CreateSurfaceObject)(&surface, &resource));
  Fill<<<1, kThreads>>>(surface);

  GPU(TextureDesc) sampling = {};
  sampling.addressMode[0] = sampling.addressMode[1] = GPU(AddressModeClamp);
  sampling.filterMode = GPU(FilterModeLinear);
  GPU(TextureObject_t) texture;
  CHECK(GPU(CreateTextureObject)(&texture, &resource, &sampling, nullptr));
  Sample<<<1, kThreads>>>(texture, out);
  Print("texture", out);
}
