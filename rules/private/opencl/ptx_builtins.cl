// The work-item functions for PTX. libclc's read the hardware's grid alone, and so miss global_work_offset.
//
// NVIDIA's OpenCL driver describes the range in the registers %envreg, three at a time for x, y and z, and its own
// compiler reads them as is done here. A range that is too large for one grid is launched in parts.

#define BUILT_IN __attribute__((overloadable, always_inline))
#define READ(name) (size_t)(uint)__nvvm_read_ptx_sreg_##name()
#define BY_DIMENSION(x, y, z, beyond) (dimension == 0 ? READ(x) : dimension == 1 ? READ(y) : dimension == 2 ? READ(z) : beyond)

// clang has no built-in functions for these registers, but LLVM has.
#define DECLARE(name) int __nvvm_read_ptx_sreg_##name(void) __asm__("llvm.nvvm.read.ptx.sreg." #name);
DECLARE(envreg0) DECLARE(envreg1) DECLARE(envreg2)
DECLARE(envreg3) DECLARE(envreg4) DECLARE(envreg5)
DECLARE(envreg6) DECLARE(envreg7) DECLARE(envreg8)

// Of the part that is launched: the ID of its first group, and the global ID of its first work-item.
static size_t first_group(uint dimension) { return BY_DIMENSION(envreg0, envreg1, envreg2, 0); }
static size_t first_item(uint dimension) { return BY_DIMENSION(envreg3, envreg4, envreg5, 0); }

static size_t block(uint dimension) { return BY_DIMENSION(ctaid_x, ctaid_y, ctaid_z, 0); }

// libclc's gives 0 beyond the third dimension.
size_t BUILT_IN get_local_size(uint dimension) { return BY_DIMENSION(ntid_x, ntid_y, ntid_z, 1); }

size_t BUILT_IN get_global_id(uint dimension) {
  return first_item(dimension) + block(dimension) * get_local_size(dimension) + get_local_id(dimension);
}

size_t BUILT_IN get_global_offset(uint dimension) { return first_item(dimension) - first_group(dimension) * get_local_size(dimension); }

size_t BUILT_IN get_group_id(uint dimension) { return first_group(dimension) + block(dimension); }

// A launch that does not set the register has the whole range in its grid.
size_t BUILT_IN get_num_groups(uint dimension) {
  return BY_DIMENSION(envreg6, envreg7, envreg8, 1) ?: BY_DIMENSION(nctaid_x, nctaid_y, nctaid_z, 1);
}

size_t BUILT_IN get_global_size(uint dimension) { return get_num_groups(dimension) * get_local_size(dimension); }

size_t BUILT_IN get_global_linear_id(void) {
  size_t id = 0;
  for (int dimension = 2; dimension >= 0; --dimension) {
    id = id * get_global_size(dimension) + get_global_id(dimension) - get_global_offset(dimension);
  }
  return id;
}
