package link

import (
	"fmt"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/bitcode"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// clang turns -fopenmp-target-debug and -fopenmp-assume-* into weak constants in each source, which OpenMP's device
// runtime reads. An image has one runtime, and a linker would give it the constants of whichever source comes first.
const debugSetting = "__omp_rtl_debug_kind"

var assumptions = []string{
	"__omp_rtl_assume_no_nested_parallelism",
	"__omp_rtl_assume_no_thread_state",
	"__omp_rtl_assume_teams_oversubscription",
	"__omp_rtl_assume_threads_oversubscription",
}

// agreedSettings returns LLVM IR that defines those settings on which the members differ. Debugging is on if any
// member asks for it, and an assumption holds only if every member that calls the runtime makes it.
func (l *linker) agreedSettings() (string, error) {
	if !slices.ContainsFunc(l.chosen, (*member).callsRuntime) {
		return "", nil
	}
	settings := make([]map[string]int64, len(l.chosen))
	agreed := map[string]int64{}
	for _, name := range assumptions {
		agreed[name] = 1
	}
	for i, m := range l.chosen {
		// The runtime's own constants are defaults.
		if m.format == image.Bitcode && !slices.ContainsFunc(m.symbols, isRuntimeEntry) {
			var err error
			if settings[i], err = bitcode.Integers(m.data); err != nil {
				return "", fmt.Errorf("%s: %w", m.Origin, err)
			}
		}
		agreed[debugSetting] |= settings[i][debugSetting]
		if m.callsRuntime() {
			for _, name := range assumptions {
				agreed[name] &= settings[i][name]
			}
		}
	}
	addressSpace := map[gpu.Vendor]int{gpu.AMD: 1}[l.Arch.Vendor()]
	var text string
	for _, name := range append([]string{debugSetting}, assumptions...) {
		differs := func(own map[string]int64) bool { value, set := own[name]; return set && value != agreed[name] }
		if slices.ContainsFunc(settings, differs) {
			text += fmt.Sprintf("@%s = weak_odr hidden addrspace(%d) constant i32 %d\n", name, addressSpace, agreed[name])
		}
	}
	return text, nil
}

func isRuntimeEntry(s image.Symbol) bool { return s.Exported() && s.Name == "__kmpc_target_init" }

func (m *member) callsRuntime() bool {
	return slices.ContainsFunc(m.symbols, func(s image.Symbol) bool {
		return !s.Defined && (strings.HasPrefix(s.Name, "__kmpc_") || strings.HasPrefix(s.Name, "omp_"))
	})
}

// withAMDSettings puts the agreed settings, as bitcode, before the staged files.
func (l *linker) withAMDSettings(staged []string) (inputs []string, messages string, err error) {
	settings, err := l.agreedSettings()
	if err != nil || settings == "" {
		return staged, "", err
	}
	if l.Bitcode.Clang == "" {
		l.job.Warnf("the inputs differ in -fopenmp-assume or -fopenmp-target-debug options, and those of the first hold for all; give --clang to have them reconciled")
		return staged, "", nil
	}
	text, err := l.job.Stage("settings.ll", blob.Of([]byte("source_filename = \"settings\"\ntarget triple = \""+image.AMDTriple+"\"\n"+settings)))
	if err != nil {
		return nil, "", err
	}
	module := strings.TrimSuffix(text, "ll") + "bc"
	messages, err = l.run(l.Bitcode.Clang, []string{"--no-default-config", "--target=" + image.AMDTriple, "-nogpulib", "-flto=full", "-c", text, "-o", module})
	return append([]string{module}, staged...), messages, err
}
