#include "touches.h"

#include "api/foreign.h"

/* Mirroring a smaller array does not pay for waking a thread. */
#define LEAST_SHARED_BYTES (1 << 20)

/* A complex array as lines along one axis. Each entry of a line is a run of `reals` numbers. */
typedef struct lines {
    char *data;
    bool is_double;
    int64_t count, length, reals;
} lines;

static bool is_double(PyArrayObject *array)
{
    return PyArray_TYPE(array) == NPY_DOUBLE || PyArray_TYPE(array) == NPY_CDOUBLE;
}

static lines lines_along(PyArrayObject *array, int axis)
{
    lines l = {PyArray_DATA(array), is_double(array), 1, PyArray_DIM(array, axis), 2};
    for (int other = 0; other < PyArray_NDIM(array); other++)
        if (other != axis)
            *(other < axis ? &l.count : &l.reals) *= PyArray_DIM(array, other);
    return l;
}

/* Scales the elements from `data` on, along the axes from `axis` on other than `fixed`. */
static void scale_face(PyArrayObject *array, char *data, int axis, int fixed, double weight)
{
    axis += axis == fixed;
    if (axis < PyArray_NDIM(array)) {
        for (npy_intp i = 0; i < PyArray_DIM(array, axis); i++)
            scale_face(array, data + i * PyArray_STRIDE(array, axis), axis + 1, fixed, weight);
        return;
    }
    for (int part = 0; part < (PyArray_ISCOMPLEX(array) ? 2 : 1); part++)
        if (is_double(array))
            ((double *)data)[part] *= weight;
        else
            ((float *)data)[part] *= (float)weight;
}

void bfft_python_weigh(PyArrayObject *array, unsigned axes, unsigned ends, double weight)
{
    char *first = PyArray_DATA(array);
    PyThreadState *thread = PyEval_SaveThread();
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        char *last = first + (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
        if (axes >> axis & 1 && ends & BFFT_PYTHON_FIRST)
            scale_face(array, first, 0, axis, weight);
        if (axes >> axis & 1 && ends & BFFT_PYTHON_LAST)
            scale_face(array, last, 0, axis, weight);
    }
    PyEval_RestoreThread(thread);
}

/* Sets `count` complex numbers from the offset `to` on. The source moves by `step` reals.
 * Subtracting from 0 leaves a real number's imaginary part at +0, and so its angle at +pi. */
static inline void copy_conjugates(const lines *l, int64_t to, int64_t from, int64_t step,
                                   int64_t count)
{
    double *doubles = (double *)l->data;
    float *floats = (float *)l->data;
    if (l->is_double)
        for (int64_t i = 0; i < count; i++) {
            double re = doubles[from + i * step], im = doubles[from + i * step + 1];
            doubles[to + 2 * i] = re;
            doubles[to + 2 * i + 1] = 0 - im;
        }
    else
        for (int64_t i = 0; i < count; i++) {
            float re = floats[from + i * step], im = floats[from + i * step + 1];
            floats[to + 2 * i] = re;
            floats[to + 2 * i + 1] = 0 - im;
        }
}

void bfft_python_conjugate(PyArrayObject *array)
{
    lines l = lines_along(array, 0);
    PyThreadState *thread = PyEval_SaveThread();
    copy_conjugates(&l, 0, 0, 2, l.length * l.reals / 2);
    PyEval_RestoreThread(thread);
}

/* The line whose modes are the negatives of this one's, on the axes before `halved`. */
static int64_t opposite_line(int64_t line, const npy_intp *shape, unsigned axes, int halved)
{
    int64_t opposite = 0, unit = 1;
    for (int axis = halved - 1; axis >= 0; axis--) {
        int64_t index = line % shape[axis];
        opposite += unit * (index && axes >> axis & 1 ? shape[axis] - index : index);
        unit *= shape[axis];
        line /= shape[axis];
    }
    return opposite;
}

typedef struct mirroring {
    lines along;
    const npy_intp *shape;
    unsigned axes;
    int halved;
} mirroring;

static void mirror_lines(const void *context, int member, int64_t first, int64_t end)
{
    (void)member;
    const mirroring *m = context;
    const lines l = m->along;
    int64_t missing = (l.length - 1) / 2;
    for (int64_t line = first; line < end; line++) {
        int64_t to = (line + 1) * l.length - missing;
        int64_t from = opposite_line(line, m->shape, m->axes, m->halved) * l.length + missing;
        if (l.reals == 2)
            copy_conjugates(&l, 2 * to, 2 * from, -2, missing);
        else
            for (int64_t k = 0; k < missing; k++)
                copy_conjugates(&l, (to + k) * l.reals, (from - k) * l.reals, 2, l.reals / 2);
    }
}

void bfft_python_mirror(PyArrayObject *array, unsigned axes, int threads)
{
    int halved = 0;
    while (axes >> (halved + 1))
        halved++;
    mirroring m = {lines_along(array, halved), PyArray_DIMS(array), axes, halved};
    threads = PyArray_NBYTES(array) < LEAST_SHARED_BYTES ? 1 : threads;
    PyThreadState *thread = PyEval_SaveThread();
    bfft_internal_share_work(mirror_lines, &m, m.along.count, threads);
    PyEval_RestoreThread(thread);
}
