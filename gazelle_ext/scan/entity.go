package scan

import "slices"

type entityKind uint8

const (
	function entityKind = iota
	variable
	typeName // a class, an enumeration or an alias, which leads to the types it is made of
	lambda   // device code inside host code, or in a declaration that was not understood
)

// trait is a set of facts about an entity.
type trait uint32

const (
	onHost trait = 1 << iota
	onDevice
	kernel
	unmarked    // host code because it has no qualifier
	maybeDevice // device code in some build, as when it has a macro from outside the tree for a qualifier
	anywhere    // constexpr, which device code may call without a qualifier
	retained    // kept on the device although nothing uses it
	defined
	inlined  // emitted only where it is used: inline, constexpr, or defined in its class
	internal // static, or in an unnamed namespace
	templated
	generic  // a template that takes types or functions, and not only numbers
	instance // an explicit instantiation or specialization
	extern
	cLinkage
	member    // declared in its class
	qualified // named as A::b
	implicit  // called without being named: an operator, a constructor, a destructor, a virtual function
	virtual
	pure // "= 0", which may still have a definition
	launching
	callsRuntime
	shared
	constant
	friend
	entry        // an OpenCL kernel, which calls plain functions
	isClass      // a class, and not an alias or an enumeration
	closure      // a lambda marked __device__, or device code that holds one
	functionType // an alias of the type of a function
	bare         // a variable with nothing but a type and a name, which is a function if the type is a function's
	afterMacros  // its head had macros, which another build may define otherwise
)

// entity is one declaration or definition. It does not change once its outline is made, but for index.
type entity struct {
	facts
	file *File
	// mentions lists the names that it uses.
	mentions []mention
	// index is its place in a program, and is valid when that place holds it.
	index int32
}

// facts is the part of an entity that can be compared.
type facts struct {
	name token
	// scope is the innermost class or namespace, and path all of them.
	scope, path token
	trait       trait
	arity       int32
	// signature, variant and body are hashes: of the parameters, of the template arguments in its
	// name, and of its code.
	signature, variant, body uint32
	// operators holds those that its code uses.
	operators operatorSet
	kind      entityKind
}

func (t trait) has(any trait) bool { return t&any != 0 }

func (e *entity) has(t trait) bool { return e.trait.has(t) }

// isFreeOperator reports whether e is an operator outside any class.
func (e *entity) isFreeOperator() bool { return e.has(implicit) && !e.has(member) }

// entityPool lets the outlines of one file share the entities that read the same in each.
type entityPool map[facts]*entity

func (pool entityPool) share(entities []*entity) {
	for i, e := range entities {
		if old := pool[e.facts]; old != nil && old.file == e.file && slices.Equal(old.mentions, e.mentions) {
			entities[i] = old
		} else {
			pool[e.facts] = e
		}
	}
}
