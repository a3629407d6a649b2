package rulescuda

import (
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/attr"
)

// sorters says what becomes of each attribute that does not stay as it is.
var sorters = map[string]*sorter{
	"copts":         coptSorter,
	"features":      featureSorter,
	"archs":         archSorter,
	"ptxasopts":     wordsTo("ptxas_opts"),
	"host_copts":    wordsTo("host_copts"),
	"host_linkopts": wordsTo("linkopts"),
	"defines":       wordsTo("defines"),
	"local_defines": wordsTo("local_defines"),
	// rules_cuda gives these macros to the device half too, whatever their names say.
	"host_defines":       wordsTo("defines"),
	"host_local_defines": wordsTo("local_defines"),
}

// wordsTo returns a sorter that moves each element to one attribute, as the one word that rules_cuda took it for.
func wordsTo(key string) *sorter {
	return &sorter{home: key, sort: func(_ *rewriter, list []bzl.Expr, _ compiler) sorted {
		out := sorted{}
		for _, x := range list {
			out.add(key, asWord(x))
		}
		return out
	}}
}

func asWord(x bzl.Expr) bzl.Expr {
	if is[*bzl.StringExpr](x) {
		return respell(x, protect(textOf(x)))
	}
	return x
}

// protect keeps a word whole. As cc_library does, our rules expand Make variables in options and split them as a shell would.
func protect(word string) string {
	return quote(strings.ReplaceAll(word, "$", "$$"), " \t\n\"'\\")
}

// quote puts a word in a shell's quotes if it has any of some characters.
func quote(word, special string) string {
	if !strings.ContainsAny(word, special) {
		return word
	}
	return "'" + strings.NewReplacer(`'`, `'\''`).Replace(word) + "'"
}

func (r *rewriter) isRule(x bzl.Expr) bool {
	s, _ := r.called(x)
	return s != nil && kinds[s.original] != ""
}

func (r *rewriter) rewriteRules() {
	var calls []*bzl.CallExpr
	bzl.Walk(r.file, func(x bzl.Expr, _ []bzl.Expr) {
		if r.isRule(x) {
			calls = append(calls, x.(*bzl.CallExpr))
		}
	})
	whole := r.linkedWhole(calls)
	for _, call := range calls {
		r.rewriteRule(call, whole[call])
	}
	bzl.Walk(r.file, func(x bzl.Expr, _ []bzl.Expr) { r.NeedsPlatforms = r.NeedsPlatforms || r.gpuConstraints[x] })
}

// linkedWhole returns the cuda_objects that a rule of the file with alwayslink takes into its own archive.
// rdc alone would keep them whole, but Gazelle removes it where no call needs it.
func (r *rewriter) linkedWhole(calls []*bzl.CallExpr) map[*bzl.CallExpr]bool {
	whole, objects := map[*bzl.CallExpr]bool{}, map[string]*bzl.CallExpr{}
	var takers []*bzl.CallExpr
	for _, call := range calls {
		if s, _ := r.called(call); s.original == "cuda_objects" {
			objects[textOf(argument(call, "name"))] = call
		} else if value := argument(call, "alwayslink"); value == nil && s.original != "cuda_library" || value != nil && isTrue(oneLine(value)) {
			takers = append(takers, call)
		}
	}
	for ; len(takers) > 0; takers = takers[1:] {
		for _, term := range attr.Terms(argument(takers[0], "deps")) {
			bzl.Walk(term, func(x bzl.Expr, _ []bzl.Expr) {
				if dep := objects[strings.TrimPrefix(textOf(x), ":")]; dep != nil && textOf(x) != "" && !whole[dep] {
					whole[dep], takers = true, append(takers, dep)
				}
			})
		}
	}
	return whole
}

func (r *rewriter) rewriteRule(call *bzl.CallExpr, alwaysLink bool) {
	s, _ := r.called(call)
	s.translated++
	comments, args := commentsOf(call), call.List
	call.List = nil
	for _, arg := range args {
		old, named := arg.(*bzl.AssignExpr)
		if !named {
			r.warn(arg, "the attributes in %s are not translated.", oneLine(arg))
			call.List = append(call.List, arg)
			continue
		}
		key := nameOf(old.LHS)
		values := r.translateAttribute(key, old.RHS, s.original)
		if len(values) != 1 || values[key] == nil || oneLine(values[key]) != oneLine(old.RHS) {
			r.changed(old, "%s %s", key, describe(values, key))
		} else {
			values[key] = old.RHS
		}
		for i, newKey := range values.keys(key) {
			if added := addTo(call, newKey, values[newKey]); i == 0 && len(commentsOf(&bzl.Ident{Comments: added.Comments})) == 0 {
				added.Comments = old.Comments
			}
		}
	}
	if s.original == "cuda_objects" {
		r.changed(call, "cuda_objects becomes cuda_library with rdc = True")
		addTo(call, "rdc", &bzl.Ident{Name: "True"})
		if alwaysLink {
			addTo(call, "alwayslink", &bzl.Ident{Name: "True"})
		}
	}
	call.End.Before = append(call.End.Before, orphans(comments, call)...)
}

// addTo adds a value to an attribute of a call, which it makes if there is none.
func addTo(call *bzl.CallExpr, key string, value bzl.Expr) *bzl.AssignExpr {
	if old := bzl.NewRule(call).AttrDefn(key); old != nil {
		old.RHS = sum(old.RHS, value)
		return old
	}
	added := assign(&bzl.Ident{Name: key}, value)
	call.List = append(call.List, added)
	return added
}

func describe(values parts, first string) string {
	var texts []string
	for _, key := range values.keys(first) {
		texts = append(texts, key+" = "+oneLine(values[key]))
	}
	if texts == nil {
		return "goes"
	}
	return "becomes " + strings.Join(texts, ", ")
}

// translateAttribute returns what stands for an attribute of a rule of some kind.
func (r *rewriter) translateAttribute(key string, value bzl.Expr, kind string) parts {
	switch {
	case attr.Terms(value) == nil || oneLine(value) == "[]":
		if key == "linkopts" || sorters[key] != nil {
			return nil
		}
	case key == "linkopts":
		r.warn(value, "linkopts = %s went to the device link, which takes no options here, and is dropped. linkopts is now the host link's.", oneLine(value))
		return nil
	case key == "target_compatible_with":
		var rest bzl.Expr
		for _, term := range slices.DeleteFunc(attr.Terms(value), func(term bzl.Expr) bool { return r.gpuConstraints[term] }) {
			rest = sum(rest, term)
		}
		if rest == nil {
			return nil
		}
		return parts{key: rest}
	case key == "host_linkopts" && !isLibrary(kind): // cc_binary has always read these
		return parts{"linkopts": value}
	case sorters[key] != nil:
		r.warnOfReach(key, value, kind)
		return r.distribute(value, sorting{sorter: sorters[key]})
	}
	return parts{key: value}
}

func isLibrary(kind string) bool { return kinds[kind] == "cuda_library" }

// warnOfReach tells of the attributes that keep their names and reach other code.
func (r *rewriter) warnOfReach(key string, value bzl.Expr, kind string) {
	if key == "defines" && isLibrary(kind) {
		r.warn(value, "defines now reaches the C++ rules that depend on this one too. Use local_defines for a macro that must not.")
	}
	if key == "host_copts" {
		bzl.Walk(value, func(x bzl.Expr, _ []bzl.Expr) {
			if preprocessorOption.MatchString(textOf(x)) {
				r.warn(x, "%s in host_copts no longer reaches device code. Move it to copts if that needs it.", textOf(x))
			}
		})
	}
}

func (r *rewriter) noteLinks() {
	bzl.Walk(r.file, func(x bzl.Expr, _ []bzl.Expr) {
		if call, ok := x.(*bzl.CallExpr); ok {
			kind := strings.TrimPrefix(bzl.NewRule(call).Kind(), "native.")
			if kind == "cc_binary" || kind == "cc_test" || kind == "cc_shared_library" {
				r.Links = append(r.Links, Note{lineOf(call), kind + " becomes offload" + strings.TrimPrefix(kind, "cc") + " if it reaches code with rdc"})
			}
		}
	})
}
