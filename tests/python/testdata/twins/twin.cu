// Two modules are made from this file, so all their names but two are the same.
#include <Python.h>
#include <dlfcn.h>

#include "twins/common.h"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define TEXT_(a) #a
#define TEXT(a) TEXT_(a)

extern "C" __global__ void Step(int* out) { *out = sizeof TEXT(SIDE); }

extern "C" __global__ void JOIN(Only_, SIDE)() {}

// The recorder's, in a module that has it.
extern "C" int __wrap_main() __attribute__((weak));

static const char* FileOf(const void* address) {
  Dl_info info;
  return dladdr(address, &info) ? basename(info.dli_fname) : "nowhere";
}

static PyObject* Describe(PyObject*, PyObject*) {
  return PyUnicode_FromFormat("calls=%d step=%s common=%s runtime=%s", CountCall(), FileOf((const void*)Step), FileOf(CommonKernel()),
                              FileOf((const void*)GPU(GetLastError)));
}

static PyObject* EndRecord(PyObject*, PyObject*) { return PyLong_FromLong(__wrap_main()); }

static PyMethodDef methods[] = {{"describe", Describe, METH_NOARGS}, {"end_record", EndRecord, METH_NOARGS}, {}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, TEXT(SIDE), nullptr, 0, methods};

PyMODINIT_FUNC JOIN(PyInit_, SIDE)() { return PyModuleDef_Init(&definition); }
