package check

import (
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// view is the definitions that one kind of device finds when it loads a module.
type view struct {
	arch    gpu.Arch // that of the image
	defined map[string]image.Role
}

func (v *view) add(i *input.Image) error {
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

// views returns what the devices that an architecture stands for load, or nil if one of them can load nothing.
func (m *module) views(arch gpu.Arch) ([]*view, error) {
	var views []*view
	for _, device := range arch.Devices() {
		images := m.loadedBy(device)
		if len(images) == 0 {
			return nil, nil
		}
		v := &view{images[0].Arch, map[string]image.Role{}}
		if slices.ContainsFunc(views, func(other *view) bool { return other.arch == v.arch }) {
			continue
		}
		for _, i := range images {
			if err := v.add(i); err != nil {
				return nil, err
			}
		}
		views = append(views, v)
	}
	return views, nil
}

// loadedBy returns the image that a device loads. Where a device link has none, the driver links the PTX of its sources.
func (m *module) loadedBy(device gpu.Arch) []*input.Image {
	if best := m.choose(device, m.images, func(format image.Format) bool { return format != image.LTOIR }); best != nil {
		return []*input.Image{best}
	}
	var images []*input.Image
	for _, part := range m.parts {
		if best := m.choose(device, part, func(format image.Format) bool { return format == image.PTX }); best != nil {
			images = append(images, best)
		}
	}
	return images
}

// choose does as the runtime does: OpenMP's takes the first image that fits, and the others the one that fits best.
func (m *module) choose(device gpu.Arch, images []input.Image, loadable func(image.Format) bool) (best *input.Image) {
	least := 0
	for i := range images {
		distance, fits := device.Distance(images[i].Arch)
		if fits && loadable(images[i].Format) && (best == nil || distance < least && m.runtime != openMP) {
			best, least = &images[i], distance
		}
	}
	return best
}

// reaches reports whether the module's runtime serves an architecture.
func (m *module) reaches(arch gpu.Arch) bool {
	switch m.runtime {
	case cuda:
		return arch.Vendor() == gpu.NVIDIA
	case hip:
		return arch.Vendor() == gpu.AMD
	}
	return arch.Kind != gpu.PTX && arch.Kind != gpu.SPIRV
}

// builtFor lists the architectures of the module's own images.
func (m *module) builtFor() []gpu.Arch {
	var found []gpu.Arch
	for _, i := range m.images {
		if i.Format != image.LTOIR {
			found = with(found, i.Arch)
		}
	}
	for _, i := range slices.Concat(m.parts...) {
		if i.Format == image.PTX {
			found = with(found, i.Arch)
		}
	}
	return found
}

// deviceRuntimeMark is in the names of all the kernels of libcudadevrt.a, which are static.
const deviceRuntimeMark = "_cuda_device_runtime_cu_"

// launchedByRuntime knows the device runtime's kernels, and the constructors and destructors of device variables.
func launchedByRuntime(kernel string) bool {
	return strings.Contains(kernel, deviceRuntimeMark) || strings.HasPrefix(kernel, "amdgcn.device.") || strings.HasPrefix(kernel, "nvptx$device$")
}

// dropDeviceRuntime takes NVIDIA's device runtime out of the module. It is linked only for the architectures that launch
// from the device, and has PTX for none but the newest.
func (m *module) dropDeviceRuntime() error {
	var others [][]input.Image
	for _, part := range m.parts {
		if len(part) == 0 {
			continue
		}
		info, err := part[0].Read()
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(info.Symbols, func(s image.Symbol) bool { return strings.Contains(s.Name, deviceRuntimeMark) }) {
			others = append(others, part)
			continue
		}
		for _, s := range info.Symbols {
			delete(m.registered, s.Name)
		}
	}
	m.parts = others
	return nil
}

// with adds the values that a list lacks.
func with[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
