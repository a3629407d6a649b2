package libs

import "slices"

// MPI names the entry for the machine's own MPI. Unlike the others, it is no sign of GPU code.
const MPI = "mpi"

// MPICure tells how to have MPI's headers resolved.
const MPICure = "To use this machine's MPI, add offload.mpi() to MODULE.bazel, and run Gazelle again."

// WithoutMPI returns the catalogue of a workspace that has not chosen an MPI.
func (c *Catalogue) WithoutMPI() *Catalogue {
	others := slices.DeleteFunc(slices.Clone(c.all), func(lib *Library) bool { return lib.Name == MPI })
	return &Catalogue{all: others, byHeader: map[string][]*Library{}, whole: c}
}

// LacksMPI reports whether choosing an MPI would provide a header.
func (c *Catalogue) LacksMPI(header string) bool {
	return c.whole != nil && c.Providers(header) == nil && c.whole.Providers(header) != nil
}
