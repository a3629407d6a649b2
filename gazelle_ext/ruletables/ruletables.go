// Package ruletables evaluates the tables that Gazelle shares with the rules, in rules/private/tables.
package ruletables

import (
	"encoding/json"
	"fmt"

	starlarkjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"rules_offload/rules/private/tables"
)

// Suffix is one row of suffixes.bzl, which describes the fields.
type Suffix struct {
	Kind, Language string
	CCRules        bool `json:"cc_rules"`
	Claimed        bool
}

// Suffixes holds the row of each suffix, which has no dot.
var Suffixes = evaluate[map[string]Suffix]("suffixes.bzl", tables.Suffixes, "SUFFIXES")

// Pinned lists the versions of each toolkit that have a lock file, the default first.
var Pinned = evaluate[map[string][]string]("versions.bzl", tables.Versions, "PINNED")

// evaluate returns one global of a file. The text is part of the program, so a fault in it is no fault of a user's.
func evaluate[T any](file, source, global string) (table T) {
	check := func(err error) {
		if err != nil {
			panic(fmt.Sprintf("%s of rules/private/tables/%s: %v", global, file, err))
		}
	}
	thread := &starlark.Thread{}
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{}, thread, file, source, nil)
	check(err)
	globals["json"] = starlarkjson.Module
	encoded, err := starlark.EvalOptions(&syntax.FileOptions{}, thread, file, "json.encode("+global+")", globals)
	check(err)
	check(json.Unmarshal([]byte(encoded.(starlark.String)), &table))
	return table
}
