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

// binding is one #define or #undef.
type binding struct {
	macro *macro // nil after #undef
	// asked, when set, is where to record that a conditional tested the name.
	asked     *bool
	time      int32
	certainty certainty
}

// history holds a name's bindings in one pass, so that a file's code can be expanded after its
// directives have run, or not at all when an earlier outline still holds.
type history struct {
	bindings []binding
	pass     int
	// epoch is the first one whose outlines all watch the name.
	epoch int32
	// variants is its place among those of a tour, and is valid when that place holds the name.
	variants int32
}

// historyOf returns t's history, and starts one if need be.
func (s *Scanner) historyOf(t token) *history {
	n := &s.names.all[t]
	if n.history == 0 {
		n.history = int32(len(s.histories))
		s.histories = append(s.histories, history{})
		if n.unwatched {
			s.epoch++
			s.histories[n.history].epoch = s.epoch
		}
	}
	return &s.histories[n.history]
}

// bind adds to t's history, and drops the bindings that no code still to be expanded can see.
func (p *pass) bind(t token, m *macro, c certainty) *binding {
	p.time++
	h := p.historyOf(t)
	if h.pass != p.id {
		h.bindings, h.pass = h.bindings[:0], p.id
		p.oldestEpoch = max(p.oldestEpoch, h.epoch)
	}
	for len(h.bindings) > 0 && h.bindings[len(h.bindings)-1].time > p.latestSpan {
		h.bindings = h.bindings[:len(h.bindings)-1]
	}
	h.bindings = append(roomy(h.bindings), binding{macro: m, certainty: c, time: p.time})
	return &h.bindings[len(h.bindings)-1]
}

// lookup returns the binding that t had at a time, or nil.
func (p *pass) lookup(t token, time int32) *binding {
	h := &p.histories[p.names.all[t].history]
	if h.pass != p.id {
		return nil
	}
	if last := &h.bindings[len(h.bindings)-1]; last.time <= time {
		return last
	}
	later := sort.Search(len(h.bindings), func(i int) bool { return h.bindings[i].time > time })
	if later == 0 {
		return nil
	}
	return &h.bindings[later-1]
}

func (p *pass) macroAt(t token, time int32) *macro {
	if b := p.lookup(t, time); b != nil {
		return b.macro
	}
	return nil
}
