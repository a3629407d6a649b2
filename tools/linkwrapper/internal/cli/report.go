package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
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

func addPattern(patterns *[]*regexp.Regexp) func(string) error {
	return func(text string) error {
		pattern, err := regexp.Compile(text)
		*patterns = append(*patterns, pattern)
		return err
	}
}

func between(p *int64, least, most int64) func(string) error {
	return func(text string) (err error) {
		if *p, err = strconv.ParseInt(text, 10, 64); err != nil || *p < least || *p > most {
			return fmt.Errorf("%q is not a number from %d to %d", text, least, most)
		}
		return nil
	}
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

const budgetUsage = `(--max FIGURE=N | --min occupancy=PERCENT)... [OPTION]... FILE...

Fails if a kernel is past a bound, if a bounded figure is not known, or if a pattern picks no kernel.
A FIGURE is registers, spills, stack, shared, constant or code. A FILE is anything that "inspect --kernels" reads.

  --allow-unknown      list the figures that are not known, and do not fail on them` + choiceUsage + `
  --report FILE        for the rules: write the verdict there, and exit with status 0 even if it is a failure`

func runBudget(j *job.Job, words []string) error {
	var in reportInput
	var budget report.Budget
	var paths []string
	var output string
	set := options(j, &paths)
	in.addOptions(set)
	set.String("--report", &output)
	set.Switch("--allow-unknown", &budget.AllowUnknown, true)
	set.Value("--max", addBound(&budget.Bounds, false))
	set.Value("--min", addBound(&budget.Bounds, true))
	switch err := set.Parse(words); {
	case err != nil:
		return err
	case len(paths) == 0:
		return args.Usagef("no file is given")
	case len(budget.Bounds) == 0:
		return args.Usagef("no bound is given: add --max or --min")
	}
	r, err := in.read(j, paths)
	if err != nil {
		return err
	}
	budget.Choice = in.Choice
	verdict, err := r.Hold(budget)
	if output == "" {
		_, written := io.WriteString(j.Stdout, verdict)
		return cmp.Or(err, written)
	}
	if err != nil {
		verdict = fmt.Sprintf("failed: %v\n", err)
	}
	return j.OutputData(output, blob.Of([]byte(verdict)))
}

func addBound(bounds *[]report.Bound, least bool) func(string) error {
	return func(text string) (err error) {
		name, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("expected FIGURE=NUMBER")
		}
		var b report.Bound
		if b.Column, err = report.ColumnNamed(name); err != nil {
			return err
		}
		if b.MoreIsBetter != least {
			return errors.New("occupancy takes --min, and the other figures --max")
		}
		most := int64(1 << 40)
		if least {
			most = 100
		}
		err = between(&b.Value, 0, most)(value)
		*bounds = append(*bounds, b)
		return err
	}
}
