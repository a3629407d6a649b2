// Package nvcc runs a part of what the nvcc driver would run.
package nvcc

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/job"
)

// With -dryrun nvcc prints each step after this mark: a variable to set, a file to remove, or a line for the shell.
const stepMark = "#$ "

var (
	assignment = regexp.MustCompile(`^\w+=`)
	stubOption = regexp.MustCompile(`--stub_file_name "[^"]*"`)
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
// runs a device front end, for the launch stubs. Here the host includes those that an earlier front end wrote.
func HostHalf(j *job.Job, nvcc, stubs string, arguments []string) error {
	listed, err := j.Run(j.Command(nvcc, slices.Concat(arguments, []string{"-dryrun"})...))
	p := readPlan(listed)
	fmt.Fprint(j.Stderr, p.messages)
	if err != nil {
		return err
	}
	if len(p.host) != hostSteps {
		return fmt.Errorf("%s lists %d steps for the host, where CUDA 12 and 13 have %d; take out any option of nvcc that chooses what it makes", nvcc, len(p.host), hostSteps)
	}
	// In some releases cudafe++ would read the source's ID from the device front end. The rules make both choose the same.
	shell := j.Command("/bin/sh", "-e")
	shell.Env = slices.Concat(os.Environ(), p.variables, []string{"OFFLOAD_STUBS=" + stubs})
	shell.Stdin = strings.NewReader(stubOption.ReplaceAllLiteralString(strings.Join(p.host, "\n"), `--stub_file_name "$OFFLOAD_STUBS" --gen_module_id_file`))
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
