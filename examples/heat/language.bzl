"""The language of the simulation's libraries."""

# CUDA where the build has an NVIDIA GPU, and otherwise HIP.
CUDA_OR_HIP = select({
    "@rules_offload//rules:has_nvidia": "cuda",
    "//conditions:default": "hip",
})
