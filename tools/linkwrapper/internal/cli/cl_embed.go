package cli

import (
	"errors"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/opencl"
)

const clEmbedUsage = `-o OUT.c --header FILE --variable NAME [OPTION]...

  --spirv FILE, --source FILE, --binary ARCH=FILE  the forms of the program
  --options TEXT                                   what the host gives clBuildProgram`

func runCLEmbed(j *job.Job, words []string) error {
	var e opencl.Embed
	var output string
	set := options(j, nil)
	set.Required("-o --output", &output)
	set.Required("--header", &e.Header)
	set.Required("--variable", &e.Variable)
	set.String("--options", &e.Options)
	set.String("--spirv", &e.SPIRV)
	set.String("--source", &e.Source)
	set.Value("--binary", func(value string) error {
		name, path, found := strings.Cut(value, "=")
		if !found {
			return errors.New("expected ARCH=FILE")
		}
		e.Binaries = append(e.Binaries, opencl.Binary{Arch: name, Path: path})
		return nil
	})
	if err := set.Parse(words); err != nil {
		return err
	}
	text, err := e.Text()
	if err != nil {
		return err
	}
	return j.OutputData(output, blob.Of(text))
}
