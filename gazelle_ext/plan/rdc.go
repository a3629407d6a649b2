package plan

import (
	"slices"

	"rules_offload/gazelle_ext/scan"
)

// decideRDC finds the targets that need relocatable device code: both sides of each use of device
// code across files, and those that launch kernels from the device.
func (l *linker) decideRDC() {
	var queue []*Target
	decided := map[*Target]bool{}
	need := func(t *Target) {
		if t != nil && !t.RDC && !decided[t] && t.Language().HasQualifiers() {
			t.RDC = true
			queue = append(queue, t)
		}
	}
	for _, t := range l.all {
		t.KeepRDC = t.Partial || l.damaged
		switch mode, r := t.Package.Settings.RDC, t.Rule; {
		case t.Author == Person || r != nil && r.FixedRDC:
			t.RDC, decided[t] = r.RDC, true
		case mode == "on" || mode == "off":
			t.RDC, t.KeepRDC, decided[t] = mode == "on" && t.readings != nil && t.Language().HasQualifiers(), false, true
		case t.KeepRDC && r != nil && r.RDC:
			t.RDC = true
		}
		if t.RDC {
			queue = append(queue, t)
		}
	}
	warned := map[*Target]bool{}
	follow := func(t *Target, call deviceCall) {
		need(t)
		need(call.to)
		for _, side := range []*Target{t, call.to} {
			if side != nil && !side.RDC && !warned[side] && side.Form != Image && side.Package.Settings.RDC != "off" {
				warned[side] = true
				l.warn(side.Package, "%s needs to be GPU code with rdc = True, because %s uses %s of another file on the device. Gazelle may not change that rule.",
					side.Label(), call.from.path, call.need)
			}
		}
	}
	for _, t := range l.all {
		if slices.ContainsFunc(t.readings, func(rd *reading) bool { return rd.DeviceRuntime && rd.lang == scan.CUDA }) {
			need(t)
		}
		for _, call := range l.calls[t] {
			if call.need.Use&scan.ByKernel != 0 || call.need.Use&scan.ByHost != 0 && call.need.Arity < 0 {
				follow(t, call)
			}
		}
	}
	// With RDC a file keeps every device function that others could call, and so needs what those call.
	for ; len(queue) > 0; queue = queue[1:] {
		for _, call := range l.calls[queue[0]] {
			follow(queue[0], call)
		}
	}
}

// findDeviceLinks finds the programs that reach RDC or OpenMP target regions, unless they reach a device link of the user's.
// gazelle_cc's kinds do none, so the planner takes such programs over.
func (l *linker) findDeviceLinks() {
	var relocatable, offloading, sealed []*Target
	for _, t := range l.all {
		if t.Rule != nil && t.Rule.Sealed {
			sealed = append(sealed, t)
		} else if t.RDC {
			relocatable = append(relocatable, t)
		} else if slices.Contains(t.Languages, scan.OpenMP) && t.readings != nil {
			offloading = append(offloading, t)
		}
	}
	users := l.users()
	linked := reach(users, sealed)
	for t := range reach(users, offloading) {
		t.offloads = true
	}
	for t := range reach(users, append(relocatable, offloading...)) {
		if t.Form.isProgram() && t.Author != Person && !linked[t] {
			t.DeviceLink, t.Author = true, Planner
		}
	}
}
