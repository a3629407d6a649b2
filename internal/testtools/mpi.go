package testtools

import "testing"

// MPICH returns the prefix of MPICH, with mpicc and mpiexec in bin.
func MPICH(t testing.TB) string { return must(t, mpich) }

// OpenMPI is MPICH for Open MPI.
func OpenMPI(t testing.TB) string { return must(t, openMPI) }

var (
	// The builds called "external" are empty, and stand for the machine's own.
	mpich   = environment("mpich", "mpich>=4=h*")
	openMPI = environment("openmpi", "openmpi>=5=h*")
)
