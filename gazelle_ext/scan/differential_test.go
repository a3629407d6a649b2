package scan

import (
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

// link is a use, by one source, of device code that another defines.
type link struct{ from, to string }

func TestNoMissAgainstClang(t *testing.T) { compareWithClang(t, 0, 4*len(constructs)) }

// compareWithClang checks the programs of some seeds. The truth is the device symbols that clang leaves
// undefined in one source and defines in another.
func compareWithClang(t *testing.T, first, end int) {
	clang := filepath.Join(testtools.LLVM(t), "bin", "clang++")
	var lock sync.Mutex
	var needing, missed, spare, needless int
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed < end; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				s := generate(seed)
				truth := s.compile(t, clang)
				found, wantsRDC := s.scan(t)
				lock.Lock()
				defer lock.Unlock()
				needsRDC := false
				for l, use := range truth {
					if needsRDC = needsRDC || use == ByKernel; found[l]&use == 0 {
						missed++
						t.Errorf("missed that %s uses %s in %s", l.from, l.to, s)
					}
				}
				if needsRDC {
					needing++
				} else if spare++; wantsRDC {
					needless++
					t.Logf("needless RDC in %s", s.name)
				}
			})
		}
	})
	t.Logf("%d programs need RDC, with %d uses missed; %d do not, and %d of those get it", needing, missed, spare, needless)
	// Either would let the test pass with nothing shown.
	if all := needing + spare; all == end-first && (needing < all/2 || needless > spare/5) {
		t.Error("too few programs need RDC, or too many get it for nothing")
	}
}

// scan returns the links that the scanner finds, and whether they, or a need that nothing meets, call for RDC.
func (s *sample) scan(t *testing.T) (links map[link]Use, wantsRDC bool) {
	units := translateAll(t, s.files, s.lang, s.sources())
	links = map[link]Use{}
	for from, user := range units {
		for _, need := range user.Needs {
			use := need.Use &^ ByHost
			if use == 0 {
				continue
			}
			var firm, optional []string
			for to, u := range units {
				switch meets := func(d Symbol) bool { return to != from && meets(d, need) }; {
				case slices.ContainsFunc(u.OptionalDefines, meets):
					optional = append(optional, to)
				case slices.ContainsFunc(u.Defines, meets):
					firm = append(firm, to)
				}
			}
			if firm == nil {
				firm = optional
			}
			for _, to := range firm {
				links[link{from, to}] |= use
			}
			wantsRDC = wantsRDC || use&ByKernel != 0 && (firm != nil || !need.Conditional)
		}
	}
	return links, wantsRDC
}

// meets reports whether a definition may be the one that a need is for.
func meets(d Symbol, need Need) bool {
	if d.Instance && d.Arity < 0 && (d.Name == need.Scope || d.Name == need.Name) { // a class
		return true
	}
	return d.Name == need.Name && d.Scope == need.Scope && d.Arity == need.Arity && (d.Device || d.Instance) &&
		(!need.Overloaded || d.Signature == need.Signature)
}

// translateAll scans some of a tree's files in order, and lexes each file when it is first needed.
func translateAll(t testing.TB, texts map[string]string, lang Language, sources []string) map[string]*Unit {
	t.Helper()
	var s *Scanner
	files := map[string]*File{}
	lex := func(name string) *File {
		if text, ok := texts[name]; ok && files[name] == nil {
			var err error
			if files[name], err = s.Lex(name, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		return files[name]
	}
	s = New(func(inc *Include) *File { return lex(inc.Path) }, Versions{})
	units := map[string]*Unit{}
	for _, name := range sources {
		var err error
		if units[name], err = s.Translate(lex(name), lang, nil); err != nil {
			t.Fatal(err)
		}
	}
	return units
}

var clangFlags = map[Language]string{
	CUDA: "-x cuda --offload-arch=sm_75 -Wno-unknown-cuda-version",
	HIP:  "-x hip --offload-arch=gfx90a --no-gpu-bundle-output",
}

// compile returns the links of all the program's builds. One is ByKernel when it is there without RDC too.
func (s *sample) compile(t *testing.T, clang string) map[link]Use {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range s.files {
		write(name, text)
	}
	if err := os.Mkdir(filepath.Join(dir, "outside"), 0o777); err != nil {
		t.Fatal(err)
	}
	write("outside/algorithm.h", "")
	write("toolkit.h", toolkitHeader)
	links := map[link]Use{}
	for _, build := range s.builds {
		modules := map[string]*module{}
		for _, source := range s.sources() {
			cmd := exec.Command(clang, strings.Fields(`--no-default-config --offload-device-only -fgpu-rdc -nogpuinc -nogpulib -std=c++20
				-O0 -S -emit-llvm -o - -w -I. -include toolkit.h -DWITH_GPU `+clangFlags[s.lang]+" "+build+" "+source)...)
			var messages strings.Builder
			cmd.Dir, cmd.Stderr = dir, &messages
			ir, err := cmd.Output()
			if err != nil {
				t.Fatalf("%v\n%s\nfrom %s", err, &messages, s)
			}
			modules[source] = readModule(string(ir))
		}
		for from, user := range modules {
			for symbol, use := range user.undefined() {
				for to, definer := range modules {
					if l := (link{from, to}); definer.uses[symbol] != nil && links[l] != ByKernel {
						links[l] = use
					}
				}
			}
		}
	}
	return links
}

// module is the device code of a source, from LLVM's IR.
type module struct {
	// uses holds, for each symbol that is defined, itself and the symbols that it refers to.
	uses map[string][]string
	// roots lists the kernels and the variables that are kept without RDC.
	roots []string
}

var (
	irDefinition = regexp.MustCompile(`(?m)^@.*|^define (?s:.*?)^}`)
	irSymbol     = regexp.MustCompile(`@[\w.$]+`)
	irRoot       = regexp.MustCompile(`^define [^@]*_kernel |^@.* (externally_initialized|appending) `)
)

func readModule(ir string) *module {
	m := &module{uses: map[string][]string{}}
	for _, text := range irDefinition.FindAllString(ir, -1) {
		symbols := irSymbol.FindAllString(text, -1)
		if strings.HasPrefix(text, symbols[0]+" = external ") {
			continue
		}
		if m.uses[symbols[0]] = symbols; irRoot.MatchString(text) {
			m.roots = append(m.roots, symbols[0])
		}
	}
	return m
}

// undefined returns the symbols that m uses and lacks.
func (m *module) undefined() map[string]Use {
	reached := map[string]bool{}
	for queue := slices.Clone(m.roots); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, m.uses[queue[0]]...)
		}
	}
	lacking := map[string]Use{}
	for _, symbols := range m.uses {
		for _, symbol := range symbols {
			if m.uses[symbol] == nil {
				if lacking[symbol] = ByExported; reached[symbol] {
					lacking[symbol] = ByKernel
				}
			}
		}
	}
	return lacking
}
