package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

type file struct {
	data     []byte
	runnable bool
}

func (f file) mode() os.FileMode {
	if f.runnable {
		return 0o755
	}
	return 0o644
}

// A tree holds files by their paths.
type tree map[string]file

// unpack reads the plain files of a tar archive.
func unpack(archive []byte) (tree, error) {
	files := tree{}
	for reader := tar.NewReader(bytes.NewReader(archive)); ; {
		header, err := reader.Next()
		if err == io.EOF {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(reader)
			if err != nil {
				return nil, err
			}
			files[header.Name] = file{data, header.Mode&0o100 != 0}
		}
	}
}

func (t tree) write(dir string) error {
	for name, f := range t {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, f.data, f.mode())); err != nil {
			return err
		}
	}
	return nil
}

// packedAt is every file's time. Some tools take 0 for a file with none.
var packedAt = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// pack returns a compressed tar archive of the files, under one top folder.
func (t tree) pack(top string) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		f := t[name]
		if err := writer.WriteHeader(&tar.Header{Name: top + "/" + name, Mode: int64(f.mode()), Size: int64(len(f.data)), ModTime: packedAt}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), compressor.Close())
	return packed.Bytes(), err
}
