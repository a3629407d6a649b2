package starlark

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestPatternsMatchAsInGo(t *testing.T) {
	eval, random := evaluator(t), rand.New(rand.NewPCG(3, 4))
	pick := func(most int, from ...string) (text string) {
		for range random.IntN(most + 1) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	compared := 0
	for range 4000 {
		pattern := pick(1, "^") + pick(6, strings.Fields(`a b / . \. \d \W [ab] [^a] [a-c/] [\d.] ( (?: ) ) | a* b+ .* .*? /? )* )+ )?`)...) + pick(1, "$")
		want, err := regexp.Compile(pattern)
		if err != nil {
			if got := eval("compile_regex(%q)", pattern); got != "None" {
				t.Fatalf("%s is accepted, though %v", pattern, err)
			}
			continue
		}
		for range 4 {
			text := pick(5, "a", "b", "c", "/", ".", "1")
			if compared++; eval("regex_finds(compile_regex(%q), %q)", pattern, text) != map[bool]string{true: "True", false: "False"}[want.MatchString(text)] {
				t.Fatalf("%s on %s: Go says %t", pattern, strconv.Quote(text), want.MatchString(text))
			}
		}
	}
	if compared < 4000 {
		t.Errorf("only %d texts were compared", compared)
	}
}

func TestPerFileCopt(t *testing.T) {
	options := func(flag, names string) string {
		return "per_file_options([parse_per_file_copt(r'" + flag + "')], " + names + ")"
	}
	expect(t, map[string]string{
		options(`//a:.*\.cu,-//a:b\.cu@-O1,-g`, `["//a:k.cu", "a/k.cu"]`): `["-O1", "-g"]`,
		options(`//a:.*\.cu,-//a:b\.cu@-O1,-g`, `["//a:b.cu", "a/b.cu"]`): `[]`,
		options(`-other@-include,x.h,-DA=1,2,-Wp,-DB`, `["k.cu"]`):        `["-include", "x.h", "-DA=1,2", "-Wp,-DB"]`,
		options(`+a\,b@-DAT=@`, `["a,b"]`):                                `["-DAT=@"]`,
		`parse_per_file_copt("^(?!external)@-O1")`:                        "None",
		`parse_per_file_copt("a{2}@-O1")`:                                 "None",
	})
}

func TestContraction(t *testing.T) {
	expect(t, map[string]string{
		`device_arithmetic(["-ffp-contract=fast", "-ffp-contract=off"], [])`: `["--fmad=false"]`,
		`device_arithmetic(["-ffp-contract=off", "-ffp-contract=fast"], [])`: `[]`,
		`device_arithmetic(["-ffp-contract=off"], ["-fmad", "true"])`:        `[]`,
	})
}

func TestCombinations(t *testing.T) {
	expect(t, map[string]string{
		`combinations({"T": ["half", "float"], "N": ["64"]})[0]`:                `{"64-half": {"N": "64", "T": "half"}, "64-float": {"N": "64", "T": "float"}}`,
		`len(combinations({"T": ["a::b", "a<>b", "a__b", "../..", ""]})[0])`:    "5",
		`[len(name) < 100 for name in combinations({"T": ["x" * 300]})[0]]`:     "[True]",
		`[name.count("/") for name in combinations({"T": ["../x"]})[0].keys()]`: "[0]",
		`combinations({"T": []})[1]`:                                            "T needs at least one value, and each only once",
		`combinations({"T": ["a", "a"]})[0]`:                                    "None",
		`combinations({"a b": ["1"]})[0]`:                                       "None",
		`combinations({})[0]`:                                                   "None",
	})
}

func TestSpecificForms(t *testing.T) {
	plan := func(configured string, libraries ...string) string {
		return `{link: [arch and arch.name for arch in chosen] for link, chosen in link_plan([parsed(text) for text in ["` +
			strings.Join(libraries, `", "`) + `"]], parsed("` + configured + `")).items()}`
	}
	expect(t, map[string]string{
		`names(specialize(parsed("sm_80 sm_90:compute_80 compute_90 gfx90a"), ["sm_90a", "sm_100a"])[0])`: "gfx90a sm_80 sm_90a compute_90",
		`names(specialize(parsed("sm_90 sm_90a sm_100a sm_120f"), ["sm_90a", "sm_100f", "sm_120a"])[0])`:  "sm_90a sm_100a sm_120a",
		`specialize([], ["sm_90"])[0]`:              "None",
		`specialize([], ["compute_90a"])[0]`:        "None",
		`specialize([], ["sm_100a", "sm_100f"])[0]`: "None",

		plan("sm_80 sm_90", "sm_80 sm_90 compute_90", "sm_90a"): `{"sm_80": ["sm_80", None], "sm_90a": ["sm_90", "sm_90a"]}`,
		plan("sm_100", "sm_100", "sm_100f", "sm_100a"):          `{"sm_100a": ["sm_100", "sm_100f", "sm_100a"]}`,
		plan("sm_100 sm_100a", "sm_100 sm_100a", "sm_100a"):     `{"sm_100": ["sm_100", None], "sm_100a": ["sm_100a", "sm_100a"]}`,
	})
}

func TestTheHostsTypes(t *testing.T) {
	expect(t, map[string]string{
		`nvcc_types("x86_64", ["-O2"])`:                                                            `[]`,
		`nvcc_types("x86_64", ["-fsigned-char", "-fno-signed-char"])`:                              `["-Xcudafe", "--unsigned_chars"]`,
		`nvcc_types("aarch64", [])[1::2]`:                                                          `["--unsigned_chars", "--unsigned_wchar_t", "--arm_cross_compiler"]`,
		`nvcc_types("aarch64", ["-fsigned-char"])[1]`:                                              `--signed_chars`,
		`gcc_installation(["/x/include/c++/12", "/x/lib/gcc-cross/aarch64-linux-gnu/12/include"])`: `["--gcc-install-dir=/x/lib/gcc-cross/aarch64-linux-gnu/12"]`,
		`gcc_installation(["/usr/include", "llvm/lib/clang/21/include"])`:                          `[]`,
	})
}
