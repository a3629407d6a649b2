package stockcompilers

import "slices"

// The compilers, as the corpus names them.
const (
	nvcc  = "nvcc"
	clang = "clang" // for CUDA
	hip   = "hip"
)

// A program is sources from testdata/corpus, and one way to build them.
type program struct {
	name     string
	sources  string // the first has main
	rdc, lto bool
	archs    string // for CUDA, if not defaultArchs
	feature  string
	copts    string // in GCC's spelling, which clang shares
	ptxas    string // an option for ptxas

	compilers []string
	sample    []string // those under which it is in the default tests
}

// Every program has code that an sm_90 GPU runs, so that one machine can run them all.
const (
	defaultArchs = "sm_90 compute_90"
	hipArchs     = "gfx90a gfx1100"
	linked       = "linked.cu linked_library.cu"
)

var (
	every    = []string{nvcc, clang, hip}
	cuda     = []string{nvcc, clang}
	onlyNvcc = []string{nvcc}
)

// clang has no managed variables for CUDA, no launches from the device, no LTO that nvlink reads and no family architectures.
var corpus = []program{
	{name: "names", sources: "names.cu", compilers: every, sample: onlyNvcc},
	{name: "names_rdc", sources: "names.cu", rdc: true, compilers: every},
	{name: "names_many_gpus", sources: "names.cu", archs: "sm_75 sm_86:compute_80 sm_90a compute_80", compilers: onlyNvcc},
	{name: "variables", sources: "variables.cu", compilers: every, sample: []string{hip}},
	{name: "variables_rdc", sources: "variables.cu", rdc: true, compilers: every},
	{name: "variables_ptx", sources: "variables.cu", archs: "compute_90", ptxas: "--maxrregcount=32", compilers: onlyNvcc, sample: onlyNvcc},
	{name: "managed", sources: "managed.cu", compilers: []string{nvcc, hip}},
	{name: "managed_rdc", sources: "managed.cu", rdc: true, compilers: []string{nvcc, hip}},
	{name: "textures", sources: "textures.cu", compilers: every},
	{name: "lambdas", sources: "lambdas.cu", feature: "cuda_extended_lambda", compilers: every},
	{name: "arithmetic", sources: "arithmetic.cu", compilers: every, sample: []string{clang}},
	{name: "arithmetic_copts", sources: "arithmetic.cu", copts: "-ffp-contract=off -fshort-wchar", compilers: []string{clang}},
	{name: "arithmetic_amd_copts", sources: "arithmetic.cu", copts: "-ffp-contract=fast -mcode-object-version=5", compilers: []string{hip}},
	{name: "arithmetic_fast", sources: "arithmetic.cu", feature: "offload_fast_math", compilers: every},
	{name: "arithmetic_fast_lto", sources: "arithmetic.cu", feature: "offload_fast_math", rdc: true, lto: true, archs: "sm_90", compilers: onlyNvcc},
	{name: "arithmetic_lines", sources: "arithmetic.cu", feature: "offload_line_info", compilers: every},
	{name: "arithmetic_debug", sources: "arithmetic.cu", feature: "offload_device_debug", compilers: cuda},
	{name: "linked", sources: linked, rdc: true, compilers: every, sample: []string{hip}},
	{name: "linked_ptx", sources: linked, rdc: true, archs: "compute_90", compilers: onlyNvcc},
	{name: "linked_lto", sources: linked, rdc: true, lto: true, archs: "sm_90", compilers: onlyNvcc},
	{name: "linked_debug", sources: linked, rdc: true, feature: "offload_device_debug", compilers: every, sample: onlyNvcc},
	{name: "nested", sources: "nested.cu", rdc: true, compilers: onlyNvcc},
	{name: "nested_ptx", sources: "nested.cu", rdc: true, archs: "compute_90", compilers: onlyNvcc, sample: onlyNvcc},
	{name: "family", sources: "variables.cu", rdc: true, archs: "sm_90 sm_100:compute_100f", compilers: onlyNvcc, sample: onlyNvcc},
}

// A build is a program under one compiler.
type build struct {
	program
	compiler string
}

func (b build) String() string { return b.compiler + "_" + b.name }

// builds lists the corpus under those of each program's compilers that keep accepts.
func builds(keep func(build) bool) []build {
	var all []build
	for _, p := range corpus {
		for _, compiler := range p.compilers {
			all = append(all, build{p, compiler})
		}
	}
	return slices.DeleteFunc(all, func(b build) bool { return !keep(b) })
}

func (b build) inSample() bool { return slices.Contains(b.sample, b.compiler) }
