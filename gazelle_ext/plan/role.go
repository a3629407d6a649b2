package plan

import (
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/scan"
)

// imageFormats maps the suffix of a file that a program loads to the format that it is built in.
var imageFormats = map[string]string{".fatbin": "fatbin", ".ptx": "ptx", ".cubin": "cubin", ".hsaco": "hsaco", ".co": "hsaco", ".spv": "spirv"}

// Format returns the format of a CUDA or HIP image.
func (t *Target) Format() string {
	if t.Language() == scan.HIP {
		return "hsaco"
	}
	if format := imageFormats[path.Ext(t.Out)]; format == "ptx" || format == "cubin" {
		return format
	}
	return "fatbin"
}

// assignRoles decides what becomes of each source.
func (p *Plan) assignRoles() {
	needed := map[string][]*file{}
	for _, f := range p.code {
		if f.kind != source {
			continue
		}
		for _, need := range f.reading.Needs {
			needed[need.Name] = append(needed[need.Name], f)
		}
		switch rd := f.reading; {
		case rd.lang == scan.OpenCL:
			if rd.Kernels != nil {
				f.role = imageRole
			}
		case rd.TestCases, f.namedAsTest() && (rd.Main || len(rd.Defines) == 0), rd.Main && inTestFolder(f.folder.Path):
			f.role = testRole
		case rd.Main:
			f.role = binaryRole
		}
	}
	linked := func(f *file) bool {
		return f.kind == source && slices.ContainsFunc(f.reading.Defines, func(s scan.Symbol) bool { return needed[s.Name] != nil })
	}
	var texts []*file
	for _, f := range p.code {
		// An included source is compiled as well when it is a program, or when nothing else can supply it.
		inLibrary := slices.ContainsFunc(f.includers, func(by *file) bool { return by.role == libraryRole })
		compiled := f.kind == source && (f.reading.Main || linked(f) && !inLibrary)
		byHand := f.listed == nil && slices.ContainsFunc(f.textIn, func(r *Rule) bool { return r.Author == Person })
		if f.kind == source && (f.included || f.textIn != nil && f.listed == nil) && !compiled && !f.fixed || byHand && !f.reading.Main {
			texts = append(texts, f)
		}
	}
	for _, f := range texts {
		f.role = textRole
		for _, r := range f.textIn {
			r.list(f)
		}
	}
	p.findRunTimeInputs(linked)
}

// namedAsTest reports whether "test" is a word at either end of f's name, or the name is like x.t.cc.
func (f *file) namedAsTest() bool {
	words := strings.FieldsFunc(strings.ToLower(f.stem), func(r rune) bool { return strings.ContainsRune("_-. ", r) })
	isTest := func(word string) bool { return word == "test" || word == "tests" || word == "unittest" }
	return len(words) > 0 && (isTest(words[0]) || isTest(words[len(words)-1])) ||
		strings.HasSuffix(f.stem, ".t") || strings.HasSuffix(f.stem, "Test")
}

func inTestFolder(dir string) bool {
	return strings.Contains("/"+dir+"/", "/test/") || strings.Contains("/"+dir+"/", "/tests/")
}

// findRunTimeInputs finds the files that programs open by name, as source text or as an image.
func (p *Plan) findRunTimeInputs(linked func(*file) bool) {
	byName, byImage := nearest[*file]{}, nearest[*file]{}
	for _, d := range p.folders {
		for _, f := range d.own {
			if f.hint != scan.CC || f.treatment == "data" {
				byName.add(path.Base(f.path), d.Path, f)
			}
			if f.kind == source && (f.reading.lang != scan.CC && f.reading.lang != scan.OpenMP || f.treatment == "image") {
				byImage.add(f.stem, d.Path, f)
			}
			if f.treatment == "data" && !f.fixed {
				f.role = dataRole
			} else if f.treatment == "image" && f.kind == source && !f.fixed {
				f.role = imageRole
			} else if f.mentioned && f.hint != scan.CC {
				f.takeRole(dataRole, linked(f))
			}
		}
	}
	for _, f := range p.code {
		for _, inc := range f.includes {
			for _, program := range inc.programs() {
				for _, suffix := range []string{".cl", ".clcpp"} {
					if source := p.files[path.Join(program.Pkg, program.Name)+suffix]; source != nil {
						source.embedded = true
					}
				}
			}
		}
	}
	for _, namer := range p.code {
		if namer.text == nil {
			continue
		}
		for _, name := range namer.text.FileNames {
			base, role := path.Base(name), dataRole
			f, _ := byName.find(base, namer.folder.Path)
			if imageFormats[path.Ext(base)] != "" {
				role = imageRole
				stem := strings.TrimSuffix(base, path.Ext(base))
				if f, _ = byImage.find(stem, namer.folder.Path); f == nil {
					f, _ = byImage.find(strings.TrimSuffix(stem, "64"), namer.folder.Path) // NVIDIA's habit
				}
			}
			if f == nil || f == namer || role == imageRole && (f.reading.lang == scan.OpenCL) != (path.Ext(base) == ".spv") ||
				!f.takeRole(role, linked(f)) {
				continue
			}
			if role == dataRole {
				f.namers = append(f.namers, namer)
				continue
			}
			f.loaders = append(f.loaders, namer)
			if shipped := p.files[path.Join(f.folder.Path, base)]; f.out == "" && (shipped == nil || shipped.generated) {
				f.out = base
			}
		}
	}
}

// takeRole makes f a run-time input, unless it shows a sign of being compiled into a program.
// It reports whether f serves as one.
func (f *file) takeRole(role role, linked bool) bool {
	if f.role == role || role == dataRole && (f.kind == header || f.role == textRole) {
		if f.kind == header && f.includers == nil && f.listed == nil {
			f.role = dataRole
		}
		return true
	}
	if role == dataRole && f.kind == source && f.reading.lang == scan.OpenCL {
		// It may need options that only its program knows, so it is checked at build time only on request.
		if f.listed == nil && f.treatment == "" && !f.embedded && f.loaders == nil {
			f.role = dataRole
		}
		return true
	}
	if f.kind != source || f.role != libraryRole || f.treatment != "" {
		return false
	}
	if f.listed != nil {
		if form := f.listed[0].Form; role == imageRole && form != Image || role == dataRole && form != Files {
			return false
		}
	} else if linked || slices.ContainsFunc(f.reading.Defines, func(s scan.Symbol) bool { return s.Header != nil }) {
		return false
	}
	f.role = role
	return true
}

// addData gives each target the run-time inputs that its code names. One that a directive made, and
// that no code names, goes to the programs of its package.
func (p *Plan) addData() {
	for _, d := range p.folders {
		for _, f := range d.own {
			directed := f.treatment == "data" || f.treatment == "image"
			if directed && f.namers == nil && f.loaders == nil {
				for _, t := range f.pkg().Targets {
					if t.Form.isProgram() {
						t.addInput(f, f.form())
					}
				}
			}
			for form, namers := range [...][]*file{Image: f.loaders, Files: f.namers} {
				for _, namer := range namers {
					for _, t := range namer.owners {
						t.addInput(f, Form(form))
					}
				}
			}
		}
	}
}

// addInput gives t the image of f, or f itself.
func (t *Target) addInput(f *file, form Form) {
	if t.Form > Test || t.Language() == scan.OpenCL {
		return
	}
	if i := slices.IndexFunc(f.owners, func(o *Target) bool { return o.Form == form }); i >= 0 {
		if !slices.Contains(t.DataTargets, f.owners[i]) {
			t.DataTargets = append(t.DataTargets, f.owners[i])
		}
		return
	}
	if f.pkg() != t.Package || form != Files {
		return
	}
	for _, needed := range f.withIncludes() {
		if name := t.Package.relative(needed.path); !slices.Contains(t.DataFiles, name) {
			t.DataFiles = append(t.DataFiles, name)
		}
	}
}

// withIncludes returns f and the files of its package that a run-time compiler will open for it.
func (f *file) withIncludes() []*file {
	all := []*file{f}
	for i := 0; i < len(all); i++ {
		for _, inc := range all[i].includes {
			if inc.file != nil && inc.file.pkg() == f.pkg() && !slices.Contains(all, inc.file) {
				all = append(all, inc.file)
			}
		}
	}
	return all
}
