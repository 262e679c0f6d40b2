/* The library's statuses as Python's exceptions. */
#include "core.h"

#include <string.h>

PyObject *bfft_python_raise(bfft_status status)
{
    const char *text = bfft_last_error();
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    PyObject *errors = message ? PyImport_ImportModule("brickfft._errors") : NULL;
    PyObject *kind = errors ? PyObject_CallMethod(errors, "kind_of", "i", (int)status) : NULL;
    if (kind)
        PyErr_SetObject(kind, message);
    Py_XDECREF(kind);
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return NULL;
}

bool bfft_python_check_count(Py_ssize_t given, Py_ssize_t wanted)
{
    if (given != wanted)
        PyErr_Format(PyExc_TypeError, "the function takes %zd arguments, not %zd", wanted, given);
    return given == wanted;
}
