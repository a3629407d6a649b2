package stockcompilers

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/recorder"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// A describer turns a program into facts, a line each, on which two builds of it must agree.
type describer struct {
	build
	t    *testing.T
	cuda string
}

func (d describer) tool(name string, args ...string) string {
	d.t.Helper()
	folder := testtools.LLVM(d.t) + "/bin/"
	if name == "cuobjdump" {
		folder = d.cuda + "/bin/"
	}
	return withoutIDs(bazeltest.Tool(d.t, "env", append([]string{"NVDISASM_PATH=" + d.cuda + "/bin", folder + name}, args...)...))
}

func under(heading string, facts []string) []string {
	for i := range facts {
		facts[i] = heading + ": " + facts[i]
	}
	return facts
}

// program runs the constructors, and describes what they register.
func (d describer) program(file string) []string {
	var modules [][]string
	for _, module := range recorder.Run(d.t, file) {
		modules = append(modules, slices.Sorted(slices.Values(d.module(module))))
	}
	// The order in which modules and their parts are registered is that of the host link's inputs.
	slices.SortFunc(modules, slices.Compare)
	var facts []string
	for n, module := range modules {
		facts = append(facts, under(fmt.Sprint("module ", n), module)...)
	}
	return facts
}

func (d describer) module(module *recorder.Module) []string {
	facts := []string{fmt.Sprint("has a wrapper of version ", module.Version)}
	images := recorder.Images(d.t, d.cuda, module.Container)
	for _, image := range images {
		facts = append(facts, d.image(image, module.Version == 2)...)
	}
	// With PTX alone nothing is linked, and the driver finds each name in one of the parts.
	var inParts, unused []string
	for _, part := range module.Parts {
		isRuntime := d.isDeviceRuntime(part)
		for _, image := range recorder.Images(d.t, d.cuda, part) {
			switch {
			case !isRuntime:
				facts = append(facts, under("part", d.image(image, false))...)
				inParts = append(inParts, image.Names(d.t)...)
			case image.Kind == "ptx" && d.sources == "nested.cu":
				facts = append(facts, "part: the device runtime")
				inParts = append(inParts, image.Names(d.t)...)
			case image.Kind == "ptx":
				// nvcc cannot tell whether PTX needs the device runtime, and always adds it. The rules can.
				unused = image.Names(d.t)
			}
		}
	}
	places := map[string][]string{}
	for _, image := range images {
		places[image.Kind+" "+image.Arch] = image.Names(d.t)
	}
	if len(images) == 0 {
		places["every part"] = inParts
	}
	for _, entry := range module.Entries {
		if slices.Contains(unused, entry.Name) {
			continue
		}
		facts = append(facts, fmt.Sprintf("registers the %s %s of %d bytes", entry.Kind, withoutIDs(entry.Name), entry.Size))
		for place, names := range places {
			if !slices.Contains(names, entry.Name) {
				d.t.Errorf("the %s %s is registered, but missing from %s", entry.Kind, entry.Name, place)
			}
		}
	}
	return facts
}

func (d describer) isDeviceRuntime(fatbin string) bool {
	return strings.Contains(expect.File(d.t, d.cuda+"/"+testtools.CUDATarget+"/lib/libcudadevrt.a"), expect.File(d.t, fatbin))
}

func (d describer) image(image recorder.Image, isLinked bool) []string {
	var facts []string
	for _, line := range image.Header {
		key, value, _ := strings.Cut(line, " =")
		switch {
		case key == "compressed": // a flag of the rules chooses
		case key == "identifier" && isLinked: // nvcc lists the objects on its command line
		case key == "nvvmOptions": // only a link reads them, and the linked code is compared
		case d.compiler == clang && (key == "identifier" || key == "ptxasOptions"): // clang records neither, and the rules follow nvcc
		case key == "identifier":
			facts = append(facts, "identifier = "+path.Base(strings.TrimSpace(value)))
		default:
			facts = append(facts, strings.Join(strings.Fields(line), " "))
		}
	}
	switch image.Kind {
	case "nvvm":
	case "ptx":
		facts = append(facts, ptxFacts(withoutIDs(expect.File(d.t, image.File)))...)
	case "elf":
		facts = slices.Concat(facts, d.elfFacts(image.File), d.cubinFacts(image.File))
	default:
		facts = slices.Concat(facts, d.elfFacts(image.File), d.codeObjectFacts(image.File))
	}
	// Unoptimized, stock clang keeps the empty object behind threadIdx.x, to which nothing refers.
	facts = slices.DeleteFunc(facts, regexp.MustCompile(`^variable: .* threadIdx(\[1\])?$`).MatchString)
	return under(image.Kind+" "+image.Arch, facts)
}

// groups returns the groups of each match, joined by spaces.
func groups(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(strings.Fields(strings.Join(match[1:], " ")), " "))
	}
	return found
}

// sections cuts text at each match of a heading, and describes each piece under the heading's first group.
func sections(heading, text string, describe func(body string) []string) []string {
	var facts []string
	pattern := regexp.MustCompile(heading)
	bodies := pattern.Split(text, -1)[1:]
	for n, match := range pattern.FindAllStringSubmatch(text, -1) {
		facts = append(facts, under(match[1], describe(bodies[n]))...)
	}
	return facts
}

// instructions counts each kind. The operands hold addresses, which depend on the order of a link's inputs.
func instructions(pattern string) func(string) []string {
	return func(code string) []string {
		counts := map[string]int{}
		for _, name := range groups(pattern, code) {
			counts[name]++
		}
		var facts []string
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			facts = append(facts, fmt.Sprintf("instruction %s, %d times", name, counts[name]))
		}
		return facts
	}
}

func (d describer) elfFacts(file string) []string {
	text := d.tool("llvm-readelf", "--file-header", "--sections", "--symbols", "--wide", file)
	return slices.Concat(
		groups(`(?m)^ +((?:OS/ABI|ABI Version|Type|Flags):.*)`, text),
		under("section", groups(`\] (\.debug_info|\.debug_line) `, text)),
		// The size, type, binding and name of each variable that is defined. NVIDIA's relocatable ones have a type of their own.
		under("variable", groups(`(?m)^ +\d+: \w+ +(\d+) (OBJECT|<processor specific>: 13) +(\w+) .* \d+ (\S+)$`, text)),
	)
}

func (d describer) cubinFacts(file string) []string {
	return slices.Concat(
		sections(`(?m)^\.nv\.info\.(\S+)$`, d.tool("cuobjdump", "-elf", file), func(body string) []string {
			return under("parameter", groups(`(Ordinal : \w+\s+Offset +: \w+\s+Size +: \w+)`, body))
		}),
		under("function", groups(`Function (\S+):\n(.*)`, d.tool("cuobjdump", "-res-usage", file))),
		sections(`Function : (\S+)`, d.tool("cuobjdump", "-sass", file), instructions(`(?m)^\s+/\*\w{4,}\*/ +(?:@\S+ )?([A-Z][\w.]*)`)),
	)
}

func ptxFacts(text string) []string {
	return slices.Concat(
		groups(`(?m)^(\.(?:version|target) .*)`, text),
		under("variable", groups(`(?m)^((?:\.\w+ )?\.(?:global|const) [^=;]*)`, text)),
		under("parameter", groups(`(?m)^\s*(\.param [^;\n]*_param_\d+[^,;\n]*),?$`, text)),
		sections(`(?m)^(?:\.\w+ )?\.(?:entry|func) +(?:\([^)]*\) +)?([\w$]+)`, text, instructions(`(?m)^\s*(?:@\S+ )?([a-z][\w.:]*)[\s;]`)),
	)
}

func (d describer) codeObjectFacts(file string) []string {
	var facts []string
	notes := d.tool("llvm-readelf", "--notes", file)
	for _, kernel := range strings.Split(notes, "\n  - ")[1:] {
		if name := groups(`(?m)^    \.name: +(\S+)`, kernel); len(name) == 1 {
			parameters := groups(`\.offset: +(\d+)\s+\.size: +(\d+)(?:\s+\.type_name:.*)?\s+\.value_kind: +(\w+)`, kernel)
			facts = append(facts, under(name[0], append(under("parameter", parameters), groups(`(?m)^    (\.\w+: .+)`, kernel)...))...)
		}
	}
	return slices.Concat(facts, slices.Compact(groups(`(amdhsa\.target: .*)`, notes)),
		sections(`(?m)^\w+ <(\S+)>:$`, d.tool("llvm-objdump", "--disassemble", file), instructions(`(?m)^\t([a-z]\w+)`)))
}

// Compilers make internal names unique with an ID of the source. The rules pin it, and the drivers derive it from the path.
var (
	countedID = regexp.MustCompile(`__nv_static_(\d+)_|(\d\d+)_(?:GLOBAL__N__|INTERNAL_)`)
	hashedID  = regexp.MustCompile(`(\.intern\.|\.static\.|__intern__|__static__|__hip_cuid_)[0-9a-f]+`)
	// LLVM's linker numbers namesakes, and ptxas shared variables, in the order in which they come.
	serialNumber = regexp.MustCompile(`(?m)(\b__\w+)\.\d+\b|(\$___ZZ\w+)__\d+$`)
)

func withoutIDs(text string) string {
	var kept strings.Builder
	for {
		at := countedID.FindStringSubmatchIndex(text)
		if at == nil {
			return serialNumber.ReplaceAllString(hashedID.ReplaceAllString(kept.String()+text, "${1}ID"), "$1$2")
		}
		digits, start := text[max(at[2], at[4]):max(at[3], at[5])], max(at[3]+1, at[5])
		length, _ := strconv.Atoi(digits)
		kept.WriteString(text[:at[0]] + "ID")
		text = text[min(start+length, len(text)):]
	}
}
