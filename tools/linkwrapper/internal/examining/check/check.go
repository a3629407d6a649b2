// Package check proves, without a GPU, that a program or a shared library can find every kernel that it may launch.
package check

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/examining/startup"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// Options describes a check.
type Options struct {
	File       string
	Manifest   string           // what the build knows of the file, or empty
	Archs      []gpu.Arch       // each must have an image
	Allow      []*regexp.Regexp // demangled names that may disagree, and labels of libraries that are not judged
	Narrowed   []string         // device archives of libraries built for only some of the architectures
	MayBeEmpty bool             // whether a file with no device code passes
}

type checker struct {
	Options
	manifest
	job     *job.Job
	files   []*shipped      // the file, and then the shared libraries that it loads
	held    map[string]bool // the fingerprints of what those hold
	sources sources
	report
}

func newChecker(j *job.Job, o Options) checker {
	return checker{Options: o, job: j, held: map[string]bool{}, sources: sources{byFingerprint: map[string][]*source{}, byName: map[string][]*source{}}}
}

// Run returns a summary, or an error that lists every fault.
func Run(j *job.Job, o Options) (summary string, err error) {
	c := newChecker(j, o)
	for _, step := range []func() error{c.readBuild, c.readFiles, c.readSources} {
		if err := step(); errors.Is(err, startup.ErrForeign) && c.MayBeEmpty {
			return fmt.Sprintf("not checked: %v\n", err), nil
		} else if err != nil {
			return "", err
		}
	}
	for _, f := range c.files {
		if err := c.checkFile(f); err != nil {
			return "", fmt.Errorf("%s: %w", f.path, err)
		}
	}
	if err := c.checkDropped(); err != nil {
		return "", err
	}
	if !c.MayBeEmpty && len(c.problems) == 0 && !slices.ContainsFunc(c.files, (*shipped).registersNames) {
		return "", errors.New("the program registers no kernel and no variable\n  It has no GPU code, or none of it is linked in")
	}
	for _, arch := range c.Options.Archs {
		if arch.Kind != gpu.SPIRV && !slices.Contains(c.served, arch.Output()) && len(c.problems) == 0 {
			c.fault("", "there is no image for %s, only for %s", arch.Output(), names(c.found))
		}
	}
	return c.verdict()
}

func (c *checker) readBuild() (err error) {
	if c.Manifest == "" {
		c.manifest.Archs = c.Options.Archs
		return nil
	}
	c.manifest, err = readManifest(c.Manifest)
	for _, l := range c.Libraries {
		l.Excused = l.Excused || slices.ContainsFunc(c.Allow, func(pattern *regexp.Regexp) bool { return IsLabelPattern(pattern) && pattern.MatchString(l.Label) })
	}
	return err
}

// IsLabelPattern tells the patterns for libraries from those for C++ names, none of which starts as a label does.
func IsLabelPattern(pattern *regexp.Regexp) bool {
	text := strings.TrimPrefix(pattern.String(), "^")
	return strings.HasPrefix(text, "//") || strings.HasPrefix(text, "@")
}

func (c *checker) allowed(name string) bool {
	return slices.ContainsFunc(c.Allow, func(pattern *regexp.Regexp) bool { return pattern.MatchString(symbol.Demangle(name)) })
}

// readSources learns which source each module, or each name of a device link, came from.
func (c *checker) readSources() error {
	for _, l := range c.Libraries {
		if err := c.sources.addLibrary(c.job.Store, l); err != nil {
			return err
		}
	}
	for _, path := range c.Narrowed {
		if err := c.sources.addNarrowed(c.job.Store, path); err != nil {
			return err
		}
	}
	wanted := map[string]bool{}
	for _, f := range c.files {
		if err := c.findOwners(f, wanted); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	return c.sources.locate(wanted)
}

// findOwners gives each module its sources, or else adds its names to those that are wanted.
func (c *checker) findOwners(f *shipped, wanted map[string]bool) (err error) {
	for _, m := range f.modules {
		if m.fingerprint, err = fingerprint(m.images); err != nil {
			return err
		}
		if m.owners = c.ownersOf(f, m.fingerprint); m.owners == nil {
			for name := range m.registered {
				wanted[name] = true
			}
		}
	}
	f.emptyStubs, err = emptyStubs(f)
	for _, name := range f.emptyStubs {
		wanted[name] = true
	}
	return err
}

func (c *checker) ownersOf(f *shipped, fingerprint string) []*source {
	if f.library != nil {
		return []*source{{library: f.library, origin: input.Origin{Label: f.library.Label, File: filepath.Base(f.path)}}}
	}
	return c.sources.byFingerprint[fingerprint]
}

func excused(owners []*source) bool {
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(s *source) bool { return !s.Excused })
}

func (c *checker) checkFile(f *shipped) error {
	for _, m := range f.modules {
		if err := c.checkModule(f, m); err != nil {
			return err
		}
	}
	if err := c.checkShared(f); err != nil {
		return err
	}
	c.checkStubs(f)
	return c.checkHeld(f)
}
