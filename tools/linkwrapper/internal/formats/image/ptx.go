package image

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
)

const (
	maxPTXToken   = 1 << 20
	byteOrderMark = "\xef\xbb\xbf"
)

// ptxReader reads the declarations at the top level of a PTX file.
type ptxReader struct {
	tokens *bufio.Scanner
	info   *Info
}

func readPTX(r *io.SectionReader) (*Info, error) {
	p := ptxReader{bufio.NewScanner(blob.Tail(r, 0)), &Info{Format: PTX}}
	p.tokens.Buffer(nil, maxPTXToken)
	p.tokens.Split(ptxToken)
	if strings.TrimPrefix(p.next(), byteOrderMark) != ".version" {
		if err := p.tokens.Err(); err != nil && err != bufio.ErrTooLong {
			return nil, err
		}
		return nil, ErrUnknown
	}
	complete := p.declarations()
	if err := p.tokens.Err(); err != nil {
		return nil, fmt.Errorf("reading PTX: %w", err)
	}
	if !complete {
		return nil, errors.New("truncated PTX: it ends inside a declaration")
	}
	if p.info.Arch.Kind == "" {
		return nil, errors.New("PTX with no .target that names an architecture")
	}
	return p.info, nil
}

// next returns the next token, or "" at the end.
func (p *ptxReader) next() string {
	for p.tokens.Scan() {
		if token := p.tokens.Text(); token != byteOrderMark {
			return token
		}
	}
	return ""
}

// skip passes the bracket that closes one just read, and reports whether there was one.
func (p *ptxReader) skip(open, end byte) bool {
	for depth := 1; p.tokens.Scan(); {
		switch p.tokens.Bytes()[0] {
		case open:
			depth++
		case end:
			if depth--; depth == 0 {
				return true
			}
		}
	}
	return false
}

// ptxDeclaration is the words of a declaration that matter to a link.
type ptxDeclaration struct{ linkage, kind, name string }

// declarations reads to the end of the file, and reports whether that fell between declarations.
// Directives such as .version and .file end without a semicolon; they hold no word that starts a declaration.
func (p *ptxReader) declarations() bool {
	var d ptxDeclaration
	for token := p.next(); token != ""; token = p.next() {
		switch token {
		case ".target":
			if arch, err := gpu.Parse(strings.Replace(p.next(), "sm_", "compute_", 1)); err == nil && arch.Kind == gpu.PTX {
				p.info.Arch = arch
			}
		case ".visible", ".extern", ".weak", ".common":
			d.linkage = token
		case ".entry", ".func", ".global", ".const", ".shared":
			d.kind = token
		case ".alias":
			d = ptxDeclaration{".weak", token, p.next()}
		case ".pragma":
			for token != ";" && token != "" {
				token = p.next()
			}
		case "(":
			if !p.skip('(', ')') {
				return false
			}
		case "{", ";":
			p.add(d, token == "{")
			if d = (ptxDeclaration{}); token == "{" && !p.skip('{', '}') {
				return false
			}
		default:
			if d.kind != "" && d.name == "" && !strings.ContainsAny(token[:1], `."0123456789`) {
				d.name = token
			}
		}
	}
	return d == ptxDeclaration{}
}

func (p *ptxReader) add(d ptxDeclaration, hasBody bool) {
	s := Symbol{Name: d.name, Defined: d.linkage != ".extern", Weak: d.linkage == ".weak" || d.linkage == ".common", Local: d.linkage == ""}
	switch code := d.kind == ".entry" || d.kind == ".func"; {
	case d.name == "", code && s.Defined && !hasBody, d.kind == ".shared" && !s.Defined:
		return // not a declaration, a prototype of what is defined below, or shared memory sized at launch
	case d.kind == ".entry":
		s.Role = Kernel
	case (d.kind == ".global" || d.kind == ".const") && !hasPrefix(d.name, nvidiaCompilerData):
		s.Role = Variable
	case s.Local:
		return
	}
	p.info.Symbols = append(p.info.Symbols, s)
}

// ptxToken is a bufio.SplitFunc for words, quoted strings and single marks. It drops comments and NUL padding.
func ptxToken(data []byte, atEOF bool) (advance int, token []byte, err error) {
	for advance < len(data) {
		rest := data[advance:]
		size, keep := ptxLexeme(rest)
		if size == len(rest) && !atEOF {
			break // it may go on in the data still to come
		}
		if advance += size; keep {
			return advance, rest[:size], nil
		}
	}
	return advance, nil, nil
}

func ptxLexeme(data []byte) (size int, keep bool) {
	through := func(start int, end string) int {
		if i := bytes.Index(data[start:], []byte(end)); i >= 0 {
			return start + i + len(end)
		}
		return len(data)
	}
	switch {
	case data[0] <= ' ':
		return 1, false
	case bytes.HasPrefix(data, []byte("//")):
		return through(2, "\n"), false
	case bytes.HasPrefix(data, []byte("/*")):
		return through(2, "*/"), false
	case data[0] == '"':
		return through(1, `"`), true
	case !inPTXWord(data[0]) && data[0] != '.':
		return 1, true
	}
	for size = 1; size < len(data) && inPTXWord(data[size]); size++ {
	}
	return size, true
}

func inPTXWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c == '%' || c >= 0x80
}
