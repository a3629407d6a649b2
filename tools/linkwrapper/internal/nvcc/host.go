// Package nvcc runs a part of what the nvcc driver would run.
package nvcc

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/job"
)

// With -dryrun nvcc prints each step after this mark: a variable to set, a file to remove, or a line for the shell.
const stepMark = "#$ "

var (
	assignment = regexp.MustCompile(`^\w+=`)
	// The host's steps pass the source on in these two files: from the preprocessor to cudafe++, and from that to the host compiler.
	hostFile = regexp.MustCompile(`\.(cpp4\.ii|cudafe1\.cpp)"`)
)

const hostSteps = 3

type plan struct {
	variables, host, temporary []string
	messages                   string
}

func readPlan(text string) (p plan) {
	for line := range strings.Lines(text) {
		step, isStep := strings.CutPrefix(strings.TrimSuffix(line, "\n"), stepMark)
		switch file, removes := strings.CutPrefix(step, "rm "); {
		case !isStep:
			p.messages += line
		case removes:
			p.temporary = append(p.temporary, file)
		case assignment.MatchString(step):
			p.variables = append(p.variables, step)
		case hostFile.MatchString(step):
			p.host = append(p.host, step)
		}
	}
	return p
}

// HostHalf runs the host's steps of a compile, and not the device's. nvcc has no option for that: it always
// runs a device front end, for the launch stubs. So the arguments must name stubs that an earlier front end wrote.
func HostHalf(j *job.Job, nvcc string, arguments []string) error {
	listed, err := j.Run(j.Command(nvcc, slices.Concat(arguments, []string{"-dryrun"})...))
	p := readPlan(listed)
	fmt.Fprint(j.Stderr, p.messages)
	if err != nil {
		return err
	}
	if len(p.host) != hostSteps {
		return fmt.Errorf("%s lists %d steps for the host, where CUDA 12 and 13 have %d; take out any option of nvcc that chooses what it makes", nvcc, len(p.host), hostSteps)
	}
	shell := j.Command("/bin/sh", "-e")
	shell.Env, shell.Stdin = append(os.Environ(), p.variables...), strings.NewReader(strings.Join(p.host, "\n"))
	messages, err := j.Run(shell)
	fmt.Fprint(j.Stderr, messages)
	for _, file := range p.temporary {
		os.Remove(file) // the device's are not there
	}
	if err != nil {
		return fmt.Errorf("nvcc's host pass failed: %s", shell.ProcessState)
	}
	return nil
}
