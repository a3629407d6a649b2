package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/pack"
)

const embedUsage = `[-o OUT.o] [--raw-out FILE] [OPTION]...

  -o OUT.o                    a host object that holds the fatbin or bundle
  --raw-out FILE              the fatbin or bundle alone
  --symbol NAME               the hidden symbol that the object defines
  --cuid ID                   for HIP, the -cuid of the source, in place of --symbol
  --ptxas-option OPTION       for CUDA, an option with which the driver is to compile the PTX
  --source NAME               for CUDA, the source's name, for debuggers and profilers
  --rdc                       for CUDA, the images are relocatable
  --only-ptx                  with --rdc, pack only the PTX: the device link gets the other images in another way` + contentsUsage

func runEmbed(j *job.Job, words []string) error {
	var e pack.Embed
	set := options(j, nil)
	addContentsOptions(set, &e.Contents)
	set.String("-o --output", &e.Output)
	set.String("--raw-out", &e.RawOutput)
	set.String("--symbol", &e.Symbol)
	set.String("--cuid", &e.CUID)
	set.List("--ptxas-option", &e.PTXOptions)
	set.String("--source", &e.Source)
	set.Switch("--rdc", &e.RDC, true)
	set.Switch("--only-ptx", &e.OnlyPTX, true)
	if err := set.Parse(words); err != nil {
		return err
	}
	return e.Run(j)
}
