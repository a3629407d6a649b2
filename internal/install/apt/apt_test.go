package apt

import (
	"slices"
	"testing"
)

func TestParseRecords(t *testing.T) {
	got := parseRecords(`Package: clang
Version: 1:21.1.8-1
Description: a compiler
 Version: a line of the description
Filename: pool/main/c/clang_21.1.8-1_amd64.deb
SHA256: aa

Package: clang
Version: 1:19.0-2

`)
	want := []Package{{"clang", "1:21.1.8-1", "pool/main/c/clang_21.1.8-1_amd64.deb", "aa"}, {Name: "clang", Version: "1:19.0-2"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
