package recorder

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
)

// Image is one entry of a container, as the vendor's tool gives it.
type Image struct {
	Kind   string   // elf, ptx or nvvm in a fatbin; in a bundle, the start of the entry's ID
	Arch   string   // sm_80, also for PTX, or gfx90a:xnack-
	Header []string // what cuobjdump says of it, a line each
	File   string   // empty for nvvm, which cannot be extracted
}

// Images has cuobjdump, from the toolkit at the prefix cuda, or clang-offload-bundler unpack a container.
func Images(t testing.TB, cuda, container string) []Image {
	t.Helper()
	data, err := os.ReadFile(container)
	if err != nil {
		t.Fatal(err)
	}
	const fatbinMagic, fatbinHeaderSize = "\x50\xed\x55\xba", 16
	switch {
	case !bytes.HasPrefix(data, []byte(fatbinMagic)):
		return bundleImages(t, container)
	case len(data) == fatbinHeaderSize:
		return nil // cuobjdump refuses an empty fatbin
	}
	return fatbinImages(t, filepath.Join(cuda, "bin/cuobjdump"), container)
}

var (
	fatbinEntry   = regexp.MustCompile(`Fatbin (\w+) code:\n=+\n(arch = (\S+)\n(?:.+\n)*)`)
	extractedFile = regexp.MustCompile(`Extracting (ELF|PTX) file[a-z ]* \d+: (\S+)`)
)

func fatbinImages(t testing.TB, cuobjdump, fatbin string) []Image {
	t.Helper()
	dir := t.TempDir()
	files := map[string][]string{}
	for _, match := range extractedFile.FindAllStringSubmatch(tool(t, dir, cuobjdump, "-all", "-xelf", "all", "-xptx", "all", fatbin), -1) {
		kind := strings.ToLower(match[1])
		files[kind] = append(files[kind], filepath.Join(dir, match[2]))
	}
	var images []Image
	for _, match := range fatbinEntry.FindAllStringSubmatch(tool(t, dir, cuobjdump, "-all", fatbin), -1) {
		image := Image{Kind: match[1], Arch: match[3], Header: strings.Split(strings.TrimSpace(match[2]), "\n")}
		if left := files[image.Kind]; len(left) > 0 {
			image.File, files[image.Kind] = left[0], left[1:]
		}
		images = append(images, image)
	}
	return images
}

func bundleImages(t testing.TB, bundle string) []Image {
	t.Helper()
	dir, bundler := t.TempDir(), filepath.Join(testtools.LLVM(t), "bin/clang-offload-bundler")
	var images []Image
	for n, id := range slices.Sorted(strings.FieldsSeq(tool(t, dir, bundler, "-type=o", "-list", "-input="+bundle))) {
		if kind, arch, isDevice := strings.Cut(id, "-amdgcn-amd-amdhsa--"); isDevice {
			file := filepath.Join(dir, fmt.Sprint(n))
			tool(t, dir, bundler, "-type=o", "-unbundle", "-input="+bundle, "-targets="+id, "-output="+file)
			images = append(images, Image{Kind: kind, Arch: arch, File: file})
		}
	}
	return images
}

var ptxDefinition = regexp.MustCompile(`(?m)^(?:\.visible |\.weak )?(?:\.entry|\.global|\.const)\s(?:\s*\.\w+(?:\(\S+\)| \d+)?)*\s*([\w$]+)`)

// Names lists the symbols that an image defines: by llvm-nm, or for PTX its kernels and variables.
func (i Image) Names(t testing.TB) []string {
	t.Helper()
	if i.File == "" {
		return nil
	}
	if i.Kind != "ptx" {
		return strings.Fields(tool(t, "", filepath.Join(testtools.LLVM(t), "bin/llvm-nm"), "--defined-only", "--format=just-symbols", i.File))
	}
	text, err := os.ReadFile(i.File)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range ptxDefinition.FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func tool(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = dir, &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}
