package rulescuda

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

// labelPattern matches a label of another repository: its name, its package and its target.
var labelPattern = regexp.MustCompile(`@@?([\w.-]+)[+~]?//([\w./-]*)(?::([\w./+%{}-]*))?`)

// settings gives the counterparts in //rules of the labels in @rules_cuda//cuda that take the same values.
var settings = map[string]string{
	"is_enabled":               "has_nvidia",
	"is_valid_toolchain_found": "has_nvidia",
	"compiler":                 "cuda_compiler",
	"compiler_is_nvcc":         "compiler_is_nvcc",
	"compiler_is_clang":        "compiler_is_clang",
}

// libraries gives the counterparts in //rules/libs of the labels in @cuda.
var libraries = func() map[string]string {
	all := map[string]string{
		"cuda": "cuda_driver", "thrust": "cuda_thrust", "nvtx3": "nvtx", "cccl_headers": "cub",
		"nvJitLink": "nvjitlink", "nvJitLink_static": "nvjitlink_static", "cufft_static_nocallback": "cufft_static",
		"nvperf_host": "cupti", "nvperf_target": "cupti",
	}
	for _, part := range []string{"c", "ial", "icc", "idei", "if", "ig", "im", "ist", "isu", "itc", "s"} {
		all["npp"+part] = "npp"
	}
	for _, name := range []string{"cub", "cuda_runtime", "cuda_runtime_static", "cufft_static", "nvjitlink_static"} {
		all[name] = name
	}
	for _, name := range []string{"cublas", "cufft", "cufile", "cupti", "curand", "cusolver", "cusparse", "npp", "nvjitlink", "nvjpeg", "nvml", "nvrtc", "nvtx"} {
		all[name], all[name+"_headers"] = name, name
	}
	for _, name := range []string{"cuda_headers", "cudart_headers", "crt", "crt_headers", "nvcc_headers", "libcudacxx"} {
		all[name] = "cuda_headers"
	}
	return all
}()

func (r Repos) isRules(repo string) bool { return repo == r.RulesCUDA || repo == "rules_cuda" }

func (r Repos) isOfRulesCUDA(repo string) bool {
	return r.isRules(repo) || slices.Contains(r.Toolkits, repo)
}

// translateLabel returns the counterpart of a label, or "" when it has none. One that is not rules_cuda's is its own.
func (r Repos) translateLabel(text string) string {
	found := labelPattern.FindStringSubmatch(text)
	if found == nil || !r.isOfRulesCUDA(found[1]) {
		return text
	}
	switch rules, pkg, name := r.isRules(found[1]), found[2], found[3]; {
	case rules && pkg == "cuda" && name == "runtime":
		return r.library("cuda_runtime")
	case rules && pkg == "cuda" && settings[name] != "":
		return r.rule(settings[name])
	case !rules && pkg == "" && libraries[name] != "":
		return r.library(libraries[name])
	}
	return ""
}

// rewriteStrings translates labels and features wherever they stand: in variables and in commands too.
func (r *rewriter) rewriteStrings() {
	bzl.Walk(r.file, func(x bzl.Expr, stack []bzl.Expr) {
		text, ok := x.(*bzl.StringExpr)
		if !ok || slices.ContainsFunc(stack, func(above bzl.Expr) bool { return is[*bzl.LoadStmt](above) }) {
			return
		}
		value := text.Value
		if repo, short := strings.CutPrefix(value, "@"); short && slices.Contains(r.Toolkits, repo) {
			value += "//:" + repo
		}
		value = labelPattern.ReplaceAllStringFunc(value, func(old string) string { return r.rewriteLabel(text, old, stack) })
		if is[*bzl.ListExpr](stack[len(stack)-1]) {
			value = renameFeature(value)
		}
		if value != text.Value {
			if !labelPattern.MatchString(value) {
				r.changed(text, "%q becomes %q", text.Value, value)
			}
			text.Value, text.Token = value, strconv.Quote(value)
		}
	})
}

func is[T bzl.Expr](x bzl.Expr) bool {
	_, ok := x.(T)
	return ok
}

// rewriteLabel returns the counterpart of a label in a string, or else the label.
func (r *rewriter) rewriteLabel(at *bzl.StringExpr, old string, stack []bzl.Expr) string {
	label := r.translateLabel(old)
	switch {
	case label == old:
		return old
	case label == "":
		r.warn(at, "%s has no counterpart, and stays.", old)
		return old
	case hasSiblingKey(stack, label):
		r.warn(at, "%s stays: its counterpart, %s, is already a key there. Merge the two.", old, label)
		return old
	case strings.HasSuffix(old, ":cufft_static"):
		r.warn(at, "%s takes no callbacks, as %s did.", label, old)
	case label == r.library("cuda_thrust") && slices.ContainsFunc(stack, r.isRule):
		label = r.library("thrust") // this name gives plain C++ nothing
	}
	r.changed(at, "%q becomes %q", old, label)
	return label
}

// hasSiblingKey reports whether the expression below a stack is in an entry of a dict that has some key.
func hasSiblingKey(stack []bzl.Expr, key string) bool {
	dict, ok := stack[max(0, len(stack)-2)].(*bzl.DictExpr)
	return ok && slices.ContainsFunc(dict.List, func(entry *bzl.KeyValueExpr) bool { return textOf(entry.Key) == key })
}

// rewriteConditions turns a config_setting that asks only whether rules_cuda is enabled into an alias,
// since no flag here says that.
func (r *rewriter) rewriteConditions() {
	for _, setting := range r.file.Rules("config_setting") {
		flags, ok := setting.Attr("flag_values").(*bzl.DictExpr)
		if !ok || len(flags.List) != 1 || r.flagName(textOf(flags.List[0].Key)) != "enable" || !isTrue(textOf(flags.List[0].Value)) ||
			slices.ContainsFunc(setting.AttrKeys(), func(key string) bool { return key != "flag_values" && strings.HasSuffix(key, "values") }) {
			continue
		}
		r.changed(setting.Call, "the config_setting becomes an alias of %q", r.rule("has_nvidia"))
		comments := commentsOf(setting.Call)
		setting.SetKind("alias")
		setting.DelAttr("flag_values")
		setting.SetAttr("actual", literal(r.rule("has_nvidia")))
		setting.Call.End.Before = append(setting.Call.End.Before, orphans(comments, setting.Call)...)
	}
}

// flagName returns the name of a label in @rules_cuda//cuda, or "" for any other text.
func (r Repos) flagName(text string) string {
	if found := labelPattern.FindStringSubmatch(text); found != nil && found[0] == text && r.isRules(found[1]) && found[2] == "cuda" {
		return found[3]
	}
	return ""
}

// isTrue reads the value of a boolean flag.
func isTrue(value string) bool {
	return slices.Contains([]string{"true", "1", "yes", "t", "y"}, strings.ToLower(value))
}
