package bitcode

import (
	"errors"
	"io"
	"slices"
	"sync"

	"rules_offload/tools/linkwrapper/internal/base/blob"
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

// stream reads blocks and records.
type stream struct {
	cursor
	// wanted has a bit for the ID of each kind of block whose records are visited. Those of others are only checked.
	wanted uint64
	depth  int
	shared map[uint64][][]operand // the abbreviations that each kind of block starts with
	values []uint64               // the code and operands of the latest record
}

// spareStreams keeps their buffers from one module to the next.
var spareStreams = sync.Pool{New: func() any { return new(stream) }}

// openStream returns a stream that is the caller's until close.
func openStream(r *io.SectionReader, wanted ...uint64) *stream {
	s := spareStreams.Get().(*stream)
	*s = stream{cursor: cursor{r: r, chunk: s.chunk[:0]}, wanted: 1 << blockInfoBlock, values: s.values}
	for _, id := range wanted {
		s.wanted |= 1 << id
	}
	return s
}

func (s *stream) close() { spareStreams.Put(s) }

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
// visit gets each record of the wanted blocks, with the ID of the block that holds it.
func (s *stream) walk(b block, visit func(id uint64, r record)) {
	s.depth++
	defer func() { s.depth-- }()
	abbrevs := slices.Clip(s.shared[b.id])
	var described uint64 // in BLOCKINFO, the kind of block that the abbreviations are for
	wanted := s.wanted>>b.id&1 != 0
	for s.err == nil && s.position < b.end && s.depth <= maxBlockDepth {
		if !wanted {
			s.skim(b.width, abbrevs)
		}
		var data *io.SectionReader
		values := s.values[:0]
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
			values = s.array(append(values, s.vbr(6)), operand{variable, 6})
		case id-firstAbbrev < uint64(len(abbrevs)):
			values, data = s.abbreviated(values, abbrevs[id-firstAbbrev])
		default:
			s.fail()
		}
		if s.values = values; s.err != nil || len(values) == 0 {
			break
		}
		if b.id == blockInfoBlock && values[0] == setBlockRecord && len(values) > 1 {
			described = values[1]
		}
		if wanted {
			visit(b.id, record{values[0], values[1:], data})
		}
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
	count := s.vbr(6)
	if element == (operand{variable, 6}) && count < maxOperands-uint64(len(values)) {
		return s.appendVBR6s(values, count)
	}
	for ; count > 0 && s.err == nil; count-- {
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
