package oldbuild

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/scan"
)

// scriptOptions matches a line that sets options in the script with which FindCUDA or FindHIP compiles a source.
var scriptOptions = regexp.MustCompile(`(?m)^ *set\((?:CUDA_NVCC_FLAGS|nvcc_flags|HIP_HIPCC_FLAGS|HIP_CLANG_FLAGS|format_flag|` +
	`(CUDA_NVCC_INCLUDE_DIRS)|(CUDA_NVCC_COMPILE_DEFINITIONS)) (?:\[==\[(.*?)\]==\]|"(.*?)"|([^)]*))\)`)

// readScript returns the compile of a source of cuda_add_library, hip_add_library or their like. No database has it.
func (r *reply) readScript(t *Target, file, object string) *Compile {
	scripts, _ := filepath.Glob(filepath.Join(filepath.Dir(object), "*_generated_*.cmake")) // the pattern is valid, or finds nothing
	scripts = slices.DeleteFunc(scripts, func(name string) bool {
		return !strings.HasPrefix(name, object+".") || strings.HasSuffix(name, ".depend")
	})
	var text []byte
	if len(scripts) > 0 {
		text, _ = readText(scripts[len(scripts)-1])
	}
	words := []string{"nvcc", "-x", "cu"}
	if strings.Contains(string(text), "HIP_HIPCC_EXECUTABLE") {
		words = []string{"hipcc"}
	}
	for _, match := range scriptOptions.FindAllStringSubmatch(string(text), -1) {
		for _, word := range strings.FieldsFunc(match[3]+match[4]+match[5], func(r rune) bool { return r == ';' || r == ' ' && match[3] == "" }) {
			if match[1] != "" {
				word = "-I" + word
			} else if match[2] != "" {
				word = "-D" + word
			}
			if !strings.Contains(word, "${") {
				words = append(words, word)
			}
		}
	}
	c, _ := readCommand(words, r.top, file, r.moved)
	if c == nil || text == nil {
		r.Notes = append(r.Notes, fmt.Sprintf("The options with which %s compiles %s are not known. Check its rule.", t.Name, file))
		return &Compile{File: file, Options: Options{Language: scan.CUDA, ByNvcc: true}}
	}
	return c
}
