package tests

import (
	"strings"
	"testing"
)

const command = "This command sets it:\n  buildozer 'set rdc True' "

// withoutRDC compiles as the rules do. For each compiler, the folder of that name gets the lists blur.defined,
// blur_rdc.defined and other.defined.
const withoutRDC = `
	echo '__device__ int table[4];' | cat weight.cu - >both.cu
	mkdir nvcc clang hip
	nvcc -arch=sm_80 -c both.cu -o nvcc/host.o; nvcc -arch=sm_80 -cubin both.cu -o nvcc/image
	raw="-c -emit-llvm -Xclang -disable-llvm-passes both.cu"
	cuda --offload-device-only --offload-arch=sm_80 $raw -o clang/raw.bc
	hip_device --offload-arch=gfx90a $raw -o hip/raw.bc
	list() { arch=$1; shift; linkwrapper defined --arch $arch --label //other -o other.defined --source lone.cu ../lone.ptx
		linkwrapper defined --arch $arch --label //blur:blur -o blur.defined "$@"
		linkwrapper defined --arch $arch --label //blur:rdc --rdc -o blur_rdc.defined "$@"; }
	(cd nvcc; list sm_80 --source both.cu host.o --source both.cu image)
	(cd clang; list sm_80 --source both.cu raw.bc)
	(cd hip; list gfx90a --source both.cu raw.bc)`

func TestAMissingRDCNamesBothLabelsAndTheCommand(t *testing.T) {
	w := newWork(t, "filter.ptx", "filter.cubin", "filter.bc", "filter.elf", "lone.ptx", "lone.bc", "lone.elf")
	w.run(withoutRDC)
	const ptxas, lld = "linkwrapper ptxas --ptxas ptxas $note -- -arch=sm_80 -o image ../$S.ptx", "amd gfx90a $note ../$S.elf; mv out image"
	for _, c := range []struct{ folder, arch, finish, link, suffix string }{
		{"nvcc", "sm_80", ptxas, "nv sm_80 ../filter.cubin", ""},
		{"clang", "sm_80", ptxas, "nv sm_80 ../filter.cubin", ""},
		{"hip", "gfx90a", lld, "amd gfx90a ../filter.bc", " for gfx90a"},
	} {
		w.sub(c.folder, func(w *work) {
			w.dir = w.path(c.folder)
			w.run(`for S in filter lone; do note="--label //a:b --source $S.cu --undefined-out $S.note"; ` + c.finish + `; mv image $S.image; done
				test -s lone.image; test ! -s filter.image`)
			undefined := "linkwrapper undefined --label //a:b --arch " + c.arch + " -o out --definitions other.defined lone.note "
			w.run(undefined + "; test -e out")

			head := "linkwrapper: undefined device symbol blur::weight(int)" + c.suffix + "\n  needed by   //a:b (filter.cu)\n"
			const cure = "  To use device code from another source, set rdc = True on "
			w.failsWith(undefined+"filter.note filter.note --definitions blur.defined",
				head+"  defined in  //blur:blur (both.cu)\n"+cure+"//a:b and on //blur:blur.\n"+command+"//a:b //blur:blur\n")
			w.failsWith(undefined+"filter.note --definitions blur_rdc.defined",
				head+"  defined in  //blur:rdc (both.cu)\n"+cure+"//a:b.\n"+command+"//a:b\n")
			w.fails(1, undefined+"filter.note", "and on the library that defines it.\n"+command+"//a:b\n")

			w.fails(1, c.link+" --without-rdc //other --without-rdc //blur:blur --definitions other.defined --definitions blur.defined",
				"  defined in  //blur:blur (both.cu), but compiled without RDC\n"+cure+"//blur:blur.\n"+command+"//blur:blur\n")
			w.prints("cat blur.defined", `"table":"both.cu"`)
		})
	}
}

func TestTheCommandHoldsOnlyWhatItMust(t *testing.T) {
	w := newWork(t)
	w.write("note", `{"origin": {"label": "//a:b", "source": "f.cu"}, "symbols": ["f", "g"]}`)
	list := func(label, vendor, rdc, symbol string) string {
		return `{"label": "` + label + `", "vendor": "` + vendor + `", "rdc": ` + rdc + `, "sources": {"` + symbol + `": "x.cu"}}`
	}
	for name, c := range map[string]struct{ first, second, want string }{
		"two libraries":      {list("//f", "AMD", "false", "f"), list("//g", "AMD", "false", "g"), "//a:b //f //g"},
		"two definitions":    {list("//f", "AMD", "false", "f"), list("//g", "AMD", "false", "f"), "//a:b //f"},
		"one that has RDC":   {list("//f", "AMD", "false", "f"), list("//g", "AMD", "true", "f"), "//a:b"},
		"the same library":   {list("//f", "AMD", "false", "f"), list("//a:b", "AMD", "false", "f"), "//a:b"},
		"another vendor":     {list("//f", "NVIDIA", "false", "f"), list("//g", "AMD", "false", "f"), "//a:b //g"},
		"another repository": {list("@@r+//f", "AMD", "false", "f"), list("//g:it's", "AMD", "false", "g"), `//a:b '//g:it'\''s'`},
		"a damaged list":     {"{", list("//g", "AMD", "false", "g"), "//a:b"},
	} {
		w.write("first", c.first)
		w.write("second", c.second)
		if got := w.fails(1, "linkwrapper undefined --arch gfx90a -o out --definitions first --definitions second note"); !strings.HasSuffix(got, command+c.want+"\n") {
			t.Errorf("%s: want the command for %s at the end of:\n%s", name, c.want, got)
		}
	}
	w.fails(1, "linkwrapper undefined --arch gfx90a -o out first", "first is not a note")
	w.fails(1, "linkwrapper ptxas --ptxas ptxas --source f.cu --undefined-out out -- -arch=sm_80 -o image missing.ptx", "ptxas failed")
}
