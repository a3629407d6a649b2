package oldbuild

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"rules_offload/internal/shellwords"
)

// spell lists the options that are set.
func spell(c *Compile) string {
	if c == nil {
		return "nothing"
	}
	words, value := []string{c.Language.String()}, reflect.ValueOf(c.Options)
	for i := range value.NumField() {
		field, name := value.Field(i), value.Type().Field(i).Name
		if !field.IsZero() && (field.Kind() != reflect.Slice || field.Len() > 0) && name != "Language" && name != "ByNvcc" {
			words = append(words, fmt.Sprint(name, "=", field))
		}
	}
	return strings.ReplaceAll(strings.Join(words, " "), pairSeparator, "+")
}

func TestCommands(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.rsp": "\ufeff-I\"/with space\"\r\n@b.rsp", "b.rsp": "-DB", "loop.rsp": "@loop.rsp", "cmake_pch.hxx": "#include <vector>\n#include \"/p/all.h\"\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range [][2]string{
		{`ccache g++ -O2 -g -Wall -Werror -fPIC -DNDEBUG -Dx_EXPORTS -MD -MF x.d -std=c++20 -c x.cc`, `cc Standard=c++20 Optimized=true`},
		{`cc -isystem /s -I /a -I/b -D A=1 -DB -UB -DA=2 -mavx2 -fno-strict-aliasing -c x.c`, `cc Defines=[A=2] Includes=[/a /b /s] Both=[-UB -mavx2 -fno-strict-aliasing]`},
		{`g++ @a.rsp -c x.cc`, `cc Defines=[B] Includes=[/with space]`},
		{`g++ -include cstdint -fplugin=/opt/p.so -c x.cc`, `cc Forced=[cstdint] Dropped=[-fplugin=/opt/p.so]`},
		{`clang++ -Xclang -include-pch -Xclang x.pch -Xclang -include -Xclang ` + dir + `/cmake_pch.hxx -c x.cc`, `cc Forced=[vector /p/all.h]`},
		{`g++ -Wp,-DW=1,-MD,x.d -fsanitize=address -c x.c`, `cc Defines=[W=1] AsCXX=true`},
		{`nvcc -DA=1,B '-DS="a,b"' --default-stream per-thread -c x.cpp`, `cc Defines=[A=1 B S="a,b" CUDA_API_PER_THREAD_DEFAULT_STREAM]`},
		{`g++ -E x.cc`, `nothing`},
		{`gfortran -c x.f90`, `nothing`},
		{`nvcc --options-file a.rsp -arch sm_80 -dc x.cu`, `cuda Defines=[B] Includes=[/with space] RDC=true Archs=[sm_80 compute_80]`},
		{`nvcc --generate-code=arch=compute_80,code=[compute_80,sm_86] -gencode arch=compute_90a,code=\"sm_90a\" -rdc=false -c x.cu`, `cuda Archs=[compute_80 sm_86:compute_80 sm_90a]`},
		{`nvcc -use_fast_math --expt-extended-lambda -lineinfo -maxrregcount 64 -Xptxas -dlcm=ca,-O2 -ccbin g++ -t4 -c x.cu`,
			`cuda Nvcc=[--maxrregcount=64] Ptxas=[-dlcm=ca+-O2] Features=[offload_fast_math cuda_extended_lambda offload_line_info]`},
		{`nvcc -Xcompiler "-fopenmp -Wall" -Xcompiler=-fPIC,-mavx -I/a,/b -DL=1\\,2 -Xcudafe --diag_suppress=177 -x cu -c x.cpp`,
			`cuda Defines=[L=1,2] Includes=[/a /b] Host=[-fopenmp -mavx] Nvcc=[-Xcudafe=--diag_suppress=177]`},
		{`nvcc -arch=sm_80 -use_fast_math -Xcompiler -fopenmp -c x.cpp`, `cc Both=[-fopenmp]`},
		{`c++ -extended-lambda -arch=sm_80 -c x.cpp`, `cuda Features=[cuda_extended_lambda] Archs=[sm_80 compute_80]`},
		{`nvcc -ptx -arch=compute_86 x.cu`, `cuda Image=ptx Archs=[compute_86]`},
		{`clang++ --cuda-gpu-arch=sm_90 --cuda-path=/usr/local/cuda -ffast-math -c x.cu`, `cuda Host=[-ffast-math] Features=[offload_fast_math] Archs=[sm_90] Flags=[cuda_compiler=clang]`},
		{`hipcc -D__HIP_PLATFORM_AMD__=1 --offload-arch=gfx90a:xnack-,gfx942 -fgpu-rdc -munsafe-fp-atomics -mllvm -x=1 -march=native -c x.cpp`,
			`hip Host=[-march=native] Clang=[-munsafe-fp-atomics -mllvm+-x=1] RDC=true Archs=[gfx90a:xnack- gfx942]`},
		{`hipcc -c x.c`, `cc`},
		{`hipcc -arch=sm_80 -c x.cpp`, `hip Archs=[sm_80 compute_80] Flags=[hip_platform=nvidia]`},
		{`clang++ -x hip -c x.cu`, `hip`},
		{`clang++ --offload-arch=gfx90a -c x.cu`, `hip Archs=[gfx90a]`},
		{`clang -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a -c x.c`, `openmp Archs=[gfx90a]`},
		{`clang++ -fopenmp --offload-arch=sm_80 -c x.cc`, `openmp Archs=[sm_80]`},
		{`g++ @loop.rsp -c x.cc`, `it reads more than 256 response files`},
		{`g++ @gone.rsp -c x.cc`, `its response file is needed, so keep the build folder: open ` + dir + `/gone.rsp: no such file or directory`},
	} {
		words, _ := shellwords.Split(c[0])
		compile, err := readCommand(words, dir, filepath.Join(dir, words[len(words)-1]), move{})
		got := spell(compile)
		if err != nil {
			got = err.Error()
		}
		if got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}
