package cli

import (
	"regexp"

	"rules_offload/tools/linkwrapper/internal/args"
	"rules_offload/tools/linkwrapper/internal/check"
	"rules_offload/tools/linkwrapper/internal/inspect"
	"rules_offload/tools/linkwrapper/internal/job"
	"rules_offload/tools/linkwrapper/internal/target"
)

const inspectUsage = `[--json] FILE...

A FILE is an object, an archive, a program, a shared library, a device image or a container of them.`

func runInspect(j *job.Job, words []string) error {
	var paths []string
	var asJSON bool
	set := options(j, &paths)
	set.Switch("--json", &asJSON, true)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(paths) == 0 {
		return args.Usagef("no file is given")
	}
	var all []inspect.Image
	for _, path := range paths {
		images, err := inspect.Read(j.Store, path)
		if err != nil {
			return err
		}
		if asJSON {
			all = append(all, images...)
		} else if err := inspect.WriteTable(j.Stdout, path, images); err != nil {
			return err
		}
	}
	if asJSON {
		return inspect.WriteJSON(j.Stdout, all)
	}
	return nil
}

const checkUsage = `[OPTION]... PROBE

PROBE is a program that is linked with rules/private/check/recorder.c.

  --arch TARGET       a target that must have an image
  --allow REGEXP      demangled names that may be missing or unregistered
  --narrowed ARCHIVE  the device archive of a library that is built for only some of the targets`

func runCheck(j *job.Job, words []string) error {
	var o check.Options
	var probes []string
	set := options(j, &probes)
	set.List("--narrowed", &o.Narrowed)
	set.Value("--arch", func(name string) error {
		t, err := target.Parse(name)
		o.Targets = append(o.Targets, t)
		return err
	})
	set.Value("--allow", func(text string) error {
		pattern, err := regexp.Compile(text)
		o.Allow = append(o.Allow, pattern)
		return err
	})
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(probes) != 1 {
		return args.Usagef("expected one probe, but %d are given", len(probes))
	}
	o.Probe = probes[0]
	return check.Run(j, o)
}
