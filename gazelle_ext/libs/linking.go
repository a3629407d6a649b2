package libs

import "slices"

// Linking returns the library that has a shared library of a name, as after -l, or nil.
func (c *Catalogue) Linking(name string) *Library {
	for _, lib := range c.all {
		if slices.Contains(lib.Shared, name) {
			return lib
		}
	}
	return nil
}
