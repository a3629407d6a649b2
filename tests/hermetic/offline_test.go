//go:build all

package hermetic

import (
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestRepositoryCacheNeedsNoMirror(t *testing.T) {
	w := bazeltest.Shared(t)
	fetch := []string{"fetch", "--repo=@@rules_offload++offload+offload_sysroot"}
	w.Must(fetch...)
	offline := append(fetch, "--force", "--repo_env=RULES_OFFLOAD_CONDA_MIRROR=file://"+t.TempDir())
	bazeltest.Contains(t, w.MustFail(append(offline, "--repository_cache="+t.TempDir())...), "cannot download kernel-headers")
	w.Must(offline...)
}
