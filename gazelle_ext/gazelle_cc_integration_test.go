package offload

import (
	"maps"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/gazellebin"
)

func TestPlainCodeGetsGazelleCCsRules(t *testing.T) {
	theirs, ours := newTree(t, plainTree), newTree(t, plainTree)
	theirs.program = builtGazelle(t, gazellebin.Proto, gazellebin.CC)
	ours.program = builtGazelle(t, gazellebin.Proto, gazellebin.Offload)
	theirs.update()
	ours.update()
	want := theirs.buildFiles()
	compare(t, want, ours.buildFiles())
	expect.Contains(t, ours.rules("app")+ours.rules("ports"), "//messages:frame_cc_proto", "select(")

	// A project that changes over keeps its files, and its GPU code may use their rules.
	theirs.program = ours.program
	theirs.write(files{"gpu/k.cu": "#include \"u/a.h\"\n#include \"messages/frame.pb.h\"\n#include <far/far.h>"}).update()
	got := theirs.buildFiles()
	maps.DeleteFunc(got, func(name, _ string) bool { return name == "gpu/BUILD.bazel" })
	compare(t, want, got)
	expect.Contains(t, theirs.rules("gpu"), `deps = ["//messages:frame_cc_proto", "//units:a", "@far"]`)
}

func TestGazelleCCBesideUsIsRefused(t *testing.T) {
	for _, languages := range [][]string{{gazellebin.CC, gazellebin.Offload}, {gazellebin.Offload, gazellebin.CC}} {
		tr := newTree(t, callsAcross)
		tr.program = builtGazelle(t, languages...)
		tr.mustRefuse(`Take "@gazelle_cc//language/cc" out of the languages`)
	}
}
