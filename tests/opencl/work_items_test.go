package opencl

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

// interpret runs one thread of a kernel that has no branch, with the given special registers. It returns the 64-bit
// words that the kernel stores through its one parameter.
func interpret(t *testing.T, ptx string, special map[string]uint64) []uint64 {
	t.Helper()
	registers, stored := maps.Clone(special), []uint64{}
	value := func(operand string) uint64 {
		if number, err := strconv.ParseInt(operand, 0, 64); err == nil {
			return uint64(number)
		}
		known, found := registers[operand]
		if !found {
			t.Fatalf("%s is read before it is set, in:\n%s", operand, ptx)
		}
		return known
	}
	// The last function is the kernel's body, whether or not that is inlined.
	for line := range strings.Lines(ptx[strings.LastIndex(ptx, "\n{\n"):]) {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n,;[]+", r) })
		if len(words) < 3 || strings.ContainsAny(words[0][:1], "./") {
			continue
		}
		operand := func(i int) uint64 { return value(words[i]) }
		var result uint64
		switch instruction := words[0]; instruction[:strings.LastIndex(instruction, ".")] {
		case "ld.param":
		case "st.global":
			at := operand(1)
			if len(words) == 4 {
				at += operand(2)
			}
			stored = append(stored, make([]uint64, max(0, int(at/8)+1-len(stored)))...)
			stored[at/8] = operand(len(words) - 1)
			continue
		case "mov", "cvt.u64":
			result = operand(2)
		case "add":
			result = operand(2) + operand(3)
		case "sub":
			result = operand(2) - operand(3)
		case "mul.lo", "mul.wide":
			result = operand(2) * operand(3)
		case "mad.lo", "mad.wide":
			result = operand(2)*operand(3) + operand(4)
		case "setp.eq":
			if operand(2) == operand(3) {
				result = 1
			}
		case "selp":
			result = operand(3 - int(operand(4)))
		default:
			t.Fatalf("cannot interpret %s", line)
		}
		if strings.HasSuffix(words[0], "32") && !strings.Contains(words[0], ".wide.") {
			result &= math.MaxUint32
		}
		registers[words[1]] = result
	}
	return stored
}

func envreg(number int) string { return "%envreg" + strconv.Itoa(number) }

func TestPTXHonoursTheGlobalOffset(t *testing.T) {
	w := workspace(t)
	w.Must("build", "//opencl/builtins:work_items")
	path := w.Bin("opencl/builtins/work_items.compute_80.ptx")
	checkPTX(t, path, "sm_80")

	// One work-item of a range, by dimension.
	localSize, groups := [3]uint64{8, 4, 2}, [3]uint64{10, 70000, 30}
	localID, group := [3]uint64{5, 3, 1}, [3]uint64{7, 65540, 11}
	for name, launch := range map[string]struct {
		offset, firstGroup [3]uint64
		described          bool
	}{
		"with an offset":        {offset: [3]uint64{3_000_000_000, 200, 30}, described: true},
		"in parts":              {offset: [3]uint64{1000, 200, 30}, firstGroup: [3]uint64{2, 65535, 9}, described: true},
		"with no registers set": {},
	} {
		special, want, linear := map[string]uint64{}, []uint64{}, uint64(0)
		for d, axis := range []string{"x", "y", "z"} {
			special["%tid."+axis], special["%ntid."+axis] = localID[d], localSize[d]
			special["%ctaid."+axis], special["%nctaid."+axis] = group[d]-launch.firstGroup[d], groups[d]-launch.firstGroup[d]
			special[envreg(d)] = launch.firstGroup[d]
			special[envreg(3+d)] = launch.offset[d] + launch.firstGroup[d]*localSize[d]
			if special[envreg(6+d)] = 0; launch.described {
				special[envreg(6+d)] = groups[d]
			}
			want = append(want, launch.offset[d]+group[d]*localSize[d]+localID[d], launch.offset[d], groups[d]*localSize[d], group[d], groups[d])
			last := 2 - d
			linear = linear*groups[last]*localSize[last] + group[last]*localSize[last] + localID[last]
		}
		want = append(want, 0, 0, 1, 0, 1, linear)
		equal(t, name, fmt.Sprint(interpret(t, expect.File(t, path), special)), fmt.Sprint(want))
	}
}
