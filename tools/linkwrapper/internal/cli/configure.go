package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"rules_offload/internal/configure"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
)

const configureUsage = `-o OUT --template FILE --values FILE [--exact]

Fills in a template, as CMake's configure_file does.

  --values FILE  a JSON object from the names of variables to their values
  --exact        fails unless those are just the template's variables`

func runConfigure(j *job.Job, words []string) error {
	var output, templatePath, valuesPath string
	var exact bool
	set := options(j, nil)
	set.Required("-o --output", &output)
	set.Required("--template", &templatePath)
	set.Required("--values", &valuesPath)
	set.Switch("--exact", &exact, true)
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
	parsed := configure.Parse(string(template))
	used, given := slices.Sorted(maps.Keys(parsed.Variables())), slices.Sorted(maps.Keys(values))
	if exact && !slices.Equal(used, given) {
		return fmt.Errorf("%s has the variables %s, but the parameters are %s. Make them the same", templatePath, used, given)
	}
	return j.OutputData(output, blob.Of([]byte(parsed.Fill(values))))
}
