package scan

// Libraries such as Thrust test macros that take hundreds of steps to expand, and every pass over
// every source tests them again. So the value of a costly condition is kept with what it rested on.
const (
	// costly is how many tokens a condition and its macros must have for its value to be kept.
	costly = 6
	// maxVerdicts is how many values of one condition are kept.
	maxVerdicts = 16
)

// verdict is the value that a condition has under some bindings.
type verdict struct {
	value value
	// premises is in the order in which the condition first consulted them.
	premises []premise
}

type premise struct {
	macro     *macro
	name      token
	certainty certainty
	// expanded is set when the macro's value counted, and not only whether it is defined.
	expanded bool
}

// notePremise records that the condition being computed consulted a name.
func (p *pass) notePremise(t token, b binding, expanded bool) {
	n := &p.names.all[t]
	if int(n.listedAt) >= len(p.premises) || p.premises[n.listedAt].name != t {
		n.listedAt = int32(len(p.premises))
		p.premises = append(p.premises, premise{macro: b.macro, name: t, certainty: b.certainty})
	}
	if expanded {
		p.premises[n.listedAt].expanded = true
	}
}

// recall returns the value of a condition, if it is known. It consults no name that computing it would not.
func (p *pass) recall(condition *macro) (value, bool) {
	for _, v := range p.verdicts[condition] {
		holds, asksForGPU := true, false
		for i := 0; holds && i < len(v.premises); i++ {
			old := &v.premises[i]
			b := p.consult(old.name)
			holds = b.macro == old.macro && b.certainty == old.certainty
			asksForGPU = asksForGPU || old.expanded && p.isDeviceMacro(b)
		}
		if holds {
			p.asksForGPU = p.asksForGPU || asksForGPU
			return v.value, true
		}
	}
	return value{}, false
}

// remember keeps the value that a condition was just found to have.
func (p *pass) remember(condition *macro, v value) {
	if len(condition.body)+p.line.produced < costly || p.err != nil {
		return
	}
	known := p.verdicts[condition]
	p.verdicts[condition] = append(known[max(0, len(known)+1-maxVerdicts):], verdict{v, append([]premise(nil), p.premises...)})
}

func (p *pass) isDeviceMacro(b binding) bool { return b.macro != nil && b.asked == &p.asksForDevice }
