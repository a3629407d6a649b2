package input

import (
	"debug/elf"
	"fmt"

	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// OneHost sees to it that the host objects of one program are all for one processor.
type OneHost struct {
	// Machine is that processor. If it is zero, the first object decides.
	Machine elf.Machine
	// Because names what decided it.
	Because string
}

// Admit refuses a host object for another processor, and an ELF file for neither a host nor a GPU.
func (h *OneHost) Admit(m Member) error {
	machine, err := image.HostMachine(m.Data)
	switch {
	case err != nil || machine == elf.EM_NONE:
		return err
	case h.Machine == elf.EM_NONE:
		h.Machine, h.Because = machine, m.Origin.String()
	case machine != h.Machine:
		return fmt.Errorf("it is for the ELF machine %s, but %s is for %s; rebuild it for that host, or leave it out", machine, h.Because, h.Machine)
	}
	return nil
}
