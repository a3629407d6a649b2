package bitcode

import (
	"encoding/binary"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

const (
	chunkSize = 4 << 10
	// wordBits is how many bits one load of eight bytes gives, wherever in a byte they start.
	wordBits = 56
	// twoMoreBits are the top bits of two pieces of six.
	twoMoreBits = 1<<5 | 1<<11
)

// cursor reads numbers of a fixed width, and VBRs: numbers in pieces whose top bit says that another follows.
// After a failure every read gives 0, and err holds the first cause.
type cursor struct {
	r        *io.SectionReader
	position uint64 // in bits
	chunk    []byte
	chunkAt  uint64 // in bytes
	err      error
}

func (c *cursor) fail() {
	if c.chunk = nil; c.err == nil {
		c.err = ErrCorrupt
	}
}

// peek returns at least the next wordBits. Past the end they are zeros, and a block that takes those overruns its length.
func (c *cursor) peek() uint64 {
	at := c.position/8 - c.chunkAt
	if at >= uint64(len(c.chunk)) || at+8 > uint64(len(c.chunk)) {
		return c.refill()
	}
	return binary.LittleEndian.Uint64(c.chunk[at:]) >> (c.position % 8)
}

// refill is peek for a position that is outside the chunk.
func (c *cursor) refill() uint64 {
	if c.chunkAt = c.position / 8; c.err != nil || c.chunkAt >= uint64(c.r.Size()) {
		c.fail()
		return 0
	}
	size := min(chunkSize, uint64(c.r.Size())-c.chunkAt)
	c.chunk = slices.Grow(c.chunk[:0], chunkSize+7)[:size+7]
	clear(c.chunk[size:])
	if c.err = blob.Fill(c.chunk[:size], c.r, c.chunkAt, "the contents"); c.err != nil {
		c.fail()
		return 0
	}
	if size == chunkSize {
		c.chunk = c.chunk[:size] // the zeros are only for the end
	}
	return c.peek()
}

// bits reads at most 32.
func (c *cursor) bits(n uint64) uint64 {
	value := c.peek() & (1<<n - 1)
	c.position += n
	return value
}

func (c *cursor) vbr(width uint64) (value uint64) {
	more := uint64(1) << (width - 1)
	word, left := c.peek(), uint64(wordBits)
	for shift := uint64(0); shift < 64; shift += width - 1 {
		if left < width {
			word, left = c.peek(), wordBits
		}
		value |= word & (more - 1) << shift
		if c.position += width; word&more == 0 {
			return value
		}
		word, left = word>>(width%64), left-width
	}
	c.fail()
	return 0
}

// appendVBR6s reads numbers of the width that all unabbreviated records use, a word at a time.
func (c *cursor) appendVBR6s(values []uint64, count uint64) []uint64 {
	for count > 0 && c.err == nil {
		word, used := c.peek(), uint64(0)
		// A character takes at most two pieces.
		for ; count > 0 && used+12 <= wordBits && word&twoMoreBits != twoMoreBits; count-- {
			second := word >> 5 & 1
			values = append(values, word&0x1f|word>>1&0x3e0*second)
			word, used = word>>(6+6*second), used+6+6*second
		}
		if c.position += used; used == 0 {
			values, count = append(values, c.vbr(6)), count-1
		}
	}
	return values
}

func (c *cursor) align() { c.position += -c.position % 32 }
