package startup

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"regexp"
)

// Intercept sees the integer arguments of every call. If it takes the call, the function is skipped and gives result.
type Intercept func(arguments [6]uint64) (result uint64, taken bool)

// instructionSet is what differs between processors.
type instructionSet struct {
	// step interprets one instruction. It ignores those that act only on vectors and floating point.
	step func(*machine)

	arguments     [6]int // registers, by number
	result, stack int
	preserved     uint32 // a bit for each register that a call leaves unchanged
	pushedByCall  uint64 // bytes

	relative uint32   // the relocation that adds the load address
	symbolic []uint32 // those that give a symbol's address
}

var instructionSets = map[elf.Machine]*instructionSet{elf.EM_X86_64: &x86, elf.EM_AARCH64: &arm64}

// The bounds on a constructor that has gone astray. Progress is an intercepted call, or a store to a new page.
const (
	maxDepth    = 8       // of calls; the deepest registration takes 5
	maxRepeats  = 768     // of one branch with no progress; filling a page with pointers takes 512
	maxIdleRun  = 1 << 17 // instructions with no progress
	maxRestarts = 32      // from dead ends, within one call that the constructor makes
	maxNewPages = 1024    // that count as progress; 75,000 OpenMP entries fill them
	maxRun      = 1 << 26 // instructions in all
)

// maxIntercepted is for each constructor.
const maxIntercepted = 1 << 19

var neverReturns = regexp.MustCompile(`^(abort|_?exit|_Exit|_Unwind_Resume|__assert_fail|__stack_chk_fail|__cxa_(re)?throw.*|_ZSt\d+(__throw_.*|terminatev))$`)

// registers is the processor's state.
type registers struct {
	r                               [32]uint64
	pc                              uint64
	negative, zero, carry, overflow bool
}

// fork is the way not taken at a branch.
type fork struct {
	registers
	depth int
}

type machine struct {
	*Program
	registers
	intercept Intercept

	callers []registers // the state to which each unfinished call returns
	forks   []fork      // of the unfinished calls
	// ways counts, for each branch, how often it was passed and how often taken since the last progress.
	ways        map[uint64][2]int
	idle        int
	restarts    int
	intercepted int
}

// Run follows each constructor, in the loader's order.
func (p *Program) Run(intercept Intercept) error {
	for _, section := range p.File.Sections {
		if section.Type != elf.SHT_INIT_ARRAY {
			continue
		}
		for offset := uint64(0); offset < min(section.Size, uint64(p.data.Size())) && p.err == nil; offset += 8 {
			constructor := p.Read(p.base+section.Addr+offset, 8)
			if home, _ := p.Section(constructor); home != nil && home.Flags&elf.SHF_EXECINSTR == 0 {
				return fmt.Errorf("corrupt: a constructor is said to be in section %q, which holds no code", home.Name)
			}
			m := machine{Program: p, intercept: intercept, ways: map[uint64][2]int{}}
			m.run(constructor)
		}
	}
	return p.err
}

func (m *machine) run(constructor uint64) {
	m.r[m.set.stack] = stackTop - pageSize
	m.call(constructor)
	pageLimit := m.writtenPages + maxNewPages
	for steps := 0; len(m.callers) > 0 && steps < maxRun && m.err == nil; steps++ {
		written := m.writtenPages
		m.idle++
		if name, ok := m.imported(m.pc); ok && !neverReturns.MatchString(name) {
			m.leaveWith(0)
		} else if p := m.page(m.pc); p == nil || p.flags&elf.PF_X == 0 || m.idle > maxIdleRun {
			m.deadEnd()
		} else {
			m.set.step(m)
		}
		if m.writtenPages > written && written < pageLimit {
			m.progress()
		}
	}
}

func (m *machine) progress() {
	m.idle = 0
	clear(m.ways)
}

// call enters a function. The caller resumes at pc.
func (m *machine) call(function uint64) {
	if m.callers = append(m.callers, m.registers); len(m.callers) == 2 {
		m.restarts = 0
	}
	m.r[m.set.stack] -= m.set.pushedByCall
	if len(m.callers) > maxDepth {
		m.leaveWith(0)
	} else {
		m.jump(function)
	}
}

// jump goes to an address. With nothing of the current function left on the stack, that may start another.
func (m *machine) jump(address uint64) {
	m.pc = address
	if !m.stackIsClear() {
		return
	}
	var arguments [6]uint64
	for i, register := range m.set.arguments {
		arguments[i] = m.r[register]
	}
	if result, taken := m.intercept(arguments); taken {
		for _, register := range m.set.arguments {
			m.r[register] = 0 // or the next call would seem to have these arguments too
		}
		m.leaveWith(result)
		m.progress()
		m.forks = m.forks[:0] // going back would make the call again
		if m.intercepted++; m.intercepted > maxIntercepted {
			m.err = fmt.Errorf("a constructor registers more than the limit of %d things", maxIntercepted)
		}
	}
}

func (m *machine) stackIsClear() bool {
	return m.r[m.set.stack]+m.set.pushedByCall == m.callers[len(m.callers)-1].r[m.set.stack]
}

// finish is a return instruction. One that leaves data on the stack belongs to whatever function
// lies after a call that was never meant to come back.
func (m *machine) finish() {
	if m.stackIsClear() {
		m.leave()
	} else {
		m.deadEnd()
	}
}

func (m *machine) leaveWith(result uint64) {
	m.r[m.set.result] = result
	m.leave()
}

// leave returns from a function, whatever it has done to its stack.
func (m *machine) leave() {
	depth := len(m.callers) - 1
	caller := &m.callers[depth]
	m.callers, m.pc = m.callers[:depth], caller.pc
	for rest := m.set.preserved; rest != 0; rest &= rest - 1 {
		register := bits.TrailingZeros32(rest)
		m.r[register] = caller.r[register]
	}
	for len(m.forks) > 0 && m.forks[len(m.forks)-1].depth > depth {
		m.forks = m.forks[:len(m.forks)-1]
	}
}

// branch goes to destination if the condition holds. A loop that makes no progress is left by the way least taken.
//
// Link-time optimization joins all constructors into one, so that a registration may lie behind any other code.
func (m *machine) branch(condition bool, destination uint64) {
	next, ways := [2]uint64{m.pc, destination}, m.ways[m.pc]
	if ways[0]+ways[1] > maxRepeats {
		condition = ways[1] < ways[0]
	}
	way := bit(condition)
	if ways == [2]int{} {
		other := fork{m.registers, len(m.callers)}
		other.pc = next[1-way]
		m.forks = append(m.forks, other)
	}
	ways[way]++
	m.ways[m.pc], m.pc = ways, next[way]
}

// deadEnd leaves code that cannot return, such as a throw for want of memory, by the last way not taken.
// If that keeps failing, the constructor goes on as if its current call had returned.
func (m *machine) deadEnd() {
	m.idle = 0
	m.restarts++
	last := len(m.forks) - 1
	if len(m.callers) > 1 && (last < 0 || m.restarts > maxRestarts) {
		m.callers = m.callers[:2]
		m.leaveWith(0)
	} else if last < 0 {
		m.callers = nil
	} else {
		m.registers, m.callers, m.forks = m.forks[last].registers, m.callers[:m.forks[last].depth], m.forks[:last]
	}
}

// add returns a + b + carry in size bytes. With a flipped b and a carry it subtracts, and a clear carry is then a borrow.
func (f *registers) add(a, b, carry uint64, size int) uint64 {
	shift := 64 - 8*size
	a, b = a<<shift, b<<shift|(1<<shift-1)
	sum, carried := bits.Add64(a, b, carry)
	f.logical(sum>>shift, size)
	f.carry, f.overflow = carried != 0, int64((a^sum)&(b^sum)) < 0
	return sum >> shift
}

// logical sets the flags for a result that cannot carry.
func (f *registers) logical(value uint64, size int) uint64 {
	value = truncate(value, size)
	f.negative, f.zero, f.carry, f.overflow = int64(extend(value, 8*size)) < 0, value == 0, false, false
	return value
}

func truncate(value uint64, size int) uint64 { return value & (1<<(8*size) - 1) }

// extend copies the top one of width bits into all those above.
func extend(value uint64, width int) uint64 { return uint64(int64(value<<(64-width)) >> (64 - width)) }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
