package scan

import "testing"

func TestIncludesOnAPlatform(t *testing.T) {
	const text = `#include <always>
#if defined(_WIN64)
#include <win64>
#elif __APPLE__
#include <apple>
#elif defined __linux__ && LEVEL > 1
#define OWN
#endif
#ifdef OWN
#include <own>
#endif
#if __x86_64__ && !UNKNOWN
#include <x86>
#endif
#define COMPUTED <computed>
#include COMPUTED`
	s := New(func(*Include) *File { t.Error("an include was followed"); return nil }, Versions{})
	f, err := s.Lex("a.cc", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for want, p := range map[string]Platform{
		"always win64 x86": {OS: "windows", Arch: "amd64"},
		"always apple":     {OS: "macos", Arch: "arm64"},
		"always x86":       {OS: "linux", Arch: "x86_64"},
		"always own":       {OS: "linux", Arch: "riscv64", Defines: []Define{{"LEVEL", "2"}}},
	} {
		if err := p.Check(); err != nil {
			t.Error(err)
		}
		var got []string
		for _, inc := range s.IncludesOn(f, p) {
			got = append(got, inc.Path)
		}
		expect(t, p.OS+"/"+p.Arch, got, want)
	}
}

func TestUnknownPlatformsAreRefused(t *testing.T) {
	for _, p := range []Platform{{}, {OS: "plan9", Arch: "amd64"}, {OS: "linux", Arch: "all"}} {
		if p.Check() == nil {
			t.Errorf("%v is accepted", p)
		}
	}
}
