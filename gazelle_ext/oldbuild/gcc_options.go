package oldbuild

import (
	"regexp"
	"slices"
	"strings"

	"rules_offload/internal/csource"

	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// An option that has a value in the next word is kept as one string, with this between the two.
const pairSeparator = "\x00"

// Words returns the one or two words of an element of [Options].
func Words(option string) []string { return strings.Split(option, pairSeparator) }

var (
	// valued matches the options whose value may follow at once or as the next word.
	valued = regexp.MustCompile(`^(-isystem|-iquote|-idirafter|-isysroot|-imacros|-include|-MF|-MT|-MQ|-MJ|-[IDUxoBLl])=?(.*)$`)
	// paired matches the options whose value is the next word.
	paired = regexp.MustCompile(`^(-X\w.*|-mllvm|--param|-target|--sysroot|-arch|-gcc-toolchain|-include-pch|--offload-arch)$`)
	// ownedByBazel matches what the toolchain and the compilation mode decide, and what only concerns warnings or the link.
	ownedByBazel = regexp.MustCompile(`^(-g.*|-W.*|-w|-pedantic.*|-M[MDP]*|-pipe|-t\d+|-v|-pthread|-shared|-static.*|-rdynamic|-m64|-Q.*|-save-temps.*|-pg|--coverage|` +
		`-f(no-)?(PI[CE]|pi[ce]|lto.*|fat-lto-objects|diagnostics.*|color-diagnostics|message-length.*|visibility.*|omit-frame-pointer|` +
		`\w+-prefix-map.*|stack-protector.*|use-ld.*|modules-ts|module-mapper.*|deps-format.*|pch-.*|gpu-rdc|sanitize.*|profile-.*|test-coverage)|` +
		`--?(sysroot|target|gcc-toolchain|gcc-install-dir|rocm-path|rocm-device-lib-path|hip-path|hip-link|hip-device-lib.*|cuda-path|ptxas-path|stdlib|` +
		`rtlib|unwindlib|no-default-config|driver-mode|include-pch|(no-)?offload-new-driver|offload-compress|Xlinker)([=\x00].*)?)$`)
	// letsCodeCompile matches the options that turn an error into a warning.
	letsCodeCompile = regexp.MustCompile(`^-Wno-(error=.*|.*narrowing.*|register)$`)
	gpuArch         = regexp.MustCompile(`^(?:--offload-arch|--cuda-gpu-arch|--amdgpu-target|-Xopenmp-target.*\x00-march|-foffload(?:-options)?=.*-m(?:arch|isa))[=\x00](.*)$`)
	offloadOption   = regexp.MustCompile(`^(-fopenmp-targets=|-foffload=[^d]|-mp=gpu|-Xopenmp-target)`)
	// machinePath matches an option that names a file of the machine.
	machinePath = regexp.MustCompile(`[=,\x00]/\w+/`)
)

// readOption reads an option in the spelling of GCC and clang. One that it does not know goes to a list.
func (c *command) readOption(word string, into *[]string) {
	if paired.MatchString(word) {
		if value := c.next(); word == "-Xclang" && strings.HasPrefix(value, "-include") { // a precompiled header
			c.next()
			word, c.words = "", append([]string{value}, c.words...)
		} else {
			word += pairSeparator + value
		}
	} else if match := valued.FindStringSubmatch(word); match != nil {
		if match[2] == "" {
			match[2] = c.next()
		}
		c.readValue(match[1], match[2], into)
		return
	}
	c.offloads = c.offloads || offloadOption.MatchString(word)
	standard, isStandard := strings.CutPrefix(strings.TrimLeft(word, "-"), "std=")
	switch arch := gpuArch.FindStringSubmatch(word); {
	case !strings.HasPrefix(word, "-"): // an input
	case strings.HasPrefix(word, "-Wp,"):
		c.words = append(strings.Split(word, ",")[1:], c.words...)
	case word == "-c":
		c.links = false
	case slices.Contains([]string{"-E", "-M", "-MM", "-S", "-cc1", "-fsyntax-only"}, word):
		c.idle = true
	case isStandard:
		c.Standard = standard
	case arch != nil:
		c.Archs = append(c.Archs, strings.Split(arch[1], ",")...)
	case word == "-fgpu-rdc" || word == "-fcuda-rdc":
		c.RDC = true
	case word == "--genco" || word == "--cuda-device-only" || word == "--offload-device-only":
		c.Image = "fatbin"
	case word == "-fopenmp" || strings.HasPrefix(word, "-fopenmp=") || word == "-qopenmp" || word == "-fiopenmp" || word == "-mp" || strings.HasPrefix(word, "-mp="):
		*into = append(*into, "-fopenmp")
	case strings.HasPrefix(word, "-O"):
		if c.Optimized = word != "-O0"; word == "-Ofast" {
			*into = append(*into, "-ffast-math")
		}
	case offloadOption.MatchString(word), ownedByBazel.MatchString(word) && !letsCodeCompile.MatchString(word):
	case machinePath.MatchString(word):
		c.Dropped = append(c.Dropped, strings.Join(Words(word), " "))
	default:
		*into = append(*into, word)
	}
}

func (c *command) readValue(option, value string, into *[]string) {
	name := tree.ParseDefine(value).Name
	switch option {
	case "-D", "-U":
		c.Defines = slices.DeleteFunc(c.Defines, func(old string) bool { return tree.ParseDefine(old).Name == name })
		// NDEBUG follows Bazel's compilation mode, and CMake defines the others for its own ends.
		if option == "-D" && name != "NDEBUG" && name != "CMAKE_INTDIR" && !strings.HasSuffix(value, "_EXPORTS") && name != "" {
			c.Defines = append(c.Defines, value)
		} else if option == "-U" {
			*into = append(*into, "-U"+value)
		}
	case "-I", "-iquote":
		c.Includes = append(c.Includes, c.path(value))
	case "-isystem", "-idirafter":
		c.system = append(c.system, c.path(value))
	case "-include", "-imacros":
		c.force(value)
	case "-x":
		if value != "none" {
			c.dialect = value
		}
	case "-o":
		c.Output = c.path(value)
	}
}

// force notes a forced include. For the header that CMake precompiles, it notes those that it lists.
func (c *command) force(name string) {
	if strings.Contains(name, "/cmake_pch.") {
		data, _ := readText(c.path(name)) // the compile will say what is missing
		text := csource.Read([]byte(data))
		for line := range text.Lines() {
			if line.Header.Path != "" {
				c.force(line.Header.Path)
			}
		}
		return
	}
	if exists(c.path(name)) {
		name = c.path(name)
	}
	c.Forced = distinct(append(c.Forced, name))
}

var (
	// hostOnly matches the options that mean nothing to a GPU.
	hostOnly = regexp.MustCompile(`^(-m|-fopenmp$|-fcf-protection|-fstack-|-f(no-)?plt)`)
	// clangOnly matches those that GCC, as nvcc's host compiler, would refuse.
	clangOnly = regexp.MustCompile(`^(-X|--|-mllvm|-m(no-)?(unsafe-fp|wavefront|cumode|code-object|amdgpu|printf)|-f(no-)?(gpu|hip|cuda|offload|openmp-))`)
)

// sortForHalves moves each option of a GPU compile to the attribute or the feature that has its effect.
func (c *command) sortForHalves() {
	var both []string
	for _, option := range c.Both {
		switch {
		case option == "-fopenmp" && c.Language == scan.OpenMP:
		case option == "-ffast-math" && !c.nvcc && c.Language != scan.OpenMP:
			c.Features, c.Host = append(c.Features, "offload_fast_math"), append(c.Host, option)
		case strings.HasPrefix(option, "-Xcuda-ptxas"+pairSeparator):
			c.Ptxas = append(c.Ptxas, Words(option)[1])
		case clangOnly.MatchString(option) && !c.nvcc:
			c.Clang = append(c.Clang, option)
		case hostOnly.MatchString(option) || c.nvcc && !strings.HasPrefix(option, "-U"):
			c.Host = append(c.Host, option)
		default:
			both = append(both, option)
		}
	}
	c.Both = both
}
