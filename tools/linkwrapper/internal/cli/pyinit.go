package cli

import (
	"fmt"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/pymodule"
)

const pyInitUsage = `-o OUT --input FILE --module NAME [--allow-undefined] [LIBRARY]...

Fails unless the shared library FILE exports the init function of the Python module NAME,
and each C++ symbol that it uses is defined by a LIBRARY that it links. OUT is an empty file.`

func runPyInit(j *job.Job, words []string) error {
	var output, input, module string
	var libraries []string
	var allowUndefined bool
	set := options(j, &libraries)
	set.Switch("--allow-undefined", &allowUndefined, true)
	set.Required("-o --output", &output)
	set.Required("--input", &input)
	set.Required("--module", &module)
	if err := set.Parse(words); err != nil {
		return err
	}
	data, err := j.Store.Open(input)
	if err == nil {
		err = pymodule.CheckInit(data, module)
	}
	if err == nil && !allowUndefined {
		j.Store.NoteInputs(libraries...)
		err = pymodule.CheckDefined(data, libraries)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}
	return j.OutputData(output, blob.Of(nil))
}
