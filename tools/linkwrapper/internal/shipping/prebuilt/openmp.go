package prebuilt

import (
	"bytes"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

const (
	debianLibomp = "libomp.so.5"
	llvmLibomp   = "libomp.so"
)

// AdaptOpenMPRuntime returns a copy of Debian's libomptarget that loads with glibc 2.34, beside libomp under LLVM's own name.
// No build of libomptarget 21 is published for an older glibc.
func AdaptOpenMPRuntime(library []byte) ([]byte, error) {
	content, err := ForOlderGlibc(blob.Of(library))
	if err != nil {
		return nil, err
	}
	adapted, err := io.ReadAll(content)
	if at := bytes.Index(adapted, []byte(debianLibomp+"\x00")); at >= 0 { // the dynamic tables come first in the file
		adapted[at+len(llvmLibomp)] = 0
	}
	return adapted, err
}
