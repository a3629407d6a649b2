package tests

import (
	"bytes"
	"testing"
)

func TestPyInit(t *testing.T) {
	w := newWork(t)
	w.write("m.c", "void PyInit_other(void); void PyInit_mine(void) { PyInit_other(); }")
	w.run("cc -shared -fPIC m.c -o m.so; cc -c m.c; linkwrapper pyinit -o ok --input m.so --module mine; test -f ok")
	w.fails(1, "linkwrapper pyinit -o out --input m.so --module other", "PyInit_other, but the sources define the module mine")
	w.fails(1, "linkwrapper pyinit -o out --input m.o --module mine", "m.o: not a 64-bit shared library")
	w.fails(1, "linkwrapper pyinit -o out --input m.c --module mine", "m.c: not a shared library")
}

func TestRunPath(t *testing.T) {
	w := newWork(t)
	// Linkers may store these two names as the ends of the run paths below.
	w.write("m.c", "int lib(void) { return 1; } int after(void) { return 2; }")
	w.write("main.c", "int lib(void), after(void); int main(void) { return lib() + after() != 3; }")
	w.run(`mkdir -p kept/lib; echo 'int dep;' | cc -shared -fPIC -x c - -o kept/lib/libdep.so`)
	const keep = `'$ORIGIN:$ORIGIN/kept/lib'`
	for _, linker := range []string{"bfd", "gold", "lld"} {
		for _, last := range []string{"", "-Wl,-rpath,/wiped/after"} {
			w.run("cc -shared -fPIC -fuse-ld=" + linker + " m.c -o whole.so -Wl,-O2,--no-as-needed,-soname,cut.so -Lkept/lib -ldep -Wl,-rpath,/wiped/before -Wl,-rpath," + keep + " " + last)
			w.run("linkwrapper runpath -o cut.so --input whole.so --keep " + keep)
			w.prints("readelf -d cut.so", "[$ORIGIN:$ORIGIN/kept/lib]")
			if bytes.Contains(w.read("cut.so"), []byte("wiped")) {
				t.Errorf("%s %s: the old run path is still in the file", linker, last)
			}
			w.run("cc main.c cut.so -Wl,-rpath,$PWD -o main; ./main")
		}
	}
	w.fails(1, "linkwrapper runpath -o out --input whole.so --keep /wiped", "which lacks /wiped")
	w.fails(1, "linkwrapper runpath -o out --input kept/lib/libdep.so --keep /a", "it was linked with no run path")
	w.fails(1, "head -c 4000 whole.so >short.so; linkwrapper runpath -o out --input short.so --keep /a", "short.so: not a shared library")
}
