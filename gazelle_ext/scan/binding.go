package scan

import "sort"

// certainty says how much of a binding holds in every build.
type certainty uint8

const (
	uncertain certainty = iota
	// certainlyDefined is for a macro that is always set, to a value that varies.
	certainlyDefined
	certain
)

// binding is one #define or #undef. A name's bindings form a history, so that a file's code can be
// expanded after its directives have run, or not at all when an earlier outline still holds.
type binding struct {
	macro *macro // nil after #undef
	// asked, when set, is where to record that a conditional tested the name.
	asked     *bool
	time      int
	certainty certainty
}

// bind adds to t's history, and drops the bindings that no code still to be expanded can see.
func (p *pass) bind(t token, m *macro, c certainty) *binding {
	p.time++
	n := &p.names.all[t]
	if n.bound != p.id {
		n.history, n.bound = n.history[:0], p.id
	}
	for len(n.history) > 0 && n.history[len(n.history)-1].time > p.latestSpan {
		n.history = n.history[:len(n.history)-1]
	}
	n.history = append(n.history, binding{macro: m, certainty: c, time: p.time})
	return &n.history[len(n.history)-1]
}

// lookup returns the binding that t had at a time, or nil.
func (p *pass) lookup(t token, time int) *binding {
	n := &p.names.all[t]
	if n.bound != p.id {
		return nil
	}
	if last := &n.history[len(n.history)-1]; last.time <= time {
		return last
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
