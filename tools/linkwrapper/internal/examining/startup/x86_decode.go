package startup

import "strings"

// The opcode maps after the first. An x86Instruction's opcode is its map plus its last byte.
const (
	map0F   = 0x100
	map0F38 = 0x200
	map0F3A = 0x300
	vector  = 0x1000 // added for the VEX and EVEX encodings
)

// What follows each opcode of the first two maps, 16 to a row: m is a ModRM byte, b an immediate of 8 bits, z one of 16
// or 32, and B and Z are m with those. v is as wide as the operand; 2, 3 and 8 are that many bytes.
const (
	oneByteForms = "mmmmbz..mmmmbz.." + "mmmmbz..mmmmbz.." + "mmmmbz..mmmmbz.." + "mmmmbz..mmmmbz.." +
		"................" + "................" + "...m....zZbB...." + "bbbbbbbbbbbbbbbb" +
		"BZ.Bmmmmmmmmmmmm" + "................" + "8888....bz......" + "bbbbbbbbvvvvvvvv" +
		"BB2...BZ3.2..b.." + "mmmm....mmmmmmmm" + "bbbbbbbbzz.b...." + "......mm......mm"
	twoByteForms = "mmmm.........m.B" + "mmmmmmmmmmmmmmmm" + "mmmm....mmmmmmmm" + "................" +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mmmmmmmm" +
		"zzzzzzzzzzzzzzzz" + "mmmmmmmmmmmmmmmm" + "...mBm.....mBmmm" + "mmmmmmmmmmBmmmmm" +
		"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"
)

const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
)

// x86Operand is a register or a place in memory.
type x86Operand struct {
	register int
	inMemory bool
	address  uint64
}

type x86Instruction struct {
	opcode    int
	size      int // of the operands in bytes, unless the opcode says 1
	rex       int
	reg, rm   x86Operand // the two that a ModRM byte names
	immediate uint64     // with its sign extended
}

func (m *machine) fetch(size int) uint64 {
	m.pc += uint64(size)
	return m.Read(m.pc-uint64(size), size)
}

// decodeX86 reads the instruction at pc, and moves past it.
func (m *machine) decodeX86() x86Instruction {
	const prefixes, maxPrefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", 14
	in, threadLocal := x86Instruction{size: 4}, false
	first := int(m.fetch(1))
	for n := 0; n < maxPrefixes && (first&0xf0 == 0x40 || strings.IndexByte(prefixes, byte(first)) >= 0); n++ {
		in.rex = 0
		switch {
		case first&0xf0 == 0x40:
			in.rex = first
		case first == 0x66:
			in.size = 2
		case first == 0x64, first == 0x65:
			threadLocal = true
		}
		first = int(m.fetch(1))
	}
	if in.rex&rexW != 0 {
		in.size = 8
	}
	in.opcode = m.fetchOpcode(first)

	form, fromPC := byte('m'), false
	switch plain := in.opcode &^ vector; plain &^ 0xff {
	case 0:
		form = oneByteForms[plain]
	case map0F:
		form = twoByteForms[plain&0xff]
	case map0F3A:
		form = 'B'
	}
	if form == 'm' || form == 'B' || form == 'Z' {
		fromPC = m.decodeModRM(&in)
	}
	if in.opcode&^1 == 0xf6 && in.reg.register&7 < 2 { // of this group only TEST has an immediate
		form = "BZ"[in.opcode&1]
	}
	if size := immediateSize(form, in.size); size > 0 {
		in.immediate = extend(m.fetch(size), 8*size)
	}
	if fromPC {
		in.rm.address += m.pc
	}
	if threadLocal {
		in.rm.address = 0
	}
	return in
}

func (m *machine) fetchOpcode(first int) int {
	opcodeMap := 0
	switch first {
	case 0x0f:
		switch second := int(m.fetch(1)); second {
		case 0x38:
			opcodeMap = map0F38
		case 0x3a:
			opcodeMap = map0F3A
		default:
			return map0F | second
		}
	case 0xc5:
		m.pc++
		opcodeMap = vector | map0F
	case 0xc4:
		opcodeMap = vector | int(m.fetch(2)&7)<<8
	case 0x62:
		opcodeMap = vector | int(m.fetch(3)&7)<<8
	default:
		return first
	}
	return opcodeMap | int(m.fetch(1))
}

func immediateSize(form byte, operandSize int) int {
	switch form {
	case 'b', 'B':
		return 1
	case 'z', 'Z':
		return min(operandSize, 4)
	case 'v':
		return operandSize
	case '2', '3', '8':
		return int(form - '0')
	}
	return 0
}

// decodeModRM sets reg and rm, and reports whether the address counts from the instruction's end.
func (m *machine) decodeModRM(in *x86Instruction) (fromPC bool) {
	modRM := int(m.fetch(1))
	mode, base := modRM>>6, modRM&7
	in.reg.register = in.register(modRM>>3, rexR)
	if mode == 3 {
		in.rm.register = in.register(base, rexB)
		return false
	}
	in.rm.inMemory, fromPC = true, mode == 0 && base == 5
	if base == 4 {
		sib := int(m.fetch(1))
		if index := in.register(sib>>3, rexX); index != rsp {
			in.rm.address = m.r[index] << (sib >> 6)
		}
		base = sib & 7
	}
	noBase := mode == 0 && base == 5
	if !noBase {
		in.rm.address += m.r[in.register(base, rexB)]
	}
	if mode == 1 {
		in.rm.address += extend(m.fetch(1), 8)
	} else if mode == 2 || noBase {
		in.rm.address += extend(m.fetch(4), 32)
	}
	return fromPC
}

// register joins three bits of a field with the fourth, which is in the REX prefix.
func (in *x86Instruction) register(field, rexBit int) int {
	return field&7 | int(bit(in.rex&rexBit != 0))<<3
}
