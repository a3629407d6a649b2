package bitcode

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/blob"
)

// The bitstream container, as in https://llvm.org/docs/BitCodeFormat.html.
const (
	endBlock       = 0
	enterSubblock  = 1
	defineAbbrev   = 2
	unabbreviated  = 3
	firstAbbrev    = 4
	topLevelWidth  = 2
	maxOperands    = 1 << 20
	maxAbbrevs     = 1 << 10
	maxAbbrevParts = 1 << 8
	chunkSize      = 16 << 10

	blockInfoBlock = 0 // it defines abbreviations for other blocks
	setBlockRecord = 1 // and this says for which
	maxBlockDepth  = 16
)

// The encodings of an abbreviation's operands.
const (
	literal = iota
	fixed
	variable
	array
	char6
	rawBytes
)

// ErrCorrupt is returned for data that breaks the rules of the bitstream.
var ErrCorrupt = errors.New("truncated or corrupt LLVM bitcode; copy or build it again")

type operand struct{ encoding, value uint64 }

// stream reads bits. After a failure every read gives 0, and err holds the first cause.
type stream struct {
	r        *io.SectionReader
	position uint64 // in bits
	chunk    []byte
	chunkAt  uint64 // in bytes
	err      error

	depth  int
	shared map[uint64][][]operand // the abbreviations that each kind of block starts with
}

func (s *stream) fail() {
	if s.err == nil {
		s.err = ErrCorrupt
	}
}

// bits reads at most 32.
func (s *stream) bits(n uint64) (value uint64) {
	if at := s.position/8 - s.chunkAt; s.err == nil && at < uint64(len(s.chunk)) && uint64(len(s.chunk))-at >= 8 {
		value = binary.LittleEndian.Uint64(s.chunk[at:]) >> (s.position % 8) & (1<<n - 1)
		s.position += n
		return value
	}
	for got := uint64(0); got < n && s.err == nil; {
		at := s.position / 8
		if at-s.chunkAt >= uint64(len(s.chunk)) {
			s.chunkAt = at
			if s.chunk, s.err = blob.Head(blob.Tail(s.r, int64(at)), chunkSize); len(s.chunk) == 0 {
				s.fail()
				return 0
			}
		}
		shift := s.position % 8
		take := min(8-shift, n-got)
		value |= (uint64(s.chunk[at-s.chunkAt]) >> shift & (1<<take - 1)) << got
		got += take
		s.position += take
	}
	return value
}

func (s *stream) vbr(width uint64) (value uint64) {
	more := uint64(1) << (width - 1)
	for shift := uint64(0); shift < 64; shift += width - 1 {
		piece := s.bits(width)
		value |= piece &^ more << shift
		if piece&more == 0 {
			return value
		}
	}
	s.fail()
	return 0
}

func (s *stream) align() { s.position += -s.position % 32 }

// block is a block that has been entered.
type block struct {
	id, width uint64
	end       uint64 // in bits
}

// enter reads the header that follows enterSubblock.
func (s *stream) enter() block {
	b := block{id: s.vbr(8), width: s.vbr(4)}
	s.align()
	words := s.bits(32)
	b.end = s.position + 32*words
	if b.width < 2 || b.width > 32 || b.end > 8*uint64(s.r.Size()) {
		s.fail()
	}
	return b
}

// record is a code and its operands, which are valid until the next record is read.
type record struct {
	code     uint64
	operands []uint64
	data     *io.SectionReader // a trailing blob, or nil
}

// walk reads a block to its end, and the blocks inside it, so that damage to any of them shows.
// visit gets each record, with the ID of the block that holds it.
func (s *stream) walk(b block, visit func(id uint64, r record)) {
	s.depth++
	defer func() { s.depth-- }()
	abbrevs := slices.Clip(s.shared[b.id])
	var described uint64 // in BLOCKINFO, the kind of block that the abbreviations are for
	var values []uint64
	for s.err == nil && s.position < b.end && s.depth <= maxBlockDepth {
		var data *io.SectionReader
		switch id := s.bits(b.width); {
		case id == endBlock:
			if s.align(); s.position != b.end {
				s.fail()
			}
			return
		case id == enterSubblock:
			s.walk(s.enter(), visit)
			continue
		case id == defineAbbrev && b.id == blockInfoBlock && len(s.shared) < maxAbbrevs && len(s.shared[described]) < maxAbbrevs:
			s.shared[described] = append(s.shared[described], s.abbreviation())
			continue
		case id == defineAbbrev && b.id != blockInfoBlock && len(abbrevs) < maxAbbrevs:
			abbrevs = append(abbrevs, s.abbreviation())
			continue
		case id == unabbreviated:
			values = append(values[:0], s.vbr(6))
			values = s.array(values, operand{variable, 6})
		case id-firstAbbrev < uint64(len(abbrevs)):
			values, data = s.abbreviated(values[:0], abbrevs[id-firstAbbrev])
		default:
			s.fail()
		}
		if s.err != nil || len(values) == 0 {
			break
		}
		if b.id == blockInfoBlock && values[0] == setBlockRecord && len(values) > 1 {
			described = values[1]
		}
		visit(b.id, record{values[0], values[1:], data})
	}
	s.fail()
}

func (s *stream) abbreviation() []operand {
	count := s.vbr(5)
	if count > maxAbbrevParts {
		s.fail()
		return nil
	}
	operands := make([]operand, count)
	for i := range operands {
		if s.bits(1) == 1 {
			operands[i] = operand{literal, s.vbr(8)}
			continue
		}
		op := operand{encoding: s.bits(3)}
		if op.encoding == fixed || op.encoding == variable {
			if op.value = s.vbr(5); op.value == 0 {
				op.encoding = literal
			} else if op.value > 32 {
				s.fail()
			}
		}
		operands[i] = op
	}
	return operands
}

func (s *stream) abbreviated(values []uint64, abbrev []operand) ([]uint64, *io.SectionReader) {
	for i, op := range abbrev {
		switch {
		case op.encoding == array && i == len(abbrev)-2 && abbrev[i+1].encoding != literal:
			return s.array(values, abbrev[i+1]), nil
		case op.encoding == rawBytes:
			size := s.vbr(6)
			s.align()
			data, err := blob.Slice(s.r, s.position/8, size, "")
			if err != nil {
				s.fail()
				return nil, nil
			}
			s.position += 8 * size
			s.align()
			return values, data
		}
		values = append(values, s.scalar(op))
	}
	return values, nil
}

// array keeps no more than maxOperands. A longer one is a constant's data, which nothing here reads.
func (s *stream) array(values []uint64, element operand) []uint64 {
	for count := s.vbr(6); count > 0 && s.err == nil; count-- {
		if value := s.scalar(element); len(values) < maxOperands {
			values = append(values, value)
		}
	}
	return values
}

func (s *stream) scalar(op operand) uint64 {
	switch {
	case op.encoding == literal:
		return op.value
	case op.encoding == fixed:
		return s.bits(op.value)
	case op.encoding == variable && op.value > 1:
		return s.vbr(op.value)
	case op.encoding == char6:
		return uint64("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[s.bits(6)])
	}
	s.fail()
	return 0
}
