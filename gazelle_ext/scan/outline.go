package scan

import "slices"

// maxOutlines is how many readings of one file are remembered. A tour may need one for each pass.
const maxOutlines = maxPasses + 8

// outline is what one file declares, given its conditionals and macros. Most headers read the same
// in every source, so an outline is reused for as long as neither has changed.
type outline struct {
	entities []*entity
	// opened lists the names in its using-declarations and namespace aliases.
	opened  []token
	spans   []span
	watches []watch
	epoch   int32
	pragmas pragmas
	// passes is working space for a program.
	passes passSet
}

// readings holds the outlines of a file, oldest first.
type readings struct {
	outlines []*outline
	// pool is nil until there are two.
	pool entityPool
}

func (r *readings) add(o *outline) {
	if len(r.outlines) == maxOutlines {
		*r = readings{outlines: slices.Clone(r.outlines[maxOutlines/2:])}
	}
	if r.pool == nil && len(r.outlines) > 0 {
		r.pool = entityPool{}
		for _, e := range r.outlines[0].entities {
			r.pool[e.facts] = e
		}
	}
	if r.pool != nil {
		r.pool.share(o.entities)
	}
	r.outlines = append(r.outlines, o)
}

// setAside is for a file that is about to be read as a source, which seldom happens twice in the same
// way. restore forgets the outlines made since.
func (r *readings) setAside() (restore func()) {
	kept := *r
	*r = readings{}
	return func() { *r = kept }
}

func (p *pass) outline(f *File, c *code) *outline {
	for _, o := range f.readings.outlines {
		if p.holds(o, c) {
			return o
		}
	}
	o := &outline{spans: slices.Clone(c.spans), epoch: p.epoch}
	e := expansion{pass: p, code: c}
	ps := parser{Scanner: p.Scanner, file: f, outline: o}
	tokens := e.expandCode()
	ps.tokens, o.pragmas = p.simplify(tokens, p.traces)
	ps.pending, o.watches = p.traces, slices.Clone(p.watches)
	if e.fault != "" {
		p.fail(f, 0, e.fault)
	} else if ps.parse(); ps.tooDeep {
		p.fail(f, 0, tooDeep("scopes"))
	} else {
		o.entities = slices.Clone(o.entities)
		f.readings.add(o)
	}
	return o
}

func (p *pass) holds(o *outline, c *code) bool {
	if o.epoch < p.oldestEpoch || !slices.Equal(o.spans, c.spans) {
		return false
	}
	for _, w := range o.watches {
		if p.macroAt(w.name, c.times[w.span]) != w.macro {
			return false
		}
	}
	return true
}
