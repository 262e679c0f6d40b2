/* Executing a Plan on the arrays of its bricks. */
#include "core.h"

static PyObject *address(PyObject *module, PyObject *array)
{
    (void)module;
    if (!PyArray_Check(array))
        return PyErr_Format(PyExc_TypeError, "the argument is not a NumPy array");
    return PyLong_FromVoidPtr(PyArray_DATA((PyArrayObject *)array));
}

static bool has_layout(PyArrayObject *array, PyObject *shape, PyObject *strides)
{
    int ndim = PyArray_NDIM(array);
    if (PyTuple_Size(shape) != ndim || PyTuple_Size(strides) != ndim)
        return false;
    for (int axis = 0; axis < ndim; axis++) {
        npy_intp extent = PyArray_DIM(array, axis);
        if (extent < 1 || PyLong_AsSsize_t(PyTuple_GetItem(shape, axis)) != extent)
            return false;
        if (extent > 1 &&
            PyLong_AsSsize_t(PyTuple_GetItem(strides, axis)) != PyArray_STRIDE(array, axis))
            return false;
    }
    return true;
}

static PyObject *address_if_like(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    (void)module;
    if (!bfft_python_check_count(count, 5))
        return NULL;
    PyArrayObject *array = (PyArrayObject *)args[0];
    bool is_like = PyArray_Check(args[0]) && (PyObject *)PyArray_DESCR(array) == args[3] &&
                   has_layout(array, args[1], args[2]) &&
                   (args[4] == Py_False || PyArray_ISWRITEABLE(array));
    return PyErr_Occurred() ? NULL : PyLong_FromVoidPtr(is_like ? PyArray_DATA(array) : NULL);
}

static bool read_addresses(void **addresses, PyObject *list, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        addresses[i] = PyLong_AsVoidPtr(PyList_GetItem(list, i));
    return !PyErr_Occurred();
}

static PyObject *execute(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    (void)module;
    if (!bfft_python_check_count(count, 4))
        return NULL;
    bfft_plan *plan = PyLong_AsVoidPtr(args[0]);
    Py_ssize_t in_count = PyList_Size(args[1]), out_count = PyList_Size(args[2]);
    const bfft_exec *exec = args[3] == Py_None ? NULL : PyLong_AsVoidPtr(args[3]);
    if (PyErr_Occurred())
        return NULL;
    void **in = (void **)PyMem_Calloc((size_t)(in_count + out_count), sizeof *in);
    if (!in)
        return PyErr_NoMemory();
    void **out = in + in_count;
    PyObject *result = NULL;
    if (read_addresses(in, args[1], in_count) && read_addresses(out, args[2], out_count)) {
        PyThreadState *thread = PyEval_SaveThread();
        bfft_status status =
            bfft_execute_bricks(plan, (int)in_count, in, (int)out_count, out, exec);
        PyEval_RestoreThread(thread);
        result = status == BFFT_OK ? Py_NewRef(Py_None) : bfft_python_raise(status);
    }
    PyMem_Free((void *)in);
    return result;
}

PyMethodDef bfft_python_brick_functions[] = {
    {"address", address, METH_O, NULL},
    BFFT_PYTHON_FUNCTION("address_if_like", address_if_like),
    BFFT_PYTHON_FUNCTION("execute", execute),
    {0},
};
