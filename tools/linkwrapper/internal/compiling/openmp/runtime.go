package openmp

import (
	"bytes"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/shipping/prebuilt"
)

const (
	debianHostRuntime = "libomp.so.5"
	llvmHostRuntime   = "libomp.so"
)

// AdaptRuntime returns a copy of Debian's libomptarget that loads with glibc 2.34, beside libomp under LLVM's own name.
// No build of libomptarget 21 is published for an older glibc.
func AdaptRuntime(library []byte) ([]byte, error) {
	content, err := prebuilt.ForOlderGlibc(blob.Of(library))
	if err != nil {
		return nil, err
	}
	adapted, err := io.ReadAll(content)
	if at := bytes.Index(adapted, []byte(debianHostRuntime+"\x00")); at >= 0 { // the dynamic tables come first in the file
		adapted[at+len(llvmHostRuntime)] = 0
	}
	return adapted, err
}
