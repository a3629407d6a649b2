//go:build all

package hermetic

import (
	"encoding/json"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestRepositoryCacheNeedsNoMirror(t *testing.T) {
	w := bazeltest.Shared(t)
	fetch := []string{"fetch", "--repo=@@rules_offload++offload+offload_sysroot"}
	w.Must(fetch...)

	// A mirror that only lacks the package would be passed over, so this one has a damaged copy.
	var lock struct{ Packages []struct{ Path string } }
	expect.NoError(t, json.Unmarshal([]byte(expect.File(t, bazeltest.Checkout()+"/rules/private/toolkits/locks/sysroot-2.28.json")), &lock))
	w.Write("mirror/"+lock.Packages[0].Path, "damaged")
	offline := append(fetch, "--force", "--repo_env=RULES_OFFLOAD_CONDA_MIRROR=file://"+w.Path("mirror"))
	expect.Contains(t, w.MustFail(append(offline, "--repository_cache="+t.TempDir())...), "wrong checksum for kernel-headers")
	w.Must(offline...)
}
