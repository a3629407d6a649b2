package scan

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

// binding is one #define or #undef. A name's bindings form a history, so that a file's code can be
// expanded after its directives have run, or not at all when an earlier outline still holds.
type binding struct {
	macro *macro // nil after #undef
	// certain is false when another build could bind the name otherwise.
	certain bool
	time    int
	// asked, when set, is where to record that a conditional tested the name.
	asked *bool
}

// span is a stretch of code between two directives.
type span struct {
	file       *File
	start, end int
}

// code is what is left of a file once its conditionals are decided.
type code struct {
	spans []span
	// times holds, for each span, the time at which its macros are looked up.
	times []int
}

// pass is one run of the preprocessor over a source.
type pass struct {
	*Scanner
	id   int
	unit *Unit
	// time counts the bindings made.
	time              int
	depth, inclusions int
	outlines          []*outline
	asksForDevice     bool
	// alone is set when no include is followed.
	alone bool
	err   error
}

func (s *Scanner) newPass(u *Unit) *pass {
	s.clock++
	return &pass{Scanner: s, id: s.clock, unit: u}
}

func (s *Scanner) preprocess(u *Unit, source *File, lang Language, device string, given []Define) *pass {
	p := s.newPass(u)
	p.predefine(source, lang, device, given)
	p.enter(source, nil)
	return p
}

func (p *pass) fail(f *File, line int, reason string) {
	if p.err == nil {
		p.err = &Error{Path: f.Path, Line: line, Reason: reason}
	}
}

func (p *pass) bind(t token, m *macro, certain bool) *binding {
	p.time++
	n := &p.names.all[t]
	if n.bound != p.id {
		n.history, n.bound = n.history[:0], p.id
	}
	n.history = append(n.history, binding{macro: m, certain: certain, time: p.time})
	return &n.history[len(n.history)-1]
}

// lookup returns the binding that t had at a time, or nil.
func (p *pass) lookup(t token, time int) *binding {
	n := &p.names.all[t]
	if n.bound != p.id {
		return nil
	}
	later := sort.Search(len(n.history), func(i int) bool { return n.history[i].time > time })
	if later == 0 {
		return nil
	}
	return &n.history[later-1]
}

func (p *pass) macroAt(t token, time int) *macro {
	if b := p.lookup(t, time); b != nil {
		return b.macro
	}
	return nil
}

// enter runs a file's directives. Its code is added to into, or outlined by itself when into is nil.
func (p *pass) enter(f *File, into *code) {
	f.entered = p.id
	f.open++
	p.depth++
	c := into
	if c == nil {
		c = &code{}
	}
	w := walk{pass: p, file: f, code: c}
	w.block(0, len(f.directives), true)
	p.depth--
	f.open--
	if into == nil && p.err == nil {
		p.outlines = append(p.outlines, p.outline(f, c))
	}
}

// walk is a pass's way through one file.
type walk struct {
	*pass
	file *File
	code *code
}

// block runs the directives from first up to end, in a branch that the compiler takes. certain is
// false when another build might not take it.
func (w *walk) block(first, end int, certain bool) {
	directives := w.file.directives
	for i := first; w.err == nil; i++ {
		w.addCodeBefore(i)
		if i == end {
			return
		}
		switch d := &directives[i]; d.kind {
		case dirIf:
			i = w.conditional(i, true, certain)
		case dirDefine:
			w.bind(d.macro.name, d.macro, certain)
		case dirUndef:
			w.bind(at(d.operand, 0), nil, certain)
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
			i = w.conditional(i, false, false)
		case d.kind == dirInclude && d.operand == nil:
			w.unit.Optional = append(w.unit.Optional, d.includes...)
		}
	}
}

// conditional runs the branches of the #if at index i, and returns the index of its #endif.
func (w *walk) conditional(i int, live, certain bool) int {
	settled := false // an earlier branch is taken in every build
	for ; w.file.directives[i].kind != dirEndif; i = w.file.directives[i].next {
		if settled {
			continue
		}
		d := &w.file.directives[i]
		v := w.evaluate(w.file, d)
		v.certain = v.certain || i == 0 && w.file.guard != none
		certain = certain && v.certain
		if v.n != 0 && live {
			w.block(i+1, d.next, certain)
			live = false
		} else if v.n != 0 || !v.certain {
			w.optionalBlock(i+1, d.next)
		}
		settled = v.n != 0 && v.certain
	}
	return i
}

// addCodeBefore adds the code between directive i and the one before it.
func (w *walk) addCodeBefore(i int) {
	s := span{file: w.file, end: len(w.file.tokens)}
	if i > 0 {
		s.start = w.file.directives[i-1].offset
	}
	if i < len(w.file.directives) {
		s.end = w.file.directives[i].offset
	}
	if s.start < s.end {
		w.code.spans = append(w.code.spans, s)
		w.code.times = append(w.code.times, w.time)
	}
}

func (w *walk) include(d *directive) {
	if w.alone {
		if d.operand == nil {
			w.unit.Includes = append(w.unit.Includes, d.includes...)
		}
		return
	}
	inc := w.includeOf(d)
	if inc == nil {
		return
	}
	w.unit.Includes = append(w.unit.Includes, inc)
	f := w.resolve(inc)
	switch {
	case f == nil, f.once && f.entered == w.id, f.guard != none && w.macroAt(f.guard, w.time) != nil:
	case f.open > 1: // a cycle with no guard: a file may include itself once, to take another branch
	case w.depth >= MaxNesting:
		w.fail(w.file, d.line, tooDeep("includes"))
	case w.inclusions >= MaxInclusions:
		w.fail(w.file, d.line, fmt.Sprintf("one source enters files more than %d times", MaxInclusions))
	case d.inBraces && !f.once && f.guard == none:
		w.inclusions++
		w.enter(f, w.code)
	default:
		w.inclusions++
		w.enter(f, nil)
	}
}

// includeOf returns the include that d makes, or nil when its macros do not spell a path.
func (w *walk) includeOf(d *directive) *Include {
	if d.operand != nil {
		var spelling strings.Builder
		for _, t := range w.expandLine(w.file, d.line, d.operand) {
			spelling.WriteString(w.names.text(t))
		}
		inc := parseHeaderName(spelling.String())
		if inc == nil {
			return nil
		}
		if i := slices.IndexFunc(d.includes, func(old *Include) bool { return old.Path == inc.Path }); i >= 0 {
			return d.includes[i]
		}
		inc.From, inc.Line, inc.Conditional = w.file, d.line, true
		d.includes = append(d.includes, inc)
	}
	if len(d.includes) == 0 {
		return nil
	}
	return d.includes[len(d.includes)-1]
}
