package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/gcov"
)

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
