package cli

import (
	"cmp"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/examining/inspect"
	"rules_offload/tools/linkwrapper/internal/examining/report"
)

const inspectUsage = `[--json] [OPTION]... FILE...

A FILE is an object, an archive, a program, a shared library, a device image or a container of them.
` + kernelsUsage

func runInspect(j *job.Job, words []string) error {
	var paths []string
	var asJSON bool
	set := options(j, &paths)
	set.Switch("--json", &asJSON, true)
	var kernels kernelOptions
	kernels.addOptions(set)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(paths) == 0 {
		return args.Usagef("no file is given")
	}
	if kernels.given() {
		return kernels.run(j, paths, asJSON)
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

const kernelsUsage = `
These options report on each kernel, and a FILE may then also be the JSON of such a report:

  --kernels            print registers, spills, stack, shared and constant memory, code size and occupancy
  --html OUT           write that as a web page. --table-out and --json-out write the other forms
  --compare OLD        print what grew since the build OLD. May be repeated, for a build of several files
  --sort FIGURE        the worst first: registers, spills, stack, shared, constant, code or occupancy
  --top N              at most N rows in the table` + choiceUsage

// kernelOptions is the options of inspect's report on each kernel.
type kernelOptions struct {
	reportInput
	print             bool
	table, json, page string
	old               []string
	sortBy            *report.Column
	top               int64
}

func (o *kernelOptions) addOptions(set *args.Set) {
	o.reportInput.addOptions(set)
	set.Switch("--kernels", &o.print, true)
	set.String("--html", &o.page)
	set.String("--table-out", &o.table)
	set.String("--json-out", &o.json)
	set.List("--compare", &o.old)
	set.Value("--top", between(&o.top, 1, 1<<30))
	set.Value("--sort", func(name string) error {
		column, err := report.ColumnNamed(name)
		o.sortBy = &column
		return err
	})
}

func (o *kernelOptions) writesFiles() bool { return cmp.Or(o.table, o.json, o.page) != "" }

func (o *kernelOptions) given() bool {
	return o.print || o.writesFiles() || o.sortBy != nil || o.top+o.blockSize > 0 || len(o.old)+len(o.manifests)+len(o.Match)+len(o.Exclude)+len(o.Archs) > 0
}

func (o *kernelOptions) run(j *job.Job, paths []string, asJSON bool) error {
	if asJSON && o.old != nil {
		return args.Usagef("--compare prints a table, and takes no --json")
	}
	r, err := o.read(j, paths)
	if err != nil {
		return err
	}
	if err := r.Keep(o.Choice); err != nil {
		return err
	}
	if o.sortBy != nil {
		r.SortBy(*o.sortBy)
	}
	writeTable := func(w io.Writer) error { return r.WriteTable(w, int(o.top)) }
	for _, output := range []struct {
		path  string
		write func(io.Writer) error
	}{{o.table, writeTable}, {o.json, r.WriteJSON}, {o.page, r.WritePage}} {
		if output.path == "" {
			continue
		}
		if err := j.Output(output.path, output.write); err != nil {
			return err
		}
	}
	switch {
	case o.old != nil:
		old, err := (&reportInput{blockSize: o.blockSize}).read(j, o.old)
		if err != nil {
			return err
		}
		old.Narrow(o.Choice)
		return r.WriteGrowth(j.Stdout, old, int(o.top))
	case asJSON:
		return r.WriteJSON(j.Stdout)
	case o.print || !o.writesFiles():
		return writeTable(j.Stdout)
	}
	return nil
}
