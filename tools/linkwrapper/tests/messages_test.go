package tests

import "testing"

func (w *work) failsWith(script, want string) {
	w.Helper()
	if got := w.fails(1, script); got != want {
		w.Errorf("%s\ngot:\n%s\nwant:\n%s", script, got, want)
	}
}

func TestUndefinedAndDuplicateSymbols(t *testing.T) {
	w := newWork(t, "filter.ptx", "weight.ptx", "spare.ptx")
	w.run(`nv_compile() { ptxas -c -arch=$1 $2.ptx -o $3; }
		amd_compile() { hip_device -fgpu-rdc -cuid=$3 --offload-arch=$1 $2.cu -o $3; }
		for spec in "nv sm_90 sm_80" "amd gfx942 gfx90a"; do
			read vendor here there <<<"$spec"; mkdir $vendor
			for s in filter weight spare; do ${vendor}_compile $here $s $vendor/$s.o; done
			${vendor}_compile $here weight $vendor/again.o; ${vendor}_compile $there weight $vendor/weights.o
			(cd $vendor
			linkwrapper archive --label //image:filters --arch $here -o filters.a --source filters.cu filter.o
			linkwrapper archive --label //blur --arch $there -o narrow.a --source weights.cu weights.o
			ar rc libblur.a spare.o weights.o)
		done`)
	for _, c := range []struct{ vendor, here, there string }{{"nv", "sm_90", "sm_80"}, {"amd", "gfx942", "gfx90a"}} {
		link := "cd " + c.vendor + "; " + c.vendor + " " + c.here + " filters.a "
		head := "undefined device symbol blur::weight(int) for " + c.here + "\n  needed by   //image:filters (filters.cu)\n"
		w.failsWith(link+"libblur.a", "linkwrapper: "+head+
			"  defined in  libblur.a(weights.o), but only for "+c.there+"\n"+
			"  Rebuild libblur.a for "+c.here+", or take "+c.here+" out of the build's architectures.\n")
		w.fails(1, link+"libblur.a --input-label libblur.a=@blur//:lib", "defined in  @blur//:lib (libblur.a(weights.o)), but", "Rebuild @blur//:lib for")
		w.failsWith(link+"--label //app --elsewhere narrow.a", "linkwrapper: //app: "+head+
			"  defined in  //blur (weights.cu), but only for "+c.there+"\n"+
			"  Widen only_archs of //blur to "+c.here+", or narrow only_archs of the code that needs it.\n")
		w.fails(1, link+"--without-rdc //blur --without-rdc //other", head+"  without RDC  //blur\n", "//other", "set rdc = True there")
		w.fails(1, link+"--label //app", head+"  Add the library that defines it to deps")
		w.failsWith(link+"weight.o again.o", "linkwrapper: duplicate device symbol blur::weight(int) for "+c.here+"\n"+
			"  defined in  weight.o\n              again.o\n  Keep one definition, or make it inline or static.\n")
	}
}

func TestDefinitionsThatCannotBeUsed(t *testing.T) {
	w := newWork(t, "filter.cubin", "filter.ltoir")
	w.run(`nvcc -arch=sm_80 -c weight.cu -o whole.o; ar rc libwhole.a whole.o
		echo 'namespace blur { int weight(int x) { return x; } }' | c++ -x c++ -c - -o host.o`)
	w.fails(1, "nv sm_80 filter.cubin libwhole.a", "defined in  libwhole.a(whole.o), but compiled without RDC", "nvcc -dc")
	w.fails(1, "nv sm_80 filter.cubin host.o", "defined in  host.o, but only as host code", "__device__")
	w.fails(1, "nv sm_80 filter.ltoir", "undefined device symbol blur::weight(int)", "needed by   filter.ltoir")
}

func TestSourceWithoutRDC(t *testing.T) {
	w := newWork(t, "filter.ptx", "lone.ptx", "parent.ptx", "filter.bc", "lone.bc")
	const needs = "  needed by   //a:b (a/f.cu)\n  To use device code from another source, set rdc = True on //a:b and on the library that defines it.\n" +
		"This command sets it:\n  buildozer 'set rdc True' //a:b\n"
	const ptxas = "linkwrapper ptxas --label //a:b --source a/f.cu --ptxas ptxas -- -o out "
	w.failsWith(ptxas+"-arch=sm_80 filter.ptx", "linkwrapper: undefined device symbol blur::weight(int)\n"+needs)
	w.fails(1, ptxas+"-arch=sm_80 parent.ptx", "To launch kernels", "rdc = True on //a:b")
	w.fails(1, ptxas+"-arch=sm_88 lone.ptx", "//a:b (a/f.cu): ptxas does not know the architecture sm_88")
	w.fails(1, ptxas+"-arch=sm_80 missing.ptx", "//a:b (a/f.cu): ptxas failed", "missing.ptx")
	w.prints(ptxas+"-arch=sm_80 -v lone.ptx", "registers")
	w.hasCubin("80", lone)

	w.run("amd_elf filter.bc -o filter.elf; amd_elf lone.bc -o lone.elf")
	w.failsWith("amd gfx90a --label //a:b --source a/f.cu filter.elf", "linkwrapper: undefined device symbol blur::weight(int) for gfx90a\n"+needs)
	w.run("amd gfx90a --label //a:b --source a/f.cu lone.elf")
	w.hasCodeObject("gfx90a", lone)
}

func TestUsage(t *testing.T) {
	w := newWork(t)
	for arguments, want := range map[string]string{
		"":                                   "usage: linkwrapper VERB",
		"lnk":                                `unknown verb "lnk"`,
		"link --linker nvlink -o out":        "--arch is required",
		"link --linker nvlink -o out --arch": "--arch needs a value",
		"link --linker nvlink -o out --arch sm80":  `unknown architecture "sm80"`,
		"link --linker x -o out --arch compute_80": "give a GPU, such as sm_80",
		"link --linker x -o out --arch cpu":        "not an NVIDIA or AMD architecture",
		"link --wy":                                "unknown option --wy",
		"inspect":                                  "no file",
		"embed --compress tiny":                    `"tiny" is not one of [none speed size]`,
		"embed --image sm_80":                      "expected ARCH=FILE",
		"embed -o out --image gfx90a=x":            "either --symbol or --cuid",
		"register -o out":                          "--source-out is required",
		"check --allow '(' probe":                  "missing closing )",
	} {
		w.fails(2, "linkwrapper "+arguments, want)
	}
}
