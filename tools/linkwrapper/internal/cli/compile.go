package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/clangopts"
	"rules_offload/tools/linkwrapper/internal/compiling/gcov"
	"rules_offload/tools/linkwrapper/internal/compiling/sourcefolder"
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

const gcnoUsage = `--gcc PATH --notes IN.gcno -o OUT.gcno

Rewrites clang's coverage notes for the gcov that belongs to a GCC.`

func runGCNO(j *job.Job, words []string) error {
	var gcc, input, output string
	set := options(j, nil)
	set.Required("--gcc", &gcc)
	set.Required("--notes", &input)
	set.Required("-o --output", &output)
	if err := set.Parse(words); err != nil {
		return err
	}
	var version strings.Builder
	cmd := j.Command(gcc, "-dumpfullversion")
	cmd.Stdout = &version
	if messages, err := j.Run(cmd); err != nil {
		return job.Failure(err, messages)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version.String(), "%d.%d", &major, &minor); err != nil {
		return errors.New(gcc + " does not give its version as GCC does")
	}
	j.Store.NoteInputs(input)
	notes, err := os.ReadFile(input)
	if err != nil {
		return err
	}
	if notes, err = gcov.Convert(notes, major, minor); err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}
	return j.OutputData(output, blob.Of(notes))
}

const dealUsage = `--folder FOLDER [--source SUFFIX]... [--header SUFFIX]... OUT...

Makes each OUT include one source of the folder. Those that are left over are empty.`

func runDeal(j *job.Job, words []string) error {
	var dir string
	var outputs []string
	var suffixes sourcefolder.Suffixes
	set := options(j, &outputs)
	set.Required("--folder", &dir)
	set.List("--source", &suffixes.Sources)
	set.List("--header", &suffixes.Headers)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(outputs) == 0 {
		return args.Usagef("no output is given")
	}
	texts, err := sourcefolder.Deal(dir, suffixes, len(outputs))
	for i := 0; err == nil && i < len(texts); i++ {
		err = j.OutputData(outputs[i], blob.Of([]byte(texts[i])))
	}
	return err
}
