package pack

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
	"rules_offload/tools/linkwrapper/internal/linking/link"
)

// hostCode is what a program's RDC host objects expect of the device link. Each list is sorted.
type hostCode struct {
	modules []string // module IDs
	marks   []string // for each module, the symbol that a second device link over it would define too
	anchors []string // symbols that pull HIP host objects out of their archives
	entries []string // symbols of the table that clang's new driver writes in place of registration code
}

type hostReader struct {
	hostCode
	job    *job.Job
	vendor gpu.Vendor
	linked map[string]bool // the modules that some link chose
	owners map[string]input.Origin
	host   input.OneHost
	labels map[string]string
}

func (r Register) readHosts(j *job.Job, vendor gpu.Vendor) (hostCode, error) {
	h := hostReader{job: j, vendor: vendor, linked: map[string]bool{}, owners: map[string]input.Origin{}, labels: r.Labels}
	h.host = input.OneHost{Machine: r.CPU.header().Machine, Because: "--cpu"}
	j.Store.NoteInputs(r.Reports...)
	for _, path := range r.Reports {
		report, err := link.ReadReport(path)
		if err != nil {
			return hostCode{}, err
		}
		for _, member := range report.Members {
			for _, id := range member.Modules {
				h.linked[id] = true
			}
		}
	}
	objects, err := h.list(r.Hosts, r.Lazy)
	if err == nil && vendor == gpu.NVIDIA {
		err = h.linkForPTX(objects)
	}
	if err != nil {
		return hostCode{}, err
	}
	for _, o := range objects {
		if !h.takes(o) {
			continue
		}
		if err := h.add(o); err != nil {
			return hostCode{}, fmt.Errorf("%s: %w", o.Origin, err)
		}
	}
	for _, list := range []*[]string{&h.modules, &h.marks, &h.anchors, &h.entries} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return h.hostCode, nil
}

// hostObject is a host object among the inputs.
type hostObject struct {
	input.Member
	lazy    bool
	symbols []image.Symbol // only those by which it meets its device link
}

// list finds the host objects in the files.
func (h *hostReader) list(eager, lazy []string) ([]hostObject, error) {
	var objects []hostObject
	seen := map[string]bool{}
	for i, path := range slices.Concat(eager, lazy) {
		if seen[path] {
			continue
		}
		seen[path] = true
		err := input.Members(h.job.Store, input.Origin{File: path}, func(m input.Member) error {
			if err := h.host.Admit(m); err != nil {
				return err
			}
			info, err := image.Read(m.Data)
			if m.InArchive && (err == image.ErrUnknown || err == nil && info.Format != image.HostObject) {
				return nil
			}
			if err != nil {
				return err
			}
			if info.Format != image.HostObject {
				return fmt.Errorf("it is %s for %s, where a host object is expected", info.Format, info.Arch)
			}
			symbols := slices.DeleteFunc(info.Symbols, func(s image.Symbol) bool { return input.ModuleIDs([]image.Symbol{s}) == nil })
			objects = append(objects, hostObject{m, i >= len(eager), slices.Clone(symbols)})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (h *hostReader) isLinked(o hostObject) bool {
	return slices.ContainsFunc(input.ModuleIDs(o.symbols), func(id string) bool { return h.linked[id] })
}

// takes reports whether an object is in the program.
func (h *hostReader) takes(o hostObject) bool { return !o.lazy || h.isLinked(o) }

func (h *hostReader) add(o hostObject) error {
	var modules, anchors, entries []string
	for _, s := range o.symbols {
		if id, ok := h.moduleOf(s); ok {
			modules = append(modules, id)
		} else if s.Defined && strings.HasPrefix(s.Name, input.HIPUnit) {
			anchors = append(anchors, s.Name)
		} else if s.Defined && strings.HasPrefix(s.Name, input.OffloadEntry) {
			entries = append(entries, s.Name)
		}
	}
	for _, name := range slices.Concat(modules, entries) {
		if strings.Trim(name, symbolCharacters) != "" {
			return fmt.Errorf("its registration symbol %q holds characters that no compiler puts there", name)
		}
	}
	// A member with only functions registers nothing, but its host half must win as its device half did.
	if len(modules) > 0 || h.isLinked(o) {
		h.anchors = append(h.anchors, anchors...)
	}
	if err := h.addEntries(o.Member, entries); err != nil {
		return err
	}
	return h.addModules(o.Origin, modules)
}

// symbolCharacters are all that may be copied from a symbol into C++.
const symbolCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."

// moduleOf recognises the symbol that only a device link defines. A HIP object that was built without RDC
// refers to a fatbin too, but keeps its handle to itself.
func (h *hostReader) moduleOf(s image.Symbol) (id string, ok bool) {
	switch {
	case s.Defined:
		return "", false
	case h.vendor == gpu.NVIDIA:
		return strings.CutPrefix(s.Name, input.CUDARegister)
	}
	return strings.CutPrefix(s.Name, input.HIPHandle)
}

func (h *hostReader) addModules(o input.Origin, ids []string) error {
	for _, id := range ids {
		if owner, taken := h.owners[id]; taken {
			return fmt.Errorf("its module ID %s is also that of %s\n  One source is in the program twice. Keep one, or compile the two under different paths", id, owner)
		}
		h.owners[id], h.modules = o, append(h.modules, id)
		h.marks = append(h.marks, overlapMark(cmp.Or(h.labels[o.File], filepath.Base(o.File)), id))
	}
	return nil
}

// addEntries takes the entries of an object for this vendor. OpenMP writes such entries too, but registers them itself.
func (h *hostReader) addEntries(m input.Member, entries []string) error {
	if len(entries) == 0 {
		return nil
	}
	contents, err := input.Unpack(h.job.Store, m)
	if err != nil {
		return err
	}
	ours := slices.ContainsFunc(contents.Units, func(u input.Unit) bool {
		return !u.Sealed && !u.OpenMP && slices.ContainsFunc(u.Images, func(i input.Image) bool { return i.Arch.Vendor() == h.vendor })
	})
	switch {
	case !ours:
		return nil
	case h.vendor == gpu.AMD:
		return errors.New("it comes from clang's new offload driver, whose HIP objects cannot register themselves; rebuild it with --no-offload-new-driver")
	case !contents.EntryTable:
		return errors.New("it comes from the new offload driver of a clang older than 20; rebuild it with a newer one, or with --no-offload-new-driver")
	}
	h.entries = append(h.entries, entries...)
	return nil
}
