package check

import (
	"debug/elf"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

const (
	unregisteredCure = "A device link registers its kernels only once all of its host objects are in the same file: link them whole, with alwayslink = True."
	droppedCure      = "The linker leaves out an object that nothing refers to. To keep it, set alwayslink = True on its library.\n" +
		"  If it is not wanted, take the library out of deps, or add its label to allow."
)

// unexcused lists the kernels of some images, less those that are allowed to differ.
func (c *checker) unexcused(images []input.Image) ([]string, error) {
	kernels, err := kernelsIn(images)
	var shown []string
	for _, name := range slices.DeleteFunc(kernels, c.allowed) {
		shown = append(shown, "kernel "+display(name))
	}
	return shown, err
}

// checkHeld looks for kernels in a file that no constructor hands to a runtime.
func (c *checker) checkHeld(f *shipped) error {
	registered := map[string]bool{}
	for _, m := range f.modules {
		registered[m.fingerprint] = true
	}
	for _, unit := range f.held {
		if unit.OpenMP {
			// The file does not mark where one registration's images end.
			unit.Images = slices.DeleteFunc(slices.Clone(unit.Images), f.registersImage)
		}
		key, err := fingerprint(unit.Images)
		if err != nil {
			return err
		}
		owners := c.ownersOf(f, key)
		if c.held[key] = true; registered[key] || excused(owners) {
			continue
		}
		kernels, err := c.unexcused(unit.Images)
		if err != nil {
			return err
		}
		if len(kernels) > 0 {
			c.fault(unregisteredCure, "the file holds images for %s that no constructor registers%s%s", input.Archs(unit.Images), place(owners), sample(kernels))
		}
	}
	return nil
}

// checkDropped looks for sources with kernels that the host link left out.
//
// Leaving out what a program does not use is the linker's job, and no call can reach such a kernel. It is a fault where
// the kernel was to be reached in another way, or where the program has nothing of a library that it asks for.
func (c *checker) checkDropped() error {
	used := map[*library]func() bool{}
	for _, l := range c.Libraries {
		used[l] = sync.OnceValue(func() bool { return c.isUsed(l) })
	}
	for _, s := range c.sources.all {
		if s.Excused || c.isLinked(s) || len(s.Archives) > 0 && !s.Direct {
			continue
		}
		kernels, err := c.unexcused(s.images())
		if err != nil {
			return fmt.Errorf("%s: %w", s.origin, err)
		}
		if len(kernels) == 0 {
			continue
		}
		switch {
		case c.files[0].IsLibrary():
			c.fault(droppedCure, "%s is not in the shared library, so no program that loads it finds these%s", s.origin, sample(kernels))
		case slices.ContainsFunc(s.objects, initializesItself):
			c.fault(droppedCure, "%s is not in the program, so its static initializers never run%s", s.origin, sample(kernels))
		case s.Direct && !used[s.library]():
			c.fault(droppedCure, "%s is in deps, but not in the program%s", s.origin, sample(kernels))
		default:
			c.unused = append(c.unused, s.origin.String())
		}
	}
	return nil
}

func (c *checker) isLinked(s *source) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.sealed)), func(key string) bool { return c.held[key] })
}

// isUsed reports whether the files hold any of a library's kernels or, as far as their symbols tell, of its host code.
func (c *checker) isUsed(l *library) bool {
	defined := map[string]bool{}
	for _, s := range c.sources.all {
		if s.library != l {
			continue
		}
		if kernels, _ := kernelsIn(s.images()); len(kernels) > 0 && c.isLinked(s) {
			return true
		}
		for _, m := range s.objects {
			strongSymbols(m.Data, func(name string) { defined[name] = true })
		}
	}
	found := false
	for _, f := range c.files {
		strongSymbols(f.data, func(name string) { found = found || defined[name] })
	}
	return found
}

// strongSymbols visits the definitions that only one object can have. A file that has been read before has no errors.
func strongSymbols(data *io.SectionReader, visit func(name string)) {
	if f, err := elf64.Open(data); err == nil {
		_ = f.Symbols(func(s elf64.Symbol) {
			// The linker makes hidden symbols local.
			if s.Section != elf.SHN_UNDEF && (s.Bind == elf.STB_GLOBAL || f.Type != elf.ET_REL) {
				visit(s.Name)
			}
		})
	}
}
