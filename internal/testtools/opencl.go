package testtools

import (
	"path/filepath"
	"sync"
	"testing"

	"rules_offload/internal/install/conda"
)

// PoCL returns the prefix of an OpenCL driver that runs kernels on the CPU. bin holds spirv-val and spirv-dis.
func PoCL(t testing.TB) string { return must(t, pocl) }

// PoCLEnv returns the variables with which a program finds PoCL, and no other driver, and compiles its kernels afresh.
func PoCLEnv(t testing.TB) []string {
	return []string{"OCL_ICD_VENDORS=" + filepath.Join(PoCL(t), "etc/OpenCL/vendors"), "POCL_CACHE_DIR=" + t.TempDir()}
}

var pocl = sync.OnceValues(func() (string, error) {
	// Debian 12's PoCL does not load SPIR-V.
	specs := []string{"pocl-cpu=7.1", "spirv-tools=2024.3"}
	return ensure("pocl", specs, func(dir string) error {
		client, err := conda.Find()
		if err != nil {
			return err
		}
		return client.Create(dir, specs...)
	})
})
