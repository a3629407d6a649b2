package scan

import (
	"fmt"
	"strings"
)

// code is what is left of a file once its conditionals are decided.
type code struct {
	spans []span
	// times holds, for each span, the time at which its macros are looked up.
	times []int32
}

// pass is one run of the preprocessor over a source.
type pass struct {
	*Scanner
	id   int
	unit *Unit
	// tour is nil unless the pass is part of one.
	tour *tour
	// time counts the bindings made, and latestSpan is the time of the last span still to be expanded.
	time, latestSpan int32
	// oldestEpoch is the first epoch whose outlines watch every name that the pass has bound.
	oldestEpoch       int32
	depth, inclusions int
	// outlines has one for each file entered, with the source's last.
	outlines []*outline
	// asksForDevice is set when a conditional tests the device macro, and asksForGPU when its value matters.
	asksForDevice, asksForGPU bool
	// hiddenKernels is set when an include leads out of the tree, to a header that may hold kernels.
	hiddenKernels bool
	// alone is set when no include is followed.
	alone bool
	// branches is a stack of the results of openBranches.
	branches []int
	// line is the state of expandLine.
	line expansion
	err  error
	// stops lists the branches with an #error that it takes.
	stops []Stop
}

func (s *Scanner) newPass(u *Unit) *pass {
	s.passes++
	return &pass{Scanner: s, id: s.passes, unit: u}
}

// preprocess makes a pass, and adds the includes that it meets to u. device is the value of the
// language's device macro, and empty for the host. t may be nil.
func (s *Scanner) preprocess(u *Unit, in input, device string, t *tour) *pass {
	p := s.newPass(u)
	if p.tour = t; t != nil {
		t.startPass(p)
	}
	p.predefine(in, device)
	p.enter(in.source, nil)
	return p
}

func (p *pass) fail(f *File, line int32, reason string) {
	if p.err == nil {
		p.err = &Error{Path: f.Path, Line: int(line), Reason: reason}
	}
}

// enter runs a file's directives. Its code is added to into, or outlined by itself when into is nil.
func (p *pass) enter(f *File, into *code) {
	if f.entered = p.id; f.fails {
		p.stops = append(p.stops, Stop{File: f})
	}
	f.open++
	p.depth++
	c, outerSpan := into, p.latestSpan
	if c == nil {
		c = &p.codes[p.depth-1]
		c.spans, c.times = c.spans[:0], c.times[:0]
	}
	w := walk{pass: p, file: f, code: c, spliced: into != nil}
	w.block(0, len(f.directives), certain)
	p.depth--
	f.open--
	if into == nil && p.err == nil {
		p.outlines = append(p.outlines, p.outline(f, c))
		p.latestSpan = outerSpan
	}
}

// walk is a pass's way through one file.
type walk struct {
	*pass
	file *File
	code *code
	// spliced is set when the file lies in the middle of another's declaration.
	spliced bool
}

// block runs the directives from first up to end, in a branch that the compiler takes. c is uncertain
// when another build might not take it.
func (w *walk) block(first, end int, c certainty) {
	directives := w.file.directives
	for i := first; w.err == nil; i++ {
		w.addCodeBefore(i)
		if i == end {
			return
		}
		switch d := &directives[i]; d.kind {
		case dirIf:
			i = w.conditional(i, true, c)
		case dirDefine:
			w.bind(d.macro.name, d.macro, c)
			if w.tour != nil {
				w.tour.noteMacro(d.macro)
			}
		case dirUndef:
			w.bind(d.subject(), nil, c)
		case dirInclude:
			w.include(d)
		}
	}
}

// optionalBlock notes the includes in a branch that only another build might take.
func (w *walk) optionalBlock(first, end int) {
	for i := first; i < end; i++ {
		switch d := &w.file.directives[i]; {
		case d.kind == dirIf:
			i = w.conditional(i, false, uncertain)
		case d.kind == dirInclude && d.macro == nil:
			w.unit.Optional = append(w.unit.Optional, w.file.Includes[d.next])
		}
	}
}

// conditional runs the branches of the #if at index i, and returns the index of its #endif. live is
// false inside a branch that is not taken.
func (w *walk) conditional(i int, live bool, c certainty) int {
	base := len(w.branches)
	taken, endif := w.openBranches(i)
	branches := w.branches[base:]
	if len(branches) > 1 {
		if c = uncertain; live && w.tour != nil {
			taken = w.tour.enter(w.file, branches, taken)
			defer w.tour.leave()
		}
	}
	for _, b := range branches {
		switch end := int(w.file.directives[b].next); {
		case b == endif:
		case b == taken && live:
			if d := &w.file.directives[b]; d.fails {
				w.stops = append(w.stops, Stop{w.file, int(d.line)})
			}
			w.block(b+1, end, c)
		case w.tour == nil || !w.tour.steering:
			w.optionalBlock(b+1, end)
		}
	}
	w.branches = w.branches[:base]
	return endif
}

// openBranches pushes on w.branches each branch of the #if at i that some build takes, and the #endif
// if some build takes none. It returns the one that this build takes, and the #endif.
func (w *walk) openBranches(i int) (taken, endif int) {
	taken = -1
	for settled := false; ; i = int(w.file.directives[i].next) {
		d := &w.file.directives[i]
		if !settled {
			v := value{1, true}
			if d.kind != dirEndif {
				v = w.evaluateBranch(i)
			}
			v.certain = v.certain || i == 0 && w.file.guard != none
			if v.n != 0 || !v.certain {
				w.branches = append(w.branches, i)
			}
			if v.n != 0 && taken < 0 {
				taken = i
			}
			settled = v.n != 0 && v.certain
		}
		if d.kind == dirEndif {
			return taken, i
		}
	}
}

func (w *walk) evaluateBranch(i int) value {
	d := &w.file.directives[i]
	if w.tour == nil {
		return w.evaluate(w.file, d)
	}
	asked := w.tour.askedRDC
	v := w.evaluate(w.file, d)
	if w.tour.askedRDC > asked && v == (value{0, true}) {
		w.tour.noteRDCBranch(w.file.directives[i:d.next])
	}
	return v
}

// addCodeBefore adds the code between directive i and the one before it.
func (w *walk) addCodeBefore(i int) {
	s := span{file: w.file, end: int32(len(w.file.code))}
	if i > 0 {
		s.start = w.file.directives[i-1].offset
	}
	if i < len(w.file.directives) {
		s.end = w.file.directives[i].offset
	}
	if s.start < s.end {
		w.code.spans = append(roomy(w.code.spans), s)
		w.code.times = append(roomy(w.code.times), w.time)
		w.latestSpan = w.time
	}
}

func (w *walk) include(d *directive) {
	if w.alone {
		if d.macro == nil {
			w.unit.Includes = append(w.unit.Includes, w.file.Includes[d.next])
		}
		return
	}
	inc := w.includeOf(d)
	if inc == nil {
		return
	}
	if w.tour == nil || !w.tour.steering {
		w.unit.Includes = append(w.unit.Includes, inc)
	}
	f := w.resolve(inc)
	switch {
	case f == nil:
		w.hiddenKernels = w.hiddenKernels || mayHoldKernels(inc.Path)
	case f.once && f.entered == w.id, f.guard != none && w.macroAt(f.guard, w.time) != nil:
	case f.open > 1: // a cycle with no guard: a file may include itself once, to take another branch
	case w.depth >= MaxNesting:
		w.fail(w.file, d.line, tooDeep("includes"))
	case w.inclusions >= MaxInclusions:
		w.fail(w.file, d.line, fmt.Sprintf("one source enters files more than %d times", MaxInclusions))
	case d.inBody, (d.inBraces || w.spliced) && !f.once && f.guard == none:
		w.inclusions++
		w.enter(f, w.code)
	default:
		w.inclusions++
		w.enter(f, nil)
	}
}

// computedInclude is one of the paths that the macros of an #include line have spelt.
type computedInclude struct {
	line   *directive
	path   string
	angled bool
}

// includeOf returns the include that d makes, or nil when its macros do not spell a path.
func (w *walk) includeOf(d *directive) *Include {
	if d.macro == nil {
		return w.file.Includes[d.next]
	}
	var spelling strings.Builder
	tokens, _ := w.expandLine(w.file, d)
	for _, t := range tokens {
		spelling.WriteString(w.names.text(t))
	}
	inc, _ := parseInclude(spelling.String())
	if inc == nil {
		return nil
	}
	key := computedInclude{d, inc.Path, inc.Angled}
	if w.computed[key] == nil {
		inc.From, inc.Line, inc.Conditional = w.file, int(d.line), true
		w.computed[key] = inc
	}
	return w.computed[key]
}
