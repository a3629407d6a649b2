package sources

import (
	"fmt"
	"path"
	"strings"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/tree"
)

// Explain describes an include that nothing provides. cure is the same for all that one edit would mend.
func (r *Reader) Explain(inc *Include) (message, cure string) {
	if template := r.Template(inc); template != nil {
		return r.explainTemplate(template, inc), template.Path
	}
	message = fmt.Sprintf("%s: nothing provides %s. ", inc.Place(), inc)
	name := path.Clean(inc.Path)
	resolveIt := fmt.Sprintf("# gazelle:resolve cc %s //PACKAGE:TARGET", name)
	if header := inc.Header(); header != "" {
		return message + fmt.Sprintf("%s is in no library. List it in the hdrs of one, or add:\n\t%s", header, resolveIt), header
	}
	if inc.Proto != "" {
		return message + fmt.Sprintf("Give %s a cc_proto_library, or add:\n\t%s", inc.Proto, resolveIt), inc.Proto
	}
	if f := r.Namesake(inc); f != nil {
		root := strings.TrimSuffix(f.Path, "/"+name)
		if hidden := r.HiddenBy(root); hidden != "" {
			return message + fmt.Sprintf("To use %s, include it by that path. As an include folder, %s would hide <%s>.", f.Path, root, hidden), root
		}
		cure = "# gazelle:offload_include_root " + root
		return message + fmt.Sprintf("To use %s, add this to the BUILD file at the root:\n\t%s", f.Path, cure), cure
	}
	message += "Name its target in a BUILD file here or above:\n\t" + resolveIt
	if r.Catalogue.LacksMPI(name) {
		return message + "\n" + libs.MPICure, libs.MPICure
	}
	if cure, _, _ = strings.Cut(name, "/"); inc.MissingModule != "" {
		cure = fmt.Sprintf("bazel_dep(name = %q)", inc.MissingModule)
		message += "\nor, if it is the header of that module, add this to MODULE.bazel, with a version:\n\t" + cure
	}
	return message, cure
}

// Namesake returns the nearest file that an include would find with one more include folder, or nil.
func (r *Reader) Namesake(inc *Include) *tree.File {
	var others []*tree.File
	for _, p := range r.undeclaredProviders(path.Clean(inc.Path)) {
		if p.file != inc.From {
			others = append(others, p.file)
		}
	}
	return tree.Nearest(others, inc.From.Folder.Path)
}
