package install

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"
)

//go:embed config.cmake.in
var configText string

var config = template.Must(template.New("").Funcs(template.FuncMap{"quoted": quoted, "text": element, "base": path.Base}).Parse(configText))

var (
	// quoted escapes a user's text for a quoted argument.
	quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace
	// element does so for one element of a property's list, in which generator expressions are read.
	element = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$<", "$<1:$><", "$", `\$`, ";", `\;`, ">", "$<ANGLE-R>", ",", "$<COMMA>").Replace
)

// A node is the imported target of one part.
type node struct {
	part
	Target string
	// Needs are the nodes that the link must have after it.
	Needs []*node
}

// Libraries and Options divide the flags into those that belong after the archives and the others, which CMake is to keep together.
func (n *node) Libraries() []string { return slices.DeleteFunc(slices.Clone(n.Flags), isOption) }

func (n *node) Options() string {
	var words []string
	for _, flag := range n.Flags {
		if isOption(flag) {
			words = append(words, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(flag)+`"`)
		}
	}
	return strings.Join(words, " ")
}

func isOption(flag string) bool {
	return !strings.HasPrefix(flag, "-l") && !(path.IsAbs(flag) && (strings.HasSuffix(flag, ".a") || strings.Contains(flag, ".so")))
}

// Link is the node as an element of INTERFACE_LINK_LIBRARIES.
func (n *node) Link() string {
	if n.Archive != nil && n.Archive.Whole {
		return "$<LINK_LIBRARY:WHOLE_ARCHIVE," + n.Target + ">"
	}
	return n.Target
}

// graph turns each library's list of parts into dependencies, so that CMake orders the parts of several libraries rightly and links each once.
// A part needs those that follow it in every list that has it.
func graph(name string, libraries []imported) (nodes []*node, tops [][]*node) {
	byKey, after := map[string]*node{}, map[*node][]*node{}
	lists := make([][]*node, len(libraries))
	for i, library := range libraries {
		for _, p := range library.parts {
			if byKey[p.key()] == nil {
				byKey[p.key()] = &node{part: p, Target: fmt.Sprintf("%s::part.%d", name, len(nodes))}
				nodes = append(nodes, byKey[p.key()])
			}
			lists[i] = append(lists[i], byKey[p.key()])
		}
		place := map[*node]int{}
		for at, n := range lists[i] {
			place[n] = at
		}
		for at, n := range lists[i] {
			if _, met := after[n]; !met {
				after[n] = slices.Clone(lists[i][at+1:])
			}
			after[n] = slices.DeleteFunc(after[n], func(other *node) bool { return place[other] <= at })
		}
	}
	direct := func(all []*node) (kept []*node) {
		implied := map[*node]bool{}
		for _, n := range all {
			if !implied[n] {
				kept = append(kept, n)
				for _, below := range after[n] {
					implied[below] = true
				}
			}
		}
		return kept
	}
	for _, n := range nodes {
		n.Needs = direct(after[n])
	}
	for _, list := range lists {
		tops = append(tops, direct(list))
	}
	return nodes, tops
}

// runPathsIn lists the machine's folders that linkopts have a program search, as those of MPI do.
func runPathsIn(nodes []*node) (folders []string) {
	for _, n := range nodes {
		for _, flag := range n.Flags {
			if folder, found := strings.CutPrefix(flag, "-Wl,-rpath,"); found && path.IsAbs(folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func (t *tree) addCMakePackage(libraries []imported) error {
	if len(libraries) == 0 {
		return nil
	}
	type target struct {
		imported
		Needs []*node
	}
	nodes, tops := graph(t.Name, libraries)
	var targets []target
	for i, library := range libraries {
		// CMake refuses an include folder that does not exist.
		library.Includes = slices.DeleteFunc(slices.Clone(library.Includes), func(folder string) bool {
			for name := range t.files {
				if strings.HasPrefix(name, folder+"/") {
					return false
				}
			}
			return true
		})
		targets = append(targets, target{library, tops[i]})
	}
	var text strings.Builder
	err := config.Execute(&text, map[string]any{
		"Name": t.Name, "Targets": targets, "Nodes": nodes,
		"CUDA": commonArchitectures(nodes, "CUDA"), "HIP": commonArchitectures(nodes, "HIP"),
		"Hints":    runPathsIn(nodes),
		"Searches": slices.ContainsFunc(nodes, func(n *node) bool { return n.Elsewhere != "" }),
		"HasLib":   t.hasLibraries(libFolder), "HasCxx": t.hasLibraries(cxxFolder),
	})
	if err != nil {
		return err
	}
	return t.addText(path.Join("lib/cmake", t.Name, t.Name+"Config.cmake"), text.String())
}
