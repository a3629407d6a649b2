// Package gcov makes clang's coverage notes readable by the gcov of a GCC toolchain.
//
// Clang writes the format of GCC 11. GCC 12 gave the header a checksum, and counts lengths in bytes and not in words.
package gcov

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	magic        = 0x67636e6f // "gcno"
	tagFunction  = 0x01000000
	tagLines     = 0x01450000
	firstInBytes = 12
)

var order = binary.LittleEndian

// Convert returns notes as the given version of GCC would have written them.
func Convert(notes []byte, major, minor int) ([]byte, error) {
	c := &converter{in: notes, inBytes: major >= firstInBytes}
	if c.copyWord() != magic {
		return nil, errors.New("these are not coverage notes")
	}
	if version := c.take(4); !bytes.HasSuffix(version, []byte("1B")) {
		return nil, fmt.Errorf("the notes have the version %q, and only that of GCC 11 is known", version)
	}
	c.out = append(c.out, '*', byte('0'+minor), byte('0'+major%10), byte('A'+major/10))
	c.copyWord() // the stamp
	if c.inBytes {
		c.out = order.AppendUint32(c.out, 0)
	}
	c.copyString() // the working directory
	c.copyWord()
	for len(c.in) > 0 && !c.cut {
		c.copyRecord()
	}
	if c.cut {
		return nil, errors.New("the coverage notes are cut short")
	}
	return c.out, nil
}

type converter struct {
	in, out []byte
	inBytes bool
	cut     bool
}

func (c *converter) take(size uint64) []byte {
	if size > uint64(len(c.in)) {
		c.in, c.cut = nil, true
		return make([]byte, 4)
	}
	taken := c.in[:size]
	c.in = c.in[size:]
	return taken
}

func (c *converter) copyWord() uint32 {
	word := c.take(4)
	c.out = append(c.out, word...)
	return order.Uint32(word)
}

// takeSized reads a length, and as many words.
func (c *converter) takeSized() []byte { return c.take(4 * uint64(order.Uint32(c.take(4)))) }

func (c *converter) putSized(data []byte) {
	size := len(data)
	if !c.inBytes {
		size /= 4
	}
	c.out = append(order.AppendUint32(c.out, uint32(size)), data...)
}

func (c *converter) copyString() {
	text := c.takeSized()
	if end := bytes.IndexByte(text, 0); c.inBytes && end >= 0 {
		text = text[:end+1]
	}
	c.putSized(text)
}

func (c *converter) copyRecord() {
	tag := c.copyWord()
	body := &converter{in: c.takeSized(), inBytes: c.inBytes}
	switch tag {
	case tagFunction:
		for range 3 { // its number and two checksums
			body.copyWord()
		}
		body.copyString() // its name
		body.copyWord()
		body.copyString() // its file
	case tagLines:
		body.copyWord() // the block
		for len(body.in) > 0 {
			if line := body.copyWord(); line == 0 {
				body.copyString()
			}
		}
	}
	c.putSized(append(body.out, body.in...))
	c.cut = c.cut || body.cut
}
