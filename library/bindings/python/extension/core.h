/* What the files of the module brickfft._core share. It comes before any other header. */
#ifndef BFFT_PYTHON_CORE_H
#define BFFT_PYTHON_CORE_H

#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
/* Newer headers would otherwise build for a newer NumPy than the package allows. */
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL bfft_python_numpy
#ifndef BFFT_PYTHON_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <brickfft/brickfft.h>
#include <stdbool.h>

/* An entry of a table of functions, for one that takes its arguments as an array. */
#define BFFT_PYTHON_FUNCTION(name, function)                                                       \
    {                                                                                              \
        name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL                         \
    }

/* Raises the exception of a status, with this thread's last message, and returns NULL. */
PyObject *bfft_python_raise(bfft_status status);
/* Raises TypeError and returns false if the two differ. */
bool bfft_python_check_count(Py_ssize_t given, Py_ssize_t wanted);

/* The functions of each file. _core.pyi describes them. */
extern PyMethodDef bfft_python_brick_functions[];
extern PyMethodDef bfft_python_cache_functions[];
extern PyMethodDef bfft_python_transform_functions[];

#endif
