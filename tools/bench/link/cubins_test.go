package link

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
)

const ptxHeader = ".version 7.0\n.target sm_80\n.address_size 64\n"

// Members are copies of one cubin, each with a number of its own in place of this.
const placeholder = "f_NUMBER"

func function(i int) string { return fmt.Sprintf("f_%06d", i) }

// member compiles a cubin that defines the given number of functions, the first of them named by the placeholder alone.
func (b *bench) member(functions int) string {
	ptx := ptxHeader
	for i := range functions {
		suffix := ""
		if i > 0 {
			suffix = fmt.Sprint("_with_a_name_as_long_as_templates_make_them_", i)
		}
		ptx += fmt.Sprintf(".visible .func %s%s() { ret; }\n", placeholder, suffix)
	}
	b.write("member.ptx", ptx)
	b.run("ptxas -c -arch=sm_80 member.ptx -o member.cubin")
	return b.read("member.cubin")
}

// program writes NAME.a, and NAME.cubin, whose kernel calls some members, evenly spread.
// Those members also go in files of their own, which NAME.chosen lists.
func (b *bench) program(name, member string, count, needed int) {
	file, err := os.Create(filepath.Join(b.dir, name+".a"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	archive := bufio.NewWriter(file)
	archive.WriteString("!<arch>\n")
	var declarations, calls, chosen strings.Builder
	for i := range count {
		cubin := strings.ReplaceAll(member, placeholder, function(i))
		fmt.Fprintf(archive, "%-16s%-12d%-6d%-6d%-8d%-10d`\n%s", function(i)+".cubin/", 0, 0, 0, 644, len(cubin), cubin+"\n"[:len(cubin)%2])
		if step := count / needed; i%step == 0 && i/step < needed {
			fmt.Fprintf(&declarations, ".extern .func %s();\n", function(i))
			fmt.Fprintf(&calls, "call %s;\n", function(i))
			fmt.Fprintf(&chosen, "%s.cubin\n", function(i))
			b.write(function(i)+".cubin", cubin)
		}
	}
	if err := archive.Flush(); err != nil {
		b.Fatal(err)
	}
	b.write(name+".chosen", chosen.String())
	b.write(name+".ptx", ptxHeader+declarations.String()+".visible .entry kernel() {\n"+calls.String()+"ret;\n}\n")
	b.run(fmt.Sprintf("ptxas -c -arch=sm_80 %s.ptx -o %[1]s.cubin", name))
}

func ours(name string) string {
	return fmt.Sprintf("linkwrapper link --arch sm_80 --linker nvlink -o %s.ours %[1]s.cubin %[1]s.a", name)
}

func bare(name string) string {
	return fmt.Sprintf("nvlink -arch sm_80 -o %s.bare %[1]s.cubin --options-file %[1]s.chosen", name)
}

func BenchmarkCubinArchive(tb *testing.B) {
	b := newBench(tb)
	member := b.member(1)
	b.program("base", member, 2000, 200)
	b.program("wide", member, 20000, 200)
	b.program("tenfold", member, 20000, 2000)
	costs := b.race("An archive of 2,000 cubins, 200 of them needed", 21,
		contender{"linkwrapper", ours("base")},
		contender{"clang-nvlink-wrapper 22", testtools.DebianLLVM(b, 22) + "/bin/clang-nvlink-wrapper -arch sm_80 -o base.llvm base.cubin base.a"},
		contender{"nvlink on the 200, already extracted", bare("base")},
		contender{"linkwrapper, 20,000 with 200 needed", ours("wide")},
		contender{"linkwrapper, 20,000 with 2,000 needed", ours("tenfold")},
	)
	b.run("cmp base.ours base.bare; cmp base.ours base.llvm")
	b.atMost(0.35, "linkwrapper / clang-nvlink-wrapper", costs[0], costs[1])
	b.atMost(12, "ten times the members", costs[3], costs[0])
	b.atMost(12, "ten times the members and the needed", costs[4], costs[0])
}

func BenchmarkGigabyteArchive(tb *testing.B) {
	const size, goal = 1 << 30, 100e6
	b := newBench(tb)
	for _, functions := range []int{1, 100} {
		member := b.member(functions)
		count := size / len(member)
		b.program("big", member, count, 20)
		title := fmt.Sprintf("An archive of 1 GiB: %d cubins of %d bytes, 20 of them needed", count, len(member))
		// The resident size is an upper bound on the heap.
		if peak := b.race(title, 1, contender{"linkwrapper", ours("big")})[0].peak; peak > goal {
			b.Errorf("%s took %d MB, past the goal of %g", title, peak/1e6, goal/1e6)
		}
		b.run(bare("big") + "; cmp big.ours big.bare")
	}
}
