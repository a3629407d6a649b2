#include <Python.h>

int answer(void);

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "beside"};

PyMODINIT_FUNC PyInit_beside(void) {
  PyObject *module = PyModule_Create(&definition);
  if (module) PyModule_AddIntConstant(module, "answer", answer());
  return module;
}
