package offload

import (
	"path"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/language/proto"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

const protoKind = "cc_proto_library"

// wrapProtos gives a cc_proto_library to each proto_library of Gazelle's proto language.
func (l *offloadLang) wrapProtos(d *folder, args language.GenerateArgs) (result language.GenerateResult) {
	if settings := proto.GetProtoConfig(args.Config); d.noProtos || settings == nil || !settings.Mode.ShouldGenerateRules() {
		return result
	}
	wrapper := func(protos *rule.Rule) *rule.Rule {
		d.changed, d.wrapsProtos = true, true
		return rule.NewRule(protoKind, strings.TrimSuffix(protos.Name(), "_proto")+"_cc_proto")
	}
	for _, protos := range args.OtherGen {
		if protos.Kind() != "proto_library" {
			continue
		}
		r := wrapper(protos)
		r.SetAttr("deps", []string{":" + protos.Name()})
		if args.File == nil || !args.File.HasDefaultVisibility() {
			r.SetAttr("visibility", []string{"//visibility:public"})
		}
		for _, name := range protos.AttrStrings("srcs") {
			l.protos[path.Join(d.Path, name)] = label.New("", d.Path, r.Name())
		}
		result.Gen = append(result.Gen, r)
	}
	for _, protos := range args.OtherEmpty {
		if protos.Kind() == "proto_library" {
			result.Empty = append(result.Empty, wrapper(protos))
		}
	}
	return result
}
