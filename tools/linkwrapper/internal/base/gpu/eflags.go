package gpu

import "fmt"

// processor is a row of the EF_AMDGPU_MACH table in LLVM's AMDGPUUsage.
type processor struct {
	name           string
	xnack, sramecc bool // whether the feature exists
}

var processors = map[uint32]processor{
	0x20: {name: "gfx600"}, 0x21: {name: "gfx601"}, 0x3a: {name: "gfx602"},
	0x22: {name: "gfx700"}, 0x23: {name: "gfx701"}, 0x24: {name: "gfx702"},
	0x25: {name: "gfx703"}, 0x26: {name: "gfx704"}, 0x3b: {name: "gfx705"},
	0x28: {"gfx801", true, false}, 0x29: {name: "gfx802"}, 0x2a: {name: "gfx803"},
	0x3c: {name: "gfx805"}, 0x2b: {"gfx810", true, false},
	0x2c: {"gfx900", true, false}, 0x2d: {"gfx902", true, false}, 0x2e: {"gfx904", true, false},
	0x2f: {"gfx906", true, true}, 0x30: {"gfx908", true, true}, 0x31: {"gfx909", true, false},
	0x3f: {"gfx90a", true, true}, 0x32: {"gfx90c", true, false},
	0x40: {"gfx940", true, true}, 0x4b: {"gfx941", true, true}, 0x4c: {"gfx942", true, true}, 0x4f: {"gfx950", true, true},
	0x33: {"gfx1010", true, false}, 0x34: {"gfx1011", true, false}, 0x35: {"gfx1012", true, false}, 0x42: {"gfx1013", true, false},
	0x36: {name: "gfx1030"}, 0x37: {name: "gfx1031"}, 0x38: {name: "gfx1032"}, 0x39: {name: "gfx1033"},
	0x3e: {name: "gfx1034"}, 0x3d: {name: "gfx1035"}, 0x45: {name: "gfx1036"},
	0x41: {name: "gfx1100"}, 0x46: {name: "gfx1101"}, 0x47: {name: "gfx1102"}, 0x44: {name: "gfx1103"},
	0x43: {name: "gfx1150"}, 0x4a: {name: "gfx1151"}, 0x55: {name: "gfx1152"}, 0x58: {name: "gfx1153"},
	0x48: {name: "gfx1200"}, 0x4e: {name: "gfx1201"},
	0x49: {"gfx1250", true, true}, 0x5a: {"gfx1251", true, true},
	0x51: {"gfx9-generic", true, false}, 0x5f: {"gfx9-4-generic", true, true},
	0x52: {"gfx10-1-generic", true, false}, 0x53: {name: "gfx10-3-generic"},
	0x54: {name: "gfx11-generic"}, 0x59: {name: "gfx12-generic"}, 0x5b: {"gfx12-5-generic", true, true},
}

// The fields of an AMD code object's e_flags.
const (
	machMask       = 0xff
	xnackShift     = 8 // two bits from version 4: unsupported, any, off, on
	srameccShift   = 10
	xnackV3        = 0x100
	srameccV3      = 0x200
	genericVersion = 1 << 24
)

var settingOfBits = [4]Setting{Any, Any, Off, On}

// FromEFlags decodes the e_flags of an AMD code object of the given version, 3 or later.
// It reports false for a processor that is not in the table.
func FromEFlags(flags uint32, version int) (Arch, bool) {
	p, known := processors[flags&machMask]
	a := Arch{Kind: AMDGPU, Processor: p.name}
	if version == 3 {
		a.XNACK = settingV3(p.xnack, flags&xnackV3 != 0)
		a.SRAMECC = settingV3(p.sramecc, flags&srameccV3 != 0)
	} else {
		a.XNACK = settingOfBits[flags>>xnackShift&3]
		a.SRAMECC = settingOfBits[flags>>srameccShift&3]
	}
	return a, known
}

func settingV3(exists, set bool) Setting {
	switch {
	case !exists:
		return Any
	case set:
		return OnOrAny
	}
	return Off
}

// EFlags encodes an AMD architecture for code object version 4 or later, which must be 6 for a generic one.
// It reports false for a processor that is not in the table.
func (a Arch) EFlags() (uint32, bool) {
	for flags, p := range processors {
		if p.name != a.Processor {
			continue
		}
		bits := map[Setting]uint32{Any: 1, Off: 2, On: 3}
		// LLVM 21 knows gfx1250 without xnack, and its linker refuses to mix that with "any".
		if p.xnack && (a.Processor != "gfx1250" || a.XNACK != Any) {
			flags |= bits[a.XNACK] << xnackShift
		}
		if p.sramecc {
			flags |= bits[a.SRAMECC] << srameccShift
		}
		if a.Generic() {
			flags |= genericVersion
		}
		return flags, true
	}
	return 0, false
}

// CheckFeatures refuses a feature that a known processor lacks, which ld.lld would ignore.
func (a Arch) CheckFeatures() error {
	for _, p := range processors {
		if p.name == a.Processor && (!p.xnack && a.XNACK != Any || !p.sramecc && a.SRAMECC != Any) {
			return fmt.Errorf("bad architecture %s: it sets a feature that %s does not have", a, p.name)
		}
	}
	return nil
}
