package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/clangopts"
)

const fitUsage = `--clang PATH --compiler PATH --language c|c++ --host OUT [--mode OPTION]... [--device OUT [--mode OPTION]...]... -- OPTION...

Writes a response file for each of clang's passes, without the options of the C++ toolchain that the pass cannot use.

  --compiler PATH       the C++ toolchain's
  --mode OPTION         an option that chooses the language and the half, for the pass named last
  --host-option OPTION  an option for the host's pass alone`

func runFit(j *job.Job, words []string) error {
	var f clangopts.Fit
	set := options(j, &f.Both)
	set.Required("--clang", &f.Clang)
	set.Required("--compiler", &f.Compiler)
	set.Required("--language", &f.Language)
	set.Required("--host", &f.Host.Output)
	set.List("--host-option", &f.HostOnly)
	pass := &f.Host
	set.Value("--device", func(output string) error {
		f.Devices = append(f.Devices, clangopts.Pass{Output: output})
		pass = &f.Devices[len(f.Devices)-1]
		return nil
	})
	set.Value("--mode", func(option string) error { pass.Mode = append(pass.Mode, option); return nil })
	if err := set.Parse(words); err != nil {
		return err
	}
	return f.Run(j)
}
