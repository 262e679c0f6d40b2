/* The GIL guards the cache. A plan leaves it while it runs, so threads never wait for each other's
 * transforms. */
#include "cache.h"

#include "api/foreign.h"
#include "api/lone_line.h"
#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLANS 32
#define SCRATCH_ALIGNMENT 64
#define HUGE_PAGE_BYTES (INT64_C(2) << 20)

typedef struct entry {
    bfft_python_problem problem;
    bfft_plan *plan;
    bfft_lone_line *line; /* in place of a plan */
    int64_t bytes, scratch_bytes;
    struct entry *older;
} entry;

typedef struct scratch {
    void *memory;
    int64_t bytes;
} scratch;

/* Lone lines take turns with it, so that a new one touches no new memory. */
static scratch spare;
static entry *newest;
static int plan_count;
/* The library keeps up to 8 MiB of tables that no plan uses, and those are part of the 1 GiB. */
static int64_t held_bytes, byte_limit = (INT64_C(1) << 30) - (INT64_C(8) << 20);

static bfft_status describe_side(bfft_desc *desc, const bfft_python_problem *problem,
                                 bfft_side side)
{
    bfft_brick brick = {.device = problem->device};
    for (int axis = 0; axis < problem->ndim; axis++) {
        int64_t whole = bfft_python_whole_extent(problem, side, axis);
        brick.upper[axis] = side == BFFT_INPUT ? problem->held[axis] : whole;
        brick.stride[axis] = problem->strides[side][axis];
        if (brick.upper[axis] != whole)
            BFFT_TRY(bfft_desc_set_extent(desc, side, axis, brick.upper[axis]));
    }
    return bfft_desc_add_brick(desc, side, &brick);
}

static bfft_status describe(bfft_desc *desc, const bfft_python_problem *problem)
{
    for (int axis = 0; axis < problem->ndim; axis++)
        BFFT_TRY(bfft_desc_set_axis(
            desc, axis, problem->axes >> axis & 1 ? problem->axis_kind : BFFT_AXIS_BATCH));
    if (problem->kind == BFFT_R2C || problem->kind == BFFT_C2R)
        BFFT_TRY(bfft_desc_set_halved_axis(desc, problem->halved));
    BFFT_TRY(bfft_desc_set_scale(desc, problem->scale));
    BFFT_TRY(bfft_desc_set_flags(desc, problem->flags));
    if (problem->threads) {
        char text[16];
        (void)snprintf(text, sizeof text, "%d", problem->threads);
        BFFT_TRY(bfft_desc_set_option(desc, "threads", text));
    }
    BFFT_TRY(describe_side(desc, problem, BFFT_INPUT));
    return describe_side(desc, problem, BFFT_OUTPUT);
}

static bfft_status count_bytes(entry *e)
{
    int64_t on_gpu = 0;
    if (e->problem.device.backend != BFFT_CPU)
        BFFT_TRY(bfft_plan_get_total_bytes(e->plan, e->problem.device, &on_gpu));
    BFFT_TRY(bfft_plan_get_total_bytes(e->plan, (bfft_device){0}, &e->bytes));
    /* Large work memory and large scratch are each rounded up to whole huge pages. */
    e->bytes += on_gpu + (e->bytes >= HUGE_PAGE_BYTES ? 2 * HUGE_PAGE_BYTES : 0);
    return BFFT_OK;
}

static bfft_status make_plan(entry *e)
{
    const bfft_python_problem *problem = &e->problem;
    bfft_desc *desc;
    BFFT_TRY(bfft_desc_create(&desc, problem->kind, problem->precision, problem->ndim,
                              problem->lengths));
    bfft_status status = describe(desc, problem);
    if (status == BFFT_OK)
        status = bfft_plan_create(&e->plan, desc);
    bfft_desc_destroy(desc);
    return status == BFFT_OK ? count_bytes(e) : status;
}

static bfft_status make_line(entry *e)
{
    const bfft_python_problem *p = &e->problem;
    int axis = p->halved;
    bool is_lone = p->device.backend == BFFT_CPU && p->axes == 1U << axis &&
                   p->held[axis] == bfft_python_whole_extent(p, BFFT_INPUT, axis) &&
                   p->strides[BFFT_INPUT][axis] == 1 && p->strides[BFFT_OUTPUT][axis] == 1;
    for (int other = 0; other < p->ndim; other++)
        is_lone &= other == axis || p->lengths[other] == 1;
    if (is_lone)
        BFFT_TRY(bfft_internal_line_create(&e->line, p->kind, p->precision, p->axis_kind,
                                           p->lengths[axis], p->scale));
    return e->line ? bfft_internal_line_get_bytes(e->line, &e->bytes, &e->scratch_bytes) : BFFT_OK;
}

static bfft_status run(entry *e, void *in, void *out, scratch *room)
{
    if (!e->plan && !e->line)
        BFFT_TRY(make_line(e));
    if (!e->plan && !e->line)
        BFFT_TRY(make_plan(e));
    if (e->plan)
        return bfft_execute(e->plan, in, out, NULL);
    if (room->bytes < e->scratch_bytes) {
        /* With room to spare, ever longer lines seldom need more. */
        int64_t bytes = (e->scratch_bytes / SCRATCH_ALIGNMENT * 5 / 4 + 1) * SCRATCH_ALIGNMENT;
        free(room->memory);
        room->memory = aligned_alloc(SCRATCH_ALIGNMENT, (size_t)bytes);
        room->bytes = room->memory ? bytes : 0;
        if (!room->memory)
            return bfft_internal_fail(BFFT_ERR_MEMORY, "there is no memory for a line's scratch");
    }
    bfft_internal_line_run(e->line, in, out, room->memory);
    return BFFT_OK;
}

static scratch swap_spare(scratch given)
{
    scratch taken = spare;
    spare = given;
    return taken;
}

static entry *take(entry **link)
{
    entry *e = *link;
    *link = e->older;
    plan_count--;
    held_bytes -= e->bytes;
    return e;
}

static entry *take_plan_for(const bfft_python_problem *problem)
{
    for (entry **link = &newest; *link; link = &(*link)->older)
        if (memcmp((const char *)&(*link)->problem, (const char *)problem, sizeof *problem) == 0)
            return take(link);
    return NULL;
}

/* Freeing a GPU's memory may wait for that GPU. */
static void destroy(entry *e)
{
    PyThreadState *thread = PyEval_SaveThread();
    bfft_plan_destroy(e->plan);
    bfft_internal_line_destroy(e->line);
    PyEval_RestoreThread(thread);
    PyMem_Free(e);
}

static void destroy_oldest(void)
{
    entry **link = &newest;
    while ((*link)->older)
        link = &(*link)->older;
    destroy(take(link));
}

/* The newest plan stays, however large. */
static void keep(entry *e)
{
    e->older = newest;
    newest = e;
    plan_count++;
    held_bytes += e->bytes;
    while (plan_count > MAX_PLANS || (plan_count > 1 && held_bytes + spare.bytes > byte_limit))
        destroy_oldest();
}

bool bfft_python_solve(const bfft_python_problem *problem, void *in, void *out)
{
    entry *e = take_plan_for(problem);
    if (!e) {
        e = PyMem_Malloc(sizeof *e);
        if (!e)
            return PyErr_NoMemory();
        *e = (entry){.problem = *problem};
    }
    scratch room = e->plan ? (scratch){0} : swap_spare((scratch){0});
    PyThreadState *thread = PyEval_SaveThread();
    bfft_status status = run(e, in, out, &room);
    PyEval_RestoreThread(thread);
    free((room.memory ? swap_spare(room) : room).memory);
    if (status == BFFT_OK) {
        keep(e);
        return true;
    }
    bfft_python_raise(status);
    destroy(e);
    return false;
}

static int read_integers(PyObject *tuple, void *integers)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > BFFT_MAX_DIMS)
        PyErr_Format(PyExc_ValueError, "there are %zd axes", count);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        ((int64_t *)integers)[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    return !PyErr_Occurred();
}

static int read_address(PyObject *number, void *address)
{
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *solve(PyObject *module, PyObject *args, PyObject *keywords)
{
    (void)module;
    static char *names[] = {"source",     "target",      "kind",  "is_double", "axis_kind",
                            "ndim",       "lengths",     "axes",  "halved",    "held",
                            "in_strides", "out_strides", "scale", "flags",     "threads",
                            "backend",    "index",       NULL};
    bfft_python_problem p = {0};
    void *in, *out;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&O&ipiiO&IiO&O&O&dIiii", names, read_address,
                                     &in, read_address, &out, &p.kind, &p.precision, &p.axis_kind,
                                     &p.ndim, read_integers, p.lengths, &p.axes, &p.halved,
                                     read_integers, p.held, read_integers, p.strides[BFFT_INPUT],
                                     read_integers, p.strides[BFFT_OUTPUT], &p.scale, &p.flags,
                                     &p.threads, &p.device.backend, &p.device.index))
        return NULL;
    return bfft_python_solve(&p, in, out) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *clear_cache(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    while (newest)
        destroy_oldest();
    free(swap_spare((scratch){0}).memory);
    return Py_NewRef(Py_None);
}

static PyObject *forget_cache(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    while (newest)
        PyMem_Free(take(&newest));
    return Py_NewRef(Py_None);
}

static PyObject *limit_cache(PyObject *module, PyObject *bytes)
{
    (void)module;
    int64_t before = byte_limit, wanted = PyLong_AsLongLong(bytes);
    if (PyErr_Occurred())
        return NULL;
    byte_limit = wanted;
    return PyLong_FromLongLong(before);
}

static PyObject *cached_plans(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    /* Making Python's objects may let another thread change the cache. */
    entry copies[MAX_PLANS];
    int count = 0;
    for (const entry *e = newest; e && count < MAX_PLANS; e = e->older)
        copies[count++] = *e;
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++) {
        const entry *e = &copies[i];
        PyObject *facts = Py_BuildValue("{sNsNsLsi}", "plan", PyLong_FromVoidPtr(e->plan), "line",
                                        PyLong_FromVoidPtr(e->line), "bytes", (long long)e->bytes,
                                        "threads", e->problem.threads);
        if (!facts || PyList_SetItem(list, i, facts) < 0)
            Py_CLEAR(list);
    }
    return list;
}

PyMethodDef bfft_python_cache_functions[] = {
    {"solve", (PyCFunction)(void (*)(void))solve, METH_VARARGS | METH_KEYWORDS, NULL},
    {"clear_cache", clear_cache, METH_NOARGS, NULL},
    {"forget_cache", forget_cache, METH_NOARGS, NULL},
    {"limit_cache", limit_cache, METH_O, NULL},
    {"cached_plans", cached_plans, METH_NOARGS, NULL},
    {0},
};
