package offload

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// choosesMPI reports whether a workspace has the line without which the catalogue's MPI is an error to use.
func choosesMPI(workspace fs.FS) (found bool) {
	files := []string{"MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE"}
	for i := 0; i < len(files); i++ {
		text, _ := fs.ReadFile(workspace, files[i]) // a missing file says nothing, and Bazel reports a broken one
		file, err := build.ParseDefault(files[i], text)
		if err != nil {
			continue
		}
		for _, call := range file.Rules("") {
			switch kind := call.Kind(); {
			case strings.HasSuffix(kind, ".mpi"):
				found = true
			case kind == "offload_toolkits":
				found = found || call.Attr("mpi") != nil && call.AttrLiteral("mpi") != "None"
			case kind == "include" && len(call.Call.List) == 1:
				if label, ok := call.Call.List[0].(*build.StringExpr); ok {
					if name := strings.TrimLeft(strings.Replace(label.Value, ":", "/", 1), "/"); !slices.Contains(files, name) {
						files = append(files, name)
					}
				}
			}
		}
	}
	return found
}
