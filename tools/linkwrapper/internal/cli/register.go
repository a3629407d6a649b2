package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/pack"
)

const registerUsage = `-o OUT.o [--source-out OUT.cc] [OPTION]... HOST_INPUT...

  -o OUT.o                    a host object that holds the linked images
  --source-out OUT.cc         for NVIDIA, code to compile with CUDA's headers and the folder of link.stub
  --openmp                    register OpenMP's images, of any kinds; --source-out is then plain C++
  --lazy ARCHIVE              a host input whose members count only if a link took them
  --input-label PATH=LABEL    the Bazel target that an input comes from
  --report FILE               what "link --report" wrote` + contentsUsage

func runRegister(j *job.Job, words []string) error {
	r := pack.Register{Labels: map[string]string{}}
	set := options(j, &r.Hosts)
	addContentsOptions(set, &r.Contents)
	set.Required("-o --output", &r.Output)
	set.String("--source-out", &r.SourceOutput)
	set.List("--lazy", &r.Lazy)
	set.List("--report", &r.Reports)
	addLabelOption(set, r.Labels)
	var openMP bool
	set.Switch("--openmp", &openMP, true)
	if err := set.Parse(words); err != nil {
		return err
	}
	if openMP {
		return r.RunOpenMP(j)
	}
	return r.Run(j)
}
