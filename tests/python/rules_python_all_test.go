//go:build all

package python_test

import (
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// Bazel 7 is the version for which bazelw has a real rules_python.
func TestPyLibrary(t *testing.T) {
	python := testtools.Python(t)
	w := workspace(t, "python-bazel7", python, `bazel_dep(name = "rules_python", version = "0.40.0")`).Disposable().With("nano", "in_python")
	w.Env = append(w.Env, "USE_BAZEL_VERSION=7")
	w.Must("test", bazeltest.Flag("archs=sm_80"), "--test_env=PATH="+python+"/bin:/usr/bin:/bin", "--aspects=@rules_offload//rules:defs.bzl%offload_check",
		"//in_python:all", "//nano:all")
	vendors[0].testSharedRuntime(t, w)
}
