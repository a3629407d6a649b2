package evaluate

import "strings"

// Match reports whether a pattern of glob() matches a path, with no regard for subpackages.
func Match(pattern, path string) bool { return matchPath(strings.Split(pattern, "/"), path) }

// matchPath reports whether the segments of a pattern match a path. The path "" has no segments.
func matchPath(segments []string, path string) bool {
	// After a mismatch, the last "**" takes one more segment of the path.
	var afterStars []string
	var resume string
	hasStars := false
	for {
		first, rest, _ := strings.Cut(path, "/")
		switch {
		case len(segments) > 0 && segments[0] == "**":
			segments = segments[1:]
			afterStars, resume, hasStars = segments, path, true
		case path == "":
			return len(segments) == 0
		case len(segments) > 0 && matchSegment(segments[0], first):
			segments, path = segments[1:], rest
		case hasStars:
			_, resume, _ = strings.Cut(resume, "/")
			segments, path = afterStars, resume
		default:
			return false
		}
	}
}

// matchSegment reports whether one segment of a pattern matches a name. A hidden name is matched by
// "*" and "**", but by no other pattern that does not itself start with a dot.
func matchSegment(pattern, name string) bool {
	if pattern == "*" || pattern == "**" {
		return true
	}
	prefix, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return prefix == name
	}
	if !strings.HasPrefix(name, prefix) || prefix == "" && strings.HasPrefix(name, ".") {
		return false
	}
	name = name[len(prefix):]
	for {
		var middle string
		if middle, pattern, hasStar = strings.Cut(pattern, "*"); !hasStar {
			return strings.HasSuffix(name, middle)
		}
		var found bool
		if _, name, found = strings.Cut(name, middle); !found {
			return false
		}
	}
}
