// Package tests runs the built link wrapper on inputs from the real compilers, with the real linkers,
// and judges its outputs with the vendors' tools.
package tests

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"rules_offload/internal/testtools"
)

// shared holds the program and the fixtures, for all tests.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "linkwrapper-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared)
	m.Run()
}

var buildProgram = sync.OnceValue(func() error {
	if out, err := exec.Command("go", "build", "-o", filepath.Join(shared, "bin/linkwrapper"), "..").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return os.CopyFS(filepath.Join(shared, "fixtures"), os.DirFS("testdata/sources"))
})

// shellFunctions shorten the tests' scripts.
const shellFunctions = `set -e
nv() { arch=$1; shift; linkwrapper link --arch "$arch" --linker nvlink -o out "$@"; }
amd() { arch=$1; shift; linkwrapper link --arch "$arch" --linker ld.lld -o out "$@"; }
hip() { clang++ --no-default-config -x hip -DBARE -nogpuinc -nogpulib -O2 -fPIC "$@"; }
hip_device() { hip --offload-device-only --no-gpu-bundle-output -c "$@"; }
cuda() { clang++ --no-default-config -x cuda -DBARE -nogpuinc -nogpulib -O2 -fPIC -w -Xclang -target-sdk-version=12.8 --cuda-path="$TARGET" --ptxas-path="$CUDA/bin/ptxas" "$@"; }
amd_elf() { llc -mcpu=gfx90a -filetype=obj "$@"; }
`

// recipes make a fixture from $S.cu, by the fixture's suffix.
var recipes = map[string]string{
	".ptx":   "nvcc -rdc=true -arch=compute_75 -ptx $S.cu",
	".cubin": "nvcc -rdc=true -arch=sm_80 -cubin $S.cu",
	".ltoir": "nvcc -rdc=true -arch=sm_80 -dlto -ltoir $S.cu",
	".o":     "nvcc -dc -Xcompiler -fPIC -gencode arch=compute_80,code=[sm_80,sm_90] $S.cu",
	".bc":    "hip_device -fgpu-rdc -cuid=$S --offload-arch=gfx90a $S.cu -o $S.bc",
	".ho":    "hip -fgpu-rdc -cuid=$S --offload-arch=gfx90a --offload-arch=gfx1100 -c $S.cu -o $S.ho",
	".whole": "nvcc -arch=sm_90 -cubin $S.cu -o $S.whole",
	".co":    "hip_device --offload-arch=gfx90a $S.cu -o $S.co",

	// These need the fixtures above to be named first.
	".linked":      "nvlink -w -arch=sm_80 $S.cubin -o $S.linked",
	".elf":         "amd_elf $S.bc -o $S.elf",
	".binary":      "clang-offload-packager -o $S.binary --image=file=$S.bc,triple=amdgcn-amd-amdhsa,arch=gfx90a,kind=hip",
	".fatbin":      fatbinRecipe + "fatbin --compress=false",
	".lz4-fatbin":  fatbinRecipe + "lz4-fatbin --compress-all --compress-mode=speed",
	".zstd-fatbin": fatbinRecipe + "zstd-fatbin --compress-all --compress-mode=size",
	".bundle":      bundleRecipe + "bundle",
	".zstd-bundle": bundleRecipe + "zstd-bundle --offload-compress",
	".gnu-a":       "cp $S.cubin " + longName + "; ar rcs $S.gnu-a $S.bc " + longName,
	".bsd-a":       "llvm-ar --format=bsd rcs $S.bsd-a $S.cubin",
}

const (
	fatbinRecipe = "fatbinary -64 -c --image3=kind=elf,sm=80,file=$S.cubin --create=$S."
	bundleRecipe = "COMPRESSED_BUNDLE_FORMAT_VERSION=3 hip -fgpu-rdc --offload-device-only --gpu-bundle-output --offload-arch=gfx90a -c $S.cu -o $S."
)

// work is a folder that holds the sources of testdata, and in which scripts run.
type work struct {
	testing.TB
	dir string
	env []string
}

var fixtureLock sync.Mutex

// newWork also copies in the named fixtures, each of which is made only once.
func newWork(t testing.TB, fixtures ...string) *work {
	t.Helper()
	if err := buildProgram(); err != nil {
		t.Fatal(err)
	}
	cuda := testtools.CUDA(t)
	w := &work{TB: t, dir: filepath.Join(shared, "fixtures"), env: append(os.Environ(),
		"PATH="+strings.Join([]string{shared + "/bin", cuda + "/bin", testtools.LLVM(t) + "/bin", os.Getenv("PATH")}, ":"),
		"CUDA="+cuda, "TARGET="+filepath.Join(cuda, testtools.CUDATarget), "LC_ALL=C", "NVCC_APPEND_FLAGS=-Wno-deprecated-gpu-targets",
	)}
	fixtureLock.Lock()
	defer fixtureLock.Unlock()
	for _, name := range fixtures {
		if suffix := filepath.Ext(name); !w.exists(name) {
			w.run("S=" + strings.TrimSuffix(name, suffix) + "; " + recipes[suffix])
		}
	}
	dir := t.TempDir()
	w.run(fmt.Sprintf("cp gpu.h *.cu %s '%s'", strings.Join(fixtures, " "), dir))
	w.dir = dir
	w.env = append(w.env, "TMPDIR="+t.TempDir())
	return w
}

// sub runs a subtest in the same folder.
func (w *work) sub(name string, test func(*work)) {
	w.TB.(*testing.T).Run(name, func(t *testing.T) {
		os.Remove(w.path("out"))
		test(&work{t, w.dir, w.env})
	})
}

func (w *work) setenv(name, value string) { w.env = append(slices.Clone(w.env), name+"="+value) }

func (w *work) path(name string) string { return filepath.Join(w.dir, name) }

func (w *work) exists(name string) bool {
	_, err := os.Lstat(w.path(name))
	return err == nil
}

func (w *work) read(name string) []byte {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	if err != nil {
		w.Fatal(err)
	}
	return data
}

func (w *work) write(name, text string) {
	w.Helper()
	if err := os.WriteFile(w.path(name), []byte(text), 0o777); err != nil {
		w.Fatal(err)
	}
}

func (w *work) command(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", shellFunctions+script)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// try returns what a script prints on both streams, and its exit status.
func (w *work) try(script string) (string, int) {
	w.Helper()
	cmd := w.command(script)
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		w.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// run is try for a script that must succeed.
func (w *work) run(script string) string {
	w.Helper()
	out, status := w.try(script)
	if status != 0 {
		w.Fatalf("exit status %d from:\n%s\n%s", status, script, out)
	}
	return out
}

// prints runs a script that must succeed and print each of the given texts.
func (w *work) prints(script string, want ...string) {
	w.Helper()
	w.contains(w.run(script), want...)
}

// fails runs a script that must exit with the status, print each of the given texts, and leave nothing behind.
func (w *work) fails(status int, script string, want ...string) string {
	w.Helper()
	os.Remove(w.path("out"))
	out, got := w.try(script)
	if got != status {
		w.Fatalf("exit status %d, want %d, from:\n%s\n%s", got, status, script, out)
	}
	w.contains(out, want...)
	w.leftNothing()
	return out
}

func (w *work) leftNothing() {
	w.Helper()
	if left := w.run(`ls -A "$TMPDIR"; ls -A | grep -E '^(out$|\.linkwrapper)' || true`); left != "" {
		w.Errorf("left behind:\n%s", left)
	}
}

func (w *work) contains(text string, want ...string) {
	w.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			w.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// matches returns the first group of each match, sorted.
func matches(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return found
}

func (w *work) same(what string, got []string, want ...string) {
	w.Helper()
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		w.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// The kernels of the sources.
const (
	filter = "_Z6filterPi"
	lone   = "_Z4lonePi"
)

// hasCubin asks cuobjdump whether "out" is a linked image for arch with exactly these kernels.
func (w *work) hasCubin(arch string, kernels ...string) {
	w.Helper()
	w.same("kernels", matches(`STO_ENTRY +(\S+)`, w.run("cuobjdump -symbols out")), kernels...)
	if header, _, _ := strings.Cut(w.run("cuobjdump -elf out"), "Sections:"); !regexp.MustCompile(`sm=` + arch + `\b`).MatchString(header) {
		w.Errorf("want sm=%s in:\n%s", arch, header)
	}
	w.prints("llvm-readelf -h out", "EXEC")
}

// hasCodeObject asks llvm-readelf the same of an AMD image.
func (w *work) hasCodeObject(targetID string, kernels ...string) {
	w.Helper()
	text := w.run("llvm-readelf --file-header --notes out")
	w.contains(text, "DYN")
	w.same("kernels", matches(`\.symbol: +(\S+)\.kd`, text), kernels...)
	w.same("target IDs", slices.Compact(matches(`amdhsa\.target: +'?amdgcn-amd-amdhsa--([^'\s]+)`, text)), targetID)
}

// chose checks the members that a script's --why lists.
func (w *work) chose(script string, members ...string) {
	w.Helper()
	w.same("members", matches(`(?m)^(\S+) (?:is named|is in|is LTO|holds|defines)`, w.run(script+" --why")), members...)
}
