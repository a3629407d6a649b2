package bitcode

import (
	"encoding/binary"
	"math/bits"
)

// skim passes over records whose operands nobody wants, without working out their values. It is only a short cut:
// it stops before whatever is not a plainly sound record inside the chunk, and leaves that to walk.
func (c *cursor) skim(idWidth uint64, abbrevs [][]operand) {
	chunk, at := c.chunk, c.position-8*c.chunkAt
	for size := uint64(1); size > 0 && at/8 < uint64(len(chunk)) && at/8+8 <= uint64(len(chunk)); at += size {
		word := binary.LittleEndian.Uint64(chunk[at/8:]) >> (at % 8)
		switch id := word & (1<<(idWidth%64) - 1); {
		case id == unabbreviated:
			size = unabbreviatedSize(chunk, at, word, idWidth)
		case id-firstAbbrev < uint64(len(abbrevs)):
			size = abbreviatedSize(abbrevs[id-firstAbbrev], word, idWidth)
		default:
			size = 0
		}
	}
	c.position = at + 8*c.chunkAt
}

// abbreviatedSize returns the length in bits of a record of plain numbers that lies wholly in word, or else 0.
func abbreviatedSize(abbrev []operand, word, idWidth uint64) uint64 {
	size := idWidth
	for _, op := range abbrev {
		if op.encoding == fixed {
			size += op.value
		} else if op.encoding == variable {
			size += uint64(bits.TrailingZeros64(^word>>(size%64)&topBits[op.value])) + 1
		} else if op.encoding != literal {
			return 0
		}
	}
	if size > wordBits || len(abbrev) == 0 {
		return 0
	}
	return size
}

// unabbreviatedSize returns the length in bits of a record whose code and count are short, or else 0.
// It finds the end of the operands a word at a time, by counting their last pieces.
func unabbreviatedSize(chunk []byte, at, word, idWidth uint64) uint64 {
	word >>= idWidth % 64
	codeSize := 6 + 6*(word>>5&1)
	count := word >> codeSize & 0x3f
	if word&twoMoreBits == twoMoreBits || count > 0x1f {
		return 0
	}
	end := at + idWidth + codeSize + 6
	for count > 0 {
		if end/8+8 > uint64(len(chunk)) {
			return 0
		}
		lastPieces := ^binary.LittleEndian.Uint64(chunk[end/8:]) >> (end % 8) & topBits[6]
		found := uint64(bits.OnesCount64(lastPieces))
		if found == 0 {
			return 0
		}
		if found > count {
			for ; count > 1; count-- {
				lastPieces &= lastPieces - 1
			}
			return end + uint64(bits.TrailingZeros64(lastPieces)) + 1 - at
		}
		end, count = end+uint64(bits.Len64(lastPieces)), count-found
	}
	return end - at
}

// topBits has, for each width of a VBR, the top bit of each piece in a word. A width of 1 is invalid, and has none.
var topBits = func() (masks [33]uint64) {
	for width := 2; width < len(masks); width++ {
		for end := width; end <= wordBits; end += width {
			masks[width] |= 1 << (end - 1)
		}
	}
	return masks
}()
