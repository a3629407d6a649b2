package bitcode

import (
	"math/rand/v2"
	"testing"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// Whatever skim passes over must be sound records to the reader that decodes them, and end at the same bit.
func TestSkimAgreesWithDecoding(t *testing.T) {
	const idWidth = 3
	abbrevs := [][]operand{
		{{literal, 2}, {variable, 6}, {fixed, 4}, {variable, 8}},
		{{fixed, 32}, {variable, 2}, {variable, 17}},
		{{literal, 1}, {variable, 1}},
		{},
	}
	source := rand.NewChaCha8([32]byte{})
	skimmed := 0
	for range 50000 {
		data := make([]byte, 64)
		source.Read(data)
		fast, slow := cursor{r: blob.Of(data)}, stream{cursor: cursor{r: blob.Of(data)}}
		fast.peek()
		fast.skim(idWidth, abbrevs)
		if fast.position > 8*uint64(len(data)) {
			continue // past the end of any block, which walk refuses
		}
		for ; slow.position < fast.position && slow.err == nil; skimmed++ {
			var values []uint64
			if id := slow.bits(idWidth); id == unabbreviated {
				values = append(values, slow.vbr(6))
				for count := slow.vbr(6); count > 0 && slow.err == nil; count-- {
					slow.vbr(6)
				}
			} else if id >= firstAbbrev {
				values, _ = slow.abbreviated(nil, abbrevs[id-firstAbbrev])
			}
			if len(values) == 0 {
				slow.fail()
			}
		}
		if slow.err != nil || slow.position != fast.position {
			t.Fatalf("in %x skim ends at %d, and decoding at %d with %v", data, fast.position, slow.position, slow.err)
		}
	}
	if skimmed < 5000 {
		t.Errorf("only %d records were skimmed", skimmed)
	}
}
