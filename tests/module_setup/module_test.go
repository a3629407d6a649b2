package modulesetup

import (
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

const localOverride = `local_path_override(module_name = "rules_offload", path = %q)` + "\n"

// wrapperFromSource undoes installWrapper.
var wrapperFromSource = bazeltest.Flag("linkwrapper=@rules_offload//tools/linkwrapper")

func TestBazel7(t *testing.T) {
	p := newProject(t, "7")
	p.add("MODULE.bazel", dependency+localOverride, checkout)
	p.installWrapper(checkout)
	p.wantCUDA("//program", "program")

	p.Must("test", "//program:hip", "//program:hip_check")
	dir, bin := t.TempDir(), testtools.LLVM(t)+"/bin/"
	bazeltest.Tool(t, bin+"llvm-objcopy", "--dump-section=.hip_fatbin="+dir+"/bundle", p.Bin("program/hip"), dir+"/copy")
	bazeltest.Tool(t, bin+"clang-offload-bundler", "--unbundle", "--type=o", "--input="+dir+"/bundle", "--output="+dir+"/image", "--targets=hipv4-amdgcn-amd-amdhsa--gfx90a")
	wantLinked(t, bazeltest.Tool(t, bin+"llvm-readelf", "--symbols", dir+"/image"))

	p.Must("build", "--nobuild", "//program:cuda", wrapperFromSource)
}
