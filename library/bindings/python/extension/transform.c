/* A whole call of one of the functions that follow SciPy, on an array of NumPy's. A call that is
 * wrong or unusual is declined before anything is written, and _transform.py serves it. */
#include "arguments.h"
#include "touches.h"

#include <math.h>
#include <stdlib.h>

/* Up to this size, a padded copy is quicker than a plan that skips the zeros. Its plan also serves
 * inputs of every length. */
#define MOST_POINTS_TO_PAD 65536

typedef struct call {
    bfft_python_problem problem;
    int types[2];
    npy_intp shapes[2][BFFT_MAX_DIMS]; /* of the whole input, and of the result */
    bool conjugates[2];
    unsigned weighted_ends[2];
    bool mirrors;
    bool may_write_input;
} call;

/* The ends of a line that are weighted to make its matrix orthogonal. */
static unsigned ends_to_weigh(bfft_axis kind, bfft_side side)
{
    if (kind == BFFT_AXIS_DCT1)
        return BFFT_PYTHON_FIRST | BFFT_PYTHON_LAST;
    if (kind == (side == BFFT_INPUT ? BFFT_AXIS_DCT3 : BFFT_AXIS_DCT2))
        return BFFT_PYTHON_FIRST;
    return kind == (side == BFFT_INPUT ? BFFT_AXIS_DST3 : BFFT_AXIS_DST2) ? BFFT_PYTHON_LAST : 0;
}

static bool choose_types(call *c, int type, bool forward)
{
    bfft_python_problem *p = &c->problem;
    bool is_complex = PyTypeNum_ISCOMPLEX(type);
    if (!PyTypeNum_ISNUMBER(type) || type == NPY_LONGDOUBLE || type == NPY_CLONGDOUBLE ||
        (is_complex && p->kind == BFFT_R2C))
        return false;
    bool is_single = type == NPY_HALF || type == NPY_FLOAT || type == NPY_CFLOAT;
    p->precision = is_single ? BFFT_F32 : BFFT_F64;
    if (is_complex && p->kind == BFFT_R2R)
        p->kind = BFFT_C2C_FORWARD;
    /* Half of a real array's spectrum gives the rest. */
    c->mirrors = !is_complex && (p->kind == BFFT_C2C_FORWARD || p->kind == BFFT_C2C_BACKWARD);
    if (c->mirrors)
        p->kind = BFFT_R2C;
    for (int axis = 0; c->mirrors && axis < p->ndim; axis++)
        p->halved = p->axes >> axis & 1 ? axis : p->halved;
    c->conjugates[BFFT_INPUT] = p->kind == BFFT_C2R && forward;
    c->conjugates[BFFT_OUTPUT] = p->kind == BFFT_R2C && !forward;
    static const int types[2][2] = {{NPY_CDOUBLE, NPY_DOUBLE}, {NPY_CFLOAT, NPY_FLOAT}};
    c->types[BFFT_INPUT] = types[is_single][p->kind == BFFT_R2C || p->kind == BFFT_R2R];
    c->types[BFFT_OUTPUT] = types[is_single][p->kind == BFFT_C2R || p->kind == BFFT_R2R];
    for (int axis = 0; axis < p->ndim; axis++) {
        c->shapes[BFFT_INPUT][axis] = bfft_python_whole_extent(p, BFFT_INPUT, axis);
        c->shapes[BFFT_OUTPUT][axis] =
            c->mirrors ? p->lengths[axis] : bfft_python_whole_extent(p, BFFT_OUTPUT, axis);
    }
    return true;
}

static bool is_touched(const call *c, bfft_side side)
{
    return c->conjugates[side] || c->weighted_ends[side];
}

static void touch(const call *c, PyArrayObject *array, bfft_side side)
{
    if (c->conjugates[side])
        bfft_python_conjugate(array);
    if (c->weighted_ends[side])
        bfft_python_weigh(array, c->problem.axes, c->weighted_ends[side],
                          sqrt(side == BFFT_INPUT ? 2 : 0.5));
}

static bool has_shape(PyArrayObject *array, const npy_intp *shape)
{
    for (int axis = 0; axis < PyArray_NDIM(array); axis++)
        if (PyArray_DIM(array, axis) != shape[axis])
            return false;
    return true;
}

/* Whether the library can read it where it lies. */
static bool is_plain(PyArrayObject *array, int type)
{
    if (PyArray_TYPE(array) != type || !PyArray_ISBEHAVED_RO(array))
        return false;
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        npy_intp stride = PyArray_STRIDE(array, axis);
        if (PyArray_DIM(array, axis) > 1 && (stride == 0 || stride % PyArray_ITEMSIZE(array)))
            return false;
    }
    return true;
}

/* Whether each stride steps over all that the others of at most its size reach. */
static bool is_nested(PyArrayObject *array)
{
    const npy_intp *shape = PyArray_DIMS(array), *strides = PyArray_STRIDES(array);
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        npy_intp reach = 0;
        for (int other = 0; other < PyArray_NDIM(array); other++)
            if (other != axis && labs(strides[other]) <= labs(strides[axis]))
                reach += (shape[other] - 1) * labs(strides[other]);
        if (shape[axis] > 1 && labs(strides[axis]) <= reach)
            return false;
    }
    return true;
}

static bool may_overlap(PyArrayObject *x, PyArrayObject *dense)
{
    intptr_t low = (intptr_t)PyArray_DATA(x), high = low + PyArray_ITEMSIZE(x);
    for (int axis = 0; axis < PyArray_NDIM(x); axis++) {
        intptr_t reach = (PyArray_DIM(x, axis) - 1) * PyArray_STRIDE(x, axis);
        *(reach < 0 ? &low : &high) += reach;
    }
    intptr_t start = (intptr_t)PyArray_DATA(dense);
    return low < start + PyArray_NBYTES(dense) && start < high;
}

static bool takes_out(const call *c, PyArrayObject *x, PyObject *object)
{
    PyArrayObject *out = (PyArrayObject *)object;
    return PyArray_Check(object) && PyArray_NDIM(out) == c->problem.ndim &&
           has_shape(out, c->shapes[BFFT_OUTPUT]) && PyArray_TYPE(out) == c->types[BFFT_OUTPUT] &&
           PyArray_ISCARRAY(out) &&
           (out == x ? c->types[BFFT_INPUT] == c->types[BFFT_OUTPUT] : !may_overlap(x, out));
}

/* The part of an array that is within a shape, as a plain ndarray. */
static PyArrayObject *start_of(PyArrayObject *array, const npy_intp *shape)
{
    npy_intp common[BFFT_MAX_DIMS] = {0};
    for (int axis = 0; axis < PyArray_NDIM(array); axis++)
        common[axis] = Py_MIN(PyArray_DIM(array, axis), shape[axis]);
    if (PyArray_CheckExact((PyObject *)array) && has_shape(array, common))
        return (PyArrayObject *)Py_NewRef((PyObject *)array);
    PyObject *view = PyArray_NewFromDescr(
        &PyArray_Type, (PyArray_Descr *)Py_NewRef((PyObject *)PyArray_DESCR(array)),
        PyArray_NDIM(array), common, PyArray_STRIDES(array), PyArray_DATA(array),
        PyArray_FLAGS(array) & NPY_ARRAY_WRITEABLE, NULL);
    if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef((PyObject *)array)) < 0)
        Py_CLEAR(view);
    return (PyArrayObject *)view;
}

static PyArrayObject *copy_as(PyArrayObject *array, const npy_intp *shape, int type)
{
    int ndim = PyArray_NDIM(array);
    PyArrayObject *copy =
        (PyArrayObject *)(has_shape(array, shape) ? PyArray_SimpleNew(ndim, shape, type)
                                                  : PyArray_ZEROS(ndim, shape, type, 0));
    PyArrayObject *start = copy ? start_of(copy, PyArray_DIMS(array)) : NULL;
    if (!start || PyArray_CopyInto(start, array) < 0)
        Py_CLEAR(copy);
    Py_XDECREF((PyObject *)start);
    return copy;
}

/* Whether the zeros that an input lacks must be in a copy, or had better be. */
static bool is_padded_by_copy(const call *c, PyArrayObject *x)
{
    const bfft_python_problem *p = &c->problem;
    if (has_shape(x, c->shapes[BFFT_INPUT]))
        return false;
    /* The library pads a spectrum in its middle, and SciPy at its end. */
    for (int axis = 0; axis < p->ndim; axis++)
        if (PyArray_DIM(x, axis) < c->shapes[BFFT_INPUT][axis] &&
            (p->kind == BFFT_C2C_BACKWARD || (p->kind == BFFT_C2R && axis != p->halved)))
            return true;
    return c->weighted_ends[BFFT_INPUT] || bfft_python_count_points(p) <= MOST_POINTS_TO_PAD;
}

/* The array that the library is to read. */
static PyArrayObject *make_source(call *c, PyArrayObject *given)
{
    PyArrayObject *x = start_of(given, c->shapes[BFFT_INPUT]);
    if (!x)
        return NULL;
    c->may_write_input = c->may_write_input && PyArray_ISWRITEABLE(x) && is_nested(x);
    bool pads = is_padded_by_copy(c, x);
    bool can_touch =
        c->may_write_input && (!c->conjugates[BFFT_INPUT] || PyArray_IS_C_CONTIGUOUS(x));
    if (!pads && is_plain(x, c->types[BFFT_INPUT]) && (can_touch || !is_touched(c, BFFT_INPUT)))
        return x;
    PyArrayObject *copy =
        copy_as(x, pads ? c->shapes[BFFT_INPUT] : PyArray_DIMS(x), c->types[BFFT_INPUT]);
    Py_DECREF((PyObject *)x);
    c->may_write_input = true;
    return copy;
}

static PyArrayObject *make_target(const call *c, PyArrayObject *source)
{
    if (c->may_write_input && c->types[BFFT_INPUT] == c->types[BFFT_OUTPUT] &&
        has_shape(source, c->shapes[BFFT_OUTPUT]))
        return (PyArrayObject *)Py_NewRef((PyObject *)source);
    return (PyArrayObject *)PyArray_SimpleNew(c->problem.ndim, c->shapes[BFFT_OUTPUT],
                                              c->types[BFFT_OUTPUT]);
}

/* An axis with one entry may have any stride, so it gets a fixed one. */
static int64_t stride_of(PyArrayObject *array, int axis)
{
    return PyArray_DIM(array, axis) > 1 ? PyArray_STRIDE(array, axis) / PyArray_ITEMSIZE(array) : 1;
}

static bool run(call *c, PyArrayObject *source, PyArrayObject *target)
{
    bfft_python_problem *p = &c->problem;
    for (int axis = 0; axis < p->ndim; axis++) {
        p->held[axis] = PyArray_DIM(source, axis);
        p->strides[BFFT_INPUT][axis] = stride_of(source, axis);
        p->strides[BFFT_OUTPUT][axis] = stride_of(target, axis);
    }
    if (PyArray_DATA(source) == PyArray_DATA(target))
        p->flags = BFFT_IN_PLACE;
    else if (c->may_write_input)
        p->flags = BFFT_DESTROY_INPUT;
    touch(c, source, BFFT_INPUT);
    if (!bfft_python_solve(p, PyArray_DATA(source), PyArray_DATA(target)))
        return false;
    if (c->mirrors)
        bfft_python_mirror(target, p->axes, p->threads);
    touch(c, target, BFFT_OUTPUT);
    return true;
}

enum { KIND, AXIS_KIND, FORWARD, ORTHOGONAL, X, S, AXES, NORM, OVERWRITE, WORKERS, OUT, COUNT };

static bool read_call(call *c, PyObject *const *args)
{
    PyArrayObject *x = (PyArrayObject *)args[X];
    bfft_python_problem *p = &c->problem;
    bool forward = args[FORWARD] == Py_True;
    p->kind = (bfft_kind)PyLong_AsLong(args[KIND]);
    p->axis_kind = (bfft_axis)PyLong_AsLong(args[AXIS_KIND]);
    for (bfft_side side = BFFT_INPUT; args[ORTHOGONAL] == Py_True && side <= BFFT_OUTPUT; side++)
        c->weighted_ends[side] = ends_to_weigh(p->axis_kind, side);
    int overwrite = PyErr_Occurred() ? -1 : PyObject_IsTrue(args[OVERWRITE]);
    c->may_write_input = overwrite > 0;
    return overwrite >= 0 && PyArray_Check(args[X]) && PyArray_SIZE(x) > 0 &&
           bfft_python_read_lengths(p, x, args[S], args[AXES]) &&
           bfft_python_read_norm(p, args[NORM], forward) &&
           choose_types(c, PyArray_TYPE(x), forward) &&
           (args[OUT] == Py_None || takes_out(c, x, args[OUT])) &&
           bfft_python_read_workers(p, args[WORKERS]);
}

static PyObject *transform(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    (void)module;
    call c = {0};
    if (!bfft_python_check_count(count, COUNT) || !read_call(&c, args))
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    PyArrayObject *source = make_source(&c, (PyArrayObject *)args[X]);
    if (!source)
        return NULL;
    PyObject *target =
        args[OUT] == Py_None ? (PyObject *)make_target(&c, source) : Py_NewRef(args[OUT]);
    if (target && !run(&c, source, (PyArrayObject *)target))
        Py_CLEAR(target);
    Py_DECREF((PyObject *)source);
    return target;
}

PyMethodDef bfft_python_transform_functions[] = {
    BFFT_PYTHON_FUNCTION("transform", transform),
    {0},
};
