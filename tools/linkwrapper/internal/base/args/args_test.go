package args

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/shellwords"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"a -o x b":          "a o:x b",
		"-ox=y --output=-z": "o:x=y o:-z",
		"-o=x":              "o:x",
		"--output --why":    "o:--why",
		"-- -o x":           "-o x",
		"--why=1":           "--why takes no value",
		"a -o":              "-o needs a value",
		"--outputx":         "unknown option --outputx",
	} {
		var got []string
		set := Set{Positional: func(word string) { got = append(got, word) }}
		set.Value("-o --output", func(value string) error { got = append(got, "o:"+value); return nil })
		set.Switch("--why", new(bool), true)
		if err := set.Parse(strings.Fields(line)); errors.As(err, new(UsageError)) {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		"a\n'b c'\n''\n'it'\\''s'\n'\\n'\n": {"a", "b c", "", "it's", `\n`}, // as Bazel writes them
		"\ufeffa\r\n\t b\\ c \\\r\nd":       {"a", "b c", "d"},
		`-L"x \"y\"" caf` + "\xe9":          {`-Lx "y"`, "caf\xe9"},
	} {
		if got, err := shellwords.Split(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{"'a": "never closed", "a\x00b\x00": "UTF-16"} {
		if _, err := shellwords.Split(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Split(%q): got %v, want %q", text, err, want)
		}
	}
}

func TestLabelsAreNotResponseFiles(t *testing.T) {
	labels := []string{"@//a:b", "@@//a", "@repo//a/b:c", "@@repo+//:x"}
	if got, _, err := Expand(labels); err != nil || !slices.Equal(got, labels) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, _, err := Expand([]string{"@no/such//file"}); err == nil {
		t.Error("a path with a double slash was taken for a label")
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a 'b c' \"d\\\"\" \\\ne")
	f.Fuzz(func(t *testing.T, text string) {
		words, err := shellwords.Split(text)
		if err != nil {
			return
		}
		if again, err := shellwords.Split(" " + Join(words, "\n")); err != nil || !slices.Equal(again, words) {
			t.Errorf("%q came back as %q, %v", words, again, err)
		}
	})
}
