/* Stands in for the file in which nvcc embeds a source's fatbin. It names the
   fatbin by the symbol OFFLOAD_IMAGE, so the host pass need not wait for it. */
#include "fatbinary_section.h"

#define OFFLOAD_PASTE(a, b) a##b
#define OFFLOAD_JOIN(a, b) OFFLOAD_PASTE(a, b)

extern "C" {
extern const unsigned long long OFFLOAD_IMAGE[] __attribute__((visibility("hidden")));

#ifdef __NV_MODULE_ID
/* With RDC the device link refers to the wrapper. Were a shared library to
   export it, a program's own copy would never register its kernels. */
extern const __fatBinC_Wrapper_t OFFLOAD_JOIN(__fatbinwrap, __NV_MODULE_ID) __attribute__((visibility("hidden")));
const __fatBinC_Wrapper_t OFFLOAD_JOIN(__fatbinwrap, __NV_MODULE_ID)
#else
static const __fatBinC_Wrapper_t __fatDeviceText
#endif
    __attribute__((aligned(8), section(FATBIN_CONTROL_SECTION_NAME))) = {FATBINC_MAGIC, FATBINC_VERSION, OFFLOAD_IMAGE, 0};
}
