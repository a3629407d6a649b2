package openmp_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// settingsOf lists the settings that are not zero in a cubin, which keeps them as variables.
func settingsOf(t *testing.T, cubin string) (set []string) {
	t.Helper()
	// A cubin has the toolkit's version where debug/elf wants ELF's.
	const versionAt = 20
	data := []byte(expect.File(t, cubin))
	binary.LittleEndian.PutUint32(data[versionAt:], uint32(elf.EV_CURRENT))
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"debug_kind", "assume_no_nested_parallelism", "assume_no_thread_state", "assume_teams_oversubscription", "assume_threads_oversubscription"} {
		for _, s := range symbols {
			if s.Name != "__omp_rtl_"+name || f.Sections[s.Section].Type == elf.SHT_NOBITS {
				continue
			}
			if data, err := f.Sections[s.Section].Data(); err != nil {
				t.Fatal(err)
			} else if f.ByteOrder.Uint32(data[s.Value:]) != 0 {
				set = append(set, name)
			}
		}
	}
	return set
}

func TestSourcesAgreeOnTheRuntimesSettings(t *testing.T) {
	const assumed = "[assume_no_nested_parallelism assume_no_thread_state assume_teams_oversubscription assume_threads_oversubscription]"
	cases := map[string]string{
		"plain_over_plain":       "[]",
		"assuming_over_assuming": assumed,
		"assuming_over_plain":    "[]",
		"plain_over_assuming":    "[]",
		"plain_over_debugging":   "[debug_kind]",
		"debugging_over_plain":   "[debug_kind]",
	}
	w, command := bazeltest.Shared(t).With("settings"), []string{"build", "--output_groups=device_images"}
	for name := range cases {
		command = append(command, "//settings:"+name)
	}
	w.Must(command...)

	image := func(name, suffix string) string { return w.Bin("settings/_offload/" + name + ".openmp." + suffix) }
	for name, want := range cases {
		if got := fmt.Sprint(settingsOf(t, image(name, "sm_80.cubin"))); got != want {
			t.Errorf("%s has %s for sm_80, want %s", name, got, want)
		}
		for _, suffix := range []string{"sm_80.cubin", "gfx90a.co"} {
			if checks := strings.Contains(expect.File(t, image(name, suffix)), "Assertion"); checks != (want == "[debug_kind]") {
				t.Errorf("%s: the runtime in %s has assertions: %t", name, suffix, checks)
			}
		}

		// An AMD image keeps no variables, but a runtime that assumes less has more code.
		size := func(name string) string {
			return regexp.MustCompile(`\.text +(\d+)`).FindStringSubmatch(llvm(t, "llvm-size", "-A", image(name, "gfx90a.co")))[1]
		}
		if same := size(name) == size("plain_over_plain"); same != (want == "[]") {
			t.Errorf("%s has %s bytes of code for gfx90a, and a plain build %s", name, size(name), size("plain_over_plain"))
		}
	}
}
