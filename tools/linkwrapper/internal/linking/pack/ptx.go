package pack

import (
	"cmp"
	"fmt"
	"slices"

	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
	"rules_offload/tools/linkwrapper/internal/linking/link"
	"rules_offload/tools/linkwrapper/internal/linking/selection"
)

// linkForPTX counts as linked the lazy members that the program's PTX needs, such as the device runtime.
// No link reports them: the driver links PTX when it loads the program, from the modules that are registered.
func (h *hostReader) linkForPTX(objects []hostObject) error {
	if !slices.ContainsFunc(objects, func(o hostObject) bool { return !h.takes(o) }) {
		return nil
	}
	load := func(n int32) (*hostObject, []image.Symbol, error) {
		symbols, _, err := h.deviceSymbols(objects[n])
		return &objects[n], symbols, err
	}
	chooser := selection.New(load, func(a, b int32) int {
		return cmp.Or(cmp.Compare(objects[a].File, objects[b].File), cmp.Compare(objects[a].Member.Member, objects[b].Member.Member))
	})
	var offers []int32
	anyPTX := false
	for n, o := range objects {
		if !h.takes(o) {
			offers = append(offers, int32(n))
			continue
		}
		symbols, isPTX, err := h.deviceSymbols(o)
		if err != nil {
			return err
		}
		chooser.Take(&objects[n], symbols)
		anyPTX = anyPTX || isPTX
	}
	if !anyPTX {
		return nil
	}
	for _, n := range offers {
		o, symbols, err := load(n)
		if err != nil {
			return err
		}
		if link.IsDeviceRuntime(o.File) {
			chooser.OfferIfMissing(n, symbols)
		} else {
			chooser.Offer(n, symbols)
		}
	}
	pulls, err := chooser.Resolve()
	for _, pull := range pulls {
		for _, id := range input.ModuleIDs(pull.Member.symbols) {
			h.linked[id] = true
		}
	}
	return err
}

// deviceSymbols returns what the PTX in a host object defines and needs. Of a source with no PTX it returns
// what one of its cubins defines.
func (h *hostReader) deviceSymbols(o hostObject) (symbols []image.Symbol, anyPTX bool, err error) {
	contents, err := input.Unpack(h.job.Store, o.Member)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", o.Origin, err)
	}
	for _, unit := range contents.Units {
		if unit.Sealed {
			continue
		}
		images := slices.DeleteFunc(slices.Clone(unit.Images), func(i input.Image) bool { return i.Format != image.PTX })
		if cubin := slices.IndexFunc(unit.Images, func(i input.Image) bool { return i.Format == image.Cubin }); len(images) == 0 && cubin >= 0 {
			images = unit.Images[cubin:][:1]
		}
		for _, i := range images {
			info, err := i.Read()
			if err != nil {
				return nil, false, fmt.Errorf("%s: %w", o.Origin, err)
			}
			anyPTX = anyPTX || i.Format == image.PTX
			for _, s := range info.Symbols {
				if s.Defined || i.Format == image.PTX {
					symbols = append(symbols, s)
				}
			}
		}
	}
	return symbols, anyPTX, nil
}
