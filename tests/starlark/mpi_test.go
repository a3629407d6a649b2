package starlark

import "testing"

func TestMPIWrapperOptions(t *testing.T) {
	const (
		quoted = `parse_wrapper_options('gcc -I"/my mpi/include" -L "/my mpi/lib" -Xlinker -rpath -Xlinker "/my mpi/lib" -lmpifort -lmpi -lmpi\n')`
		joined = `parse_wrapper_options("cc -pthread -flto -isystem /i -Wl,-z,relro,-rpath=/a -Wl,-rpath -Wl,/b -Wl,-rpath-link,/c /l/libmpi.a")`
	)
	expect(t, map[string]string{
		quoted + ".includes":  `["/my mpi/include"]`,
		quoted + ".folders":   `["/my mpi/lib"]`,
		quoted + ".run_paths": `["/my mpi/lib"]`,
		quoted + ".libraries": `["mpifort", "mpi"]`,
		joined + ".includes":  `["/i"]`,
		joined + ".run_paths": `["/a", "/b"]`,
		joined + ".libraries": `["/l/libmpi.a"]`,
		joined + ".linkopts":  `["-pthread"]`,
		`parse_wrapper_options("-Wl,--as-needed,-lsci_mpi,-lmpi_gnu_91 -lpmi", ["mpi", "pmi"]).libraries`: `["mpi_gnu_91", "pmi"]`,
	})
}

func TestMPIIncludes(t *testing.T) {
	expect(t, map[string]string{
		`included_names("mpi.h", '#include <stddef.h>\n #  include "mpio.h" /* x */\n#include <mpi_proto.h>\n * include "no.h"\n#include MACRO')`: `["mpio.h", "mpi_proto.h"]`,
		`included_names("ext/a.h", '#include "b.h"\n#include "../../c.h"')`:                                                                       `["b.h", "ext/b.h"]`,
	})
}
