package prebuilt

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// needing builds a shared library that calls strlen of glibc's first version, and a function of another version.
func needing(t *testing.T, function, version string) []byte {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"libc.c":   "void strlen(void) {} void " + function + "(void) {}",
		"libc.map": "GLIBC_2.2.5 { strlen; }; " + version + " { " + function + "; };",
		"user.c":   "void strlen(void), " + function + "(void); void use(void) { strlen(); " + function + "(); }",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	const gcc = "gcc -shared -fPIC -nostdlib -fno-builtin "
	build := exec.Command("sh", "-ec", gcc+"libc.c -Wl,--version-script=libc.map -o libc.so;"+gcc+"user.c libc.so -o user.so; cat user.so")
	build.Dir = dir
	library, err := build.Output()
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func TestForOlderGlibc(t *testing.T) {
	for _, c := range []struct{ function, version, want string }{
		{"__isoc23_strtol", "GLIBC_2.38", " strtol@GLIBC_2.2.5"},
		{"sqrtf", "GLIBC_2.43", " sqrtf@GLIBC_2.2.5"},
		{"dlopen", "GLIBC_2.34", " dlopen@GLIBC_2.34"},
		{"strlcpy", "GLIBC_2.38", "it needs strlcpy from GLIBC_2.38, which has no older form"},
	} {
		original, got := needing(t, c.function, c.version), ""
		if content, err := ForOlderGlibc(blob.Of(original)); err != nil {
			got = err.Error()
		} else {
			adapted, _ := io.ReadAll(content)
			f, err := elf.NewFile(bytes.NewReader(adapted))
			if err != nil || len(adapted) != len(original) {
				t.Fatalf("%s: %d bytes became %d: %v", c.function, len(original), len(adapted), err)
			}
			symbols, _ := f.ImportedSymbols()
			for _, s := range symbols {
				got += " " + s.Name + "@" + s.Version
			}
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s@%s: got %q, want %q", c.function, c.version, got, c.want)
		}
	}
}

func TestForOlderGlibcRefusesWhatIsCutShort(t *testing.T) {
	library := needing(t, "sqrtf", "GLIBC_2.43")
	for size := 0; size < len(library); size += 97 {
		if _, err := ForOlderGlibc(blob.Of(library[:size])); err == nil {
			t.Errorf("the first %d bytes were accepted", size)
		}
	}
}
