package startup

import (
	"debug/elf"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

const (
	pageSize    = 4096
	addressMask = 1<<56 - 1 // AArch64 ignores the top byte, and sanitizers keep a tag there
	// maxWrittenPages bounds what constructors can fill, at 256 MiB. Further pages ignore writes.
	maxWrittenPages = 1 << 16
)

// region is a segment of the file, or the stack. Past its content it holds zeros.
type region struct {
	start, size uint64
	flags       elf.ProgFlag
	content     *io.SectionReader
}

type page struct {
	bytes   *[pageSize]byte
	flags   elf.ProgFlag
	written bool
}

var zeroPage = new([pageSize]byte)

// memory reads each page from the file when it is first used.
type memory struct {
	regions      []region
	pages        map[uint64]*page
	writtenPages int
	err          error // why the file cannot be followed any further
}

// page returns nil for an address outside all regions.
func (m *memory) page(address uint64) *page {
	start := address & addressMask &^ (pageSize - 1)
	if p := m.pages[start]; p != nil {
		return p
	}
	var p *page
	for _, r := range m.regions {
		from := max(start, r.start)
		if from >= start+pageSize || from-r.start >= r.size {
			continue
		}
		if p == nil {
			p = &page{bytes: zeroPage}
		}
		p.flags |= r.flags
		if content := blob.Tail(r.content, int64(min(from-r.start, 1<<62))); content.Size() > 0 {
			p.own()
			if _, err := content.ReadAt(p.bytes[from-start:], 0); err != nil && err != io.EOF && m.err == nil {
				m.err = err
			}
		}
	}
	if p != nil {
		if m.pages == nil {
			m.pages = map[uint64]*page{}
		}
		m.pages[start] = p
	}
	return p
}

func (p *page) own() {
	if p.bytes == zeroPage {
		p.bytes = new([pageSize]byte)
	}
}

// Read returns the unsigned number of size bytes at an address.
func (m *memory) Read(address uint64, size int) (value uint64) {
	var p *page
	for i := range uint64(size) {
		if i == 0 || (address+i)%pageSize == 0 {
			p = m.page(address + i)
		}
		if p != nil {
			value |= uint64(p.bytes[(address+i)%pageSize]) << (8 * i)
		}
	}
	return value
}

// write is a store by the program, which is lost where the program may not write.
func (m *memory) write(address uint64, size int, value uint64) {
	p := m.page(address)
	if p == nil || p.flags&elf.PF_W == 0 {
		return
	}
	if !p.written {
		if m.writtenPages == maxWrittenPages {
			return
		}
		p.written = true
		m.writtenPages++
	}
	m.patch(address, size, value)
}

// patch is a store by the loader.
func (m *memory) patch(address uint64, size int, value uint64) {
	var p *page
	for i := range uint64(size) {
		if i == 0 || (address+i)%pageSize == 0 {
			p = m.page(address + i)
		}
		if p != nil {
			p.own()
			p.bytes[(address+i)%pageSize] = byte(value >> (8 * i))
		}
	}
}
