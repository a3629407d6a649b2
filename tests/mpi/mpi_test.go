// Package mpi_test builds examples/mpi against real MPIs, and runs it on two ranks of this machine.
package mpi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

const mpi = "@rules_offload//rules/libs:mpi"

var (
	cpuOnly = bazeltest.Flag("archs=cpu")
)

func workspace(t *testing.T, line string) *bazeltest.Workspace {
	return bazeltest.Named(t, "mpi", line).Copy("pi", filepath.Join(bazeltest.Checkout(), "examples/mpi/pi"))
}

// withModule does what loading an MPI's module does.
func withModule(w *bazeltest.Workspace, prefix string) *bazeltest.Workspace {
	w.Env = []string{"PATH=" + prefix + "/bin:" + os.Getenv("PATH")}
	return w
}

// The ranks talk through shared memory and the loopback interface alone.
var oneMachine = strings.Fields(`OMP_NUM_THREADS=3 OMP_TARGET_OFFLOAD=MANDATORY CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1
	UCX_TLS=self,sm FI_PROVIDER=tcp FI_TCP_IFACE=lo HYDRA_LAUNCHER=fork HYDRA_IFACE=lo
	OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1`)

// runsOnTwoRanks checks the example's result, and how each rank shared out its work.
func runsOnTwoRanks(t *testing.T, prefix, program, share string) {
	t.Helper()
	args := append(append([]string{"120", "env"}, oneMachine...), prefix+"/bin/mpiexec", "-host", "localhost:2", "-n", "2", program)
	expect.Contains(t, bazeltest.Tool(t, "timeout", args...), "rank 0 of 2: "+share, "rank 1 of 2: "+share, "pi: 3.1415926536, which is right")
}

const (
	withDevice = "1835008 slices on a device, 262144 on 3 threads"
	withNoGPU  = "0 slices on a device, 2097152 on 3 threads"
)

func TestTheMPIOnThePath(t *testing.T) {
	prefix := testtools.MPICH(t)
	w := withModule(workspace(t, "offload.mpi()"), prefix)
	w.Must("test", cpuOnly, "//pi:openmp_check", "//pi:pi_openmp")
	program := w.Bin("pi/pi_openmp")
	runsOnTwoRanks(t, prefix, program, withDevice)

	// It is loaded where it is installed, unless a module names another.
	expect.Contains(t, bazeltest.Tool(t, "ldd", program), "=> "+prefix+"/lib/libmpi.so.12 ")
	other := t.TempDir()
	bazeltest.Tool(t, "ln", "-s", prefix+"/lib/libmpi.so.12", other)
	expect.Contains(t, bazeltest.Tool(t, "env", "LD_LIBRARY_PATH="+other+":"+prefix+"/lib", "ldd", program), "=> "+other+"/libmpi.so.12 ")
	expect.Lacks(t, bazeltest.Tool(t, "find", program+".runfiles", "-printf", "%f\n"), "libmpi")

	// The other headers in its folder stay out of sight.
	headers := w.Must("query", "labels(hdrs, deps("+mpi+"))").Stdout
	expect.Contains(t, headers, "include/mpi.h")
	expect.Lacks(t, headers, "hwloc")
}

func TestErrorsSayWhatToDo(t *testing.T) {
	for line, want := range map[string]string{
		"":                                       "Add offload.mpi() to the root MODULE.bazel",
		`offload.mpi(wrapper = "no_such_mpicc")`: "there is no no_such_mpicc on PATH. Load MPI's module",
		`offload.mpi(wrapper = "gcc")`:           "gcc names no MPI library",
		`offload.mpi(path = "pi")`:               "there is no mpi.h in ",
		`offload.mpi(path = "no/such/folder")`:   `offload.mpi(path = "no/such/folder") names no folder`,
		`offload.mpi(path = "a", wrapper = "b")`: "takes one of path and wrapper",
	} {
		expect.Contains(t, workspace(t, line).MustFail("build", mpi), want)
	}
}
