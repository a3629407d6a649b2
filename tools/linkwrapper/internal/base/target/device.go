package target

// Devices lists the kinds of device on which a program that is built for t is meant to run, each as the most exact
// target that it Accepts. A GPU loads code with its own a suffix, and has each AMD feature either on or off.
func (t Target) Devices() []Target {
	t = t.Output()
	if t.Kind == Cubin && t.SM.Suffix == "" {
		t.SM.Suffix = "a"
	}
	if t.Kind != AMDGPU {
		return []Target{t}
	}
	var devices []Target
	for _, sramecc := range t.SRAMECC.states() {
		for _, xnack := range t.XNACK.states() {
			devices = append(devices, Target{Kind: AMDGPU, Processor: t.Processor, SRAMECC: sramecc, XNACK: xnack})
		}
	}
	return devices
}

func (s Setting) states() []Setting {
	if s == On || s == Off {
		return []Setting{s}
	}
	return []Setting{On, Off}
}
