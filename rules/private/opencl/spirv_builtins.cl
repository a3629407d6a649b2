// The built-in functions that clang's SPIR-V back end leaves undefined, or translates to invalid code.
// A program takes only those that it calls.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILT_IN __attribute__((overloadable, always_inline))
#define INSTRUCTION __attribute__((overloadable))

// SPIR-V's scopes and memory semantics.
#define DEVICE 1
#define WORKGROUP 2
#define RELAXED 0x0
#define ACQUIRE 0x2
#define RELEASE 0x4
#define ACQUIRE_RELEASE 0x8
#define WORKGROUP_MEMORY 0x100
#define CROSS_WORKGROUP_MEMORY 0x200

INSTRUCTION void __spirv_MemoryBarrier(int scope, int semantics);

// The instruction takes only constants, and a fence over more memory than was asked for is still right.
#define FENCE(name, order) \
  BUILT_IN void name(cl_mem_fence_flags flags) { __spirv_MemoryBarrier(WORKGROUP, order | WORKGROUP_MEMORY | CROSS_WORKGROUP_MEMORY); }

FENCE(mem_fence, ACQUIRE_RELEASE)
FENCE(read_mem_fence, ACQUIRE)
FENCE(write_mem_fence, RELEASE)

#define ATOMIC(name, instruction, type, space, scope) \
  INSTRUCTION type __spirv_Atomic##instruction(volatile space type*, int, int, type); \
  BUILT_IN type name(volatile space type* p, type value) { return __spirv_Atomic##instruction(p, scope, RELAXED, value); }

#define ATOMICS_IN(prefix, type, sign, space, scope) \
  ATOMIC(prefix##_xchg, Exchange, type, space, scope) \
  ATOMIC(prefix##_min, sign##Min, type, space, scope) \
  ATOMIC(prefix##_max, sign##Max, type, space, scope) \
  BUILT_IN type prefix##_inc(volatile space type* p) { return prefix##_add(p, (type)1); } \
  BUILT_IN type prefix##_dec(volatile space type* p) { return prefix##_sub(p, (type)1); }

#define ATOMICS(prefix, type, sign) ATOMICS_IN(prefix, type, sign, global, DEVICE) ATOMICS_IN(prefix, type, sign, local, WORKGROUP)

ATOMICS(atomic, int, S)
ATOMICS(atomic, uint, U)
ATOMICS(atom, int, S)
ATOMICS(atom, uint, U)
ATOMICS(atom, long, S)
ATOMICS(atom, ulong, U)
ATOMIC(atomic_xchg, Exchange, float, global, DEVICE)
ATOMIC(atomic_xchg, Exchange, float, local, WORKGROUP)

#define CONVERT_VECTOR(to, from) BUILT_IN to convert_##to(from x) { return __builtin_convertvector(x, to); }

#define CONVERT(to, from) \
  BUILT_IN to convert_##to(from x) { return x; } \
  CONVERT_VECTOR(to##2, from##2) \
  CONVERT_VECTOR(to##3, from##3) \
  CONVERT_VECTOR(to##4, from##4) \
  CONVERT_VECTOR(to##8, from##8) \
  CONVERT_VECTOR(to##16, from##16)

#define CONVERT_TO(to) \
  CONVERT(to, char) CONVERT(to, uchar) CONVERT(to, short) CONVERT(to, ushort) CONVERT(to, int) \
  CONVERT(to, uint) CONVERT(to, long) CONVERT(to, ulong) CONVERT(to, float) CONVERT(to, double)

CONVERT_TO(char)
CONVERT_TO(uchar)
CONVERT_TO(short)
CONVERT_TO(ushort)
CONVERT_TO(int)
CONVERT_TO(uint)
CONVERT_TO(long)
CONVERT_TO(ulong)
CONVERT_TO(float)
CONVERT_TO(double)

#define SIGN_TEST(name, operator, type) \
  BUILT_IN int name(type x) { return x < 0; } \
  BUILT_IN int name(type##2 x) { return name(x.s0) operator name(x.s1); } \
  BUILT_IN int name(type##3 x) { return name(x.s01) operator name(x.s2); } \
  BUILT_IN int name(type##4 x) { return name(x.lo) operator name(x.hi); } \
  BUILT_IN int name(type##8 x) { return name(x.lo) operator name(x.hi); } \
  BUILT_IN int name(type##16 x) { return name(x.lo) operator name(x.hi); }

#define SIGN_TESTS(type) SIGN_TEST(any, |, type) SIGN_TEST(all, &, type)

SIGN_TESTS(char)
SIGN_TESTS(short)
SIGN_TESTS(int)
SIGN_TESTS(long)
