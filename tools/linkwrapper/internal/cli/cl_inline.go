package cli

import (
	"errors"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/opencl"
)

const clInlineUsage = `-o OUT.cl (--source FILE [--option WORD]...)... [HEADER]...

Each WORD is a compiler option of the source before it. Only the HEADERs are inlined.`

func runCLInline(j *job.Job, words []string) error {
	var output string
	var sources []opencl.Source
	var headers []string
	set := options(j, &headers)
	set.Required("-o --output", &output)
	set.Value("--source", func(path string) error {
		sources = append(sources, opencl.Source{Path: path})
		return nil
	})
	set.Value("--option", func(word string) error {
		if len(sources) == 0 {
			return errors.New("it must follow a --source")
		}
		last := &sources[len(sources)-1]
		last.Options = append(last.Options, word)
		return nil
	})
	if err := set.Parse(words); err != nil {
		return err
	}
	text, err := opencl.Inline(sources, headers)
	if err != nil {
		return err
	}
	return j.OutputData(output, blob.Of(text))
}
