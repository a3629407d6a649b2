package configure

import (
	"maps"
	"slices"
	"strings"
)

// maxSteps ends the search in a template whose variables could share a text in very many ways.
const maxSteps = 200_000

// matcher searches for the values that give a text. It undoes each guess that leads nowhere.
type matcher struct {
	values map[string]string
	// truths holds what the #cmakedefine lines show of their variables.
	truths map[string]bool
	steps  int
}

// Match returns the values, less the empty ones, with which Fill gives a text, line ends aside.
func (t *Template) Match(text string) (values map[string]string, ok bool) {
	m := &matcher{values: map[string]string{}, truths: map[string]bool{}}
	ok = m.match(t.parts, normalize(text), func(rest string) bool {
		if rest != "" {
			return false
		}
		values = maps.Clone(m.values)
		for name, truth := range m.truths {
			if _, spelt := values[name]; truth && !spelt {
				values[name] = "1"
			}
		}
		maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
		return t.Fill(values) == normalize(text)
	})
	return values, ok
}

// match reports whether some parts can give the start of a text, with a rest that then accepts.
func (m *matcher) match(parts []part, text string, then func(rest string) bool) bool {
	if m.steps++; m.steps > maxSteps {
		return false
	}
	if len(parts) == 0 {
		return then(text)
	}
	p := parts[0]
	next := func(rest string) bool { return m.match(parts[1:], rest, then) }
	after := func(prefix string) bool { return strings.HasPrefix(text, prefix) && next(text[len(prefix):]) }
	line := func(ending string) bool {
		return m.match(slices.Concat([]part{{text: p.text}}, p.rest, []part{{text: ending}}), text, next)
	}
	switch p.kind {
	case literal:
		return after(p.text)
	case define:
		return guess(m.truths, p.name, true, func() bool { return line("") }) || guess(m.truths, p.name, false, func() bool { return after(undefined(p.name)) })
	case define01:
		return guess(m.truths, p.name, true, func() bool { return line(" 1") }) || guess(m.truths, p.name, false, func() bool { return line(" 0") })
	case mesonDefine:
		written, _, _ := strings.Cut(text, "\n")
		return slices.ContainsFunc([]string{"", "true", "false", strings.TrimPrefix(written, "#define "+p.name+" ")}, func(value string) bool {
			return guess(m.values, p.name, value, func() bool { return after(fill(parts[:1], m.values)) })
		})
	}
	if value, known := m.values[p.name]; known {
		return after(value)
	}
	for end := 0; end <= len(text) && m.steps <= maxSteps; end++ {
		if len(parts) > 1 && parts[1].kind == literal {
			skip := strings.Index(text[end:], parts[1].text)
			if skip < 0 {
				break
			}
			end += skip
		}
		if guess(m.values, p.name, text[:end], func() bool { return next(text[end:]) }) {
			return true
		}
	}
	return false
}

// guess reports whether a search succeeds while a name has a value.
func guess[T comparable](known map[string]T, name string, value T, search func() bool) bool {
	if old, ok := known[name]; ok {
		return old == value && search()
	}
	known[name] = value
	defer delete(known, name)
	return search()
}
