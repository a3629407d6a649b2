package cli

import (
	"cmp"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/examining/check"
	"rules_offload/tools/linkwrapper/internal/shipping/install"
)

const checkUsage = `[OPTION]... FILE

FILE is a program or a shared library. It is read, and not run.

  --arch ARCHS        architectures that must have an image, in every module for their kind of GPU: sm_80,sm_90 or "8.0;9.0a+PTX"
  --allow REGEXP      demangled names that may be missing or unregistered
  --narrowed ARCHIVE  the device archive of a library that is built for only some of the architectures
  --may-be-empty      pass a file that has no device code, or is not a program for x86-64 or AArch64

For the rules:

  --manifest FILE     the architectures, libraries and sources of the build
  --installed FOLDER  check the copy of FILE that the verb tree put there
  --report FILE       write the summary there
  --keep-going        write a failure there too, and exit with status 0`

func runCheck(j *job.Job, words []string) error {
	var o check.Options
	var files []string
	var report, installed string
	var keepGoing bool
	set := options(j, &files)
	set.List("--narrowed", &o.Narrowed)
	set.String("--manifest", &o.Manifest)
	set.String("--report", &report)
	set.String("--installed", &installed)
	set.Switch("--may-be-empty", &o.MayBeEmpty, true)
	set.Switch("--keep-going", &keepGoing, true)
	set.Value("--arch", func(list string) error {
		archs, err := gpu.ParseList(list)
		o.Archs = append(o.Archs, archs...)
		return err
	})
	set.Value("--allow", addPattern(&o.Allow))
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(files) != 1 {
		return args.Usagef("expected one file, but %d are given", len(files))
	}
	if keepGoing && report == "" {
		return args.Usagef("--keep-going needs --report")
	}
	o.File = files[0]
	if installed != "" {
		var err error
		if o.File, err = install.InstalledCopy(j, o.File, installed); err != nil {
			return err
		}
	}
	verdict, err := check.Run(j, o)
	switch {
	case err != nil && !keepGoing:
		if label := j.Label; label != "" {
			j.Label = "" // Main leaves out a label that the details have too
			return fmt.Errorf("%s: %w", label, err)
		}
		return err
	case err != nil:
		verdict = fmt.Sprintf("%s: %v\n", cmp.Or(j.Label, o.File), err)
	case report == "":
		_, err = io.WriteString(j.Stdout, verdict)
		return err
	}
	return j.OutputData(report, blob.Of([]byte(verdict)))
}
