package cli

import (
	"encoding/json"
	"fmt"
	"os"

	"rules_offload/internal/configure"
	"rules_offload/tools/linkwrapper/internal/blob"
	"rules_offload/tools/linkwrapper/internal/job"
)

const configureUsage = `-o OUT --template FILE --values FILE

Fills in a template, as CMake's configure_file does.

  --values FILE  a JSON object from the names of variables to their values`

func runConfigure(j *job.Job, words []string) error {
	var output, templatePath, valuesPath string
	set := options(j, nil)
	set.Required("-o --output", &output)
	set.Required("--template", &templatePath)
	set.Required("--values", &valuesPath)
	if err := set.Parse(words); err != nil {
		return err
	}
	j.Store.NoteInputs(templatePath, valuesPath)
	template, err := os.ReadFile(templatePath)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(valuesPath)
	if err != nil {
		return err
	}
	var values map[string]string
	if err := json.Unmarshal(text, &values); err != nil {
		return fmt.Errorf("%s: %w", valuesPath, err)
	}
	return j.OutputData(output, blob.Of([]byte(configure.Parse(string(template)).Fill(values))))
}
