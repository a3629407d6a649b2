package check

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/examining/startup"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// shipped is a program or a shared library: what it holds, and what its constructors register.
type shipped struct {
	*startup.Program
	path string
	data *io.SectionReader
	// library is the prebuilt library that the file is, or nil if the build links it.
	library    *library
	store      *blob.Store
	held       []input.Unit // the finished images, registered or not
	modules    []*module
	registrars map[kernel][]*module // in the order in which they start
	emptyStubs []string
	err        error // the first met while following the constructors
}

// kernel is what a launch asks for. Sources that instantiate one template have one host function for it.
type kernel struct {
	hostFunction uint64
	name         string
}

// runtime is the library that a module is registered with.
type runtime int

const (
	cuda runtime = iota
	hip
	openMP
)

// module is one registration: the images of a source or of a device link, and the names that the host looks up in them.
type module struct {
	runtime runtime
	images  []input.Image
	// parts are the images of each source of a device-linked fatbin, which keep the PTX.
	parts      [][]input.Image
	registered map[string]image.Role
	managed    []string // HIP's

	loads       map[gpu.Arch][]*view // the results of views
	fingerprint string
	owners      []*source // nil for a device link of the build's, and for code from nowhere that the build knows
}

func readShipped(store *blob.Store, path string) (*shipped, error) {
	data, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	f := &shipped{path: path, data: data, store: store, registrars: map[kernel][]*module{}}
	if f.Program, err = startup.Load(data); err != nil {
		return nil, err
	}
	contents, err := input.Unpack(store, input.Member{Origin: input.Origin{File: path}, Data: data})
	if err != nil || len(contents.Units) == 0 && !f.hasWrappers() {
		return f, err
	}
	for _, unit := range contents.Units {
		if unit.Sealed || unit.OpenMP {
			f.held = append(f.held, unit)
		}
	}
	return f, errors.Join(f.Run(f.intercept), f.err)
}

func (f *shipped) hasWrappers() bool {
	return f.File.Section(input.FatbinWrapperSection) != nil || f.File.Section(input.HIPWrapperSection) != nil
}

func (f *shipped) registersNames() bool {
	return slices.ContainsFunc(f.modules, func(m *module) bool { return len(m.registered) > 0 })
}

func (f *shipped) registersImage(i input.Image) bool {
	return slices.ContainsFunc(f.modules, func(m *module) bool {
		return slices.ContainsFunc(m.images, func(other input.Image) bool { return other.Data == i.Data })
	})
}

// intercept knows the runtimes' functions by their arguments, since a stripped program with a static runtime has no
// names for them. A module's handle is its place in the list.
func (f *shipped) intercept(arguments [6]uint64) (result uint64, taken bool) {
	if index := arguments[0] - startup.Opaque; index < uint64(len(f.modules)) {
		return 0, f.register(f.modules[index], arguments)
	}
	m, err := f.wrapperAt(arguments[0])
	if m == nil {
		m, err = f.descriptorAt(arguments[0])
	}
	if m == nil {
		return 0, false
	}
	if f.modules = append(f.modules, m); err != nil && f.err == nil {
		f.err = fmt.Errorf("what the host registers as device code cannot be read: %w", err)
	}
	return startup.Opaque + uint64(len(f.modules)-1), true
}

// register reads a call of __cudaRegisterFunction, __hipRegisterVar or their like. The fourth argument is the name.
// The fifth is a kernel's thread limit, always -1, or whether a variable is extern. For HIP's managed variables it is
// the size, and they alone do not have the name as the third argument too.
func (f *shipped) register(m *module, arguments [6]uint64) bool {
	name, fifth := f.String(arguments[3]), int32(arguments[4])
	switch {
	case name == "" || arguments[1] == 0:
		return false
	case f.String(arguments[2]) != name:
		m.registered[name], m.managed = image.Variable, append(m.managed, name)
	case fifth == 0:
		m.registered[name] = image.Variable
	case fifth == -1:
		m.registered[name] = image.Kernel
		k := kernel{arguments[1], name}
		f.registrars[k] = append(f.registrars[k], m)
	}
	return true
}

func (f *shipped) sectionName(address uint64) string {
	if section, _ := f.Section(address); section != nil {
		return section.Name
	}
	return ""
}

func (f *shipped) pointer(address uint64) uint64 { return f.Read(address, 8) }

// wrapperAt reads the argument of __cudaRegisterFatBinary or __hipRegisterFatBinary, or returns nil for anything else.
func (f *shipped) wrapperAt(address uint64) (m *module, err error) {
	const versionAt, dataAt, partsAt, linkedVersion = 4, 8, 16, 2
	const cudaMagic, hipMagic = 0x466243b1, 0x48495046
	m = &module{registered: map[string]image.Role{}}
	switch magic := f.Read(address, 4); {
	case magic == hipMagic && f.sectionName(address) == input.HIPWrapperSection:
		m.runtime = hip
	case magic != cudaMagic || f.sectionName(address) != input.FatbinWrapperSection:
		return nil, nil
	case f.sectionName(f.pointer(address+dataAt)) == input.RelocatableFatbinSection:
		return nil, nil // one source's, on its way to the code of the device link
	}
	m.images, err = f.imagesAt(f.pointer(address + dataAt))
	if f.Read(address+versionAt, 4) != linkedVersion {
		return m, err
	}
	for list := f.pointer(address + partsAt); err == nil && f.pointer(list) != 0; list += 8 {
		var images []input.Image
		images, err = f.imagesAt(f.pointer(list))
		m.parts = append(m.parts, images)
	}
	return m, err
}

func (f *shipped) imagesAt(address uint64) ([]input.Image, error) {
	section, data := f.Section(address)
	if section == nil {
		return nil, errors.New("it is not in the file")
	}
	contents, err := input.UnpackFirst(f.store, input.Member{Origin: input.Origin{File: f.path}, Data: data})
	var images []input.Image
	for _, unit := range contents.Units {
		images = append(images, unit.Images...)
	}
	return images, err
}

// descriptorAt reads the argument of __tgt_register_lib, or returns nil for anything else.
// The structures are those of libomptarget's APITypes.h.
func (f *shipped) descriptorAt(address uint64) (*module, error) {
	const imagesAt, entriesAt, entriesEndAt, imageSize, imageEndAt = 8, 16, 24, 32, 8
	const entrySize, entryKindAt, entryAddressAt, entryNameAt, entryVariableSizeAt, openMPKind = 56, 10, 16, 24, 32, 1
	count, table := f.Read(address, 4), f.pointer(address+imagesAt)
	if count == 0 || count > input.MaxParts || table == 0 || f.sectionName(f.pointer(table)) != input.OffloadingSection {
		return nil, nil
	}
	m := &module{runtime: openMP, registered: map[string]image.Role{}}
	for ; count > 0; count, table = count-1, table+imageSize {
		i, found := f.heldBetween(f.pointer(table), f.pointer(table+imageEndAt))
		if !found {
			return m, errors.New("an OpenMP image is not among those that the file holds")
		}
		m.images = append(m.images, i)
	}
	for entry := f.pointer(address + entriesAt); entry < f.pointer(address+entriesEndAt); entry += entrySize {
		name := f.String(f.pointer(entry + entryNameAt))
		switch {
		case f.Read(entry+entryKindAt, 2) == 0:
			return m, errors.New("its table of OpenMP entries is not filled in, or comes from a clang older than 20")
		case f.Read(entry+entryKindAt, 2) != openMPKind, f.pointer(entry+entryAddressAt) == 0: // a requires directive has no address
		case f.pointer(entry+entryVariableSizeAt) == 0:
			m.registered[name] = image.Kernel
		default:
			m.registered[name] = image.Variable
		}
	}
	return m, nil
}

// heldBetween finds the image that starts in a range of addresses.
func (f *shipped) heldBetween(start, end uint64) (input.Image, bool) {
	section, data := f.Section(start)
	if section == nil {
		return input.Image{}, false
	}
	_, from, _ := data.Outer()
	for _, unit := range f.held {
		if !unit.OpenMP {
			continue
		}
		for _, i := range unit.Images {
			if _, at, _ := i.Data.Outer(); uint64(at-from) < end-start {
				return i, true
			}
		}
	}
	return input.Image{}, false
}
