package oldbuild

import (
	"path/filepath"
	"regexp"
	"strings"

	"rules_offload/internal/shellwords"
)

// linkStatement matches a link in Meson's build.ninja: its output, its inputs and its options.
var linkStatement = regexp.MustCompile(`(?m)^build ((?:[^$: \n]|\$.)+).*?: \w+_LINKER(?:_RSP)? (.*)\n(?: .*\n)*? LINK_ARGS = (.*)`)

var ninjaEscapes = strings.NewReplacer("$$", "$", "$ ", " ", "$:", ":")

// addMesonLinks reads what links what, and which programs are tests, if Meson made the folder.
func (b *Build) addMesonLinks(folder string) {
	var tests []struct{ Cmd []string }
	text, err := readText(filepath.Join(folder, "build.ninja"))
	if err != nil || readJSON(filepath.Join(folder, "meson-info", "intro-tests.json"), &tests) != nil {
		return
	}
	made := artifacts{}
	for _, t := range b.Targets {
		if match := mesonObject.FindStringSubmatch(t.Compiles[0].Output); match != nil {
			made.add(filepath.Join(match[1], match[2]), t)
		}
	}
	for _, test := range tests {
		if len(test.Cmd) > 0 && made[b.moved.abs(folder, test.Cmd[0])] != nil {
			made[b.moved.abs(folder, test.Cmd[0])].Test = true
		}
	}
	for _, match := range linkStatement.FindAllStringSubmatch(string(text), -1) {
		t := made[version.ReplaceAllString(filepath.Join(folder, ninjaEscapes.Replace(match[1])), ".so")]
		if t == nil {
			continue
		}
		words, _ := shellwords.Split(ninjaEscapes.Replace(match[3])) // Meson has quoted them
		// A library that is linked whole into an archive gives it its objects.
		for _, input := range strings.Fields(match[2]) {
			if object := mesonObject.FindStringSubmatch(filepath.Join(folder, input)); object != nil && !strings.HasSuffix(input, ".symbols") && made[filepath.Join(object[1], object[2])] != t {
				words = append(words, "--whole-archive", filepath.Join(object[1], object[2]))
			}
		}
		b.readLinkLine(t, words, made, folder)
	}
	b.Linked = true
}
