package tests

import (
	"fmt"
	"strings"
	"testing"
)

// fillers writes enough renamed copies of a file, which defines blur::weight, for a link to put its members in one archive.
func (w *work) fillers(file string) {
	for i := range 16 {
		w.write(fmt.Sprintf("fill%02d", i), strings.NewReplacer("6weight", fmt.Sprintf("6fill%02d", i), "__hip_cuid_", fmt.Sprintf("__hip_cu%02d_", i)).Replace(string(w.read(file))))
	}
}

// sameInBulk compares a link through one archive with one through a file for each member, which --save-temps asks for.
func (w *work) sameInBulk(link string) {
	w.Helper()
	w.prints(link+" fill?? -v --save-temps; mv out files; rm -r \"$TMPDIR\"/*", "member-15.")
	w.prints(link+" fill?? -v; cmp out files", "members.a")
}

func (w *work) cubinsAreTheSameInBulk() {
	w.run(`nvcc -rdc=true -arch=compute_75 -ptx filter.cu weight.cu kinds.cu`)
	for _, c := range []struct{ code, gpu, options string }{
		{"sm_80", "sm_86", ""}, {"sm_80", "sm_80", "-g"}, {"sm_90a", "sm_90a", ""}, {"sm_100f", "sm_103", ""}, {"sm_120", "sm_120", ""},
	} {
		w.run(fmt.Sprintf("for s in filter weight kinds; do ptxas -c -arch=%s %s $s.ptx -o $s.code; done", c.code, c.options))
		w.fillers("weight.code")
		w.sameInBulk("nv " + c.gpu + " filter.code kinds.code weight.code")
		w.prints("cuobjdump -symbols out", filter, "table", "counter")
	}
}

func TestManyCubinsGiveTheSameImageFromOneArchive(t *testing.T) {
	w := newWork(t)
	w.cubinsAreTheSameInBulk()
	w.fails(1, "nv sm_120 filter.code fill??", "undefined device symbol blur::weight(int)", "needed by   filter.code")

	// The wrapper does not explain this one itself, so nvlink's own words must name the user's files.
	for name, parameter := range map[string]string{"caller": ".b32", "callee": ".b64"} {
		body := ".visible .func f(.param %[1]s x) { ret; }"
		if name == "caller" {
			body = ".extern .func f(.param %[1]s x);\n.visible .entry k() { .param %[1]s x; call f, (x); ret; }"
		}
		w.write(name+".ptx", fmt.Sprintf(".version 7.0\n.target sm_80\n.address_size 64\n"+body+"\n", parameter))
		w.run(fmt.Sprintf("ptxas -c -arch=sm_120 %s.ptx -o %[1]s.code", name))
	}
	const mismatch = "nv sm_120 caller.code callee.code "
	w.fails(1, mismatch+"fill??", w.fails(1, mismatch, "'callee.code'"))
}

func TestManyAMDMembersGiveTheSameImageFromOneArchive(t *testing.T) {
	w := newWork(t, "filter.bc", "weight.bc", "weight.elf", "lone.ho")
	for _, filler := range []string{"weight.elf", "weight.bc"} {
		w.fillers(filler)
		w.sameInBulk("amd gfx90a filter.bc weight.bc lone.ho")
		w.hasCodeObject("gfx90a", filter, lone)
	}
	w.fails(1, "amd gfx90a filter.bc fill??", "undefined device symbol blur::weight(int)", "needed by   filter.bc")
	w.run("hip_device -fgpu-rdc -cuid=old --offload-arch=gfx90a -mcode-object-version=4 lone.cu -o old.bc")
	w.fails(1, "amd gfx90a fill?? old.bc", "conflicting values", "old.bc")
}
