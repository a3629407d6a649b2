#include <Python.h>

template <int N>
PyObject* NeverInstantiated();

PyMODINIT_FUNC PyInit_incomplete() { return NeverInstantiated<64>(); }
