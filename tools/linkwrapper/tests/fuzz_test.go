package tests

import (
	"context"
	"flag"
	"io"
	"path/filepath"
	"testing"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/examining/occupancy"
	"rules_offload/tools/linkwrapper/internal/examining/resources"
	"rules_offload/tools/linkwrapper/internal/formats/ar"
	"rules_offload/tools/linkwrapper/internal/formats/bitcode"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// fuzzFormat seeds a fuzz test with the real samples whose names match. A parser may refuse its input, but
// must neither panic nor hang, and must accept the samples themselves.
func fuzzFormat(f *testing.F, parse func(*io.SectionReader) error, patterns ...string) {
	// Workers are sent their inputs, and would spend their time making the samples again.
	if flag.Lookup("test.fuzzworker").Value.String() != "true" {
		addSamples(f, parse, patterns)
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = parse(blob.Of(data)) })
}

func addSamples(f *testing.F, parse func(*io.SectionReader) error, patterns []string) {
	files := append([]string{"lone.ltoir", "hungry.cubin", "hungry.linked", "hungry.whole", "hungry.co"}, samples...)
	w := newWork(f, files...)
	for _, file := range files {
		for _, pattern := range patterns {
			if match, _ := filepath.Match(pattern, file); !match {
				continue
			}
			if err := parse(blob.Of(w.read(file))); err != nil {
				f.Errorf("%s: %v", file, err)
			}
			f.Add(w.read(file))
		}
	}
}

func readImage(r *io.SectionReader) error {
	info, err := image.Read(r)
	if err == nil {
		for _, s := range info.Symbols {
			symbol.Demangle(s.Name)
			symbol.Kernel(s.Name)
		}
		var kernels []resources.Kernel
		kernels, err = resources.Read(r, info)
		for _, k := range kernels {
			occupancy.Of(info.Arch, k, 0)
		}
	}
	return err
}

func readContainer(r *io.SectionReader) error {
	store := blob.NewStore(context.Background())
	defer store.Close()
	contents, err := input.Unpack(store, input.Member{Data: r})
	for _, unit := range contents.Units {
		for i := 0; err == nil && i < len(unit.Images); i++ {
			_, err = unit.Images[i].Read()
		}
	}
	return err
}

func FuzzArchive(f *testing.F) {
	fuzzFormat(f, func(r *io.SectionReader) error {
		return ar.NewReader(r).Walk(func(m ar.Member) error {
			if m.Data == nil {
				return nil
			}
			return blob.Copy(io.Discard, m.Data)
		})
	}, "*-a")
}

func FuzzBitcode(f *testing.F) {
	fuzzFormat(f, func(r *io.SectionReader) error {
		if _, err := bitcode.Length(r); err != nil {
			return err
		}
		return readImage(r)
	}, "*.bc")
}

func FuzzDeviceELF(f *testing.F) {
	fuzzFormat(f, readImage, "*.cubin", "*.elf", "*.linked", "*.whole", "*.co")
}
func FuzzPTXAndLTOIR(f *testing.F)   { fuzzFormat(f, readImage, "*.ptx", "*.ltoir") }
func FuzzFatbin(f *testing.F)        { fuzzFormat(f, readContainer, "*fatbin") }
func FuzzBundle(f *testing.F)        { fuzzFormat(f, readContainer, "*bundle") }
func FuzzOffloadBinary(f *testing.F) { fuzzFormat(f, readContainer, "*.binary") }
func FuzzHostObject(f *testing.F)    { fuzzFormat(f, readContainer, "*.o", "*.ho") }
