package link

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// BitcodeTools turn OpenMP's bitcode for NVIDIA GPUs into a cubin that nvlink can take.
type BitcodeTools struct {
	Clang, Ptxas string
	Runtime      string // libomptarget-nvptx.bc
}

// nvptx links OpenMP for NVIDIA GPUs. The device runtime keeps each team's state in variables of its own, and a
// cubin that clang makes from one source has a private copy of them. So that a library sees the team of the region
// that calls it, all the bitcode is joined with one copy of the runtime, and only then compiled.
type nvptx struct{ nvidia }

func (v nvptx) check(info *image.Info) error {
	if info.Format == image.Bitcode {
		return nil
	}
	return v.nvidia.check(info)
}

func (v nvptx) file(m *member) (string, *io.SectionReader, error) {
	if m.format == image.Bitcode {
		return ".bc", m.data, nil
	}
	return v.nvidia.file(m)
}

// seedModule is what the bitcode is linked into. Of the runtime clang takes only what is declared, and the
// optimizer adds calls of these later. Their types do not matter.
const seedModule = `source_filename = "openmp"
target triple = "` + image.NVIDIATriple + `"
declare void @__kmpc_alloc_shared()
declare void @__kmpc_barrier_simple_generic()
declare void @__kmpc_barrier_simple_spmd()
declare void @__kmpc_free_shared()
declare void @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_get_hardware_thread_id_in_block()
declare void @__kmpc_get_warp_size()
declare void @__kmpc_kernel_end_parallel()
declare void @__kmpc_kernel_parallel()
`

// compileBitcode replaces the bitcode among the staged files by one cubin.
func (l *linker) compileBitcode(staged []string) (rest []string, messages string, err error) {
	settings, err := l.agreedSettings()
	if err != nil {
		return nil, "", err
	}
	seed, err := l.job.Stage("openmp.ll", blob.Of([]byte(seedModule+settings)))
	if err != nil {
		return nil, "", err
	}
	ptx, cubin := strings.TrimSuffix(seed, "ll")+"ptx", strings.TrimSuffix(seed, "ll")+"cubin"
	// clang takes the version of PTX from the toolkit.
	words := []string{
		"--no-default-config", "--target=" + image.NVIDIATriple, "-march=" + l.Arch.String(), "-nogpulib", "-O3", "-S", seed, "-o", ptx,
		"--cuda-path=" + filepath.Dir(filepath.Dir(l.Bitcode.Ptxas)), "-Wno-unknown-cuda-version", "-Wno-linker-warnings",
	}
	for _, path := range staged {
		if filepath.Ext(path) == ".bc" {
			words = append(words, "-Xclang", "-mlink-bitcode-file", "-Xclang", path)
		} else {
			rest = append(rest, path)
		}
	}
	// A private runtime optimizes better, but a prebuilt cubin may call it too.
	linkRuntime := "-mlink-builtin-bitcode"
	if len(rest) > 0 {
		linkRuntime = "-mlink-bitcode-file"
	}
	words = append(words, "-Xclang", linkRuntime, "-Xclang", l.Bitcode.Runtime)
	file, err := l.job.Stage("clang.params", blob.Of([]byte(args.Join(words, "\n"))))
	if err != nil {
		return nil, "", err
	}
	ptxas := []string{"-arch", l.Arch.String(), "-m64", "--compile-only", ptx, "-o", cubin}
	for _, arg := range l.LinkerArgs {
		if option, ok := strings.CutPrefix(arg, "-Xptxas="); ok {
			ptxas = append(ptxas, option)
		}
	}
	for _, command := range [][]string{{l.Bitcode.Clang, "@" + file}, slices.Concat([]string{l.Bitcode.Ptxas}, ptxas)} {
		said, err := l.run(command[0], command[1:])
		if messages += said; err != nil {
			return nil, messages, err
		}
	}
	return append(rest, cubin), messages, nil
}
