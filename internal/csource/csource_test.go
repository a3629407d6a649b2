package csource

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func (h Header) spelt() string {
	if h.Angled {
		return "<" + h.Path + ">"
	}
	return `"` + h.Path + `"`
}

func TestTokens(t *testing.T) {
	letters := map[Kind]string{Punctuation: "p", Word: "w", Number: "n", Quoted: "q", OpenQuote: "Q", RawString: "r", OpenRawString: "R"}
	for source, want := range map[string]string{
		"a$1 /* b */ caf\xe9+= // c": "w:a$1 w:caf\xe9 p:+ p:=",
		"1'000.5f'a 1' '":            "n:1'000.5f'a n:1 q:' '",
		`"a\"/*" '\\' don't /*`:      `q:"a\"/*" q:'\\' w:don Q:'t /*`,
		`u8R"x()")x" STR"("`:         `r:u8R"x()")x" w:STR q:"("`,
		`R"a b" R"(a`:                `w:R q:"a b" R:R"(a`,
		"R\"()\\\n\" )\" a\\ \r\nb":  `r:R"()" )" w:ab`,
	} {
		text := Read([]byte(source))
		var got []string
		for offset := text.nextToken(0); text.inLine(offset); {
			kind, end := text.Token(offset)
			got, offset = append(got, letters[kind]+":"+text.Code[offset:end]), text.nextToken(end)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestDirectives(t *testing.T) {
	for source, want := range map[string]string{
		"\ufeff/* \xe9 */ # /**/ inc\\\r\nlude\"a\" /* \r\n */\rx\r%:include_next<b>": `include "a"="a"; include_next <b>=<b>`,
		"#  if  A/**/>  1 // c\n#\n#else":                                             "if A > 1; else ",
		"#include <a//b> // c\n#include \"d\\\"\n#include H":                          `include <a//b>=<a//b>; include "d\"="d\"; include H`,
		"#include <>\n#include <a\n>":                                                 "include <>; include <a",
		"a #if\n// \\\n#if\n/*\n#if\n*/R\"(\n#if\n)\" #if":                            "",
		"#error don't /*\n#endif /*\n#if":                                             "error don't /*; endif ",
	} {
		text := Read([]byte(source))
		var got []string
		for line := range text.Lines() {
			if line.Header.Path != "" {
				line.Operand += "=" + line.Header.spelt()
			}
			if line.Directive != "" {
				got = append(got, line.Directive+" "+line.Operand)
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestPossibleIncludes(t *testing.T) {
	// A "?" marks one that cannot start its line.
	for source, want := range map[string]string{
		"%:include <a>\n// #include \"b\"\n/**/#include C": `0:<a> ?17:"b" 34:computed`,
		"// #includes come first, #include THEM":           "?25:computed",
		"include <a>\n#include\n<b>\n#include 1":           "",
		"#includeH":                                        "0:computed",
		"# // #/*\n*/ include <a>":                         "?5:<a>",
		"#/* #/*/ include <a> */ include <b>":              "0:<a> ?4:<b>",
	} {
		text := Read([]byte(source))
		var got []string
		for _, include := range text.PossibleIncludes() {
			mark, name := map[bool]string{false: "?"}[include.MayStartLine], include.spelt()
			if include.Computed {
				name = "computed"
			}
			got = append(got, fmt.Sprintf("%s%d:%s", mark, include.Offset, name))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestNestedOpenersTakeLinearTime(t *testing.T) {
	// Quadratic work on these would outlast any limit on the test's time.
	for _, end := range []string{"", "*/"} {
		text := Read([]byte(strings.Repeat("#/* *", 1<<20) + " " + end))
		if found := text.PossibleIncludes(); found != nil {
			t.Errorf("got %d includes", len(found))
		}
	}
}

// plainInclude is the shape of an include on one line, whatever stands before it.
var plainInclude = regexp.MustCompile(`(?m)(^[ \t#]*)?#(?:[ \t]|/\*[^*\n]*\*/)*include(?:_next)?\b(?:[ \t]|/\*[^*\n]*\*/)*(?:"([^"\n]+)"|<([^>\n]+)>|[A-Za-z_])`)

func checkText(t *testing.T, source string) {
	text := Read([]byte(source))
	possible := text.PossibleIncludes()
	has := func(path string) bool {
		return slices.ContainsFunc(possible, func(p PossibleInclude) bool { return p.Path == path && (path != "" || p.MayStartLine) })
	}
	written := ""
	for line := range text.Lines() {
		written += text.Written(line.Start, line.End)
		computed := IsInclude(line.Directive) && line.Operand != "" && IsWordByte(line.Operand[0]) && !IsDigit(line.Operand[0])
		if (line.Header.Path != "" || computed) && !has(line.Header.Path) {
			t.Errorf("%q: the possible includes lack %q", source, line.Operand)
		}
	}
	if text.Code != "" && written != text.written {
		t.Errorf("%q: the lines add up to %q", source, written)
	}
	for _, m := range plainInclude.FindAllStringSubmatch(text.Code, -1) {
		if path := m[2] + m[3]; (path != "" || m[1] != "") && !has(path) {
			t.Errorf("%q: the possible includes lack %q", source, m[0])
		}
	}
}

func TestNoIncludeIsMissedAndNoByteLost(t *testing.T) {
	pieces := []string{"#", "#", "%:", "include", "include", "#include ", "_next", "<a>", `"b"`, "C", " ", "\n", "\n", "\r", "\\\n", "\\", "/*", "*/", "/**/", "//", "/", `R"(`, `)"`, `"`, "1'", "\ufeff"}
	random := rand.New(rand.NewPCG(1, 0))
	for range 100_000 {
		source := ""
		for range random.IntN(14) {
			source += pieces[random.IntN(len(pieces))]
		}
		if checkText(t, source); t.Failed() {
			return
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("\ufeff# /**/ include \\\r\n<a>\nR\"x(\n#include B\n)x\" // c")
	f.Fuzz(checkText)
}
