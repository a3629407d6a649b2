package plan

import (
	"slices"
	"strings"

	"rules_offload/gazelle_ext/scan"
)

// toolkits names the toolkit of the catalogue that goes with each vendor's language.
var toolkits = [scan.Languages]string{scan.CUDA: "cuda", scan.HIP: "rocm"}

// deviceOnlyHeaders start the headers that are of no use without a GPU compiler.
var deviceOnlyHeaders = []string{"thrust/device_vector.h", "cub/", "hipcub/", "rocprim/"}

// reading is a file as one compiler sees it, with all that it includes.
type reading struct {
	*scan.Unit
	file    *file
	lang    scan.Language
	defines []scan.Define
	// taken and possible are the Unit's includes, resolved.
	taken, possible []*include
	// partial is set when it includes a file that could not be scanned.
	partial bool
}

// read scans f in a language, with the macros of its folder and of a rule, which may be nil.
func (p *Plan) read(f *file, lang scan.Language, r *Rule) *reading {
	var defines []scan.Define
	if r != nil {
		defines = r.Defines
	}
	defines = slices.Concat(defines, f.folder.Settings.Assumed, f.folder.Settings.Defines)
	for _, old := range f.readings {
		if old.lang == lang && slices.Equal(old.defines, defines) {
			return old
		}
	}
	rd := &reading{Unit: &scan.Unit{}, file: f, lang: lang, defines: defines}
	f.readings = append(f.readings, rd)
	if f.text != nil && !f.broken {
		if unit, err := p.scanner.Translate(f.text, lang, defines); err != nil {
			f.fail(err)
		} else {
			rd.Unit = unit
		}
	}
	rd.partial = f.broken
	rd.taken, rd.possible = p.resolveAll(rd.Includes), p.resolveAll(rd.Optional)
	rd.Includes, rd.Optional = nil, nil
	for _, inc := range rd.taken {
		rd.partial = rd.partial || inc.file != nil && inc.file.broken
	}
	return rd
}

func (p *Plan) resolveAll(lines []*scan.Include) []*include {
	all := make([]*include, len(lines))
	for i, line := range lines {
		all[i] = p.resolve(line)
	}
	return all
}

// vendor returns the language whose toolkit alone has a header that the reading includes. HIP wins,
// because HIP code may use CUDA's headers but not the reverse.
func (rd *reading) vendor() (lang scan.Language) {
	for _, inc := range rd.taken {
		if len(inc.libraries) > 0 && inc.libraries[0].NeutralName == "" {
			lang = max(lang, scan.Language(max(0, slices.Index(toolkits[:], inc.libraries[0].Toolkit))))
		}
	}
	return lang
}

// launches reports whether the reading holds what no host compiler accepts.
func (rd *reading) launches() bool { return len(rd.Kernels) > 0 || rd.Launches || rd.DeviceLambda }

// holdsDeviceCode reports whether the file itself, and not only a header, is GPU code.
func (rd *reading) holdsDeviceCode() bool {
	return rd.launches() || slices.Contains(rd.DeviceFiles, rd.file.text)
}

func (rd *reading) usesDeviceCode() bool {
	return len(rd.DeviceFiles) > 0 || slices.ContainsFunc(rd.taken, func(inc *include) bool {
		return inc.libraries != nil && slices.ContainsFunc(deviceOnlyHeaders, func(start string) bool {
			return strings.HasPrefix(inc.Path, start)
		})
	})
}

func (rd *reading) callsOpenMP() bool {
	return slices.ContainsFunc(rd.Calls, func(name string) bool { return strings.HasPrefix(name, "omp_") })
}

// NeedsThreads reports whether t calls OpenMP's runtime from a language that links it only on request.
// Where there is no GPU code, options are left to the user, as gazelle_cc leaves them.
func (t *Target) NeedsThreads() bool {
	return t.Package.gpu && t.Form <= Test && !t.offloads && len(t.Languages) == 1 && t.Language() <= scan.CUDA &&
		slices.ContainsFunc(t.readings, (*reading).callsOpenMP)
}

// directed returns the language that a directive gives to f.
func (f *file) directed() (scan.Language, bool) { return scan.LanguageNamed(f.treatment) }

func (p *Plan) detectLanguages() {
	for _, f := range p.code {
		lang, ok := f.directed()
		if !ok {
			lang = f.hint
		}
		for d := f.folder; d != nil && f.kind == source && lang != scan.CC; d = d.Parent {
			d.vendors[lang]++
		}
	}
	offloading := map[*Folder]bool{}
	for i := 0; i < len(p.code); i++ { // a computed include may add to it
		if f := p.code[i]; f.kind == source {
			f.reading = p.detect(f)
			offloading[f.folder] = offloading[f.folder] || f.reading.lang == scan.OpenMP
		}
	}
	var readings []*reading
	for _, f := range p.code {
		if f.kind != source {
			continue
		}
		// Beside target regions, a call to OpenMP's runtime must reach the runtime that they use.
		if offloading[f.folder] && f.reading.lang == scan.CC && f.treatment == "" && f.listed == nil && f.reading.callsOpenMP() {
			f.reading = p.read(f, scan.OpenMP, nil)
		}
		readings = append(readings, f.reading)
	}
	p.mark(readings)
	for _, f := range p.code {
		p.damaged = p.damaged || f.broken && (f.listed != nil || f.textIn != nil)
		vendorHeader := slices.ContainsFunc(f.includes, func(inc *include) bool { return inc.libraries != nil })
		if f.hint != scan.CC || vendorHeader || f.reading != nil && f.reading.lang != scan.CC {
			f.folder.gpu = true
		}
		for _, inc := range f.includes {
			if inc.file != nil && inc.file != f && inc.possible {
				inc.file.includers = append(inc.file.includers, f)
			}
		}
	}
}

// usualVendor returns the GPU language of the sources nearest to d.
func (d *Folder) usualVendor() scan.Language {
	for ; d != nil; d = d.Parent {
		if cuda, hip := d.vendors[scan.CUDA], d.vendors[scan.HIP]; hip > cuda {
			return scan.HIP
		} else if cuda > 0 {
			break
		}
	}
	return scan.CUDA
}

// detect reads f in the language that suits it. A directive decides first, then the rule that lists
// the file, and then the code. A suffix is only a hint.
func (p *Plan) detect(f *file) *reading {
	var r *Rule
	if len(f.listed) > 0 {
		r = f.listed[0]
	}
	if lang, ok := f.directed(); ok {
		return p.read(f, lang, r)
	}
	if r != nil && len(r.Languages) > 0 {
		return p.read(f, (&Target{Languages: r.Languages}).Language(), r)
	}
	first := p.read(f, f.hint, r)
	// What a C++ rule already builds stays C++ for as long as a host compiler can take it.
	settled := r != nil && r.Author != Person && (r.Author == Plain || r.Generic)
	vendor := first.vendor()
	switch {
	case f.hint == scan.CUDA && vendor == scan.HIP:
		return p.read(f, scan.HIP, r)
	case f.hint != scan.CC:
		return first
	case vendor == scan.CC, vendor == scan.CUDA && first.Asks[scan.HIP]: // it suits either
		vendor = f.folder.usualVendor()
		if cuda, hip := first.Asks[scan.CUDA], first.Asks[scan.HIP]; hip && !cuda && first.vendor() == scan.CC {
			vendor = scan.HIP
		} else if cuda && !hip {
			vendor = scan.CUDA
		}
	}
	if first.launches() || !settled && (first.holdsDeviceCode() || first.usesDeviceCode() && !f.isC()) {
		return p.read(f, vendor, r)
	}
	if first.Asks[vendor] && !settled {
		if second := p.read(f, vendor, r); second.holdsDeviceCode() {
			return second
		}
	}
	// A host compiler takes a target region too, but then runs it on the host without a word.
	if first.Offloads || first.Asks[scan.OpenMP] && !settled && p.read(f, scan.OpenMP, r).Offloads {
		return p.read(f, scan.OpenMP, r)
	}
	return first
}

// mark records which includes some readings follow. A header that none of them enters is read alone.
func (p *Plan) mark(readings []*reading) {
	for _, f := range p.code {
		f.included, f.users = false, [scan.Languages]bool{}
		for _, inc := range f.includes {
			inc.taken, inc.possible = false, false
		}
	}
	follow := func(rd *reading, used bool) {
		for _, inc := range rd.possible {
			inc.possible = true
		}
		for _, inc := range rd.taken {
			inc.taken, inc.possible = true, true
			if f := inc.file; f != nil && f != rd.file {
				f.included = true
				f.users[rd.lang] = f.users[rd.lang] || used
			}
		}
	}
	for _, rd := range readings {
		follow(rd, true)
	}
	for i := 0; i < len(p.code); i++ {
		if f := p.code[i]; f.kind == header && !f.included {
			f.reading = p.detect(f)
			follow(f.reading, false)
		}
	}
}

// warnOfDivergence reports a plain source that gets another body for an inline function than GPU code
// does. The linker keeps one of the two, and says nothing.
func (p *Plan) warnOfDivergence(rd *reading, warned map[*scan.File]bool) {
	for _, lang := range []scan.Language{scan.CUDA, scan.HIP} {
		if rd.lang != scan.CC || !rd.Asks[lang] || rd.file.isC() {
			continue
		}
		name, header := p.scanner.Diverges(rd.Unit, p.read(rd.file, lang, nil).Unit)
		if header != nil && fileOf(header).users[lang] && !warned[header] {
			warned[header] = true
			rd.file.folder.warn("%s is plain C++, where %s in %s has another body than under %s, and a program keeps only one. "+
				"If they must agree, add this to the BUILD file at the root:\n\t# gazelle:offload_language %s %s",
				rd.file.path, name, header.Path, strings.ToUpper(lang.String()), rd.file.path, lang)
		}
	}
}
