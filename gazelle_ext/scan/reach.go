package scan

import "strings"

// evidence says why a search holds an item to be used.
type evidence uint8

const (
	unreached evidence = iota
	guessed
	named
)

// search finds the items that code on one side, host or device, can reach.
type search struct {
	*program
	device bool
	// reached is indexed by item, and used by slot.
	reached []evidence
	used    []manner
	// found lists the items reached, and those from next on are still to be followed.
	found []int32
	next  int
	// waiting holds, for each slot, the head of a list in waiters: what is reached once the name is used.
	waiting map[int32]int32
	waiters []waiter
	// operatorsUsed holds those of the code reached, and loose the operators that wait for no more than that.
	operatorsUsed operatorSet
	loose         []int32
	// visited holds the macros and the virtual functions whose other definitions have been followed.
	visited map[token]bool
}

type waiter struct {
	item, next int32
	evidence   evidence
}

func (p *program) newSearch(device bool) *search {
	s := &search{
		program: p, device: device,
		reached: make([]evidence, len(p.items)), used: make([]manner, len(p.slots)),
		waiters: make([]waiter, 1, 16), found: make([]int32, 0, 16),
	}
	for _, i := range p.operators {
		if it := &p.items[i]; s.admits(it) {
			s.awaitOperands(it)
		}
	}
	return s
}

// admits reports whether code on the search's side can use it. A kernel can be launched from either
// side, and a variable or a type used from either.
func (s *search) admits(it *item) bool {
	switch {
	case it.kind != function || it.has(kernel):
		return true
	case s.device:
		return it.has(onDevice|anywhere) || s.tour != nil && it.has(maybeDevice)
	}
	return it.has(onHost)
}

func (s *search) wait(slot int32, it *item, why evidence) {
	if s.waiting == nil {
		s.waiting = map[int32]int32{}
	}
	s.waiters = append(s.waiters, waiter{it.index, s.waiting[slot], why})
	s.waiting[slot] = int32(len(s.waiters) - 1)
}

// awaitOperands lets an operator be reached through the types of its operands. Code can hold a value
// of an enumeration or of a toolkit's type without naming the type, so on the device an operator that
// takes none of the unit's classes is reached wherever its sign is used.
func (s *search) awaitOperands(op *item) {
	takesClass := op.has(qualified)
	for _, m := range op.mentions {
		if m.how&asOperand == 0 {
			continue
		}
		slot := s.slotOf(m.name)
		if s.wait(slot, op, guessed); !s.slots[slot].isClass {
			continue
		}
		if takesClass = true; s.device && !op.has(templated) {
			s.awaitConversions(m.name, op)
		}
	}
	if s.device && !takesClass {
		s.loose = append(s.loose, op.index)
	}
}

// awaitConversions lets an operator be reached through the classes that an operand can be made from.
func (s *search) awaitConversions(class token, op *item) {
	seen := 0
	for constructor := range s.namesakes(class) {
		if seen++; seen > crowd {
			return
		}
		for _, m := range constructor.mentions {
			if m.how&asOperand != 0 && s.slots[s.slotOf(m.name)].isClass {
				s.wait(s.slotOf(m.name), op, guessed)
			}
		}
	}
}

func (s *search) reach(it *item, why evidence) {
	if before := s.reached[it.index]; before < why && s.admits(it) {
		if s.reached[it.index] = why; before == unreached {
			s.found = append(s.found, it.index)
		}
	}
}

func (s *search) includes(it *item) bool { return s.reached[it.index] != unreached }

func (s *search) uses(name token, how manner) bool { return s.used[s.slotOf(name)]&how != 0 }

// run follows the mentions of everything reached so far.
func (s *search) run() {
	for checked := -1; checked != int(s.operatorsUsed); {
		checked = int(s.operatorsUsed)
		s.reachLooseOperators()
		for ; s.next < len(s.found); s.next++ {
			if it := &s.items[s.found[s.next]]; s.device || !it.has(kernel) && it.kind != lambda {
				s.followItem(it)
			}
		}
	}
}

func (s *search) reachLooseOperators() {
	for _, i := range s.loose {
		// The use of a literal operator leaves no sign.
		sign := operatorOf(strings.TrimSuffix(strings.TrimPrefix(s.names.text(s.items[i].name), "operator"), "[]"))
		if sign == 0 || sign&s.operatorsUsed != 0 {
			s.reach(&s.items[i], guessed)
		}
	}
}

func (s *search) followItem(it *item) {
	s.operatorsUsed |= it.operators
	if s.device && it.kind == function && it.has(member) && it.has(templated) && !it.has(anywhere) {
		s.used[it.scopeSlot] |= throughMember
	}
	if it.has(virtual) && s.device && s.visitOnce(it.name) { // an override need not say that it is one
		for other := range s.namesakes(it.name) {
			s.consider(other, asMember, guessed)
		}
	}
	varies := false
	for _, m := range it.mentions {
		if s.follow(m.name, m.how); s.tour == nil || s.names.all[m.name].history == 0 {
			continue
		}
		if v := s.tour.variantsOf(m.name); v != nil {
			if varies = true; v.followedBy != s {
				v.followedBy = s
				s.followMacro(m.name)
			}
		}
	}
	for i := 0; varies && i < len(it.mentions); i++ {
		if m := it.mentions[i]; m.how&erased != 0 {
			s.follow(m.name, freely)
		}
	}
}

func (s *search) visitOnce(name token) bool {
	if s.visited[name] {
		return false
	}
	if s.visited == nil {
		s.visited = map[token]bool{}
	}
	s.visited[name] = true
	return true
}

// followMacro follows what a macro stands for in any build.
func (s *search) followMacro(name token) {
	for queue := []token{name}; len(queue) > 0; queue = queue[1:] {
		definitions := s.tour.definitionsOf(queue[0])
		if definitions == nil || !s.visitOnce(queue[0]) {
			continue
		}
		for _, m := range definitions {
			for _, t := range m.body {
				if s.operatorsUsed |= s.names.all[t].operator; s.names.isName(t) {
					s.follow(t, freely)
					queue = append(queue, t)
				}
			}
		}
	}
}

// follow reaches what a name may refer to.
func (s *search) follow(name token, how manner) {
	if how &= asMember | freely | uncalled | evaluated; how == 0 {
		return
	}
	slot := s.slotOf(name)
	if slot == nothing || s.used[slot]&how == how {
		return
	}
	if s.slots[slot].isType { // as in a trailing return type
		how |= freely
	}
	before := s.used[slot]
	if s.used[slot] |= how; before&freely != 0 || before&asMember != 0 && how&freely == 0 {
		return
	}
	for it := range s.namesakes(name) {
		if it.has(implicit) && it.name == it.scope { // naming a class says nothing of which constructor runs
			s.consider(it, how, guessed)
		} else {
			s.consider(it, how, named)
		}
	}
	if how&freely == 0 || !s.slots[slot].awaited {
		return
	}
	for w := s.waiting[slot]; w != nothing; w = s.waiters[w].next {
		s.reach(&s.items[s.waiters[w].item], s.waiters[w].evidence)
	}
	for it := range s.members(name) {
		if it.name != name && s.uses(it.name, asMember|freely) {
			s.reach(it, named)
		} else if it.has(implicit) || s.visited[it.name] {
			s.reach(it, guessed)
		}
	}
}

// consider reaches an item whose name is used, as soon as its class or namespace is too.
func (s *search) consider(it *item, how manner, why evidence) {
	if how&freely == 0 && !it.has(member|qualified) {
		return
	}
	scope := it.scopeSlot
	if scope == nothing || s.used[scope]&freely != 0 || !it.has(member) && !s.slots[scope].isClass && (it.has(qualified|cLinkage) || s.slots[scope].opened) {
		s.reach(it, why)
	} else if !it.has(member | qualified) { // the members of a class are gone through when it is first used
		s.wait(scope, it, why)
	}
}

// searchHost starts from all that the host compiler emits.
func (p *program) searchHost() *search {
	host := p.newSearch(false)
	for _, i := range p.own {
		if it := &p.items[i]; it.has(defined) && it.kind <= variable {
			host.reach(it, named)
		}
	}
	host.run()
	return host
}
