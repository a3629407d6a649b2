package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
)

// options returns a Set with the option that all verbs share. Other words are added to positional.
func options(j *job.Job, positional *[]string) *args.Set {
	set := new(args.Set)
	set.String("--label", &j.Label)
	if positional != nil {
		set.Positional = func(word string) { *positional = append(*positional, word) }
	}
	return set
}

// parseGPU reads the name of an NVIDIA or AMD architecture.
func parseGPU(name string) (gpu.Arch, error) {
	arch, err := gpu.Parse(name)
	if err == nil && arch.Vendor() == "" {
		err = fmt.Errorf("%s is not an NVIDIA or AMD architecture", arch)
	}
	if err == nil {
		err = arch.CheckFeatures()
	}
	if err != nil {
		return arch, args.Usagef("%w", err)
	}
	return arch, nil
}

func addLabelOption(set *args.Set, labels map[string]string) {
	set.Value("--input-label", func(value string) error {
		path, label, found := cutLabel(value)
		if !found {
			return errors.New("expected PATH=LABEL")
		}
		labels[path] = label
		return nil
	})
}

// cutLabel splits PATH=LABEL, either half of which may hold an equals sign.
func cutLabel(value string) (path, label string, found bool) {
	for _, start := range []string{"=@", "=//", "="} {
		if i := strings.Index(value, start); i >= 0 {
			return value[:i], value[i+1:], true
		}
	}
	return "", "", false
}

// parseDevice is parseGPU, but also takes cpu, which only OpenMP offloads to.
func parseDevice(name string) (gpu.Arch, error) {
	if name == "cpu" {
		return gpu.Parse(name)
	}
	return parseGPU(name)
}

func oneOf[T ~string](p *T, choices ...T) func(string) error {
	return func(value string) error {
		if *p = T(value); !slices.Contains(choices, *p) {
			return fmt.Errorf("%q is not one of %v", value, choices)
		}
		return nil
	}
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
