package conda

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// compareBuilds orders builds of one package from oldest to newest.
func compareBuilds(a, b Package) int {
	return cmp.Or(
		compareVersions(a.Version, b.Version),
		cmp.Compare(a.BuildNumber, b.BuildNumber),
		cmp.Compare(a.Timestamp, b.Timestamp),
		cmp.Compare(a.File, b.File),
	)
}

// Admits reports whether a build can be installed beside a version of another package. It reads the bounds >= and <.
func (p Package) Admits(name, version string) bool {
	for _, spec := range p.Depends {
		bounds, isOfName := strings.CutPrefix(spec, name+" ")
		if !isOfName {
			continue
		}
		for bound := range strings.SplitSeq(bounds, ",") {
			if least, found := strings.CutPrefix(bound, ">="); found && compareVersions(version, least) < 0 {
				return false
			}
			if limit, found := strings.CutPrefix(bound, "<"); found && compareVersions(version, limit) >= 0 {
				return false
			}
		}
	}
	return true
}

var versionPart = regexp.MustCompile(`[0-9]+|[a-z]+`)

// compareVersions orders dotted versions as conda does: a missing part is zero,
// and letters, which mark a pre-release, come before any number.
func compareVersions(a, b string) int {
	as, bs := versionPart.FindAllString(a, -1), versionPart.FindAllString(b, -1)
	for i := range max(len(as), len(bs)) {
		aNumber, aWord := part(as, i)
		bNumber, bWord := part(bs, i)
		if order := cmp.Or(cmp.Compare(aNumber, bNumber), cmp.Compare(aWord, bWord)); order != 0 {
			return order
		}
	}
	return 0
}

func part(parts []string, i int) (number int, word string) {
	if i >= len(parts) {
		return 0, ""
	}
	number, err := strconv.Atoi(parts[i])
	if err != nil {
		return -1, parts[i]
	}
	return number, ""
}
