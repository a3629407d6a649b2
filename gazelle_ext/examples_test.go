package offload

import (
	"path/filepath"
	"testing"

	"rules_offload/gazelle_ext/internal/gazellebin"
	"rules_offload/tests/bazeltest"
)

func TestExamplesAreCurrent(t *testing.T) {
	examples := &tree{t, filepath.Join(bazeltest.Checkout(), "examples"), gazelle(t, gazellebin.Offload)}
	if output, status := examples.run("-mode=diff"); status != 0 || output != "" {
		t.Errorf("In examples, run \"../bazelw run @rules_offload//gazelle_ext:gazelle\".\n%s", output)
	}
}
