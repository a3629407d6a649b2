package cli

import (
	"errors"
	"flag"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/prelude"
)

const preludeUsage = `--arch-list LIST (--source FILE --id ID --output OUT.h)... [OPTION]... -- HEADER...

Writes the header that each pass over a CUDA source includes first. Each HEADER is one that the library declares.

  --arch-list LIST    the value of __CUDA_ARCH_LIST__, such as 800,900, for the sources that can reach that macro
  --option WORD       a compiler option, which may include a header or name the macro
  --hide-from FOLDER  the toolkit's headers there do without the list`

func runPrelude(_ *job.Job, words []string) error {
	err := prelude.Main(words)
	if errors.Is(err, flag.ErrHelp) {
		return args.ErrHelp
	}
	return err
}
