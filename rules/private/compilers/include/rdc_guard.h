/* Makes a program that lacks its device link fail to link, on a symbol whose
   name says what to add. A constructor survives --gc-sections. */
#pragma GCC system_header

#ifdef __cplusplus
extern "C"
#else
extern
#endif
const volatile char offload_rdc_library_needs_device_link_or_offload_binary __attribute__((visibility("hidden")));

__attribute__((constructor)) static void offload_require_device_link(void) {
  const char linked = offload_rdc_library_needs_device_link_or_offload_binary;
  (void)linked;
}
