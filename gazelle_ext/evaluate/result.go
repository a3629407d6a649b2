// Package evaluate runs BUILD files as Bazel would, with stand-ins for the rules that record their
// calls. It loads the workspace's own .bzl files, and treats all that comes from another repository
// as unknown.
package evaluate

// Package is what one BUILD file declares.
type Package struct {
	// Calls lists the calls of rules, and of the macros that the BUILD file itself calls, in order.
	Calls []Call
	// DefaultVisibility and DefaultTestOnly are the arguments of package().
	DefaultVisibility Value
	DefaultTestOnly   bool
	// Globbed lists each file that some glob() gave, wherever the result went, and Spared each that
	// only the exclude of a glob() kept out. Both are relative to the package.
	Globbed, Spared []string
	// Exported lists the arguments of exports_files().
	Exported []string
	// Err says, with a file and a line, why the result may be incomplete: evaluation failed, or an
	// unknown value chose what to declare. The other fields hold what was found all the same.
	Err error
}

// Origin says where a callable is defined.
type Origin uint8

// The origins.
const (
	// Native is a rule of Bazel's, or any other name that the BUILD file uses and never binds.
	Native Origin = iota
	// External is a rule or a macro of another repository. What it declares is unknown.
	External
	// OwnRule is a rule() of the workspace.
	OwnRule
	// OwnMacro is a function or a macro() of the workspace. The calls that it makes follow it.
	OwnMacro
)

// Call is one call of a rule or a macro. A function that only computes a value is not one.
type Call struct {
	// Kind is the callable's name where it is defined, whatever it was loaded as.
	Kind   string
	Origin Origin
	// Module is the label of the .bzl file as the load spells it, for an External callable.
	Module string
	// Name is "" when the call has none, or an unknown one.
	Name string
	// Line is where the BUILD file makes the outermost call that led to this one: its "(".
	Line int
	// InMacro is set when a function of a .bzl file made the call.
	InMacro bool
	// Attrs holds the keyword arguments that are not None. Positional ones are under "".
	Attrs map[string]Value
	// Outputs lists the files that it is known to generate, relative to the package.
	Outputs []string
}

// Value is an argument, flattened.
type Value struct {
	// Items lists its strings and labels in order, from every branch of each select(), and from the
	// keys and values of a dict. A bool is "True" or "False", and an int is in decimal. A label that
	// Label() made is absolute.
	Items []Item
	// IsList is set when a list can be added to it: it is a list, or a select() of lists.
	IsList bool
	// Unknown is set when a part of it comes from another repository. Items then includes what was
	// passed to that part, since a function such as if_cuda([...]) mostly returns its arguments.
	Unknown bool
}

// Item is one string of a value.
type Item struct {
	Text string
	// Conditional is set when only some configurations have it: it is in a select() or an unknown part.
	Conditional bool
	// Pattern is the pattern of the glob() that gave it, or "".
	Pattern string
}
