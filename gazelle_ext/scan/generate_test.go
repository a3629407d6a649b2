package scan

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// sample is a generated program: user.cu, which may use what the other sources define.
type sample struct {
	name  string
	lang  Language
	files map[string]string
	// builds holds the flags of each build that may need something else. All of them compile.
	builds []string
}

func (s *sample) sources() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.files)), func(name string) bool { return !strings.HasSuffix(name, ".cu") })
}

func (s *sample) String() string {
	text := fmt.Sprintf("%s, in %s with %q:\n", s.name, s.lang, s.builds)
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		if name != "portable.h" {
			text += fmt.Sprintf("--- %s\n%s\n", name, s.files[name])
		}
	}
	return text
}

func pick[T any](random *rand.Rand, all map[string]T) (string, T) {
	name := slices.Sorted(maps.Keys(all))[random.IntN(len(all))]
	return name, all[name]
}

// generate makes the program of a seed. Seeds take the constructs in turn. In the first round each is
// used in the plainest way, and in every fourth no kernel reaches it.
func generate(seed int) *sample {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	round, name := seed/len(constructs), slices.Sorted(maps.Keys(constructs))[seed%len(constructs)]
	c := constructs[name]
	sometimes := func(n int) bool { return round > 0 && random.IntN(n) == 0 }
	routeName, route := "kernel", routes["kernel"]
	if round%4 == 2 {
		routeName, route = pick(random, deadEnds)
	} else if round > 0 {
		routeName, route = pick(random, routes)
	}
	conditionName, when := "always", condition{text: "USE"}
	if sometimes(2) {
		conditionName, when = pick(random, conditions)
	}
	if c.use == "" {
		routeName, route = "its own kernel", ""
	}
	s := &sample{
		name: fmt.Sprintf("seed %d (%s, %s, %s)", seed, name, routeName, conditionName),
		lang: []Language{CUDA, HIP}[random.IntN(2)], builds: []string{when.flags},
	}
	route = strings.Replace(route, "USE", strings.Replace(when.text, "USE", c.use, 1), 1)
	routeHeader, route, found := strings.Cut(route, "\n--\n")
	if !found {
		routeHeader, route = "", routeHeader
	}

	header, definition, top := c.header, c.definition, c.top
	opening := ""
	// What is declared outside the header must be in the namespace of its definition.
	if sometimes(2) && header != "" {
		header, definition = "namespace lib {\n"+header+"\n}", "namespace lib {\n"+definition+"\n}"
		if opening = "using namespace lib;"; sometimes(2) || strings.HasPrefix(top, "template") {
			inside := func(code string) string { return "namespace lib {\n" + code + "\n}" }
			opening, top, route, routeHeader = "", inside(top), inside(route), inside(routeHeader)
		}
	}
	library := `#include "lib.h"`
	if when.flags != "" && c.use != "" && opening == "" && top == "" && sometimes(3) {
		library = "#if defined(" + strings.FieldsFunc(when.flags[2:], func(r rune) bool { return r == ' ' || r == '=' })[0] + ")\n" + library + "\n#endif"
	}
	var outside string
	if strings.Contains(route+top, "outside::") {
		outside = "#include <outside/algorithm.h>"
	}
	s.files = map[string]string{
		"portable.h": portableHeader,
		"lib.h":      lines("#pragma once", `#include "portable.h"`, header),
		"lib.cu":     lines(`#include "lib.h"`, definition),
		"route.h":    routeHeader,
		"user.cu":    lines(when.prologue, outside, `#include "portable.h"`, library, opening, top, `#include "route.h"`, route),
	}
	if sometimes(6) { // the build picks one of two definitions
		s.files["lib.cu"] = lines(`#include "lib.h"`, "#ifndef FAST", definition, "#endif")
		s.files["fast.cu"] = lines(`#include "lib.h"`, "#ifdef FAST", definition, "#endif")
		s.builds = append(s.builds, when.flags+" -DFAST")
	}

	device := "__device__"
	if round > 0 {
		device = deviceSpellings[random.IntN(len(deviceSpellings))]
	}
	either := device
	// clang lets a constexpr function, and the initializer of a member, call only what the host has too.
	if sometimes(3) || name == "constexpr caller" || name == "default member" || name == "constant pointer" {
		either = "__host__ " + device
	}
	for file, text := range s.files {
		if file != "portable.h" {
			s.files[file] = strings.NewReplacer("DEV ", device+" ", "EITHER", either).Replace(text)
		}
	}
	return s
}

func lines(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(line string) bool { return line == "" }), "\n") + "\n"
}
