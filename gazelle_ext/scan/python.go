package scan

import "strings"

// initPrefix starts the name of the function that Python calls to import an extension module.
const initPrefix = "PyInit_"

// initFunction returns the function that PYBIND11_MODULE(name, m) { ... } and its like define, and any other name
// as it is. Those macros reach the parser unexpanded unless their library is in the tree.
func (p *parser) initFunction(macro token, arguments []token) token {
	if !p.names.is(macro, moduleMacro) || !p.names.isName(at(arguments, 0)) {
		return macro
	}
	return p.names.intern(initPrefix + p.names.text(arguments[0]))
}

// notePython looks at a function that the unit defines for what it gives to Python.
func (u *Unit) notePython(name string) {
	if module, found := strings.CutPrefix(name, initPrefix); found && u.PythonModule == "" {
		u.PythonModule = module
	}
	// Where PyTorch is in the tree, its macros define functions whose names start with their own.
	u.TorchOperators = u.TorchOperators || strings.HasPrefix(strings.TrimPrefix(name, "STABLE_"), "TORCH_LIBRARY")
}
