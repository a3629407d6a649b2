package check

import (
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/image"
	"rules_offload/tools/linkwrapper/internal/input"
	"rules_offload/tools/linkwrapper/internal/target"
)

// view is the definitions that one kind of GPU finds when it loads a module.
type view struct {
	target  target.Target
	defined map[string]image.Role
}

func (v view) add(i *input.Image) error {
	info, err := i.Read()
	if err != nil {
		return err
	}
	for _, s := range info.Symbols {
		if s.Defined {
			v.defined[s.Name] = s.Role
		}
	}
	return nil
}

// views returns one view for each image. The PTX of a device-linked module is still in the fatbins of
// its sources, which together give one more view for each of the PTX targets.
func (m *module) views(ptxTargets []target.Target) ([]view, error) {
	var views []view
	for i := range m.images {
		if m.images[i].Format == image.LTOIR {
			continue
		}
		v := view{m.images[i].Target, map[string]image.Role{}}
		if err := v.add(&m.images[i]); err != nil {
			return nil, err
		}
		views = append(views, v)
	}
	for _, t := range ptxTargets {
		v, exact := view{t, map[string]image.Role{}}, false
		for _, part := range m.parts {
			if best := bestFor(t, part); best != nil {
				if err := v.add(best); err != nil {
					return nil, err
				}
				exact = exact || best.Target == t
			}
		}
		if exact {
			views = append(views, v)
		}
	}
	return views, nil
}

func bestFor(t target.Target, images []input.Image) (best *input.Image) {
	least := 0
	for i := range images {
		if distance, fits := t.Distance(images[i].Target); fits && (best == nil || distance < least) {
			best, least = &images[i], distance
		}
	}
	return best
}

// deviceRuntimeMark is in the names of all the kernels of libcudadevrt.a, which are static.
const deviceRuntimeMark = "_cuda_device_runtime_cu_"

// survey separates the device runtime's symbols from the PTX targets of the user's own sources. The runtime is
// linked only for the targets that launch from the device, and has PTX for none but the newest.
func (m *module) survey() (runtime map[string]bool, ptxTargets []target.Target, err error) {
	runtime = map[string]bool{}
	for _, part := range m.parts {
		if len(part) == 0 {
			continue
		}
		info, err := part[0].Read()
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(info.Symbols, func(s image.Symbol) bool { return strings.Contains(s.Name, deviceRuntimeMark) }) {
			for _, s := range info.Symbols {
				runtime[s.Name] = true
			}
			continue
		}
		for _, i := range part {
			if i.Target.Kind == target.PTX && !slices.Contains(ptxTargets, i.Target) {
				ptxTargets = append(ptxTargets, i.Target)
			}
		}
	}
	return runtime, ptxTargets, nil
}

// narrowed is the device code of libraries that are built for fewer targets than the program.
type narrowed struct {
	builtFor map[string][]target.Target // by symbol
	opaque   []target.Target            // of LTO-IR, whose symbols cannot be read
}

func (c *checker) readNarrowed() error {
	c.narrowed.builtFor = map[string][]target.Target{}
	for _, path := range c.Narrowed {
		err := input.Members(c.job.Store, input.Origin{File: path}, func(m input.Member) error {
			contents, err := input.Unpack(c.job.Store, m)
			if err != nil {
				return err
			}
			for _, unit := range contents.Units {
				for _, i := range unit.Images {
					if err := c.narrowed.add(i); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *narrowed) add(i input.Image) error {
	info, err := i.Read()
	if err != nil {
		return err
	}
	if info.Format == image.LTOIR {
		n.opaque = append(n.opaque, i.Target)
	}
	for _, s := range info.Symbols {
		if s.Registered() {
			n.builtFor[s.Name] = append(n.builtFor[s.Name], i.Target)
		}
	}
	return nil
}

// excuses reports whether a symbol may be absent from the image for t.
func (n *narrowed) excuses(name string, t target.Target, views []view) bool {
	if targets, known := n.builtFor[name]; known {
		return !slices.Contains(targets, t)
	}
	// A symbol may be from narrowed LTO-IR if it is in an image that such code went into.
	return slices.ContainsFunc(views, func(v view) bool {
		_, defined := v.defined[name]
		return defined && slices.Contains(n.opaque, v.target)
	})
}
