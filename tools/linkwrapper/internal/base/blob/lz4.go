package blob

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// lz4Reach is how far back an LZ4 match can point.
const lz4Reach = 1 << 16

// lz4Decoder streams one raw LZ4 block, keeping only the output that a match can still reach.
type lz4Decoder struct {
	r   *bufio.Reader
	w   io.Writer
	out []byte
}

func decodeLZ4(w io.Writer, r *bufio.Reader) error {
	d := lz4Decoder{r: r, w: w}
	for {
		last, err := d.sequence()
		if err == io.EOF {
			return io.ErrUnexpectedEOF
		}
		if err != nil {
			return err
		}
		if last {
			_, err := w.Write(d.out)
			return err
		}
	}
}

// sequence decodes a run of literals and the match after it, which the block's last sequence lacks.
func (d *lz4Decoder) sequence() (last bool, err error) {
	token, err := d.r.ReadByte()
	if err != nil {
		return false, err
	}
	if err := d.literals(token >> 4); err != nil {
		return false, err
	}
	next, err := d.r.Peek(2)
	if err != nil {
		if err == io.EOF && len(next) == 0 {
			return true, nil
		}
		return false, err
	}
	back := int(binary.LittleEndian.Uint16(next))
	if _, err := d.r.Discard(2); err != nil {
		return false, err
	}
	return false, d.match(back, token&15)
}

func (d *lz4Decoder) literals(nibble byte) error {
	left, err := d.length(nibble)
	for err == nil && left > 0 {
		start, n := len(d.out), min(left, lz4Reach)
		d.out = slices.Grow(d.out, n)[:start+n]
		if _, err := io.ReadFull(d.r, d.out[start:]); err != nil {
			return err
		}
		left -= n
		err = d.flush()
	}
	return err
}

func (d *lz4Decoder) match(back int, nibble byte) error {
	if back == 0 || back > len(d.out) {
		return errors.New("a match points before the start")
	}
	left, err := d.length(nibble)
	for left += 4; err == nil && left > 0; {
		start, n := len(d.out)-back, min(left, back)
		d.out = append(d.out, d.out[start:start+n]...)
		left -= n
		if 2*back < lz4Reach {
			back *= 2 // the output now repeats with this period too, so long runs take few copies
		}
		err = d.flush()
	}
	return err
}

func (d *lz4Decoder) length(nibble byte) (int, error) {
	length := int(nibble)
	for more := nibble == 15; more; {
		b, err := d.r.ReadByte()
		if err != nil {
			return 0, err
		}
		length += int(b)
		more = b == 255
	}
	return length, nil
}

func (d *lz4Decoder) flush() error {
	if len(d.out) < 4*lz4Reach {
		return nil
	}
	done := len(d.out) - lz4Reach
	_, err := d.w.Write(d.out[:done])
	d.out = append(d.out[:0], d.out[done:]...)
	return err
}
