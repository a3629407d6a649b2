package offload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/merger"
	"github.com/bazelbuild/bazel-gazelle/rule"
	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/plan/existing"
)

// Kinds lists no attribute of the compiling rules as mergeable, because the extension edits those itself.
func (*offloadLang) Kinds() map[string]rule.KindInfo {
	all := map[string]rule.KindInfo{protoKind: {
		MatchAttrs: []string{"deps"}, NonEmptyAttrs: map[string]bool{"deps": true}, MergeableAttrs: map[string]bool{"deps": true},
	}}
	for name := range existing.Kinds {
		all[name] = rule.KindInfo{}
	}
	return all
}

// ApparentLoads leaves the loads to Gazelle only when [folder.fixLoads] would not get to see new files.
func (l *offloadLang) ApparentLoads(apparent func(string) string) []rule.LoadInfo {
	if l.options.indexes {
		return nil
	}
	return knownLoads(apparent)
}

func knownLoads(apparent func(string) string) []rule.LoadInfo {
	repo := "@" + apparentName(apparent, "rules_offload")
	plain := rule.LoadInfo{Name: "@" + apparentName(apparent, "rules_cc") + "//cc:defs.bzl"}
	if apparent("rules_offload") != "" && apparent("rules_cc") == "" { // the module cannot see rules_cc, but it can see us
		plain.Name = repo + "//gazelle_ext:cc.bzl"
	}
	ours := rule.LoadInfo{Name: repo + "//rules:defs.bzl", Symbols: []string{"configure_file"}}
	for _, name := range slices.Sorted(maps.Keys(existing.Kinds)) {
		if existing.Kinds[name].IsPlain() {
			plain.Symbols = append(plain.Symbols, name)
		} else {
			ours.Symbols = append(ours.Symbols, name)
		}
	}
	protos := "@" + cmp.Or(apparent("protobuf"), "com_google_protobuf") + "//bazel:cc_proto_library.bzl"
	return []rule.LoadInfo{plain, {Name: protos, Symbols: []string{protoKind}}, ours}
}

// fixLoads loads the kinds that d's BUILD file calls, and unloads those that it no longer names. Gazelle
// alone would also unload or move a symbol that is used in a way it does not recognise.
func (d *folder) fixLoads() {
	if !d.changed {
		return
	}
	f := d.output
	f.Sync()
	named, loaded := map[string]bool{}, map[string]bool{}
	for _, stmt := range f.File.Stmt {
		if _, isLoad := stmt.(*bzl.LoadStmt); !isLoad {
			bzl.Walk(stmt, func(x bzl.Expr, _ []bzl.Expr) {
				if name, ok := x.(*bzl.Ident); ok {
					named[name.Name] = true
				}
			})
		}
		if assign, ok := stmt.(*bzl.AssignExpr); ok {
			loaded[bzl.FormatString(assign.LHS)] = true
		}
	}
	for _, load := range f.Loads {
		for _, name := range load.Symbols() {
			loaded[name] = true
		}
	}
	loads := knownLoads(d.config.ModuleToApparentName)
	for _, from := range slices.Sorted(maps.Keys(d.config.KindMap)) {
		if mapped := d.config.KindMap[from]; named[mapped.KindName] && !loaded[mapped.KindName] {
			loads = append(loads, rule.LoadInfo{Name: mapped.KindLoad, Symbols: []string{mapped.KindName}})
		}
	}
	for i := range loads {
		loads[i].Symbols = slices.DeleteFunc(loads[i].Symbols, func(name string) bool {
			return named[name] == loaded[name] || name == protoKind && !d.wrapsProtos
		})
	}
	if loads = slices.DeleteFunc(loads, func(load rule.LoadInfo) bool { return len(load.Symbols) == 0 }); len(loads) > 0 {
		merger.FixLoads(f, loads)
	}
}

// unwrap undoes alias_kind and map_kind.
func (d *folder) unwrap(kind string) (base string, aliased bool) {
	c := d.config
	base, aliased = cmp.Or(c.AliasMap[kind], kind), c.AliasMap[kind] != ""
	for range c.KindMap { // mappings chain, and may loop
		if _, known := existing.Kinds[base]; known {
			break
		}
		for _, from := range slices.Sorted(maps.Keys(c.KindMap)) {
			if c.KindMap[from].KindName == base {
				base = from
				break
			}
		}
	}
	return base, aliased
}
