package oldbuild

import (
	"regexp"
	"slices"
	"strings"

	"rules_offload/internal/shellwords"
)

// nvccOptions holds, by each of its names, the function that reads an option of nvcc. Those of valuedByNvcc have a value.
var nvccOptions, valuedByNvcc = map[string]func(c *command, name, value string){}, map[string]bool{}

func init() {
	add := func(valued bool, names string, read func(c *command, name, value string)) {
		for _, name := range strings.Fields(names) {
			nvccOptions[name], valuedByNvcc[name] = read, valued
		}
	}
	feature := func(names, feature string) {
		add(false, names, func(c *command, _, _ string) { c.Features = append(c.Features, feature) })
	}
	asGCC := func(names, option string) {
		add(true, names, func(c *command, _, value string) {
			for _, one := range splitList(value) {
				c.readValue(option, one, &c.Both)
			}
		})
	}
	feature("use_fast_math", "offload_fast_math")
	feature("lineinfo generate-line-info", "offload_line_info")
	feature("G device-debug", "offload_device_debug")
	feature("extended-lambda expt-extended-lambda", "cuda_extended_lambda")
	feature("expt-relaxed-constexpr", "cuda_relaxed_constexpr")
	asGCC("I include-path", "-I")
	asGCC("isystem system-include", "-isystem")
	asGCC("include pre-include", "-include")
	asGCC("D define-macro", "-D")
	asGCC("undefine-macro", "-U")
	asGCC("x", "-x")
	asGCC("output-file", "-o")
	add(true, "std", func(c *command, _, value string) { c.Standard = value })
	add(true, "arch gpu-architecture", func(c *command, _, value string) { c.virtual = value })
	add(true, "code gpu-code", func(c *command, _, value string) { c.real = value })
	add(true, "gencode generate-code", func(c *command, _, value string) {
		virtual, real, _ := strings.Cut(strings.TrimPrefix(value, "arch="), ",code=")
		c.addNvccArchs(virtual, real)
	})
	add(true, "rdc relocatable-device-code", func(c *command, _, value string) { c.RDC = value == "true" })
	add(false, "dc device-c", func(c *command, _, _ string) { c.RDC, c.links = true, false })
	add(false, "compile dw device-w", func(c *command, _, _ string) { c.links = false })
	add(false, "dlink device-link preprocess cuda", func(c *command, _, _ string) { c.idle = true })
	add(false, "ptx cubin fatbin", func(c *command, name, _ string) { c.Image, c.links = name, false })
	add(false, "dlto dlink-time-opt", func(c *command, _, _ string) { c.Flags = append(c.Flags, "device_lto") })
	add(true, "Xcompiler compiler-options", (*command).readHostOptions)
	add(true, "Xptxas ptxas-options", func(c *command, _, value string) {
		if words := strings.Fields(strings.ReplaceAll(value, ",", " ")); !slices.Equal(words, []string{"-v"}) && len(words) > 0 {
			c.Ptxas = append(c.Ptxas, strings.Join(words, pairSeparator))
		}
	})
	add(true, `ccbin compiler-bindir Werror cudart cudadevrt t threads compress-mode Xfatbin Xlinker linker-options Xnvlink nvlink-options keep-dir
		optimize machine dependency-output dependency-target-name library library-path`, func(*command, string, string) {})
	add(false, `forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts keep save-temps verbose debug res-usage
		resource-usage disable-warnings generate-dependencies-with-compile generate-nonsystem-dependencies-with-compile`, func(*command, string, string) {})
	add(true, `maxrregcount fmad ftz prec-div prec-sqrt default-stream Xcudafe Xcicc diag-suppress diag-warn diag-error dopt split-compile
		static-global-template-stub device-entity-has-hidden-visibility ftemplate-backtrace-limit ftemplate-depth entries`, func(c *command, name, value string) {
		dashes := "--"
		if name[0] == 'X' {
			dashes = "-"
		}
		for _, word := range strings.Fields(value) {
			c.Nvcc = append(c.Nvcc, dashes+name+"="+word)
		}
	})
	add(false, `restrict allow-unsupported-compiler extra-device-vectorization no-host-device-initializer-list no-host-device-move-forward
		display-error-number extensible-whole-program source-in-ptx`, func(c *command, name, _ string) { c.Nvcc = append(c.Nvcc, "--"+name) })
}

// readNvccOption reads an option, if it is nvcc's own. Each has a long name and a short one, and takes one dash or two.
func (c *command) readNvccOption(word string) bool {
	name, value, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
	switch read := nvccOptions[name]; {
	case !strings.HasPrefix(word, "-"):
		return false
	case read != nil:
		if valuedByNvcc[name] && !joined {
			value = c.next()
		}
		read(c, name, value)
	case strings.HasPrefix(word, "-I"), strings.HasPrefix(word, "-D"):
		nvccOptions[word[1:2]](c, word[1:2], word[2:])
	case strings.HasPrefix(word, "--") && !ownedByBazel.MatchString(word) && !machinePath.MatchString(word) && !paired.MatchString(word):
		c.Nvcc = append(c.Nvcc, word)
	default:
		return false
	}
	return true
}

var listElement = regexp.MustCompile(`(\\,|"[^"]*"|[^,])+`)

// splitList splits a value at its commas, bar those in quotes or after a backslash.
func splitList(value string) (parts []string) {
	for _, part := range listElement.FindAllString(value, -1) {
		parts = append(parts, strings.ReplaceAll(part, `\,`, ","))
	}
	return parts
}

// readHostOptions reads the value of -Xcompiler, which nvcc puts through a shell.
func (c *command) readHostOptions(_, value string) {
	rest := c.words
	c.words, _ = shellwords.Split(strings.Join(splitList(value), " ")) // the shell would have refused it too
	for len(c.words) > 0 {
		c.readOption(c.next(), &c.Host)
	}
	c.words = rest
}

// addNvccArchs adds the GPUs of a virtual architecture and a list of codes.
func (c *command) addNvccArchs(virtual, codes string) {
	for _, code := range strings.FieldsFunc(codes, func(r rune) bool { return strings.ContainsRune(`,[]"\`, r) }) {
		if number, lto := strings.CutPrefix(code, "lto_"); lto {
			code, c.Flags = "sm_"+number, append(c.Flags, "device_lto")
		}
		if number, real := strings.CutPrefix(code, "sm_"); real && strings.HasPrefix(virtual, "compute_") && virtual != "compute_"+number {
			code += ":" + virtual
		}
		c.Archs = append(c.Archs, code)
	}
}
