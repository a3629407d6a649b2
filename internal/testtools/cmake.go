package testtools

import (
	"path/filepath"
	"sync"
	"testing"

	"rules_offload/internal/install/conda"
)

// CMake returns a folder that holds cmake and ninja.
func CMake(t testing.TB) string { return filepath.Join(must(t, cmake), "bin") }

var cmake = sync.OnceValues(func() (string, error) {
	specs := []string{"cmake>=3.28", "ninja"}
	return ensure("cmake", specs, func(dir string) error {
		client, err := conda.Find()
		if err != nil {
			return err
		}
		return client.Create(dir, specs...)
	})
})
