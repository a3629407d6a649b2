package evaluate

import (
	"regexp"
	"strings"

	"go.starlark.net/starlark"
)

// rule is a rule of Bazel's, or the result of rule().
type rule struct {
	opaque
	name     string
	isNative bool
	attrs    map[string]*attribute
	// outputs is the argument of that name: a dict of templates, a function that returns one, or nil.
	outputs starlark.Value
	frozen  bool
}

func newRule(_ *evaluation, a arguments) (starlark.Value, error) {
	r := &rule{attrs: map[string]*attribute{}, outputs: a.keyword("outputs")}
	if parent, ok := a.keyword("parent").(*rule); ok {
		for name, inherited := range parent.attrs {
			r.attrs[name] = inherited
		}
	}
	collectAttributes(a.keyword("attrs"), r.attrs)
	return r, nil
}

func (r *rule) String() string { return "<rule " + r.name + ">" }
func (r *rule) Type() string   { return "rule" }

func (r *rule) Freeze() {
	if r.frozen {
		return
	}
	r.frozen = true
	for _, definition := range r.attrs {
		definition.Freeze()
	}
	if r.outputs != nil {
		r.outputs.Freeze()
	}
}

// nameDefinitions names each rule and macro() after the first global that it was assigned to.
func nameDefinitions(assigned []string, globals starlark.StringDict) {
	for _, name := range assigned {
		switch definition := globals[name].(type) {
		case *rule:
			if definition.name == "" {
				definition.name = name
			}
		case *macro:
			if definition.name == "" {
				definition.name = name
			}
		}
	}
}

func (e *evaluation) callRule(r *rule, a arguments) error {
	if r.isNative {
		return e.declare(Call{Kind: r.name, Origin: Native}, a, nil)
	}
	return e.declare(Call{Kind: r.name, Origin: OwnRule}, a, r)
}

// isOutput reports whether an attribute names outputs. Without a definition, as when r is nil, its name decides.
func (r *rule) isOutput(name string) bool {
	if r != nil && r.attrs[name] != nil {
		return strings.HasPrefix(r.attrs[name].kind, "output")
	}
	return name == "out" || name == "outs"
}

// argument returns the value that an attribute has in a call.
func (r *rule) argument(name string, a arguments) starlark.Value {
	if value := a.keyword(name); value != nil {
		return value
	}
	return r.attrs[name].defaultValue()
}

var placeholder = regexp.MustCompile(`%\{(\w+)\}`)

// implicitOutputs returns the files that the rule's templates give for a call.
func (r *rule) implicitOutputs(e *evaluation, a arguments) []string {
	templates := r.outputs
	if function, ok := templates.(*starlark.Function); ok {
		var args starlark.Tuple
		for i := range function.NumParams() {
			name, _ := function.Param(i)
			args = append(args, r.argument(name, a))
		}
		var err error
		if templates, err = starlark.Call(&e.thread, function, args, nil); err != nil {
			e.failed(err)
		}
	}
	if u := unknownIn(templates); u != nil {
		e.doubt("the outputs of %s depend on %s", r.name, u.describe())
	}
	dict, ok := templates.(*starlark.Dict)
	if !ok || e.spend(size(dict)) != nil {
		return nil
	}
	var files []string
	for _, value := range dict.Entries() {
		for _, template := range e.outputs(value) {
			files = append(files, r.fillTemplate(e, template, a)...)
		}
	}
	return files
}

// fillTemplate replaces each %{attribute}. A list gives one result for each element, and a label loses its extension.
func (r *rule) fillTemplate(e *evaluation, template string, a arguments) []string {
	results := []string{""}
	end := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		name := template[at[2]:at[3]]
		var longer []string
		for _, text := range e.outputs(r.argument(name, a)) {
			if dot := strings.LastIndexByte(text, '.'); r.attrs[name].namesFiles() && dot > strings.LastIndexByte(text, '/') {
				text = text[:dot]
			}
			for _, start := range results {
				if e.spend(len(start)+len(text)+1) != nil {
					return nil
				}
				longer = append(longer, start+template[end:at[0]]+text)
			}
		}
		results, end = longer, at[1]
	}
	for i := range results {
		results[i] += template[end:]
	}
	return results
}
