package opencl

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// inlineTree writes files to a new working directory, and inlines main.cl.
func inlineTree(t *testing.T, files map[string]string, options ...string) (string, error) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, err := Inline([]Source{{"main.cl", options}}, slices.Collect(maps.Keys(files)))
	return string(text), err
}

func TestInlineWritesAGuardedHeaderOnce(t *testing.T) {
	files := map[string]string{"main.cl": `#include "h40.h"`}
	for i := range 41 {
		files[fmt.Sprintf("h%d.h", i)] = fmt.Sprintf("#ifndef H%d\n#define H%[1]d\n#include \"h%d.h\"\n#include \"h%d.h\"\nbody\n#endif\n", i, i-1, i-2)
	}
	if text, err := inlineTree(t, files); err != nil || strings.Count(text, "body") != 41 {
		t.Errorf("got %d bodies and %v, want 41", strings.Count(text, "body"), err)
	}
}

func TestInlineRefuses(t *testing.T) {
	large := map[string]string{"main.cl": strings.Repeat("#include \"a.h\"\n", 1000), "a.h": strings.Repeat("x", 1<<17)}
	for want, c := range map[string]struct {
		files  map[string]string
		option string
	}{
		"main.cl includes itself":          {files: map[string]string{"main.cl": `#include "main.cl"`}},
		"main.cl passes the limit":         {files: large},
		"main.cl holds a NUL byte":         {files: map[string]string{"main.cl": "\xff\xfek\x00"}},
		"the macro A of main.cl":           {map[string]string{"main.cl": ""}, "-DA=1\n#error"},
		"-include a.h names no declared h": {map[string]string{"main.cl": ""}, "-includea.h"},
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := inlineTree(t, c.files, c.option); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestInlineSurvivesUnbalancedConditions(t *testing.T) {
	words := []string{"#if 1\n", "#else\n", "#endif\n", "#include \"a.h\"\n", "#ifndef G\n#define G\n", "/*", "\\", "\"", "R\"("}
	random := rand.New(rand.NewPCG(1, 0))
	text := func(choices []string) (all string) {
		for range random.IntN(8) {
			all += choices[random.IntN(len(choices))]
		}
		return all
	}
	for range 200 {
		if _, err := inlineTree(t, map[string]string{"main.cl": text(words), "a.h": text(slices.Concat(words[:3], words[4:]))}); err != nil {
			t.Fatal(err)
		}
	}
}
