package configure

// Variables returns the names that the template reads.
func (t *Template) Variables() map[string]bool {
	names := map[string]bool{}
	for _, p := range t.parts {
		for _, each := range append([]part{p}, p.rest...) {
			if each.kind != literal {
				names[each.name] = true
			}
		}
	}
	return names
}
