package tests

import (
	"strings"
	"testing"
)

const fit = `fit() {
  linkwrapper fit --clang "$(command -v clang)" --compiler gcc --language c++ \
    --host host $(printf -- '--mode=%s ' $MODE --offload-host-only) --device device $(printf -- '--mode=%s ' $MODE --offload-device-only) "$@"
}
`

func TestOptionsAreFittedToClang(t *testing.T) {
	for _, c := range []struct{ name, given, host, device string }{
		{"only GCC knows", "-- -O2 -fipa-pta -fconcepts-diagnostics-depth=3 -fno-rtti", "-O2 -fno-rtti", "-O2 -fno-rtti"},
		{"clang would only warn", "-- -Werror -fno-caller-saves", "-Werror", "-Werror"},
		{"clang knows the option and not its value", "-- -fsanitize=bounds-strict -g", "-g", "-g"},
		{"the error does not quote it", "-- -O2 -fno-rtti -fcf-protection=full -g -fPIC", "-O2 -fno-rtti -fcf-protection=full -g -fPIC", "-O2 -fno-rtti -g -fPIC"},
		{"refused for a device", "-- -fzero-call-used-regs=used -O1", "-fzero-call-used-regs=used -O1", "-O1"},
		{"it calls a runtime", "-- --coverage -O1", "--coverage -O1", "-O1"},
		{"for the host alone", "--host-option=-fconserve-stack --host-option=-DA -- -DB", "-DB -DA", "-DB"},
		{"a misspelling stays", "-- -fipa-ptb -fipa-pta -fcf-protection", "-fipa-ptb -fcf-protection", "-fipa-ptb"},
		{"so does a bad option for the device", "-- -Xarch_device -fno-such", "-Xarch_device -fno-such", "-Xarch_device -fno-such"},
		{"values stay with their options", "-- -include absent.h -Xclang -fno-pch-timestamp -fipa-pta -D X", "-include absent.h -Xclang -fno-pch-timestamp -D X", "-include absent.h -Xclang -fno-pch-timestamp -D X"},
		{"a system folder is only that", "-- -iquote a -iquote b -isystem a/", "-iquote b -isystem a/", "-iquote b -isystem a/"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWork(t)
			w.setenv("MODE", "--no-default-config -x hip -nogpuinc -nogpulib")
			w.run(fit + "fit " + c.given)
			for file, want := range map[string]string{"host": c.host, "device": c.device} {
				if got := strings.Join(strings.Fields(string(w.read(file))), " "); got != want {
					t.Errorf("the %s gets %q, want %q", file, got, want)
				}
			}
			w.leftNothing()
		})
	}
}

func TestFittedOptionsStayText(t *testing.T) {
	w := newWork(t)
	w.setenv("MODE", "--no-default-config -x cuda -nogpuinc -nogpulib")
	w.write("text.cc", "TEXT\n")
	w.prints(fit+`fit -- '-DTEXT="a \"b\" \\ $(c) '\''d"'; clang -E @host text.cc`, `"a \"b\" \\ $(c) 'd"`)
}

func TestDamagedCoverageNotesAreRefused(t *testing.T) {
	w := newWork(t)
	w.write("f.c", "int f(int n) { return n ? 1 : 2; }\n")
	w.run("clang --no-default-config --coverage -c f.c; head -c 70 f.gcno >short; linkwrapper gcno --gcc gcc --notes f.gcno -o whole")
	w.fails(1, "linkwrapper gcno --gcc gcc --notes short -o out", "short: the coverage notes are cut short")
	w.fails(1, "linkwrapper gcno --gcc gcc --notes f.c -o out", "not coverage notes")
}

func TestAFolderIsDealtOut(t *testing.T) {
	w := newWork(t)
	const deal = "linkwrapper deal --folder made --source cu --header h "
	w.run("mkdir -p made/deep; touch made/b.cu made/deep/a.cu made/x.h; " + deal + "1 2 3")
	if got, want := w.run("tail -n +1 1 2 3 | tr -d '\n'"), `==> 1 <==#include "made/b.cu"==> 2 <==#include "made/deep/a.cu"==> 3 <==`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	w.fails(1, deal+"out", "made holds 2 sources", "srcs_per_folder = 2")
	w.fails(1, `touch 'made/q".cu'; `+deal+"out 2 3", "cannot be included")
	w.fails(1, "touch made/a.o; "+deal+"out 2 3", "made/a.o is neither a header nor a source")
}
