// Package bench measures the rules against CMake with Ninja, and against cc_library. docs/performance.md has the method.
package bench

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

const editScenario = "edit host code in one source"

var (
	nvidiaArchs = []string{"sm_75", "sm_80", "sm_86", "sm_90"}
	amdArchs    = []string{"gfx908", "gfx90a", "gfx942", "gfx1100"}
)

// workspace returns one whose server runs as a user's does.
func workspace(b *testing.B, name string) *bazeltest.Workspace {
	w := bazeltest.Named(b, name, "")
	w.Write(".bazelrc", bazeltest.RC)
	return w
}

func seconds(run func()) float64 {
	start := time.Now()
	run()
	return time.Since(start).Seconds()
}

func report(scenario string, ours, peer, goal float64) {
	verdict := "met"
	if ours/peer > goal {
		verdict = "MISSED"
	}
	fmt.Printf("%-44s ours %7.2f   peer %7.2f   ratio %.2f   goal %.2f %s\n", scenario, ours, peer, ours/peer, goal, verdict)
}

// A race builds one folder of sources both ways.
type race struct {
	w        *bazeltest.Workspace
	cmake    cmake
	compiler string
	files    map[string]string
	options  []string // for Bazel
}

// newRace writes the sources. The compiler is nvcc, clang or hip.
func newRace(b *testing.B, compiler, source string, count int) race {
	language := map[string]string{"nvcc": "cuda", "clang": "cuda", "hip": "hip"}[compiler]
	r := race{w: workspace(b, "bench"), compiler: compiler, files: workload(source, count, language)}
	r.w.Copy("work", b.TempDir())
	for name, text := range r.files {
		r.w.Write("work/"+name, text)
	}
	r.w.Write("work/BUILD.bazel", fmt.Sprintf(`load("@rules_offload//rules:defs.bzl", "%s_binary")
%[1]s_binary(name = "work", srcs = glob(["*.cu"]))
`, language))
	r.cmake = newCMake(b, r.w, compiler)
	return r
}

// reset undoes the edit and deletes both sides' outputs. Then it analyses, as CMake configures outside the timings.
func (r race) reset(archs []string) {
	r.w.Write("work/unit0.cu", r.files["unit0.cu"])
	expect.NoError(r.cmake.b, os.RemoveAll(r.cmake.out))
	r.w.Must("clean")
	r.bazel(archs, "--nobuild")
}

var criticalPath = regexp.MustCompile(`Critical Path: ([0-9.]+)s`)

func (r race) bazel(archs []string, options ...string) (wall, critical float64) {
	args := append([]string{
		"build", "//work", "-c", "opt", "--disk_cache=", "--spawn_strategy=linux-sandbox", "--jobs=" + strconv.Itoa(runtime.NumCPU()),
		bazeltest.Flag("archs=" + strings.Join(archs, ",")),
	}, slices.Concat(r.options, options)...)
	if r.compiler == "clang" {
		args = append(args, bazeltest.Flag("cuda_compiler=clang"))
	}
	var out string
	wall = seconds(func() { out = r.w.Must(args...).Output })
	critical, _ = strconv.ParseFloat(criticalPath.FindStringSubmatch(out)[1], 64)
	return wall, critical
}

// A score holds each round's times for a scenario. The best counts, since other work on the machine only adds time.
type score struct {
	scenario   string
	goal       float64
	ours, peer []float64
}

func (s *score) add(ours, peer float64) { s.ours, s.peer = append(s.ours, ours), append(s.peer, peer) }

func (r race) report(scores ...*score) {
	for _, s := range scores {
		report(r.compiler+": "+s.scenario, slices.Min(s.ours), slices.Min(s.peer), s.goal)
		fmt.Printf("%44s ours %.1f, peer %.1f\n", "each round:", s.ours, s.peer)
	}
}

// run brings both builds up to date, scores their times, and returns their critical paths.
func (r race) run(s *score, archs []string) (ourPath, peerPath float64) {
	ours, ourPath := r.bazel(archs)
	peer, peerPath := r.cmake.build(archs)
	s.add(ours, peer)
	return ourPath, peerPath
}

func (r race) edit() {
	r.w.Write("work/unit0.cu", strings.Replace(r.files["unit0.cu"], "64;  // HOST_EDIT", "96;  // HOST_EDIT", 1))
}

func benchmarkTiles(b *testing.B, compiler string, archs []string, fifth string, editGoal float64) {
	r := newRace(b, compiler, tileSource, 6)
	cold, path := &score{scenario: "cold build", goal: 0.9}, &score{scenario: "its critical path", goal: 0.3}
	edit, added := &score{scenario: editScenario, goal: editGoal}, &score{scenario: "add a fifth GPU", goal: 0.22}
	for b.Loop() {
		r.reset(archs)
		path.add(r.run(cold, archs))
		r.edit()
		r.run(edit, archs)
		r.run(added, append(archs, fifth))
	}
	r.report(cold, path, edit, added)
}

func BenchmarkNvcc(b *testing.B) { benchmarkTiles(b, "nvcc", nvidiaArchs, "sm_89", 0.55) }
func BenchmarkHIP(b *testing.B)  { benchmarkTiles(b, "hip", amdArchs, "gfx1030", 0.25) }

// The edit touches one source, so the others are left out.
func BenchmarkClangEdit(b *testing.B) {
	r, edit := newRace(b, "clang", tileSource, 1), &score{scenario: editScenario, goal: 0.25}
	for b.Loop() {
		r.reset(nvidiaArchs)
		r.run(new(score), nvidiaArchs)
		r.edit()
		r.run(edit, nvidiaArchs)
	}
	r.report(edit)
}

func BenchmarkThrust(b *testing.B) {
	r := newRace(b, "nvcc", thrustSource, 2)
	cold, added := &score{scenario: "Thrust, cold build", goal: 0.95}, &score{scenario: "Thrust, add a fifth GPU", goal: 1}
	coldWithFlag, addedWithFlag := &score{scenario: "Thrust with the flag, cold build", goal: 1.1}, &score{scenario: "Thrust with the flag, add a fifth GPU", goal: 0.35}
	five := append(slices.Clone(nvidiaArchs), "sm_89")
	for round := 0; b.Loop(); round++ {
		r.options = nil
		r.reset(nvidiaArchs)
		r.run(cold, nvidiaArchs)
		r.run(added, five)

		r.options = []string{bazeltest.Flag("thrust_ignores_arch_list")}
		r.reset(nvidiaArchs)
		ours, _ := r.bazel(nvidiaArchs)
		coldWithFlag.add(ours, cold.peer[round])
		ours, _ = r.bazel(five)
		addedWithFlag.add(ours, added.peer[round])
	}
	r.report(cold, added, coldWithFlag, addedWithFlag)
}

func BenchmarkTinySources(b *testing.B) {
	r, cold := newRace(b, "nvcc", tinySource, 100), &score{scenario: "100 one-kernel sources, one GPU", goal: 1.05}
	archs := []string{"sm_80"}
	for b.Loop() {
		r.reset(archs)
		r.run(cold, archs)
	}
	r.report(cold)
}
