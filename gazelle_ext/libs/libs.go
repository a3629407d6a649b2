// Package libs says who provides a header from outside the tree: a vendor library, or the system.
package libs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Library is one entry of the catalogue, and one target in @rules_offload//rules/libs.
// catalogue.bzl describes the fields.
type Library struct {
	Name, Toolkit, NeutralName string
	Headers, Deps, ImplicitIn  []string
	// Shared includes the stub.
	Shared []string
	// DeviceCode is set when its device functions come as relocatable code.
	DeviceCode, LastResort bool
	// Calls is nil when including a header is enough to need the library.
	Calls *regexp.Regexp
}

// Catalogue lists the vendor libraries. It is not safe for concurrent use.
type Catalogue struct {
	all      []*Library
	byHeader map[string][]*Library
	// whole is the catalogue from which MPI was left out, if it was.
	whole *Catalogue
}

// Load evaluates the text of catalogue.bzl.
func Load(source string) (*Catalogue, error) {
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{}, &starlark.Thread{}, "catalogue.bzl", source, nil)
	if err != nil {
		return nil, err
	}
	entries, ok := globals["LIBRARIES"].(*starlark.Dict)
	if !ok {
		return nil, fmt.Errorf("catalogue.bzl has no dict called LIBRARIES")
	}
	c := &Catalogue{byHeader: map[string][]*Library{}}
	for name, entry := range entries.Entries() {
		fields := map[string][]string{}
		if entry, ok := entry.(*starlark.Dict); ok {
			for key, value := range entry.Entries() {
				fields[text(key)] = texts(value)
			}
		}
		lib := &Library{
			Name:        text(name),
			Toolkit:     strings.Join(fields["toolkit"], ""),
			NeutralName: strings.Join(fields["neutral_name"], ""),
			Headers:     fields["headers"],
			Shared:      slices.DeleteFunc(append(fields["shared"], fields["stub"]...), func(name string) bool { return name == "" }),
			DeviceCode:  strings.Join(fields["device_archive"], "") != "",
			LastResort:  slices.Contains(fields["last_resort"], "True"),
			Deps:        fields["deps"],
			ImplicitIn:  fields["implicit_in"],
		}
		if len(lib.Headers) == 0 {
			return nil, fmt.Errorf("catalogue.bzl: %s has no headers", name)
		}
		if pattern := strings.Join(fields["call_pattern"], ""); pattern != "" {
			if lib.Calls, err = regexp.Compile("^(?:" + pattern + ")$"); err != nil {
				return nil, fmt.Errorf("catalogue.bzl: the call_pattern of %s: %w", name, err)
			}
		}
		c.all = append(c.all, lib)
	}
	return c, nil
}

func text(v starlark.Value) string {
	if s, ok := starlark.AsString(v); ok {
		return s
	}
	return v.String()
}

// texts reads a list of strings, or one string as a list of one.
func texts(v starlark.Value) (all []string) {
	list, ok := v.(*starlark.List)
	if !ok {
		return []string{text(v)}
	}
	for element := range list.Elements() {
		all = append(all, text(element))
	}
	return all
}

// Providers returns the libraries that have a header. There are several when both vendors have it,
// or when its library depends on what is called.
func (c *Catalogue) Providers(header string) []*Library {
	found, known := c.byHeader[header]
	if !known {
		for _, lib := range c.all {
			if slices.ContainsFunc(lib.Headers, func(glob string) bool { return doublestar.MatchUnvalidated(glob, header) }) {
				found = append(found, lib)
			}
		}
		c.byHeader[header] = found
	}
	return found
}

// Foremost is [Catalogue.Providers] for a header that is the vendor's unless the tree declares its own.
func (c *Catalogue) Foremost(header string) []*Library {
	if found := c.Providers(header); found != nil && !found[0].LastResort {
		return found
	}
	return nil
}

// Choose picks among the providers of a header, for code that prefers a toolkit and makes some calls.
// It returns nil when the code needs none of them.
func Choose(providers []*Library, toolkit string, calls []string) (best *Library) {
	bestScore := -1
	for _, lib := range providers {
		score := 0
		if lib.Toolkit == toolkit {
			score += 2
		}
		if lib.Calls != nil {
			if !slices.ContainsFunc(calls, lib.Calls.MatchString) {
				continue
			}
			score++
		}
		if score > bestScore {
			best, bestScore = lib, score
		}
	}
	return best
}
