package tests

import (
	"bytes"
	"testing"
)

// appManifest installs the program app, which needs the prebuilt libouter.so, which needs its companion libz.so.1.
// None of them has a run path, and the program's libown.so has no SONAME, so each must grow.
const appManifest = `{"name": "app", "system_libraries": true, "targets": [{
	"label": "//:app", "files": [{"from": "app", "to": "bin/app"}], "loadable": ["libown.so"],
	"prebuilt": [{"shared": ["libouter.so"], "companions": [{"from": "libz.so.1", "to": "lib/libz.so.1"}]}]}]}`

func (w *work) buildApp(compiler, programOptions string) {
	w.write("manifest.json", appManifest)
	w.write("z.c", "int z(void) { return 40; }")
	w.write("outer.c", "int z(void); int outer(void) { return z() + 1; }")
	w.write("own.c", "int own(void) { return 1; }")
	w.write("app.c", "int outer(void), own(void); char large[1 << 28]; int main(void) { return outer() + own() + large[1 << 27] != 42; }")
	w.run("rm -rf tree; cc() { command " + compiler + ` "$@"; }
		cc -shared -fPIC z.c -o libz.so.1 -Wl,-soname,libz.so.1
		cc -shared -fPIC outer.c libz.so.1 -o libouter.so -Wl,-soname,libouter.so
		echo 'V1 { own; };' >own.lds; mkdir -p built; cc -shared -fPIC own.c -o built/libown.so -Wl,--version-script=own.lds; mv built/libown.so .
		cc app.c -o app -L. -louter -lown -Wl,-rpath-link,. ` + programOptions)
}

func TestTreeGivesRunPathsAndNames(t *testing.T) {
	w := newWork(t)
	for _, linker := range []string{"bfd", "gold", "lld"} {
		for _, options := range []string{"-pie -fPIE", "-no-pie", `'-Wl,--disable-new-dtags,-rpath,$ORIGIN/../_solib_k8/own'`} {
			w.buildApp("cc -fuse-ld="+linker, options)
			w.run("linkwrapper tree -o tree --manifest manifest.json; tree/bin/app")
			w.prints("readelf -d tree/bin/app", "runpath: [$ORIGIN/../lib]")
			w.prints("readelf -d tree/lib/libouter.so", "runpath: [$ORIGIN/support]")
			w.prints("readelf -d tree/lib/libown.so", "soname: [libown.so]")
			if bytes.Contains(w.read("tree/lib/libown.so"), []byte("built/")) {
				t.Errorf("%s: the library keeps the path at which it was linked", linker)
			}
			if installed := w.read("tree/bin/app"); len(installed) > len(w.read("app"))+4096 || bytes.Contains(installed, []byte("_solib")) {
				t.Errorf("%s %s: the program has grown much, or keeps its old run path", linker, options)
			}
			// Packagers strip what they ship.
			w.run(`cmp libz.so.1 tree/lib/support/libz.so.1
				for file in tree/bin/app tree/lib/*.so; do readelf --all $file 2>&1 >/dev/null | cmp - /dev/null; done
				for strip in strip llvm-strip; do rm -rf stripped; cp -r tree stripped; $strip stripped/bin/app stripped/lib/*.so; stripped/bin/app; done`)
		}
	}
}

func TestTreeForAnotherProcessor(t *testing.T) {
	w := newWork(t)
	w.buildApp("clang --no-default-config --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib", "-Wl,-e,main")
	w.run("linkwrapper tree -o tree --manifest manifest.json")
	w.prints("llvm-readelf -hd tree/bin/app", "AArch64", "runpath: [$ORIGIN/../lib]")
	w.prints("llvm-readelf -d --dyn-syms tree/lib/libouter.so", "runpath: [$ORIGIN/support]", " outer")
}

func TestTreeRefusesBadInput(t *testing.T) {
	w := newWork(t)
	w.buildApp("cc", "")
	w.run("linkwrapper tree -o tree --manifest manifest.json; mkdir -p prefix/lib/libown.so")
	w.fails(1, "linkwrapper install --tree tree prefix", "prefix/lib/libown.so is a folder")
	w.run("test ! -e prefix/bin")
	w.run("linkwrapper check --may-be-empty --installed tree/bin app")
	w.fails(1, "truncate -s 2000 tree/bin/app; linkwrapper check --installed tree/bin app", "tree/bin/app")
	w.fails(1, "linkwrapper tar -o out --tree app", "app is not a folder")
	w.fails(1, "sed s,bin/app,../app, manifest.json >outside.json; linkwrapper tree -o out --manifest outside.json", "outside the tree")
	w.fails(1, "linkwrapper tree -o out --manifest app.c", "app.c: invalid character")
	w.fails(1, "truncate -s 2000 libouter.so; linkwrapper tree -o out --manifest manifest.json", "//:app: libouter.so cannot be read as a shared library")
}
