package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"rules_offload/tools/linkwrapper/internal/formats/container"
)

// refuses is fails for input that tries to take memory. The limit is on memory that is really asked for.
func (w *work) refuses(script string, want ...string) {
	w.Helper()
	w.fails(1, "ulimit -d 400000; "+script, want...)
}

// samples are files of each format.
var samples = strings.Fields(`lone.cubin lone.ptx lone.o lone.bc lone.ho lone.elf lone.binary
	lone.fatbin lone.lz4-fatbin lone.zstd-fatbin lone.bundle lone.zstd-bundle lone.gnu-a lone.bsd-a`)

func TestTruncatedInput(t *testing.T) {
	w := newWork(t, samples...)
	for _, file := range samples {
		data := w.read(file)
		cuts := []int{3, 30, len(data) / 2, len(data) - 9}
		if file == "lone.ptx" {
			cuts = []int{3, len(data) - 9} // between declarations, it is still PTX
		}
		for _, size := range cuts {
			w.write("cut", string(data[:size]))
			w.refuses("linkwrapper inspect cut", "linkwrapper: cut")
		}
		w.refuses("nv sm_80 cut", "linkwrapper: cut")
		w.refuses("rm -f x.a; ar rcS x.a cut; amd gfx90a x.a", "linkwrapper: x.a(cut")
	}
}

func TestLyingHeaders(t *testing.T) {
	w := newWork(t, samples...)
	const huge = 1 << 62
	for _, c := range []struct {
		file   string
		offset int
		value  uint64
		want   string
	}{
		{"lone.cubin", 40, huge, "the section table"},
		{"lone.fatbin", 8, huge, "the fatbin takes"},
		{"lone.fatbin", 24, huge, "image 1 of the fatbin"},
		{"lone.lz4-fatbin", 72, huge, "past the limit"},
		{"lone.lz4-fatbin", 72, 3 << 30, "past the limit of 200 times"},
		{"lone.lz4-fatbin", 72, 100, "longer than its header says"},
		{"lone.zstd-fatbin", 72, 1 << 20, "shorter than its header says"},
		{"lone.bundle", 24, huge, "past the limit of 4096"},
		{"lone.bundle", 32, huge, "bundle entry"},
		{"lone.bundle", 48, huge, "an ID of"},
		{"lone.zstd-bundle", 8, huge, "the compressed bundle takes"},
		{"lone.zstd-bundle", 16, huge, "past the limit"},
		{"lone.binary", 8, 0, "the offload binary's entry"},
		{"lone.binary", 48, huge, "past the limit of 64"},
		{"lone.binary", 64, huge, "the offload binary's image"},
		{"lone.gnu-a", 56, 0x3939393939393939, "it takes 99999999 bytes"},
	} {
		data := w.read(c.file)
		binary.LittleEndian.PutUint64(data[c.offset:], c.value)
		w.write("lie", string(data))
		w.refuses("rm -f x.a; ar rcS x.a lie; nv sm_80 x.a", "x.a(lie)", c.want)
	}
}

func TestDecompressionBomb(t *testing.T) {
	w := newWork(t)
	const size = 1 << 30
	w.run(fmt.Sprintf("head -c %d /dev/zero | zstd -1 -q >zeros", size))
	bomb := func(claimed uint64) string {
		le, packed := binary.LittleEndian, w.read("zeros")
		header := le.AppendUint64(le.AppendUint64([]byte("CCOB\x03\x00\x01\x00"), uint64(32+len(packed))), claimed)
		return string(header) + "hashhash" + string(packed)
	}
	w.write("honest", bomb(size))
	w.refuses("amd gfx90a honest", "honest:", "past the limit of 200 times")
	w.write("modest", bomb(1000))
	w.refuses("amd gfx90a modest", "modest:", "longer than its header says")
}

func TestNestingPastTheLimit(t *testing.T) {
	w := newWork(t, "lone.cubin")
	w.run(`cp lone.cubin 0; cp lone.cubin b0; echo lone.cubin >r0
		for i in $(seq 20); do
			ar qcS $i $((i-1)); echo @r$((i-1)) >r$i
			[ $i -gt 8 ] || clang-offload-packager -o b$i --image=file=b$((i-1)),triple=nvptx64-nvidia-cuda,arch=sm_80
		done
		nv sm_80 8; nv sm_80 b7; nv sm_80 @r15; echo @loop @loop >loop`)
	w.refuses("nv sm_80 9", "9(8/7/", "nested past the limit of 8")
	w.refuses("nv sm_80 b8", "b8: nested past the limit of 8")
	w.refuses("nv sm_80 @r16", "nested past the limit of 16")
	w.refuses("nv sm_80 @loop", "response file loop")

	w.write("self.a", "!<thin>\n"+memberHeader("self.a/", 68))
	w.refuses("nv sm_80 self.a", "self.a(self.a): a thin archive that is included in itself")

	// Each level lists the level below 1000 times, in the same bytes.
	data := string(w.read("lone.cubin"))
	for range 4 {
		const count, id = 1000, "hip-x--sm_80"
		le := binary.LittleEndian
		entry := le.AppendUint64(le.AppendUint64(le.AppendUint64(nil, uint64(32+count*(24+len(id)))), uint64(len(data))), uint64(len(id)))
		data = string(le.AppendUint64([]byte(container.BundleMagic), count)) + strings.Repeat(string(entry)+id, count) + data
	}
	w.write("fan", data)
	w.refuses("nv sm_80 fan", "fan:", "more than the limit of 65536")
}

func memberHeader(name string, size int) string {
	return fmt.Sprintf("%-16s%-12d%-6d%-6d%-8d%-10d`\n", name, 0, 0, 0, 644, size)
}

func TestMissingInput(t *testing.T) {
	w := newWork(t, "lone.cubin")
	w.run("cp lone.cubin gone.cubin; ar rcT thin.a gone.cubin; rm gone.cubin; mkfifo pipe; : >empty; ar rc notes.a gpu.h lone.cubin")
	w.fails(1, "nv sm_80 nothing.o", "nothing.o: no such file")
	w.fails(1, "nv sm_80 -L. -L/usr -lfoo", "cannot find libfoo.a for -lfoo in ., /usr")
	w.fails(1, "nv sm_80 thin.a", "thin.a(gone.cubin): the thin archive refers to gone.cubin: no such file")
	w.fails(1, "nv sm_80 @nothing", "response file nothing: no such file")
	w.fails(1, "nv sm_80 pipe", "pipe: not a regular file")
	w.fails(1, "nv sm_80 empty", "empty: not an object")
	w.fails(1, "nv sm_80 lone.cubin --linker no-such-linker", "cannot run no-such-linker")
	w.prints("nv sm_80 notes.a", "warning: notes.a(gpu.h) is skipped")
}

func TestMemberNamesChooseNoPath(t *testing.T) {
	w := newWork(t, "lone.cubin")
	w.run(`mkdir "$TMPDIR/deep"`)
	cubin := string(w.read("lone.cubin"))
	for _, name := range []string{"../../escaped.cubin", w.path("escaped.cubin"), "-o", "a\x1b[2Jb"} {
		w.write("x.a", "!<arch>\n"+memberHeader("#1/"+strconv.Itoa(len(name)), len(name)+len(cubin))+name+cubin)
		if out := w.run(`TMPDIR="$TMPDIR/deep" nv sm_80 x.a --save-temps --why`); strings.Contains(out, "\x1b") {
			t.Errorf("a control character reached the terminal: %q", out)
		}
		w.hasCubin("80", lone)
	}
	w.same("files", matches(`(?m)([^/\n]*escaped.*)$`, w.run(`find . "$TMPDIR"`)))
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	w := newWork(t, "lone.cubin", "kinds.cubin")
	w.fails(1, "nv sm_80 lone.cubin -o missing/out", "writing missing/out: no such file")
	w.fails(1, "nv sm_80 lone.cubin --report out -o /dev/full", "writing /dev/full: no space left")
	// A limit on file sizes fills the disk at each step in turn.
	w.fails(1, "ulimit -f 1; nv sm_80 lone.cubin", "extracting lone.cubin", "file too large")
	w.fails(1, fmt.Sprintf("ulimit -f %d; nv sm_80 kinds.cubin lone.cubin", len(w.read("kinds.cubin"))/1024+1), "nvlink")
	w.fails(1, "ulimit -f 1; linkwrapper archive --arch sm_80 -o out --source s lone.cubin", "writing out: file too large")

	before := w.read("lone.cubin")
	w.fails(1, "nv sm_80 lone.cubin -o ./lone.cubin", "the output ./lone.cubin is also an input")
	w.fails(1, "nv sm_90 kinds.cubin -o lone.cubin", "no device code")
	if !bytes.Equal(w.read("lone.cubin"), before) {
		t.Error("a failed link changed the file at its output's path")
	}
}

func TestLinkerThatLies(t *testing.T) {
	w := newWork(t, "lone.cubin")
	w.write("deaf", "#!/bin/sh\nar rc none.a; exec nvlink \"$1\" \"$2\" \"$3\" \"$4\" none.a")
	w.fails(1, "nv sm_80 lone.cubin --linker true", "true reported success, but left no usable image")
	w.fails(1, "nv sm_80 lone.cubin --linker ./deaf", "left out the kernel lone(int*) of lone.cubin")
}

func TestSignalLeavesNothing(t *testing.T) {
	w := newWork(t, "lone.cubin")
	w.write("slow", "#!/bin/sh\necho partial >\"$4\"; sleep 600 & echo $$ $! >pids.new; mv pids.new pids; wait")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		cmd := w.command("exec linkwrapper link --arch sm_80 --linker ./slow -o out lone.cubin")
		w.run("rm -f pids")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		w.await("the linker to start", func() bool { return w.exists("pids") })
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%v: got %v, want exit status 1", signal, err)
		}
		w.leftNothing()
		w.await("the linker and its child to end", func() bool {
			return w.run(`for pid in $(cat pids); do grep -s '^State:.[^Z]' /proc/$pid/status || true; done`) == ""
		})
	}
}

func (w *work) await(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("gave up waiting for " + what)
		}
	}
}
