// Package check proves, without a GPU, that what a program's host code registers and what its device images hold agree.
package check

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/image"
	"rules_offload/tools/linkwrapper/internal/input"
	"rules_offload/tools/linkwrapper/internal/job"
	"rules_offload/tools/linkwrapper/internal/symbol"
	"rules_offload/tools/linkwrapper/internal/target"
)

// Options describes a check.
type Options struct {
	Probe    string
	Targets  []target.Target  // each must have an image
	Allow    []*regexp.Regexp // demangled names that may disagree
	Narrowed []string         // device archives of libraries built for only some of the targets
}

// maxProblems bounds the report, since one wrong ID makes every name of a source disagree.
const maxProblems = 40

type checker struct {
	Options
	job      *job.Job
	narrowed narrowed

	problems                   []string
	missing, unregistered      bool // whether there are problems of each kind
	found                      []target.Target
	kernels, variables, images int
}

// Run returns an error that lists every disagreement, or prints a summary.
func Run(j *job.Job, o Options) error {
	c := checker{Options: o, job: j}
	if err := c.readNarrowed(); err != nil {
		return err
	}
	modules, err := runProbe(j, o.Probe)
	if err != nil {
		return err
	}
	for _, m := range modules {
		if err := c.checkModule(m); err != nil {
			return fmt.Errorf("%s: %w", o.Probe, err)
		}
	}
	if c.kernels+c.variables == 0 && len(c.problems) == 0 {
		return errors.New("the program registers no kernel and no variable\n  Its GPU code is not linked in, or a device link waits for a host object that is not")
	}
	for _, t := range o.Targets {
		if t.Kind != target.SPIRV && !slices.Contains(c.found, t.Output()) {
			c.problems = append(c.problems, fmt.Sprintf("there is no image for %s, only for %s", t.Output(), names(c.found)))
		}
	}
	if len(c.problems) > 0 {
		return c.failure()
	}
	_, err = fmt.Fprintf(j.Stdout, "host and device agree: kernels %d, variables %d, images %d, targets %s\n", c.kernels, c.variables, c.images, names(c.found))
	return err
}

func (c *checker) checkModule(m *module) error {
	runtime, ptxTargets, err := m.survey()
	if err != nil {
		return err
	}
	if len(c.Targets) > 0 {
		// A prebuilt archive may bring PTX for a target that the program is not built for.
		ptxTargets = slices.DeleteFunc(ptxTargets, func(t target.Target) bool { return !slices.Contains(c.Targets, t) })
	}
	views, err := m.views(ptxTargets)
	if err != nil {
		return err
	}
	c.images += len(views)
	for _, v := range views {
		if !slices.Contains(c.found, v.target) {
			c.found = append(c.found, v.target)
		}
	}
	maps.DeleteFunc(m.registered, func(name string, _ image.Role) bool { return runtime[name] })
	c.checkRegistered(m, views)
	c.checkKernels(m, views)
	return nil
}

// checkRegistered looks for each registered name in each image.
func (c *checker) checkRegistered(m *module, views []view) {
	for _, name := range slices.Sorted(maps.Keys(m.registered)) {
		role := m.registered[name]
		if role == image.Kernel {
			c.kernels++
		} else {
			c.variables++
		}
		var lacking []target.Target
		for _, v := range views {
			if _, defined := v.defined[name]; !defined && !c.narrowed.excuses(name, v.target, views) {
				lacking = append(lacking, v.target)
			}
		}
		if (len(lacking) > 0 || len(views) == 0) && !c.allowed(name) {
			c.missing = true
			c.problems = append(c.problems, fmt.Sprintf("%s %s is registered by the host, but missing from %s%s", role, display(name), names(lacking), spelling(name)))
		}
	}
}

// checkKernels looks for each kernel among the registered names.
func (c *checker) checkKernels(m *module, views []view) {
	holders := map[string][]target.Target{}
	for _, v := range views {
		for name, role := range v.defined {
			// The runtimes launch the device runtime's kernels, and the constructors and destructors of device variables, by themselves.
			internal := strings.Contains(name, deviceRuntimeMark) || strings.HasPrefix(name, "amdgcn.device.") || strings.HasPrefix(name, "nvptx$device$")
			if _, registered := m.registered[name]; role == image.Kernel && !registered && !internal && !c.allowed(name) {
				holders[name] = append(holders[name], v.target)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		c.unregistered = true
		c.problems = append(c.problems, fmt.Sprintf("kernel %s is in %s, but the host never registers it%s", display(name), names(holders[name]), spelling(name)))
	}
}

func (c *checker) allowed(name string) bool {
	return slices.ContainsFunc(c.Allow, func(pattern *regexp.Regexp) bool { return pattern.MatchString(symbol.Demangle(name)) })
}

func (c *checker) failure() error {
	lines := append([]string{"host code and device images disagree"}, c.problems[:min(len(c.problems), maxProblems)]...)
	if len(c.problems) > maxProblems {
		lines = append(lines, fmt.Sprintf("and %d more", len(c.problems)-maxProblems))
	}
	if c.missing || c.unregistered {
		lines = append(lines, "The host and device compiles saw different code or flags: look for #if on __CUDA_ARCH__, __HIP_DEVICE_COMPILE__ or a processor's macro.",
			"If a name is meant for only some GPUs, add a pattern that matches it to allow.")
	}
	return errors.New(strings.Join(lines, "\n  "))
}

func display(name string) string { return input.Printable(symbol.Demangle(name)) }

// spelling shows the symbol itself, since two that disagree may demangle alike.
func spelling(name string) string {
	if symbol.Demangle(name) == name {
		return ""
	}
	return "\n      symbol " + input.Printable(name)
}

func names(targets []target.Target) string {
	if len(targets) == 0 {
		return "a module without images"
	}
	var images []input.Image
	for _, t := range targets {
		images = append(images, input.Image{Target: t})
	}
	return input.Targets(images)
}
