package check

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"rules_offload/tools/linkwrapper/internal/blob"
	"rules_offload/tools/linkwrapper/internal/elf64"
	"rules_offload/tools/linkwrapper/internal/image"
	"rules_offload/tools/linkwrapper/internal/input"
	"rules_offload/tools/linkwrapper/internal/job"
)

// module is a fatbin or bundle that the host registers, with the names that it registers in it.
type module struct {
	images []input.Image
	// parts are the images of each source of a device-linked fatbin, which keep the PTX.
	parts      [][]input.Image
	registered map[string]image.Role
}

// runProbe runs a program that was linked with rules/private/check/recorder.c, which describes the record.
func runProbe(j *job.Job, path string) ([]*module, error) {
	p := probe{job: j, path: path}
	if err := p.open(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	recordPath, err := j.Scratch("record")
	if err != nil {
		return nil, err
	}
	program, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	cmd := j.Command(program)
	cmd.Env = append(os.Environ(), "OFFLOAD_CHECK_RECORD="+recordPath)
	if messages, err := j.Run(cmd); err != nil {
		return nil, job.Failure(fmt.Errorf("the probe stopped before main, in a static initializer or while loading: %w", err), messages)
	}
	record, _ := os.ReadFile(recordPath) // a missing record is one that does not end
	lines, ended := strings.CutSuffix(string(record), "end\n")
	if !ended {
		return nil, fmt.Errorf("%s recorded nothing: it is not linked with the recorder, or it exits before main", path)
	}
	for line := range strings.Lines(lines) {
		if err := p.add(strings.TrimSuffix(line, "\n")); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return p.modules, nil
}

type probe struct {
	job      *job.Job
	path     string
	file     *elf64.File
	base     uint64
	modules  []*module
	byHandle map[string]*module
}

func (p *probe) open() error {
	data, err := p.job.Store.Open(p.path)
	if err != nil {
		return err
	}
	if p.file, err = elf64.Open(data); err != nil {
		return err
	}
	p.byHandle = map[string]*module{}
	p.base, err = p.file.HeaderAddress()
	return err
}

func (p *probe) add(line string) (err error) {
	kind, rest, _ := strings.Cut(line, " ")
	handle, value, _ := strings.Cut(rest, " ")
	if kind == "module" || kind == "openmp" {
		p.byHandle[handle] = &module{registered: map[string]image.Role{}}
		p.modules = append(p.modules, p.byHandle[handle])
	}
	m := p.byHandle[handle]
	if m == nil {
		return fmt.Errorf("the host registers %s in a module that it never registered", display(value))
	}
	switch kind {
	case "module":
		m.images, err = p.imagesAt(value)
	case "part":
		var images []input.Image
		images, err = p.imagesAt(value)
		m.parts = append(m.parts, images)
	case "image":
		err = p.addOpenMPImage(m, value)
	case "kernel":
		m.registered[value] = image.Kernel
	case "variable":
		m.registered[value] = image.Variable
	}
	return err
}

func (p *probe) imagesAt(distance string) ([]input.Image, error) {
	data, err := p.dataAt(distance)
	if err != nil {
		return nil, err
	}
	contents, err := input.UnpackFirst(p.job.Store, input.Member{Origin: input.Origin{File: p.path}, Data: data})
	if err != nil {
		return nil, fmt.Errorf("what the host registers as device code cannot be read: %w", err)
	}
	var images []input.Image
	for _, unit := range contents.Units {
		images = append(images, unit.Images...)
	}
	return images, nil
}

// dataAt returns the bytes from an address to the end of its section.
func (p *probe) dataAt(distance string) (*io.SectionReader, error) {
	offset, err := strconv.ParseUint(distance, 10, 64)
	if err != nil {
		return nil, err
	}
	address := p.base + offset
	for _, section := range p.file.Sections {
		if section.Address != 0 && address-section.Address < section.Size {
			data, err := p.file.Data(section)
			if err != nil {
				return nil, err
			}
			if data.Size() > 0 {
				return blob.Tail(data, int64(address-section.Address)), nil
			}
		}
	}
	return nil, errors.New("the host registers device code that is not in the program's own file")
}
