//go:build all

package scan

import "testing"

func TestNoMissAgainstClangInManyMore(t *testing.T) {
	compareWithClang(t, 4*len(constructs), 32*len(constructs))
}
