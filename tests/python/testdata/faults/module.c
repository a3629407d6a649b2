#include <Python.h>

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "real"};

PyMODINIT_FUNC PyInit_real(void) { return PyModuleDef_Init(&definition); }
