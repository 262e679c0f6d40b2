#include "arguments.h"

#include <math.h>

/* Threads never help a smaller transform, so nobody is asked how many it may have. */
#define LEAST_SHARED_POINTS 4096

static bool read_integer(int64_t *value, PyObject *object)
{
    if (!PyLong_Check(object) && !PyArray_IsScalar(object, Integer))
        return false;
    int overflow;
    *value = PyLong_AsLongLongAndOverflow(object, &overflow);
    return !overflow && !PyErr_Occurred();
}

/* Returns how many there are, or 0 for any other form. An iterator must not be used up here. */
static int read_integers(int64_t *values, PyObject *object)
{
    if (read_integer(values, object))
        return 1;
    bool is_sequence = PyTuple_Check(object) || PyList_Check(object) || PyRange_Check(object) ||
                       (PyArray_Check(object) && PyArray_NDIM((PyArrayObject *)object) == 1);
    Py_ssize_t count = is_sequence && !PyErr_Occurred() ? PySequence_Size(object) : 0;
    if (count < 0 || count > BFFT_MAX_DIMS)
        return 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PySequence_GetItem(object, i);
        bool is_read = item && read_integer(&values[i], item);
        Py_XDECREF(item);
        if (!is_read)
            return 0;
    }
    return (int)count;
}

bool bfft_python_read_lengths(bfft_python_problem *problem, PyArrayObject *x, PyObject *s,
                              PyObject *axes)
{
    int ndim = problem->ndim = PyArray_NDIM(x);
    int64_t sizes[BFFT_MAX_DIMS] = {0}, chosen[BFFT_MAX_DIMS] = {0};
    int count = s == Py_None ? ndim : read_integers(sizes, s);
    if (ndim > BFFT_MAX_DIMS || count == 0)
        return false;
    for (int i = 0; i < count; i++)
        chosen[i] = i - count;
    int axis_count = axes == Py_None ? count : read_integers(chosen, axes);
    if (axis_count == 0 || (s != Py_None && axis_count != count))
        return false;
    for (int axis = 0; axis < ndim; axis++)
        problem->lengths[axis] = PyArray_DIM(x, axis);
    for (int i = 0; i < axis_count; i++) {
        int64_t axis = chosen[i] < 0 ? chosen[i] + ndim : chosen[i];
        if (axis < 0 || axis >= ndim || problem->axes >> axis & 1)
            return false;
        int64_t *length = &problem->lengths[axis];
        if (s != Py_None && sizes[i] != -1)
            *length = sizes[i];
        else if (s == Py_None && problem->kind == BFFT_C2R && i == axis_count - 1)
            *length = 2 * (*length - 1);
        if (*length < (problem->axis_kind == BFFT_AXIS_DCT1 ? 2 : 1))
            return false;
        problem->axes |= 1U << axis;
        problem->halved = (int)axis;
    }
    return true;
}

static double logical_size(const bfft_python_problem *problem)
{
    bfft_axis kind = problem->axis_kind;
    double size = 1, extra = (kind == BFFT_AXIS_DST1) - (kind == BFFT_AXIS_DCT1);
    for (int axis = 0; axis < problem->ndim; axis++)
        if (problem->axes >> axis & 1)
            size *= ((double)problem->lengths[axis] + extra) * (kind == BFFT_AXIS_DFT ? 1 : 2);
    return size;
}

static bool is_word(PyObject *object, const char *word)
{
    return PyUnicode_Check(object) && PyUnicode_CompareWithASCIIString(object, word) == 0;
}

bool bfft_python_read_norm(bfft_python_problem *problem, PyObject *norm, bool forward)
{
    if (norm == Py_None || is_word(norm, "backward"))
        problem->scale = forward ? 1 : 1 / logical_size(problem);
    else if (is_word(norm, "ortho"))
        problem->scale = 1 / sqrt(logical_size(problem));
    else if (is_word(norm, "forward"))
        problem->scale = forward ? 1 / logical_size(problem) : 1;
    else
        return false;
    return true;
}

double bfft_python_count_points(const bfft_python_problem *problem)
{
    double points = 1;
    for (int axis = 0; axis < problem->ndim; axis++)
        points *= (double)problem->lengths[axis];
    return points;
}

bool bfft_python_read_workers(bfft_python_problem *problem, PyObject *workers)
{
    static PyObject *threads_for;
    problem->threads = 1;
    if (workers == Py_None && bfft_python_count_points(problem) < LEAST_SHARED_POINTS)
        return true;
    if (!threads_for) {
        PyObject *module = PyImport_ImportModule("brickfft._workers");
        threads_for = module ? PyObject_GetAttrString(module, "threads_for") : NULL;
        Py_XDECREF(module);
    }
    PyObject *threads =
        threads_for ? PyObject_CallFunctionObjArgs(threads_for, workers, NULL) : NULL;
    if (threads)
        problem->threads = (int)PyLong_AsLong(threads);
    Py_XDECREF(threads);
    return !PyErr_Occurred();
}
