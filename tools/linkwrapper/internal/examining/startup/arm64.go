package startup

import (
	"debug/elf"
	"math/bits"
)

// Register 31 is the stack pointer in some fields, and zero in the others.
const arm64Stack = 31

var arm64 = instructionSet{
	step:      (*machine).stepARM64,
	arguments: [6]int{0, 1, 2, 3, 4, 5}, result: 0, stack: arm64Stack,
	preserved: 0x3ff8_0000 | 1<<arm64Stack,
	relative:  uint32(elf.R_AARCH64_RELATIVE),
	symbolic:  []uint32{uint32(elf.R_AARCH64_ABS64), uint32(elf.R_AARCH64_GLOB_DAT), uint32(elf.R_AARCH64_JUMP_SLOT), uint32(elf.R_AARCH64_IRELATIVE)},
}

// arm64Step is an instruction at work.
type arm64Step struct {
	*machine
	word, address uint64
	size          int    // of the operands of an instruction that computes
	d, n, m       uint64 // the fields that name the result's register and the operands'
}

func (m *machine) stepARM64() {
	s := arm64Step{machine: m, address: m.pc}
	s.word = m.fetch(4)
	s.size, s.d, s.n, s.m = 4<<s.field(31, 1), s.field(0, 5), s.field(5, 5), s.field(16, 5)
	switch {
	case s.is(0x1c000000, 0x10000000):
		s.computeWithImmediate()
	case s.is(0x0e000000, 0x0a000000):
		s.computeWithRegisters()
	case s.is(0x1c000000, 0x14000000):
		s.control()
	case s.is(0x0a000000, 0x08000000):
		s.transfer()
	case s.is(0xffff0000, 0): // UDF
		s.deadEnd()
	}
}

func (s *arm64Step) is(mask, value uint64) bool { return s.word&mask == value }

func (s *arm64Step) field(at, width int) uint64 { return s.word >> at & (1<<width - 1) }

func (s *arm64Step) signedField(at, width int) uint64 { return extend(s.word>>at, width) }

func (s *arm64Step) flag(at int) bool { return s.field(at, 1) != 0 }

func (s *arm64Step) get(register uint64) uint64 {
	if register == arm64Stack {
		return 0
	}
	return s.r[register]
}

// put writes the result's register, where 31 discards it.
func (s *arm64Step) put(value uint64) {
	if s.d != arm64Stack {
		s.putOrStack(value)
	}
}

func (s *arm64Step) putOrStack(value uint64) { s.r[s.d] = truncate(value, s.size) }

func (s *arm64Step) control() {
	near := s.address + s.signedField(5, 19)<<2
	switch {
	case s.is(0xfc000000, 0x14000000): // B
		s.jump(s.address + s.signedField(0, 26)<<2)
	case s.is(0xfc000000, 0x94000000): // BL
		s.call(s.address + s.signedField(0, 26)<<2)
	case s.is(0xff000000, 0x54000000): // B.cond
		s.branch(s.condition(s.field(0, 4)), near)
	case s.is(0x7e000000, 0x34000000): // CBZ, CBNZ
		s.branch(truncate(s.get(s.d), s.size) != 0 == s.flag(24), near)
	case s.is(0x7e000000, 0x36000000): // TBZ, TBNZ
		s.branch(s.get(s.d)>>(s.field(31, 1)<<5|s.field(19, 5))&1 != 0 == s.flag(24), s.address+s.signedField(5, 14)<<2)
	case s.is(0xfee00000, 0xd6000000): // BR
		s.jump(s.get(s.n))
	case s.is(0xfee00000, 0xd6200000): // BLR
		s.call(s.get(s.n))
	case s.is(0xfee00000, 0xd6400000): // RET
		s.finish()
	case s.is(0xffe00000, 0xd4200000): // BRK
		s.deadEnd()
	case s.is(0xfff00000, 0xd5300000): // MRS
		s.put(0)
	}
}

func (s *arm64Step) condition(code uint64) bool {
	notLess := s.negative == s.overflow
	return code == 15 || [8]bool{s.zero, s.carry, s.negative, s.overflow, s.carry && !s.zero, notLess, notLess && !s.zero, true}[code>>1] != (code&1 != 0)
}

func (s *arm64Step) computeWithImmediate() {
	switch {
	case s.is(0x1f000000, 0x10000000): // ADR, ADRP
		offset, base := s.signedField(5, 19)<<2|s.field(29, 2), s.address
		if s.flag(31) {
			offset, base = offset<<12, base&^0xfff
		}
		s.size = 8
		s.put(base + offset)
	case s.is(0x1f800000, 0x11000000):
		s.addOrSubtract(s.r[s.n], s.field(10, 12)<<(12*s.field(22, 1)), s.putOrStack)
	case s.is(0x1f800000, 0x12000000):
		s.bitwise(s.bitPattern(), s.putOrStack)
	case s.is(0x1f800000, 0x12800000): // MOVN, MOVZ, MOVK
		shift := 16 * s.field(21, 2)
		value := s.field(5, 16) << shift
		s.put([4]uint64{^value, 0, value, s.get(s.d)&^(0xffff<<shift) | value}[s.field(29, 2)])
	case s.is(0x1f800000, 0x13000000):
		s.moveBitfield()
	}
}

// bitPattern decodes a logical immediate: a rotated run of ones in an element, which repeats to fill the register.
func (s *arm64Step) bitPattern() uint64 {
	width := uint64(1) << max(bits.Len64(s.field(22, 1)<<6|^s.field(10, 6)&0x3f)-1, 0)
	pattern := uint64(1)<<(s.field(10, 6)%width+1) - 1
	for ; width < 64; width *= 2 {
		pattern |= pattern << width
	}
	return bits.RotateLeft64(pattern, -int(s.field(16, 6)))
}

// moveBitfield is SBFM, BFM and UBFM, which are also the shifts and extensions by a constant.
func (s *arm64Step) moveBitfield() {
	rotation, top := s.field(16, 6), s.field(10, 6)
	from, to, width := rotation, uint64(0), top-rotation+1
	if top < rotation {
		from, to, width = 0, uint64(8*s.size)-rotation, top+1
	}
	mask := uint64(1)<<width - 1
	value := s.get(s.n) >> from & mask
	s.put([4]uint64{extend(value, int(width)) << to, s.get(s.d)&^(mask<<to) | value<<to, value << to}[s.field(29, 2)])
}

func (s *arm64Step) computeWithRegisters() {
	a, b := s.get(s.n), s.get(s.m)
	switch {
	case s.is(0x1f000000, 0x0a000000):
		s.bitwise(s.shifted(b, s.field(22, 2), s.field(10, 6))^-s.field(21, 1), s.put)
	case s.is(0x1f200000, 0x0b000000):
		s.addOrSubtract(a, s.shifted(b, s.field(22, 2), s.field(10, 6)), s.put)
	case s.is(0x1f200000, 0x0b200000):
		s.addOrSubtract(s.r[s.n], s.extended(b)<<s.field(10, 3), s.putOrStack)
	case s.is(0x1fe00000, 0x1a400000): // CCMN, CCMP
		if s.flag(11) {
			b = s.m
		}
		if s.condition(s.field(12, 4)) {
			s.add(a, b^-s.field(30, 1), s.field(30, 1), s.size)
		} else {
			s.negative, s.zero, s.carry, s.overflow = s.flag(3), s.flag(2), s.flag(1), s.flag(0)
		}
	case s.is(0x1fe00000, 0x1a800000): // CSEL, CSINC, CSINV, CSNEG
		if !s.condition(s.field(12, 4)) {
			a = b ^ -s.field(30, 1) + s.field(10, 1)
		}
		s.put(a)
	case s.is(0x7fe0f000, 0x1ac02000): // shifts by a register
		s.put(s.shifted(a, s.field(10, 2), b%uint64(8*s.size)))
	case s.is(0x7f600000, 0x1b000000): // MADD, MSUB
		s.multiplyAdd(a, b)
	case s.is(0xffe00000, 0x9b200000): // SMADDL, SMSUBL
		s.multiplyAdd(extend(a, 32), extend(b, 32))
	case s.is(0xffe00000, 0x9ba00000): // UMADDL, UMSUBL
		s.multiplyAdd(truncate(a, 4), truncate(b, 4))
	}
}

func (s *arm64Step) multiplyAdd(a, b uint64) {
	if s.flag(15) {
		a = -a
	}
	s.put(s.get(s.field(10, 5)) + a*b)
}

func (s *arm64Step) shifted(value, kind, count uint64) uint64 {
	value, width := truncate(value, s.size), 8*s.size
	return [4]uint64{value << count, value >> count, uint64(int64(extend(value, width)) >> count), value>>count | value<<(uint64(width)-count)}[kind]
}

func (s *arm64Step) extended(value uint64) uint64 {
	size := 1 << s.field(13, 2)
	if s.flag(15) {
		return extend(value, 8*size)
	}
	return truncate(value, size)
}

// addOrSubtract uses put for the forms that leave the flags alone.
func (s *arm64Step) addOrSubtract(a, b uint64, put func(uint64)) {
	b, carry := b^-s.field(30, 1), s.field(30, 1)
	if s.flag(29) {
		s.put(s.add(a, b, carry, s.size))
	} else {
		put(a + b + carry)
	}
}

// bitwise is AND, ORR, EOR and ANDS. It uses put for the forms that leave the flags alone.
func (s *arm64Step) bitwise(b uint64, put func(uint64)) {
	if a, operation := s.get(s.n), s.field(29, 2); operation == 3 {
		s.put(s.logical(a&b, s.size))
	} else {
		put([3]uint64{a & b, a | b, a ^ b}[operation])
	}
}

// transfer is the loads and stores. Those of vectors only move their base register.
func (s *arm64Step) transfer() {
	scale, base, isVector := s.field(30, 2), s.r[s.n], s.flag(26)
	switch {
	case s.is(0x3a000000, 0x28000000): // LDP, STP
		size := 4 << (scale >> 1)
		if isVector {
			size = 4 << scale
		}
		address := s.indexed(s.signedField(15, 7)*uint64(size), s.field(23, 2))
		kind := s.field(22, 1) << (scale & 1)
		s.move(s.d, address, size, kind)
		s.move(s.field(10, 5), address+uint64(size), size, kind)
	case s.is(0x3b000000, 0x39000000):
		s.move(s.d, base+s.field(10, 12)<<scale, 1<<scale, s.field(22, 2))
	case s.is(0x3b200000, 0x38000000):
		s.move(s.d, s.indexed(s.signedField(12, 9), s.field(10, 2)), 1<<scale, s.field(22, 2))
	case s.is(0x3b200c00, 0x38200800):
		s.move(s.d, base+s.extended(s.get(s.m))<<(scale*s.field(12, 1)), 1<<scale, s.field(22, 2))
	case s.is(0xbb000000, 0x18000000): // LDR of a literal
		s.move(s.d, s.address+s.signedField(5, 19)<<2, 4<<scale, 1)
	case s.is(0x3fa00000, 0x08800000): // LDAR, STLR
		s.move(s.d, base, 1<<scale, s.field(22, 1))
	}
}

// indexed returns an address. Modes 1 and 3 add the offset to the base register, after and before the access.
func (s *arm64Step) indexed(offset, mode uint64) uint64 {
	base := s.r[s.n]
	if mode&1 != 0 {
		s.r[s.n] += offset
	}
	if mode == 1 {
		return base
	}
	return base + offset
}

// move stores a register for kind 0, and loads it for 1. Kinds 2 and 3 extend the sign, to 64 and to 32 bits.
func (s *arm64Step) move(register, address uint64, size int, kind uint64) {
	switch isVector, prefetch := s.flag(26), size == 8 && kind > 1; {
	case isVector, prefetch:
	case kind == 0:
		s.write(address, size, s.get(register))
	case register != arm64Stack:
		value := s.Read(address, size)
		s.r[register] = [4]uint64{1: value, 2: extend(value, 8*size), 3: truncate(extend(value, 8*size), 4)}[kind]
	}
}
