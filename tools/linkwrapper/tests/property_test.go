package tests

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Random call graphs go through ptxas, ar and nvlink, shuffled over several archives.
func TestChosenMembersAreThoseReachable(t *testing.T) {
	const count = 12
	w := newWork(t)
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 0))
		calls := make([][]int, count)
		var pending []int
		for i := range calls {
			calls[i] = slices.DeleteFunc(r.Perm(count)[:r.IntN(3)], func(callee int) bool { return callee == i })
			holds := []string{"", "", "", "", "", "", ".visible .entry k%d() { ret; }", ".visible .global .u32 v%d;"}[r.IntN(8)]
			if holds != "" {
				holds, pending = fmt.Sprintf(holds, i), append(pending, i)
			}
			var declarations, body string
			for _, callee := range calls[i] {
				declarations += fmt.Sprintf(".extern .func f%d();\n", callee)
				body += fmt.Sprintf("call f%d;\n", callee)
			}
			w.write(fmt.Sprintf("m%d.ptx", i), fmt.Sprintf(".version 7.0\n.target sm_80\n.address_size 64\n%s%s\n.visible .func f%d() {\n%sret;\n}\n", declarations, holds, i, body))
			// Some members stay PTX, so that both readers take part.
			w.run(fmt.Sprintf([]string{"cp m%d.ptx m%[1]d", "ptxas -c -arch=sm_80 m%d.ptx -o m%[1]d"}[r.IntN(2)], i))
		}
		reached := map[string]bool{}
		for ; len(pending) > 0; pending = pending[1:] {
			if name := fmt.Sprint("m", pending[0]); !reached[name] {
				reached[name], pending = true, append(pending, calls[pending[0]]...)
			}
		}
		for range 3 {
			script := []string{"rm -f *.a; for a in 0 1 2; do ar qc $a.a; done"}
			for _, i := range r.Perm(count) {
				script = append(script, fmt.Sprintf("ar qS %d.a m%d", r.IntN(3), i))
			}
			why := w.run(strings.Join(script, "\n") + "\nnv sm_80 --why 0.a 1.a 2.a")
			w.same(fmt.Sprint("seed ", seed), matches(`(?m)^\d\.a\((\w+)\)`, why), slices.Collect(maps.Keys(reached))...)
		}
	}
}
