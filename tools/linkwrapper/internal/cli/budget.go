package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/examining/report"
)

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
