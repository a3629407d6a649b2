package testtools

import (
	"sync"
	"testing"

	"rules_offload/internal/install/conda"
)

// Python returns the prefix of Python 3.13, with pybind11, nanobind, pip, wheel, auditwheel and patchelf.
func Python(t testing.TB) string { return must(t, python) }

// PyTorch returns the prefix of Python 3.13 with PyTorch 2.10, built for CUDA 12.9. It is a download of 4 GB.
func PyTorch(t testing.TB) string { return must(t, pytorch) }

var (
	python  = environment("python", "python=3.13", "pybind11=3", "nanobind=2", "pip", "wheel", "auditwheel>=6.6", "patchelf")
	pytorch = environment("pytorch", "pytorch=2.10.0=cuda129_*_py313_*", "cuda-version=12.9")
)

func environment(name string, specs ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		return ensure(name, specs, func(dir string) error {
			client, err := conda.Find()
			if err != nil {
				return err
			}
			return client.WithCUDA("12.9").Create(dir, specs...)
		})
	})
}
