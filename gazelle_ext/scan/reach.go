package scan

// program indexes the entities of one pass.
type program struct {
	*Scanner
	source    *File
	entities  []*entity
	byName    map[token][]*entity
	byTrigger map[token][]*entity
	// opened holds the namespaces whose names code may use without spelling them.
	opened map[token]bool
}

func (s *Scanner) newProgram(source *File, outlines []*outline) *program {
	count := 0
	for _, o := range outlines {
		count += len(o.entities)
	}
	count = min(count, 1<<16) // a file may be entered many times
	p := &program{
		Scanner: s, source: source, entities: make([]*entity, 0, count),
		byName: map[token][]*entity{}, byTrigger: map[token][]*entity{}, opened: map[token]bool{},
	}
	seen := map[*outline]bool{}
	for _, o := range outlines {
		if seen[o] {
			continue
		}
		seen[o] = true
		p.entities = append(p.entities, o.entities...)
		for _, t := range o.opened {
			p.opened[t] = true
		}
		for _, e := range o.entities {
			p.byName[e.name] = append(p.byName[e.name], e)
			for _, t := range e.triggers {
				p.byTrigger[t] = append(p.byTrigger[t], e)
			}
		}
	}
	return p
}

// search finds the entities that code on one side, host or device, can reach.
type search struct {
	*program
	device bool
	// reached holds true for an entity that was named, and false for one that was only guessed.
	reached map[*entity]bool
	// named holds true for a name used freely, and false for one used only as a member.
	named map[token]bool
	// waiting holds what was named before its class or namespace was.
	waiting map[token][]*entity
	queue   []*entity
}

func (p *program) newSearch(device bool) *search {
	return &search{
		program: p, device: device,
		reached: map[*entity]bool{}, named: map[token]bool{}, waiting: map[token][]*entity{},
	}
}

func (s *search) reach(e *entity, named bool) {
	// A kernel can be launched from either side, and a variable or a type used from either.
	if e.kind == function && !e.has(kernel) && (s.device && !e.has(onDevice) || !s.device && !e.has(onHost)) {
		return
	}
	wasNamed, seen := s.reached[e]
	s.reached[e] = named || wasNamed
	if !seen && (s.device || !e.has(kernel) && e.kind != lambda) {
		s.queue = append(s.queue, e)
	}
}

// run follows the mentions of everything reached so far.
func (s *search) run() {
	for len(s.queue) > 0 {
		e := s.queue[len(s.queue)-1]
		s.queue = s.queue[:len(s.queue)-1]
		for _, m := range e.mentions {
			s.follow(m)
		}
	}
}

func (s *search) follow(m mention) {
	if free, seen := s.named[m.name]; free || seen && !m.free {
		return
	}
	s.named[m.name] = m.free
	for _, e := range s.byName[m.name] {
		switch {
		case !m.free && !e.has(member|qualified):
		case e.scope != none && !s.named[e.scope] && (e.has(member) || !e.has(qualified) && !s.opened[e.scope]):
			s.waiting[e.scope] = append(s.waiting[e.scope], e)
		default:
			s.reach(e, e.name != e.scope) // naming a class says nothing of which constructor runs
		}
	}
	if !m.free {
		return
	}
	for _, e := range s.waiting[m.name] {
		s.reach(e, true)
	}
	for _, e := range s.byTrigger[m.name] {
		s.reach(e, false)
	}
}

func (s *search) includes(e *entity) bool {
	_, ok := s.reached[e]
	return ok
}

// searchHost starts from all that the host compiler emits.
func (p *program) searchHost() *search {
	host := p.newSearch(false)
	for _, e := range p.entities {
		if e.has(defined) && e.kind <= variable && (e.file == p.source || e.exported()) {
			host.reach(e, true)
		}
	}
	host.run()
	return host
}

// searchKernels starts from the device code that survives when nothing outside the unit can call in.
func (p *program) searchKernels(host *search) *search {
	device := p.newSearch(true)
	generic := false
	for _, e := range p.entities {
		root := false
		switch {
		case e.has(kernel):
			root = e.has(defined) && (!e.has(templated) || host.includes(e))
			generic = generic || root && e.has(templated)
		case !e.has(onDevice):
		case e.kind == variable:
			root = e.has(defined) || host.includes(e)
		case e.kind == lambda:
			root = host.includes(e)
		case e.name == idCallOperator: // a functor, for a kernel in Thrust or its like
			root = host.named[e.scope]
		default: // a template argument of a kernel
			root = host.named[e.name] && !e.has(member) && !p.namesHostEntity(e.name)
		}
		if root {
			device.reach(e, true)
		}
	}
	// A kernel template may be instantiated with any type that the host uses.
	for _, e := range p.entities {
		if generic && e.kind == typeName && host.includes(e) {
			device.follow(mention{name: e.name, free: true})
		}
	}
	device.run()
	return device
}

func (p *program) namesHostEntity(name token) bool {
	for _, e := range p.byName[name] {
		if e.has(onHost) || e.kind == typeName {
			return true
		}
	}
	return false
}

// addExported widens a search of device code to the functions that other units could call.
func (s *search) addExported() {
	for _, e := range s.entities {
		if e.has(onDevice) && e.exported() {
			s.reach(e, true)
		}
	}
	s.run()
}
