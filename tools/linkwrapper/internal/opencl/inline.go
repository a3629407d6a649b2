// Package opencl makes the forms of an OpenCL program: one source text, linked code, and C data that holds them.
package opencl

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Limits on inlining.
const (
	MaxInlinedBytes = 64 << 20
	MaxIncludeDepth = 200
)

// Source is a file, and the compiler options that it is built with.
type Source struct {
	Path    string
	Options []string
}

// Inline joins sources into one text, in which each include of a declared header is replaced by that header.
//
// No condition is evaluated, since the device decides some macros and the host program others.
// An include that names no declared header stays as it is, and fails only if the compiler reaches it.
func Inline(sources []Source, headers []string) ([]byte, error) {
	in := inliner{declared: map[string]bool{}, files: map[string]*file{}, seen: map[string][][]int{}}
	for _, header := range headers {
		in.declared[path.Clean(header)] = true
	}
	for _, source := range sources {
		in.declared[path.Clean(source.Path)] = true
	}
	for _, source := range sources {
		if err := in.source(source); err != nil {
			return nil, err
		}
	}
	return in.out.Bytes(), nil
}

type file struct {
	lines []line
	guard string // the macro that keeps a second inclusion empty, if any
	once  bool   // whether that macro is made up, in place of #pragma once
}

type inliner struct {
	out      bytes.Buffer
	declared map[string]bool
	files    map[string]*file
	options  options
	open     []string // the files being inlined, outermost first

	// branches numbers the conditional branches that enclose the end of out, less include guards.
	branches   []int
	lastBranch int
	// seen holds, for each guard, the branches in which its file was inlined.
	seen map[string][][]int
}

func (in *inliner) printf(format string, values ...any) { fmt.Fprintf(&in.out, format, values...) }

// source gives one source its own macros. A -D option at run time outranks them.
func (in *inliner) source(s Source) error {
	in.options = readOptions(s.Options)
	for _, m := range in.options.macros {
		if strings.ContainsAny(m.text, "\r\n") || strings.HasSuffix(m.text, `\`) {
			return fmt.Errorf("the macro %s of %s cannot be written as a #define: keep it on one line, with no backslash at its end", m.name, s.Path)
		}
		in.printf("#ifndef %s\n#define %s\n#define OFFLOAD_DEFAULT_%[1]s\n#endif\n", m.name, m.text)
	}
	for _, name := range in.options.forced {
		found := in.find(name, append([]string{"."}, in.options.quoteFolders...))
		if found == "" {
			return fmt.Errorf("-include %s names no declared header: add it to srcs or hdrs", name)
		}
		if err := in.inline(found); err != nil {
			return err
		}
	}
	if err := in.inline(path.Clean(s.Path)); err != nil {
		return err
	}
	for _, m := range in.options.macros {
		in.printf("#ifdef OFFLOAD_DEFAULT_%s\n#undef OFFLOAD_DEFAULT_%[1]s\n#undef %[1]s\n#endif\n", m.name)
	}
	return nil
}

func (in *inliner) find(name string, quoteFolders []string) string {
	for _, folder := range slices.Concat(quoteFolders, in.options.folders) {
		if candidate := path.Join(folder, name); in.declared[candidate] {
			return candidate
		}
	}
	return ""
}

// header returns the declared header that a name means in a file, or "".
func (in *inliner) header(name string, angled bool, from string) string {
	switch {
	case name == "":
		return ""
	case angled:
		return in.find(name, nil)
	}
	return in.find(name, append([]string{path.Dir(from)}, in.options.quoteFolders...))
}

var hasInclude = regexp.MustCompile(`\b__has_include[ \t]*\([ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)[ \t]*\)`)

// answered returns a line's text, with a 1 for each question whether a declared header exists. The driver would find no file.
func (in *inliner) answered(l line, from string) string {
	if l.Directive != "if" && l.Directive != "elif" {
		return l.text
	}
	return hasInclude.ReplaceAllStringFunc(l.text, func(question string) string {
		if names := hasInclude.FindStringSubmatch(question); in.header(names[1]+names[2], names[2] != "", from) != "" {
			return "(1)"
		}
		return question
	})
}

func (in *inliner) load(name string) (*file, error) {
	if f := in.files[name]; f != nil {
		return f, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s holds a NUL byte, so it is binary or UTF-16: save it as UTF-8", name)
	}
	f := &file{lines: splitLines(text)}
	if f.guard = guardOf(f.lines); f.guard == "" && slices.ContainsFunc(f.lines, line.pragmaOnce) {
		// By content, since Bazel may offer one header under two paths.
		content := []byte(path.Base(name))
		for _, l := range f.lines {
			content = append(content, l.text...)
		}
		sum := sha256.Sum256(content)
		f.guard, f.once = fmt.Sprintf("OFFLOAD_ONCE_%X", sum[:8]), true
	}
	in.files[name] = f
	return f, nil
}

// certainlySeen reports whether the compiler, if it gets here, has already passed a file with this guard.
func (in *inliner) certainlySeen(guard string) bool {
	return slices.ContainsFunc(in.seen[guard], func(branches []int) bool {
		return len(branches) <= len(in.branches) && slices.Equal(branches, in.branches[:len(branches)])
	})
}

func (in *inliner) inline(name string) error {
	f, err := in.load(name)
	switch {
	case err != nil:
		return err
	case f.guard != "" && in.certainlySeen(f.guard):
		return nil
	case in.out.Len() > MaxInlinedBytes:
		return fmt.Errorf("with its includes inlined, %s passes the limit of %d MiB: give its headers include guards", append(in.open, name)[0], MaxInlinedBytes>>20)
	case len(in.open) >= MaxIncludeDepth:
		return fmt.Errorf("%s includes itself, or lies more than %d includes deep: give it an include guard around the whole file", name, MaxIncludeDepth)
	}
	if f.guard != "" {
		in.seen[f.guard] = append(in.seen[f.guard], slices.Clone(in.branches))
	}
	in.open = append(in.open, name)
	defer func() { in.open = in.open[:len(in.open)-1] }()
	if f.once {
		in.printf("#ifndef %s\n#define %[1]s\n", f.guard)
		defer in.printf("#endif\n")
	}
	return in.copyLines(name, f)
}

func (in *inliner) copyLines(name string, f *file) error {
	in.mark(name, 1)
	outside, depth, guards, grown := len(in.branches), 0, 0, false
	if f.guard != "" && !f.once {
		guards = 1
	}
	for _, l := range f.lines {
		if header := in.header(l.Header.Path, l.Header.Angled, name); l.Directive == "include" && header != "" {
			if err := in.inline(header); err != nil {
				return err
			}
			grown = true
			in.mark(name, l.next)
			continue
		}
		if l.pragmaOnce() {
			in.mark(name, l.next)
			continue
		}
		in.out.WriteString(in.answered(l, name))
		switch {
		case l.Directive == "undef":
			delete(in.seen, l.Operand)
			continue
		case l.opens():
			depth++
		case l.Directive == "endif":
			depth = max(depth-1, 0)
		case !l.branches():
			continue
		}
		in.branches = in.branches[:min(len(in.branches), outside+max(depth-guards, 0))]
		if l.Directive != "endif" && depth > guards {
			in.lastBranch++
			in.branches = append(in.branches[:outside+depth-guards-1], in.lastBranch)
		}
		if grown {
			// The marks in a skipped branch are skipped with it.
			in.mark(name, l.next)
		}
	}
	in.branches = in.branches[:outside]
	return nil
}

var outputFolder = regexp.MustCompile(`^bazel-out/[^/]+/bin/`)

// mark makes the driver's messages name the user's own file and line.
func (in *inliner) mark(name string, number int) {
	in.printf("#line %d \"%s\"\n", number, escape([]byte(outputFolder.ReplaceAllString(name, ""))))
}
