package tests

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
)

// refusedByEveryVerb gives an archive to each verb that reads archives.
func (w *work) refusedByEveryVerb(archive string, want ...string) {
	w.Helper()
	for _, verb := range []string{
		"nv sm_80", "amd gfx90a --lazy", "linkwrapper nvlink -arch sm_80 -o out", "linkwrapper inspect",
		"linkwrapper register -o out --source-out out.cc", "linkwrapper register -o out --source-out out.cc --lazy",
		"linkwrapper register --openmp -o out --source-out out.cc --image cpu=none",
	} {
		w.fails(1, verb+" "+archive, want...)
	}
}

const twoHostObjects = `for s in first second; do echo "int ${s}_symbol = 1;" | cc -x c -c - -o $s.o; done
`

func TestArchiveCutAtAMembersBoundary(t *testing.T) {
	w := newWork(t, "lone.cubin")
	w.run(twoHostObjects + "cp second.o " + longName)
	const lost = `its index lists 1 more, the first of which defines "second_symbol"`
	for name, c := range map[string]struct{ make, want string }{
		"GNU":             {"ar rcs x.a first.o second.o", lost},
		"64-bit":          {"SYM64_THRESHOLD=1 llvm-ar rcs x.a first.o second.o", lost},
		"BSD":             {"llvm-ar --format=bsd rcs x.a first.o second.o", lost},
		"64-bit Darwin":   {"SYM64_THRESHOLD=1 llvm-ar --format=darwin rcs x.a first.o second.o; grep -q SYMDEF_64 x.a", lost},
		"thin":            {"ar rcsT x.a first.o second.o", lost},
		"only long names": {"ar rcS x.a first.o " + longName, `also lists "` + longName},
	} {
		w.sub(name, func(w *work) {
			w.run("rm -f x.a; " + c.make + "; nv sm_80 x.a")
			w.write("cut.a", withoutLastMember(w.read("x.a")))
			w.refusedByEveryVerb("cut.a", `cut.a: truncated: it ends after the member "first.o"`, c.want)
		})
	}

	w.run("rm x.a; linkwrapper archive --arch sm_80 -o x.a --source a.cu lone.cubin --source b.cu lone.cubin")
	w.write("cut.a", withoutLastMember(w.read("x.a")))
	w.fails(1, "nv sm_80 cut.a", `ends after the member "0-a.cu.o"`, `also lists "1-b.cu.o"`)

	w.run("rm x.a; ar rcs x.a first.o second.o")
	data := w.read("x.a")
	const countAt, firstOffsetEnd = 68, 76
	data[firstOffsetEnd-1] += 2
	w.write("shifted.a", string(data))
	w.fails(1, "nv sm_80 shifted.a", `its index has "first_symbol" in a member at offset`)
	data[countAt] = 1
	w.write("count.a", string(data))
	w.fails(1, "nv sm_80 count.a", "count.a: its index of symbols is corrupt")
}

func withoutLastMember(archive []byte) string {
	const headerEndAt = 58
	return string(archive[:bytes.LastIndex(archive, []byte(" `\n"))+1-headerEndAt])
}

func TestMemberForAnotherMachine(t *testing.T) {
	w := newWork(t, "lone.cubin", "lone.bc", "lone.elf", "lone.o")
	w.run(twoHostObjects)
	for _, c := range []struct {
		file    string
		machine elf.Machine
	}{
		{"lone.cubin", elf.EM_RISCV}, {"lone.cubin", elf.EM_X86_64}, {"lone.elf", elf.EM_NONE}, {"lone.o", elf.EM_PPC64}, {"lone.o", elf.EM_AARCH64},
	} {
		data := w.read(c.file)
		binary.LittleEndian.PutUint16(data[18:], uint16(c.machine))
		w.write("other.o", string(data))
		w.run("rm -f x.a; ar rcS x.a first.o other.o")
		w.refusedByEveryVerb("x.a", "x.a(other.o): ", "ELF machine "+c.machine.String())
		if c.machine != elf.EM_AARCH64 {
			w.fails(1, "nv sm_80 other.o", "other.o: ", "ELF machine "+c.machine.String())
		}
	}
	// By itself, an object for the other host is good.
	w.run("rm x.a; ar rcS x.a other.o; nv sm_80 x.a; linkwrapper register --cpu aarch64 -o out --source-out out.cc x.a")
	w.fails(1, "nv sm_80 first.o x.a", "x.a(other.o): it is for the ELF machine EM_AARCH64, but first.o is for EM_X86_64")
	w.fails(1, "linkwrapper register -o out --source-out out.cc x.a", "x.a(other.o): ", "but --cpu is for EM_X86_64")

	w.run("echo 'int x;' | clang --no-default-config --target=riscv64 -x c -emit-llvm -c - -o other.bc; rm x.a; ar rcS x.a other.bc")
	w.refusedByEveryVerb("x.a", `x.a(other.bc): LLVM bitcode for "riscv64`)

	w.run("rm x.a; ar rcs x.a first.o")
	w.write("x.a", strings.Replace(string(w.read("x.a")), elf.ELFMAG, "gone", 1))
	w.refusedByEveryVerb("x.a", "x.a(first.o): the archive's index lists it as an object")
}

// llvm-bcanalyzer is the judge of which damage breaks the bitstream.
func TestDamagedBitcode(t *testing.T) {
	w := newWork(t, "kinds.bc")
	whole := string(w.read("kinds.bc"))
	broken := 0
	for at := 0; at+32 < len(whole); at += len(whole) / 60 {
		w.write("bad.bc", whole[:at]+strings.Repeat("\xff", 32)+whole[at+32:])
		if _, status := w.try("llvm-bcanalyzer bad.bc"); status != 0 && at > 0 {
			broken++
			w.sub(fmt.Sprint("at ", at), func(w *work) { w.fails(1, "linkwrapper inspect bad.bc", "bad.bc: ", "corrupt LLVM bitcode") })
		}
	}
	if broken < 30 {
		t.Errorf("llvm-bcanalyzer refuses only %d of the damaged files", broken)
	}

	name := strings.Index(whole, "_Z7generic")
	for what, damaged := range map[string]string{
		"body":  whole[:len(whole)*3/4] + strings.Repeat("\x00", 64) + whole[len(whole)*3/4+64:],
		"magic": "XX" + whole[2:],
		"name":  whole[:name] + "\x00\x00\x00\x00" + whole[name+4:],
	} {
		w.sub(what, func(w *work) {
			w.write("bad.bc", damaged)
			w.run("rm -f x.a; ar rcS x.a bad.bc")
			w.refusedByEveryVerb("x.a", "x.a(bad.bc): ", "corrupt LLVM bitcode")
			w.fails(1, "linkwrapper archive --arch gfx90a -o out --source s.cu bad.bc", "bad.bc: ", "corrupt LLVM bitcode")
		})
	}
}
