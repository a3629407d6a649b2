package tests

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/examining/report"
)

func TestReportSortsChoosesAndCountsBytes(t *testing.T) {
	w := newWork(t, "hungry.whole", "hungry.co")
	const inspect = "linkwrapper inspect hungry.whole hungry.co "
	rows := func(options string) string {
		return strings.Join(strings.Fields(w.run(inspect+options+` | awk '$2 ~ /^(sm_|gfx)/ { print $1 "@" $2 }'`)), " ")
	}
	for options, want := range map[string]string{
		"--sort spills --top 2":                         "spilling@sm_90 calling@sm_90",
		"--sort occupancy --arch 'gfx*' --top 1":        "tiled@gfx90a",
		"--sort stack --match 'recursive|lean'":         "lean@sm_90 lean@gfx90a recursive@sm_90 recursive@gfx90a",
		"--match 'ing$' --exclude '^call' --arch sm_90": "spilling@sm_90",
	} {
		if got := rows(options); got != want {
			t.Errorf("%s: got %s, want %s", options, got, want)
		}
	}
	w.prints(inspect+"--top 3", "and 11 more rows", "Device code by GPU: sm_90 ", "Device code by library: hungry.whole ")
	w.figure(w.kernels("--block-size 256 hungry.whole")["busy"], "occupancy", 0) // past its launch bounds
	w.prints("linkwrapper inspect --kernels /bin/sh", "/bin/sh: no kernels")
	w.fails(1, inspect+"--html out --match nothing", "no kernel matches `nothing`", "busy, calling")
	w.fails(2, inspect+"--sort speed", `"speed" is not one of`)
	w.fails(2, inspect+"--block-size 2000", "from 1 to 1024")

	// A saved report stands for its files.
	w.run(inspect + "--json-out saved.json --table-out saved.txt; linkwrapper inspect --kernels saved.json | cmp - saved.txt")
	w.fails(1, "linkwrapper inspect --json hungry.co >images.json; linkwrapper inspect --kernels images.json", "images.json: it is not a report")

	// The sizes are those in the file, compressed or not.
	w.run(`hip --offload-arch=gfx90a --offload-arch=gfx1100 --offload-compress -c kinds.cu -o a.o
		nvcc -rdc=true -arch=sm_80 -Xfatbin=-compress-all -shared -Xcompiler -fPIC -L$TARGET/lib -cudart shared kinds.cu -o b.so`)
	for file, sections := range map[string]string{"a.o": `\.hip_fatbin`, "b.so": `(?:\.nv_fatbin|__nv_relfatbin)`} {
		var got int64
		for _, size := range w.report(file).Sizes {
			got += size.Bytes
		}
		if want := w.number(sections+` +(\d+)`, w.run("size -A "+file)); got > want || got < want-128 {
			t.Errorf("%s: the sizes add up to %d, and its sections to %d", file, got, want)
		}
	}
	// In a program, the relocatable cubin takes room, but its kernels are those of the linked one.
	w.same("rows", matches(`(?m)^internal +(\S+)`, w.run("linkwrapper inspect --kernels b.so")), "sm_80", "compute_80")
	w.prints("linkwrapper inspect --kernels b.so", "sm_80 relocatable")
}

func TestBudget(t *testing.T) {
	w := newWork(t, "hungry.whole", "hungry.co", "hungry.ptx", "lone.ltoir")
	const budget = "linkwrapper budget hungry.whole hungry.co "
	w.prints(budget+"--match 'lean|busy' --max spills=0 --max registers=96 --min occupancy=31", "kept by 4 kernels", "the nearest is 96, of busy on sm_90")
	out := w.fails(1, budget+"--match 'lean|busy' --max registers=95", "busy on sm_90: registers 96, but at most 95; in hungry.whole")
	if strings.Contains(out, "lean") || strings.Contains(out, "gfx90a") {
		t.Errorf("kernels that keep the budget are listed:\n%s", out)
	}
	w.fails(1, budget+"--max spills=0", "spilling on sm_90: spills", "spilling on gfx90a: spills", "calling on sm_90: spills")
	w.fails(1, budget+"--min occupancy=20 --arch 'gfx*'", "tiled on gfx90a: occupancy 12%, but at least 20%; limited by shared")
	for _, figure := range []string{"stack", "shared", "constant", "code"} {
		w.fails(1, budget+"--max "+figure+"=200", " on gfx90a: "+figure, " on sm_90: "+figure, "but at most 200")
	}

	w.fails(1, budget+"--max spills=0 --match lean --match laen", "no kernel matches `laen`")
	w.fails(1, budget+"--max spills=0 --match lean --exclude l", "each kernel that matches `lean` is excluded")
	w.fails(1, budget+"--max spills=0 --match lean --arch sm_90 --arch sm_09", `no kernel is built for "sm_09", only for: sm_90, gfx90a`)
	w.fails(1, "linkwrapper budget --max spills=0 /bin/sh", "judged nothing")

	const unknown = budget + "--max spills=0 --match 'lean|calling' --arch gfx90a"
	w.fails(1, unknown, "calling on gfx90a: spills not known", "allow_unknown")
	w.prints(unknown+" --allow-unknown", "kept by 1 kernels", "not judged: calling on gfx90a")
	w.fails(1, budget+"--max spills=0 --match lean lone.ltoir", "lone.ltoir is LTO-IR")
	// PTX is excused only by machine code for its own GPU.
	w.fails(1, budget+"--max spills=0 --match lean hungry.ptx", "lean on compute_75: spills not known: the image is PTX")
	w.fails(1, "linkwrapper budget --max spills=0 --allow-unknown hungry.ptx", "judged nothing")
	w.run("sed 's/^.target sm_75/.target sm_90/' hungry.ptx >newer.ptx")
	w.prints(budget+"--max spills=0 --match lean newer.ptx", "kept by 2 kernels", "not judged: the PTX for compute_90")

	w.fails(2, budget, "no bound is given")
	w.fails(2, budget+"--max occupancy=50", "occupancy takes --min")
	w.fails(2, budget+"--max registers=-2", "not a number from 0")
}

func TestCompare(t *testing.T) {
	w := newWork(t)
	w.run(`sed 's/juggle<90>/juggle<30>/; s/void lean/void slim/; s/tile\[5000\]/tile[6000]/' hungry.cu >before.cu
		for s in before hungry; do nvcc -arch=sm_90 -cubin $s.cu; hip_device --offload-arch=gfx90a $s.cu -o $s.co; done
		linkwrapper inspect --json-out before.json before.cubin before.co`)
	out := w.run("linkwrapper inspect --compare before.cubin --compare before.co hungry.cubin hungry.co")
	w.same("what grew", matches(`(?m)^(\w+ +\w+) +registers \d+ -> 9\d, code \d+ -> \d+, occupancy \d+% -> \d+%$`, out), "busy    sm_90", "busy    gfx90a")
	w.same("new", matches(`(?m)^(\w+) +\w+ +new`, out), "lean", "lean")
	w.contains(out, "2 grew, 2 new, 2 shrank, 2 gone, 5 the same, 3 with figures that neither build holds", "in all")
	w.prints("linkwrapper inspect --compare before.json hungry.cubin hungry.co", out)
	w.prints("linkwrapper inspect --compare before.json --match lean hungry.cubin", "0 grew, 1 new, 0 shrank, 0 gone")
	w.prints("linkwrapper inspect --compare hungry.co hungry.co", "0 grew, 0 new, 0 shrank, 0 gone", " +0\n")

	// A GPU more renames each kernel of CUB, and an edit above a target region renames that.
	build := func(name, namespace, file string, line byte) {
		w.write(name+".cu", `#include "gpu.h"
			namespace cub::`+namespace+` { __global__ void sort(int* p) { *p = 1; } }
			extern "C" __global__ void __omp_offloading_1_`+file+`_main_l`+string(line)+`0(int* p) { *p = 1; }`)
		w.run("hip_device --offload-arch=gfx90a " + name + ".cu -o " + name + ".co")
	}
	build("a", "CUB_200802_SM_800", "ab", '1')
	build("b", "CUB_200802_SM_800_900", "cd", '2')
	w.prints("linkwrapper inspect --compare a.co b.co", "0 grew, 0 new, 0 shrank, 0 gone, 2 the same")
}

// hostileNames are kernels' names that a terminal or a browser would act on.
var hostileNames = []string{"</script><script>document.title='x'</script>", "<img src=x onerror=document.title='x'>", "<!--{{script}}", "a\x1b[2J\tb\n\u202ec\xff"}

// writeHostile makes hostile.co, with a kernel of each of those names.
func (w *work) writeHostile() {
	var module strings.Builder
	for _, name := range hostileNames {
		module.WriteString(`define amdgpu_kernel void @"` + name + "\"() { ret void }\n")
	}
	w.write("hostile.ll", module.String())
	w.run("amd_elf -mtriple=amdgcn-amd-amdhsa hostile.ll -o hostile.o; ld.lld -shared hostile.o -o hostile.co")
}

func TestNamesStayText(t *testing.T) {
	w := newWork(t, "hungry.co")
	w.writeHostile()
	const file = "$'\\e[2J.co'"
	w.run("cp hostile.co " + file)
	for _, command := range []string{"inspect --kernels hungry.co", "inspect --compare hungry.co", "budget --max code=0", "budget --max code=0 --match nothing"} {
		out, _ := w.try("linkwrapper " + command + " " + file)
		if w.contains(out, `a\x1b[2J\tb\n\u202ec\xff`); strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("%s prints %q", command, out)
		}
	}
	page := w.run("linkwrapper inspect --html page.html --label '<img>' hostile.co; cat page.html")
	if strings.Count(page, "</script>") != 2 || strings.Contains(page, "<img") || strings.Contains(page, "<!--") || strings.Count(page, "use strict") != 1 {
		t.Errorf("a name is markup in:\n%s", between(page, `id="data"`, "\n"))
	}
}

// Each byte of the figures' sections is changed in turn.
func TestDamagedFigures(t *testing.T) {
	w := newWork(t, "hungry.cubin", "hungry.linked", "hungry.co")
	for _, file := range []string{"hungry.linked", "hungry.co"} {
		data, refused := w.read(file), 0
		for _, place := range matches(`(?:\.nv\.info\S*|\.nv\.callgraph|\.note) +\S+ +[0-9a-f]{16} ([0-9a-f]+ [0-9a-f]+)`, w.run("llvm-readelf -SW "+file)) {
			start := w.number(`(\w+) `, "0x"+place)
			for at := start; at < start+min(600, w.number(` (\w+)`, strings.Replace(place, " ", " 0x", 1))); at++ {
				if data[at] ^= 0xdd; readImage(blob.Of(data)) != nil {
					refused++
				}
				data[at] ^= 0xdd
			}
		}
		if refused < 20 {
			t.Errorf("%s: only %d kinds of damage are refused", file, refused)
		}
	}
}

func FuzzSavedReport(f *testing.F) {
	f.Add(`{"kernel_report":1,"kernels":[{"name":"k","symbol":"_Z1kv","target":"sm_80","registers":8,"spills":null,"unknown":{"spills":"why"}}],"sizes":[{"bytes":1}]}`)
	f.Add(`{"kernel_report":1,"kernels":[null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "saved.json")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		j := job.New(context.Background(), io.Discard, io.Discard)
		defer j.Close()
		r, err := report.Read(j, []report.File{{Path: path}}, 0)
		if err != nil {
			return
		}
		for _, err := range []error{r.WriteTable(io.Discard, 0), r.WritePage(io.Discard), r.WriteGrowth(io.Discard, r, 0)} {
			if err != nil {
				t.Error(err)
			}
		}
		_, _ = r.Hold(report.Budget{Bounds: []report.Bound{{Column: report.Columns[0]}}})
	})
}

func TestEmbedOnlyPTX(t *testing.T) {
	w := newWork(t, "lone.cubin", "lone.ptx")
	const embed = "linkwrapper embed --fatbinary fatbinary --only-ptx --symbol s -o out --image sm_80=lone.cubin "
	w.same("images", matches(`(?m)^(ELF|PTX) file`, w.run(embed+"--rdc --image compute_75=lone.ptx; cuobjdump -lelf -lptx out")), "PTX")
	w.prints(embed+"--rdc; linkwrapper inspect out; llvm-readelf -S out", "no device images", "__nv_relfatbin")
	w.fails(2, embed, "--only-ptx needs --rdc")
}
