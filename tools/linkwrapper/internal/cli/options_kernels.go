package cli

import (
	"path"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/examining/occupancy"
	"rules_offload/tools/linkwrapper/internal/examining/report"
)

const choiceUsage = `
  --match REGEXP       only kernels whose demangled names match. One that starts with // or @ is for libraries' labels
  --exclude REGEXP     not these
  --arch PATTERN       only these GPUs: sm_90, "gfx*"
  --block-size N       work out occupancy for blocks of N threads, and not for each kernel's best size
  --manifest FILE      for the rules: the libraries and sources of the build, once for each FILE`

// reportInput is the options that say which kernels to read.
type reportInput struct {
	report.Choice
	manifests []string
	blockSize int64
}

func (in *reportInput) addOptions(set *args.Set) {
	set.List("--manifest", &in.manifests)
	set.Value("--match", addPattern(&in.Match))
	set.Value("--exclude", addPattern(&in.Exclude))
	set.Value("--block-size", between(&in.blockSize, 1, occupancy.MaxBlockSize))
	set.Value("--arch", func(pattern string) error {
		in.Archs = append(in.Archs, pattern)
		_, err := path.Match(pattern, "")
		return err
	})
}

func (in *reportInput) read(j *job.Job, paths []string) (*report.Report, error) {
	if len(in.manifests) > 0 && len(in.manifests) != len(paths) {
		return nil, args.Usagef("each file needs one --manifest, but there are %d and %d", len(paths), len(in.manifests))
	}
	files := make([]report.File, len(paths))
	for i, path := range paths {
		if files[i].Path = path; in.manifests != nil {
			files[i].Manifest = in.manifests[i]
		}
	}
	return report.Read(j, files, in.blockSize)
}
