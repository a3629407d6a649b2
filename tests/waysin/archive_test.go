package waysin

import (
	"strings"
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestArchiveAndPrebuiltWrapper(t *testing.T) {
	source := clone(t)
	attributes := strings.ReplaceAll(bazeltest.Tool(t, "make", "--silent", "--no-print-directory", "-C", source, "dist"), "\n", ", ")
	p := newProject(t, "8")
	p.add("MODULE.bazel", dependency+`archive_override(module_name = "rules_offload", urls = ["file://%s/dist/rules_offload-0.1.0.tar.gz"], %s)`, source, attributes)
	p.installWrapper(source)
	p.wantCUDA("//program", "program")

	fetched := bazeltest.Tool(t, "ls", strings.TrimSpace(p.Must("info", "output_base").Stdout)+"/external")
	bazeltest.Contains(t, fetched, "offload_cuda")
	bazeltest.Lacks(t, fetched, "_download_", "go_default_sdk", "go_deps")
}
