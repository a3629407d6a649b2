package oldbuild

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/tree"
)

// move maps the paths of a build that ran elsewhere, as in a container or through a link, to the workspace.
type move struct{ from, to string }

// abs returns where a path is now. A relative one starts from dir, which has been moved.
func (m move) abs(dir, name string) string {
	if !filepath.IsAbs(name) {
		return filepath.Join(dir, name)
	}
	if name = filepath.Clean(name); m.from != "" && tree.Within(name, m.from) {
		return filepath.Join(m.to, name[len(m.from):])
	}
	return name
}

// findMove returns the move that puts most of some sources in the workspace.
func findMove(sources []string, root string) (move, error) {
	if len(sources) == 0 || slices.ContainsFunc(sources, func(name string) bool { return tree.Within(name, root) }) {
		return move{}, nil
	}
	votes, best := map[string]int{}, ""
	for _, name := range sources {
		for dir := filepath.Dir(name); len(dir) > 1; dir = filepath.Dir(dir) {
			if exists(root + strings.TrimPrefix(name, dir)) {
				if votes[dir]++; votes[dir] >= votes[best] {
					best = dir
				}
			}
		}
	}
	if 2*votes[best] < len(sources) {
		return move{}, fmt.Errorf("its sources, such as %s, are not in the workspace %s", sources[0], root)
	}
	return move{best, root}, nil
}
