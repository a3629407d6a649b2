package opencl

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Binary is a file of native code.
type Binary struct{ Arch, Path string }

// Embed describes the C source that defines a program's variable. Any of the forms may be missing.
type Embed struct {
	Header   string // declares the variable and its type
	Variable string
	Options  string // for clBuildProgram
	SPIRV    string
	Source   string
	Binaries []Binary
}

// Text returns the C source.
func (e Embed) Text() ([]byte, error) {
	var arrays bytes.Buffer
	var firstError error
	// define writes an array, and returns its address and size. String literals compile far faster than lists of numbers.
	define := func(name, kind, path string) string {
		if path == "" {
			return "0, 0"
		}
		data, err := os.ReadFile(path)
		if firstError == nil {
			firstError = err
		}
		fmt.Fprintf(&arrays, "static const %s %s[] __attribute__((aligned(16))) = \"\"", kind, name)
		for chunk := range slices.Chunk(data, 64) {
			fmt.Fprintf(&arrays, "\n  \"%s\"", escape(chunk))
		}
		arrays.WriteString(";\n")
		return fmt.Sprintf("%s, sizeof %[1]s - 1", name)
	}

	fields := []string{
		define("offload_spirv", "unsigned char", e.SPIRV),
		define("offload_source", "char", e.Source),
		`"` + escape([]byte(e.Options)) + `"`,
		"0, 0",
	}
	var table string
	for i, binary := range e.Binaries {
		table += fmt.Sprintf("  {\"%s\", %s},\n", escape([]byte(binary.Arch)), define(fmt.Sprint("offload_binary", i), "unsigned char", binary.Path))
	}
	if table != "" {
		fmt.Fprintf(&arrays, "static const offload_opencl_binary offload_binaries[] = {\n%s};\n", table)
		fields[3] = fmt.Sprint("offload_binaries, ", len(e.Binaries))
	}
	const file = "#include \"%s\"\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n%sconst offload_opencl_program %s = {%s};\n"
	return fmt.Appendf(nil, file, e.Header, &arrays, e.Variable, strings.Join(fields, ", ")), firstError
}

// escape spells bytes as the inside of a C string literal, with no trigraph in it.
func escape(data []byte) string {
	var text strings.Builder
	for _, c := range data {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			text.Write([]byte{'\\', '0' + c>>6, '0' + c>>3&7, '0' + c&7})
		} else {
			text.WriteByte(c)
		}
	}
	return text.String()
}
