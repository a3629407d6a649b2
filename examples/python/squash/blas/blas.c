/* A module in the limited C API, so that one file serves every Python from 3.9 on. */
#define Py_LIMITED_API 0x03090000
#include <Python.h>
#include <cublas_v2.h>

static PyObject *version(PyObject *module, PyObject *no_arguments) {
  int major, minor;
  cublasStatus_t status = cublasGetProperty(MAJOR_VERSION, &major);
  if (status == CUBLAS_STATUS_SUCCESS) status = cublasGetProperty(MINOR_VERSION, &minor);
  if (status != CUBLAS_STATUS_SUCCESS) return PyErr_Format(PyExc_RuntimeError, "cuBLAS: %s", cublasGetStatusString(status));
  return Py_BuildValue("(ii)", major, minor);
}

static PyMethodDef methods[] = {{"version", version, METH_NOARGS, "The version of the cuBLAS that is loaded."}, {NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_blas", .m_methods = methods};

PyMODINIT_FUNC PyInit__blas(void) { return PyModuleDef_Init(&definition); }
