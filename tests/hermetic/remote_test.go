package hermetic

import (
	"os"
	"slices"
	"strings"
	"testing"

	"rules_offload/tests/bazeltest"
)

var optimized = []string{"--compilation_mode=opt", pinnedToolchain, noCache}

// options are the documented ones, with this server's address.
func (s *server) options() []string {
	return slices.Concat(documented(s.t, "remote"), optimized, []string{"--remote_executor=grpc://" + s.address, "--jobs=2"})
}

func TestRemoteExecutionGivesTheLocalBytes(t *testing.T) {
	wantLocalBytesRemotely(t, bothVendors)
}

func wantLocalBytesRemotely(t *testing.T, compilers []string) {
	w, s := bazeltest.Shared(t).With("tiny"), startServer(t)
	local := rebuild(t, w, optimized, compilers...)
	remote := rebuild(t, w, append(s.options(), "--noremote_accept_cached"), compilers...)
	wantRunner(t, remote, "remote")
	if paths := differences(local, remote); len(paths) > 0 {
		t.Errorf("these differ:\n%s", strings.Join(paths, "\n"))
	}
	if _, err := os.Stat(w.Bin("tiny/cuda")); !os.IsNotExist(err) {
		t.Errorf("the program was downloaded: %v", err)
	}
}
