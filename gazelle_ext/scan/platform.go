package scan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Platform is a system that plain C and C++ are built for, as a cc_platform directive describes it.
type Platform struct {
	// OS and Arch are names from @platforms//os and @platforms//cpu, or macos, arm, arm64 or amd64.
	OS, Arch string
	// Defines adds to the macros that the platform's compilers set, and wins over them.
	Defines []Define
}

const (
	unixMacros  = "unix __unix __unix__ "
	linuxMacros = unixMacros + "linux __linux __linux__ "
	appleMacros = "__APPLE__ __MACH__ TARGET_OS_MAC "
)

// systemMacros holds the macros that compilers set for each operating system.
var systemMacros = map[string]string{
	"linux":      linuxMacros + "__gnu_linux__",
	"android":    linuxMacros + "__ANDROID__",
	"chromiumos": linuxMacros + "__CHROMEOS__",
	"nixos":      linuxMacros + "__gnu_linux__ __NIX__ __NIXOS__",
	"freebsd":    unixMacros + "__FreeBSD__",
	"netbsd":     unixMacros + "__NetBSD__",
	"openbsd":    unixMacros + "__OpenBSD__",
	"haiku":      unixMacros + "__HAIKU__",
	"qnx":        unixMacros + "__QNX__ __QNXNTO__",
	"osx":        appleMacros + "TARGET_OS_OSX",
	"macos":      appleMacros + "TARGET_OS_OSX",
	"ios":        appleMacros + "TARGET_OS_IPHONE TARGET_OS_IOS",
	"tvos":       appleMacros + "TARGET_OS_IPHONE TARGET_OS_TV",
	"watchos":    appleMacros + "TARGET_OS_IPHONE TARGET_OS_WATCH",
	"visionos":   appleMacros + "TARGET_OS_IPHONE TARGET_OS_VISION",
	"windows":    "_WIN32",
	"emscripten": "__EMSCRIPTEN__",
	"wasi":       "__wasi__",
	"fuchsia":    "__Fuchsia__ __FUCHSIA__",
	"vxworks":    "__VXWORKS__ __vxworks",
	"uefi":       "__UEFI__ __EFI__",
	"none":       "",
}

// processor lists the macros of an architecture: those of every system, and those of Windows alone.
type processor struct{ macros, onWindows string }

var (
	amd64 = processor{"__x86_64__ __x86_64 __amd64__ __amd64", "_WIN64 _M_X64"}
	x86   = processor{"__i386__ __i386", "_M_IX86"}
	arm64 = processor{"__aarch64__ __arm64__ __arm64", "_WIN64 _M_ARM64"}
	arm32 = processor{"__arm__ __arm __thumb__ __thumb", "_M_ARM"}
)

func (p processor) with(macros string) processor {
	return processor{p.macros + " " + macros, p.onWindows}
}

var processors = map[string]processor{
	"x86_64": amd64, "amd64": amd64, "x86_32": x86, "i386": x86,
	"aarch64": arm64, "arm64": arm64, "aarch32": arm32, "arm": arm32,
	"cortex-r82": arm64, "cortex-r52": arm32,
	"arm64e":    arm64.with("__arm64e__ __arm64e"),
	"arm64_32":  arm64.with("__ARM64_32__ __ARM64_32"),
	"armv6-m":   arm32.with("__ARM_ARCH_6M__"),
	"armv7":     arm32.with("__ARM_ARCH_7__ __ARM_ARCH_7A__"),
	"armv7k":    arm32.with("__ARM_ARCH_7K__"),
	"armv7-m":   arm32.with("__ARM_ARCH_7M__"),
	"armv7e-m":  arm32.with("__ARM_ARCH_7EM__"),
	"armv7e-mf": arm32.with("__ARM_ARCH_7EM__"),
	"armv8-m":   arm32.with("__ARM_ARCH_8M_BASE__ __ARM_ARCH_8M_MAIN__"),
	"ppc":       {macros: "__powerpc__ __PPC__"},
	"ppc32":     {macros: "__powerpc__ __PPC__"},
	"ppc64le":   {macros: "__powerpc__ __PPC__ __powerpc64__ __ppc64__"},
	"mips64":    {macros: "__mips__ __mips64"},
	"riscv32":   {macros: "__riscv __riscv_xlen=32"},
	"riscv64":   {macros: "__riscv __riscv_xlen=64"},
	"s390x":     {macros: "__s390__ __s390x__"},
	"wasm32":    {macros: "__wasm__ __wasm32__"},
	"wasm64":    {macros: "__wasm__ __wasm64__"},
}

// Check fails unless the operating system and the architecture are known.
func (p Platform) Check() error {
	return cmp.Or(checkName("operating system", p.OS, systemMacros), checkName("architecture", p.Arch, processors))
}

func checkName[T any](what, name string, known map[string]T) error {
	if _, ok := known[name]; ok {
		return nil
	}
	return fmt.Errorf("unknown %s %q; use one of %s", what, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}

func (p Platform) macros() []Define {
	list := systemMacros[p.OS] + " " + processors[p.Arch].macros
	if p.OS == "windows" {
		list += " " + processors[p.Arch].onWindows
	}
	return append(defines(list), p.Defines...)
}

// IncludesOn returns those of f.Includes that are live on a platform. It reads f alone, and takes
// any macro that neither f nor the platform defines as undefined.
func (s *Scanner) IncludesOn(f *File, p Platform) []*Include {
	run := s.newPass(&Unit{})
	run.alone = true
	run.defineAll(p.macros(), certain)
	w := walk{pass: run, file: f, code: &code{}}
	w.block(0, len(f.directives), certain)
	return run.unit.Includes
}
