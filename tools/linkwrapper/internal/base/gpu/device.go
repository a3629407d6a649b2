package gpu

// Devices lists the kinds of device on which a program that is built for a is meant to run, each as the most exact
// architecture that it Accepts. A GPU loads code with its own a suffix, and has each AMD feature either on or off.
func (a Arch) Devices() []Arch {
	a = a.Output()
	if a.Kind == Cubin && a.SM.Suffix == "" {
		a.SM.Suffix = "a"
	}
	if a.Kind != AMDGPU {
		return []Arch{a}
	}
	var devices []Arch
	for _, sramecc := range a.SRAMECC.states() {
		for _, xnack := range a.XNACK.states() {
			devices = append(devices, Arch{Kind: AMDGPU, Processor: a.Processor, SRAMECC: sramecc, XNACK: xnack})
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
