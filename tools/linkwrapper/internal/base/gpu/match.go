package gpu

import "slices"

// Distances beyond every difference of architecture numbers.
const (
	needsCompiling = 10000 // PTX, in a link for machine code
	anyProcessor   = 10    // AMD bitcode that names no processor
)

// Distance reports whether code built for the architecture code can become part of an image for a, and how
// exactly it suits: 0 is the same architecture, and of two that fit, the smaller distance is the better.
func (a Arch) Distance(code Arch) (distance int, fits bool) {
	switch {
	case a.Kind == Cubin && code.Kind == Cubin:
		return a.SM.distance(code.SM), sameFamily(code.SM, a.SM) && compiles(code.SM, a.SM)
	case a.Kind == Cubin && code.Kind == PTX:
		return needsCompiling + a.SM.distance(code.SM), compiles(code.SM, a.SM)
	case a.Kind == PTX && code.Kind == PTX:
		return a.SM.distance(code.SM), compiles(code.SM, a.SM)
	case a.Kind == AMDGPU && code.Kind == AMDGPU:
		if code.Processor == "" {
			return anyProcessor, true
		}
		sramecc, srameccFits := a.SRAMECC.distance(code.SRAMECC)
		xnack, xnackFits := a.XNACK.distance(code.XNACK)
		// The weights differ so that gfx90a:xnack+ and gfx90a:sramecc+ never tie.
		return sramecc + 2*xnack, code.Processor == a.Processor && srameccFits && xnackFits
	}
	return 0, a.Kind != "" && a.Kind == code.Kind
}

// Accepts is Distance without the distance.
func (a Arch) Accepts(code Arch) bool {
	_, fits := a.Distance(code)
	return fits
}

func (s Setting) distance(code Setting) (int, bool) {
	if s == code {
		return 0, true
	}
	return 1, code == Any || code == OnOrAny && s != Off
}

// distance prefers the nearest number, then the same suffix, then the richer instruction set.
func (s SM) distance(code SM) int {
	distance := 4 * (s.Number - code.Number)
	switch code.Suffix {
	case s.Suffix:
		return distance
	case "f":
		return distance + 1
	}
	return distance + 2
}

// compiles reports whether the instructions of one architecture all exist on another.
// nvlink would put sm_100a code into an sm_100 image, which an sm_103 GPU then loads; that is refused here.
func compiles(from, to SM) bool {
	switch from.Suffix {
	case "a":
		return from == to
	case "f":
		return sameFamily(from, to) && from.Number <= to.Number
	}
	return from.Number <= to.Number
}

// loners are the GPUs of NVIDIA's systems on a chip, which share no machine code with the others of their major version.
var loners = []int{53, 62, 72, 87, 88, 101}

func sameFamily(a, b SM) bool {
	return a.Number == b.Number || a.Number/10 == b.Number/10 && !slices.Contains(loners, a.Number) && !slices.Contains(loners, b.Number)
}
