package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// released is the verbs that command lines and older rules may name.
const released = "adapt archive budget check cl-embed cl-inline cl-link configure deal defined embed fit gcno inspect install link " +
	"loadable loader managed nvcc-host nvlink ompadapt ompcc prelude ptxas pyinit register repoint runpath tar tree undefined"

func help(t *testing.T, words ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := Main(append([]string{"linkwrapper"}, words...), &stdout, &stderr); status != 0 || stderr.Len() > 0 {
		t.Errorf("%s: exit status %d, and the errors %q", words, status, &stderr)
	}
	return stdout.String()
}

func listed(text string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^    (\S+)  +\S`).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestHelpListsEachVerbOnce(t *testing.T) {
	names := listed(help(t, "--help"))
	for _, name := range strings.Fields(released) {
		if !slices.Contains(names, name) {
			t.Errorf("%s is not listed", name)
		}
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			t.Errorf("%s is listed twice", name)
		}
	}
}

func TestHelpListsTheVerbsForPeopleFirst(t *testing.T) {
	first, _, _ := strings.Cut(help(t, "--help"), "Verbs that only the Bazel rules call:")
	if got, want := strings.Join(listed(first), " "), "link register archive nvlink inspect check budget"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEachVerbHasHelp(t *testing.T) {
	for _, name := range listed(help(t, "--help")) {
		if text := help(t, name, "--help"); !strings.HasPrefix(text, "usage: linkwrapper "+name+" ") || !strings.Contains(text, "\n\n") {
			t.Errorf("the help of %s lacks its usage or its description:\n%s", name, text)
		}
	}
}
