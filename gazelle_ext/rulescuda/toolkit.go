package rulescuda

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/ruletables"
)

// pinnedVersions lists the versions of CUDA that have a lock file, the default first.
var pinnedVersions = ruletables.Pinned["cuda"]

// toolkitChoice is the counterpart of the calls that set up rules_cuda's toolkit.
type toolkitChoice struct {
	// key and value are the attribute for offload.cuda, if any is needed. value may have several lines.
	key, value string
	// remarks says how the result differs.
	remarks []string
}

// chooseToolkit reads the tags of rules_cuda's extension, or the calls of its macros for a WORKSPACE file.
// Both name their attributes alike.
func chooseToolkit(calls []*bzl.CallExpr) (c toolkitChoice) {
	var archives, versions []string
	for _, call := range calls {
		rule := bzl.NewRule(call)
		switch path, version := rule.Attr("toolkit_path"), rule.AttrString("version"); {
		case path != nil && oneLine(path) != `""`:
			return toolkitChoice{key: "path", value: oneLine(path)}
		case strings.HasSuffix(rule.Kind(), "component"):
			url := append(rule.AttrStrings("urls"), rule.AttrString("url"))[0]
			archives = append(archives, fmt.Sprintf("    %q: %q,\n", url, checksum(rule)))
			if url == "" || checksum(rule) == "" {
				c.remarks = []string{"Fill in the URLs and SHA-256 sums that are empty."}
			}
		case version != "":
			numbers := strings.Split(version, ".")
			versions = append(versions, strings.Join(numbers[:min(2, len(numbers))], "."))
		}
	}
	if archives != nil {
		c.key, c.value = "archives", "{\n"+strings.Join(archives, "")+"}"
		return c
	}
	if versions == nil {
		c.remarks = []string{fmt.Sprintf("The pinned CUDA %s is used, and CUDA_PATH is not read. docs/toolkits.md shows how to name an installed one.", pinnedVersions[0])}
		return c
	}
	major, _, _ := strings.Cut(versions[0], ".")
	nearest := pinnedVersions[max(0, slices.IndexFunc(pinnedVersions, func(pinned string) bool { return strings.HasPrefix(pinned, major+".") }))]
	if slices.Contains(pinnedVersions, versions[0]) {
		nearest = versions[0]
	}
	if others := slices.DeleteFunc(versions, func(version string) bool { return version == nearest }); len(others) > 0 {
		c.remarks = []string{fmt.Sprintf("One pinned version takes the place of CUDA %s. For another, give manifest, path or archives.", strings.Join(slices.Compact(others), " and "))}
	}
	c.key, c.value = "version", fmt.Sprintf("%q", nearest)
	return c
}

// checksum returns the SHA-256 sum of a download in hexadecimal, or "".
func checksum(download *bzl.Rule) string {
	if encoded, ok := strings.CutPrefix(download.AttrString("integrity"), "sha256-"); ok {
		if sum, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return hex.EncodeToString(sum)
		}
	}
	return download.AttrString("sha256")
}

func (c toolkitChoice) comments() (lines []string) {
	for _, remark := range c.remarks {
		lines = append(lines, "# "+remark)
	}
	return lines
}
