package tests

import "testing"

func TestOutputIsWrittenThroughSymbolicLinks(t *testing.T) {
	w := newWork(t, "lone.cubin")
	w.run(`nv sm_80 lone.cubin; mv out want; mkdir -p real/deep; ln -s real/deep folder`)
	for name, c := range map[string]struct{ make, output, file string }{
		"to a file":           {"echo old >real/a; ln -s real/a a", "a", "real/a"},
		"to nothing yet":      {"ln -s real/b b", "b", "real/b"},
		"a chain":             {`ln -s c real/c1; ln -s "$PWD/real/c1" c`, "c", "real/c"},
		"up a linked folder":  {"ln -s ../d real/deep/d", "folder/d", "real/d"},
		"up in the path, too": {"ln -s e real/e1", "folder/../e1", "real/e"},
	} {
		w.sub(name, func(w *work) {
			w.run(c.make + "; nv sm_80 lone.cubin -o " + c.output + "; test -L " + c.output + "; cmp want " + c.file)
		})
	}
	w.run("nv sm_80 lone.cubin -o /dev/stdout | cmp - want")
	w.fails(1, "ln -s loop loop; nv sm_80 lone.cubin -o loop", "writing loop: too many levels of symbolic links")
	w.fails(1, "ln -s missing/file lost; nv sm_80 lone.cubin -o lost", "writing lost: no such file")
}

func TestOutputThatIsAnotherFileOfTheRun(t *testing.T) {
	w := newWork(t, "lone.cubin", "lone.ptx")
	w.write("linker", "#!/bin/sh\nexec nvlink \"$@\"")
	w.run(`nv sm_80 lone.cubin --report report; mv out image; echo lone.cubin >words; ar rcT thin.a lone.cubin; ar rc far.a lone.ptx
		ln -s out alias; ln -s . here; ln -s lone.cubin soft; ln lone.cubin hard; md5sum lone.cubin report image words linker far.a >sums`)
	const register = "linkwrapper register --fatbinary fatbinary --image sm_80=image --report report "
	for _, script := range []string{
		"nv sm_80 lone.cubin --report out",
		"nv sm_80 lone.cubin --report alias",
		`nv sm_80 lone.cubin --report "$PWD/here/out"`,
		register + "-o out --source-out ./out",
		"linkwrapper embed --fatbinary fatbinary --symbol s --image sm_80=image -o out --raw-out alias",
	} {
		w.fails(1, script, "is the same file; give each output a path of its own")
	}
	for _, script := range []string{
		"nv sm_80 lone.cubin -o soft",
		"nv sm_80 soft --report hard",
		"nv sm_80 thin.a -o lone.cubin",
		"nv sm_80 @words -o words",
		"linkwrapper nvlink -arch sm_80 --options-file words -o words",
		"nv sm_80 lone.cubin --linker ./linker -o linker",
		"nv sm_80 lone.cubin --elsewhere far.a -o far.a",
		register + "-o out --source-out report",
		register + "-o image --source-out out",
	} {
		w.fails(1, script, "is also an input")
	}
	w.run("md5sum -c sums; nv sm_80 lone.cubin -o /dev/null --report /dev/null")
}

func TestThinArchiveBehindASymbolicLink(t *testing.T) {
	w := newWork(t, "lone.cubin", "spare.cubin")
	w.run(`mkdir -p real/lib view/a store tree; cp lone.cubin real/m.o; (cd real; ar rcT lib/x.a m.o); ln -s ../../real/lib/x.a view/a/x.a
		ar rcT x.a lone.cubin; mv x.a store/1; cp lone.cubin store/2; ln -s ../store/1 tree/x.a; ln -s ../store/2 tree/lone.cubin`)
	for _, script := range []string{"nv sm_80 view/a/x.a", "cp spare.cubin view/m.o; nv sm_80 -Lview/a -l:x.a", "nv sm_80 tree/x.a"} {
		w.run(script)
		w.hasCubin("80", lone)
	}
}
