package startup

import "debug/elf"

const (
	rax = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
)

var x86 = instructionSet{
	step:      (*machine).stepX86,
	arguments: [6]int{rdi, rsi, rdx, rcx, r8, r9}, result: rax, stack: rsp,
	preserved: 1<<rbx | 1<<rsp | 1<<rbp | 0xf000, pushedByCall: 8,
	relative: uint32(elf.R_X86_64_RELATIVE),
	symbolic: []uint32{uint32(elf.R_X86_64_64), uint32(elf.R_X86_64_GLOB_DAT), uint32(elf.R_X86_64_JMP_SLOT), uint32(elf.R_X86_64_IRELATIVE)},
}

// x86Step is an instruction at work.
type x86Step struct {
	*machine
	x86Instruction
}

func (m *machine) stepX86() {
	s := x86Step{m, m.decodeX86()}
	if !s.control() && !s.move() {
		s.compute()
	}
}

func (s *x86Step) control() bool {
	switch op, group := s.opcode, s.reg.register&7; {
	case op&^0xf == 0x70, op&^0xf == map0F|0x80:
		s.branch(s.condition(), s.pc+s.immediate)
	case op == 0xe8:
		s.call(s.pc + s.immediate)
	case op == 0xe9, op == 0xeb:
		s.jump(s.pc + s.immediate)
	case op == 0xff && group == 2:
		s.call(s.get(s.rm, 8))
	case op == 0xff && group == 4:
		s.jump(s.get(s.rm, 8))
	case op == 0xc2, op == 0xc3:
		s.finish()
	case op == 0xcc, op == 0xf4, op == map0F|0x0b, op == map0F|0xb9: // INT3, HLT, UD2, UD1
		s.deadEnd()
	default:
		return false
	}
	return true
}

func (s *x86Step) move() bool {
	named := x86Operand{register: s.register(s.opcode, rexB)}
	switch op, size := s.opcode, s.sizeByOpcode(); {
	case op&^1 == 0x88:
		s.put(s.rm, size, s.get(s.reg, size))
	case op&^1 == 0x8a:
		s.put(s.reg, size, s.get(s.rm, size))
	case op&^1 == 0xc6:
		s.put(s.rm, size, s.immediate)
	case op&^7 == 0xb0:
		s.put(named, 1, s.immediate)
	case op&^7 == 0xb8:
		s.put(named, s.size, s.immediate)
	case op == 0x8d: // LEA
		s.put(s.reg, s.size, s.rm.address)
	case op&^1 == 0x86: // XCHG
		a, b := s.get(s.reg, size), s.get(s.rm, size)
		s.put(s.reg, size, b)
		s.put(s.rm, size, a)
	case op&^1 == map0F|0xb6: // MOVZX
		s.put(s.reg, s.size, s.get(s.rm, 1+op&1))
	case op&^1 == map0F|0xbe: // MOVSX
		s.put(s.reg, s.size, extend(s.get(s.rm, 1+op&1), 8+op&1*8))
	case op == 0x63: // MOVSXD
		s.put(s.reg, s.size, extend(s.get(s.rm, 4), 32))
	case op == 0x98: // CDQE
		s.put(x86Operand{register: rax}, s.size, extend(s.r[rax], 4*s.size))
	case op&^0xf == map0F|0x40: // CMOVcc
		s.put(s.reg, s.size, s.get([]x86Operand{s.reg, s.rm}[bit(s.condition())], s.size))
	case op&^0xf == map0F|0x90: // SETcc
		s.put(s.rm, 1, bit(s.condition()))
	case op&^7 == 0x50:
		s.push(s.r[named.register])
	case op == 0x68, op == 0x6a:
		s.push(s.immediate)
	case op == 0xff && s.reg.register&7 == 6:
		s.push(s.get(s.rm, 8))
	case op&^7 == 0x58:
		s.pop(named.register)
	case op == 0xc9: // LEAVE
		s.r[rsp] = s.r[rbp]
		s.pop(rbp)
	default:
		return false
	}
	return true
}

// The operations of the arithmetic opcodes, in the order of their encoding.
const (
	x86Add = iota
	x86Or
	x86AddWithCarry
	x86SubtractWithBorrow
	x86And
	x86Subtract
	x86Xor
	x86Compare
)

func (s *x86Step) compute() {
	accumulator := x86Operand{register: rax}
	switch op, size, group := s.opcode, s.sizeByOpcode(), s.reg.register&7; {
	case op < 0x40 && op&6 == 0:
		s.arithmetic(op>>3, s.rm, s.get(s.reg, size), size)
	case op < 0x40 && op&6 == 2:
		s.arithmetic(op>>3, s.reg, s.get(s.rm, size), size)
	case op < 0x40 && op&6 == 4:
		s.arithmetic(op>>3, accumulator, s.immediate, size)
	case op&^3 == 0x80:
		s.arithmetic(group, s.rm, s.immediate, size)
	case op&^1 == 0x84: // TEST
		s.logical(s.get(s.rm, size)&s.get(s.reg, size), size)
	case op&^1 == 0xa8:
		s.logical(s.r[rax]&s.immediate, size)
	case op&^1 == 0xf6 && group < 2:
		s.logical(s.get(s.rm, size)&s.immediate, size)
	case op&^1 == 0xf6 && group == 2: // NOT
		s.put(s.rm, size, ^s.get(s.rm, size))
	case op&^1 == 0xf6 && group == 3: // NEG
		s.put(s.rm, size, s.subtract(0, s.get(s.rm, size), 0, size))
	case op&^1 == 0xfe && group < 2: // INC, DEC
		carry := s.carry
		s.arithmetic(group*x86Subtract, s.rm, 1, size)
		s.carry = carry
	case op&^1 == 0xc0:
		s.shift(group, s.immediate, size)
	case op&^1 == 0xd0:
		s.shift(group, 1, size)
	case op&^1 == 0xd2:
		s.shift(group, s.r[rcx], size)
	case op == 0x69, op == 0x6b: // IMUL
		s.put(s.reg, s.size, s.get(s.rm, s.size)*s.immediate)
	case op == map0F|0xaf:
		s.put(s.reg, s.size, s.get(s.rm, s.size)*s.get(s.reg, s.size))
	case op == map0F|0xa3: // BT
		s.carry = s.get(s.rm, s.size)>>(s.get(s.reg, s.size)%uint64(8*s.size))&1 != 0
	case op == map0F|0xba && group == 4:
		s.carry = s.get(s.rm, s.size)>>(s.immediate%uint64(8*s.size))&1 != 0
	}
}

func (s *x86Step) arithmetic(operation int, to x86Operand, b uint64, size int) {
	switch a := s.get(to, size); operation {
	case x86Add, x86AddWithCarry:
		s.put(to, size, s.add(a, b, bit(s.carry && operation == x86AddWithCarry), size))
	case x86Subtract, x86SubtractWithBorrow:
		s.put(to, size, s.subtract(a, b, bit(s.carry && operation == x86SubtractWithBorrow), size))
	case x86Compare:
		s.subtract(a, b, 0, size)
	case x86Or:
		s.put(to, size, s.logical(a|b, size))
	case x86And:
		s.put(to, size, s.logical(a&b, size))
	case x86Xor:
		s.put(to, size, s.logical(a^b, size))
	}
}

func (s *x86Step) subtract(a, b, borrow uint64, size int) uint64 {
	difference := s.add(a, ^b, 1-borrow, size)
	s.carry = !s.carry
	return difference
}

func (s *x86Step) shift(group int, count uint64, size int) {
	const left, right, rightSigned = 4, 5, 7
	count %= uint64(max(32, 8*size))
	switch value := s.get(s.rm, size); group {
	case left:
		s.put(s.rm, size, s.logical(value<<count, size))
	case right:
		s.put(s.rm, size, s.logical(value>>count, size))
	case rightSigned:
		s.put(s.rm, size, s.logical(uint64(int64(extend(value, 8*size))>>count), size))
	}
}

// condition tests what the opcode's last four bits say. Parity comes only of floating point, and is never set.
func (s *x86Step) condition() bool {
	less := s.negative != s.overflow
	return [8]bool{s.overflow, s.carry, s.zero, s.carry || s.zero, s.negative, false, less, less || s.zero}[s.opcode>>1&7] != (s.opcode&1 != 0)
}

// sizeByOpcode is for the pairs of opcodes whose even one acts on a byte.
func (s *x86Step) sizeByOpcode() int {
	if s.opcode&1 == 0 {
		return 1
	}
	return s.size
}

// part returns where an operand lies in the registers. Without REX, the bytes numbered 4 to 7 are AH, CH, DH and BH.
func (s *x86Step) part(o x86Operand, size int) (register *uint64, shift int) {
	if size == 1 && s.rex == 0 && o.register >= 4 {
		return &s.r[o.register-4], 8
	}
	return &s.r[o.register], 0
}

func (s *x86Step) get(o x86Operand, size int) uint64 {
	if o.inMemory {
		return s.Read(o.address, size)
	}
	register, shift := s.part(o, size)
	return truncate(*register>>shift, size)
}

func (s *x86Step) put(o x86Operand, size int, value uint64) {
	if o.inMemory {
		s.write(o.address, size, value)
		return
	}
	register, shift := s.part(o, size)
	if size >= 4 {
		*register = 0
	}
	*register = *register&^(truncate(^uint64(0), size)<<shift) | truncate(value, size)<<shift
}

func (s *x86Step) push(value uint64) {
	s.r[rsp] -= 8
	s.write(s.r[rsp], 8, value)
}

func (s *x86Step) pop(register int) {
	s.r[rsp] += 8
	s.r[register] = s.Read(s.r[rsp]-8, 8)
}
