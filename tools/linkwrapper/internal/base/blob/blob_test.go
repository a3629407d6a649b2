package blob

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
)

func expandLZ4(packed string, size int) ([]byte, error) {
	store := NewStore(context.Background())
	defer store.Close()
	data, err := store.Expand(LZ4, Of([]byte(packed)), uint64(size))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(data)
}

// Real fatbins are tested elsewhere. This is longer than the decoder's window, and than what is expanded in memory.
func TestLongLZ4Match(t *testing.T) {
	const extensions = 40000
	const length = 4 + 15 + 255*extensions
	want := strings.Repeat("abc", 1+length/3+1)[:3+length] + "z"
	got, err := expandLZ4("\x3fabc\x03\x00"+strings.Repeat("\xff", extensions)+"\x00\x10z", len(want))
	if err != nil || string(got) != want {
		t.Errorf("got %d bytes, %v; want %d", len(got), err, len(want))
	}
}

func FuzzLZ4(f *testing.F) {
	f.Add("\x3fabc\x03\x00\x01\x10z", uint16(24))
	f.Add("\x10a\x09\x00", uint16(5))
	f.Fuzz(func(t *testing.T, packed string, size uint16) {
		if got, err := expandLZ4(packed, int(size)); err == nil && len(got) != int(size) {
			t.Errorf("got %d bytes, want %d", len(got), size)
		}
	})
}

func TestJoinReadsAcrossParts(t *testing.T) {
	joined := Join(Of([]byte("ab")), Of(nil), Of([]byte("cde")), Of([]byte("f")))
	for start := range uint64(7) {
		for size := range 7 - start {
			if got, err := Read(joined, start, size, "a part"); err != nil || !bytes.Equal(got, []byte("abcdef")[start:][:size]) {
				t.Errorf("%d bytes at %d: got %q, %v", size, start, got, err)
			}
		}
	}
	if _, err := Slice(joined, 2, 1<<64-1, "a part"); err == nil {
		t.Error("a size that overflows was accepted")
	}
}
