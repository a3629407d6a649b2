package blob

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// Two files share the one window, and are read in steps and jumps, up to their last byte.
func TestReadsThroughTheWindow(t *testing.T) {
	store := NewStore(context.Background())
	defer store.Close()
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	var contents [2][]byte
	var files [2]*io.SectionReader
	for i := range files {
		contents[i] = make([]byte, 3*readAhead+i)
		source.Read(contents[i])
		path := filepath.Join(t.TempDir(), "file")
		err := os.WriteFile(path, contents[i], 0o666)
		if err == nil {
			files[i], err = store.Open(path)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for n, offset := 0, 0; n < 5000; n++ {
		i, read := n/50%2, Read
		if n%2 == 0 {
			read = Peek
		}
		offset = max(0, offset+random.IntN(4*nearby)-nearby) % len(contents[i])
		size := min(random.IntN(1<<random.IntN(17)), len(contents[i])-offset)
		if got, err := read(files[i], uint64(offset), uint64(size), "it"); err != nil || !bytes.Equal(got, contents[i][offset:][:size]) {
			t.Fatalf("%d bytes at %d are wrong, or %v", size, offset, err)
		}
	}
}

func TestFileThatShrinks(t *testing.T) {
	store := NewStore(context.Background())
	defer store.Close()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, make([]byte, 100), 0o666); err != nil {
		t.Fatal(err)
	}
	file, err := store.Open(path)
	if err == nil {
		err = os.Truncate(path, 50)
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Peek(file, 40, 20, "it"); err == nil {
		t.Error("Peek gave bytes that are gone")
	}
	if err := Copy(io.Discard, Join(file, Of([]byte("more")))); err == nil {
		t.Error("Copy gave bytes that are gone")
	}
}
