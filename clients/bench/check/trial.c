#include "check/trial.h"

#include "check/buffer.h"
#include "check/callbacks.h"
#include "check/graph.h"
#include "check/reference.h"
#include "support/failure.h"
#include "support/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_BUFFERS = 4 * MOST_BRICKS + MOST_DEVICES };

typedef struct part {
    bfft_brick brick;
    buffer *data;   /* in place, the two sides share one */
    buffer *visits; /* the callback's data; NULL if it has none */
    callback callback;
} part;

typedef struct trial {
    const scenario *scenario;
    bfft_plan *plan;
    bfft_exec *exec;
    reference reference;
    graph graph;
    int device_count, buffer_count;
    device devices[MOST_DEVICES];
    buffer buffers[MOST_BUFFERS];
    buffer *work[MOST_DEVICES];
    int64_t work_bytes[MOST_DEVICES];
    int count[2]; /* by side */
    part parts[2][MOST_BRICKS];
    void *pointers[2][MOST_BRICKS];
    double squared_error, energy;
} trial;

/* ---- Setting up. ---- */

static bool create_plan(trial *t)
{
    const scenario *s = t->scenario;
    char device_count[16];
    snprintf(device_count, sizeof device_count, "%d", MOST_DEVICES);
    bfft_desc *desc = NULL;
    bool ok = scenario_describe_transform(&desc, s, s->precision) &&
              succeeded(bfft_desc_set_flags(desc, s->flags)) &&
              succeeded(bfft_desc_set_option(desc, "virtual_devices", device_count)) &&
              succeeded(bfft_desc_set_option(desc, "peer", s->peer)) &&
              succeeded(bfft_desc_set_option(desc, "passes", s->passes));
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        for (int i = 0; i < s->brick_count[side]; i++)
            ok = ok && succeeded(bfft_desc_add_brick(desc, side, &s->bricks[side][i]));
        if (s->brick_count[side] == 0)
            ok = ok && succeeded(bfft_desc_set_layout(desc, side, s->layouts[side])) &&
                 succeeded(bfft_desc_set_devices(desc, s->device_count, s->devices));
    }
    ok = ok && succeeded(bfft_plan_create(&t->plan, desc));
    bfft_desc_destroy(desc);
    return ok && succeeded(bfft_exec_create(&t->exec, t->plan));
}

static bool add_buffer(buffer **b, trial *t, const device *d, int64_t bytes, int64_t shift)
{
    *b = &t->buffers[t->buffer_count++];
    return buffer_create(*b, d, bytes, shift);
}

static bool add_work(trial *t, int i)
{
    const device *d = &t->devices[i];
    return succeeded(bfft_plan_get_work_bytes(t->plan, d->id, &t->work_bytes[i])) &&
           add_buffer(&t->work[i], t, d, t->work_bytes[i], 0) &&
           succeeded(bfft_exec_set_work_buffer(t->exec, d->id, buffer_start(t->work[i]),
                                               t->work_bytes[i]));
}

static bool find_device(const device **found, trial *t, bfft_device id)
{
    int i = 0;
    while (i < t->device_count && !same_device(t->devices[i].id, id))
        i++;
    *found = &t->devices[i];
    if (i < t->device_count)
        return true;
    return device_open(&t->devices[t->device_count++], id) &&
           (!t->scenario->streams || id.backend == BFFT_CPU ||
            succeeded(bfft_exec_set_stream(t->exec, id, (*found)->stream))) &&
           (!(t->scenario->flags & BFFT_USER_WORK) || add_work(t, i));
}

static int64_t element_bytes(const scenario *s, bfft_side side)
{
    return reals_per_element(s->kind, side) * real_bytes(s->precision);
}

static bool add_part(trial *t, bfft_side side, int index)
{
    const scenario *s = t->scenario;
    const bool in_place = s->flags & BFFT_IN_PLACE;
    const int64_t alignment = in_place ? 2 * real_bytes(s->precision) : element_bytes(s, side);
    part *p = &t->parts[side][index];
    const device *d;
    int64_t bytes;
    if (!succeeded(bfft_plan_get_brick(t->plan, side, index, &p->brick)) ||
        !succeeded(bfft_plan_get_buffer_bytes(t->plan, side, index, &bytes)) ||
        !find_device(&d, t, p->brick.device))
        return false;
    if (in_place && side == BFFT_OUTPUT)
        p->data = t->parts[BFFT_INPUT][index].data;
    else if (!add_buffer(&p->data, t, d, bytes, s->misaligned ? 3 * alignment : 0))
        return false;
    t->pointers[side][index] = buffer_start(p->data);

    if (!callback_is_wanted(s, side, index))
        return true;
    const int64_t counts = 1 + brick_span(&p->brick, s->ndim);
    if (!add_buffer(&p->visits, t, d, counts * (int64_t)sizeof(int), 0))
        return false;
    p->callback = (callback){s, side, index, buffer_start(p->visits)};
    return callback_set(t->exec, &p->callback, d->id.backend);
}

static bool add_parts(trial *t)
{
    bool ok = true;
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        t->count[side] = bfft_plan_brick_count(t->plan, side);
        for (int i = 0; ok && i < t->count[side]; i++)
            ok = add_part(t, side, i);
    }
    return ok;
}

/* ---- Elements, before and after. ---- */

typedef struct element {
    part *part;
    bfft_side side;
    int64_t offset;
    int reals;
    const double *expected;
    double factor; /* that the callback applies */
} element;

static void for_each_element(trial *t, bfft_side side, void (*visit)(trial *, const element *))
{
    const scenario *s = t->scenario;
    element e = {.side = side, .reals = reals_per_element(s->kind, side)};
    for (e.part = t->parts[side]; e.part < t->parts[side] + t->count[side]; e.part++) {
        const bfft_brick *brick = &e.part->brick;
        int64_t index[BFFT_MAX_DIMS];
        memcpy(index, brick->lower, sizeof index);
        for (bool more = brick_span(brick, s->ndim) > 0; more;
             more = brick_next(brick, s->ndim, index)) {
            e.offset = brick_offset(brick, s->ndim, index);
            e.expected = t->reference.values[side] +
                         e.reals * brick_offset(&t->reference.whole[side], s->ndim, index);
            e.factor = e.part->visits ? callback_factor(&e.part->callback, index) : 1;
            visit(t, &e);
        }
    }
}

static int *expected_visits(const part *p)
{
    return (int *)(p->visits->before + p->visits->lead);
}

static void prepare_element(trial *t, const element *e)
{
    const buffer *b = e->part->data;
    for (int i = 0; e->side == BFFT_INPUT && i < e->reals; i++)
        set_real(b->before + b->lead, t->scenario->precision, e->offset * e->reals + i,
                 e->expected[i] / e->factor);
    if (e->part->visits) {
        expected_visits(e->part)[0] = callback_tag(&e->part->callback);
        expected_visits(e->part)[1 + e->offset] = 0;
    }
}

static void examine_element(trial *t, const element *e)
{
    const scenario *s = t->scenario;
    buffer *b = e->part->data;
    for (int i = 0; e->side == BFFT_OUTPUT && i < e->reals; i++) {
        const double value = get_real(b->after + b->lead, s->precision, e->offset * e->reals + i);
        const double difference = value / e->factor - e->expected[i];
        t->squared_error += difference * difference;
        t->energy += e->expected[i] * e->expected[i];
    }
    const bool is_scratch = (s->flags & (BFFT_IN_PLACE | BFFT_DESTROY_INPUT)) && !e->part->visits;
    if (e->side == BFFT_OUTPUT || is_scratch)
        buffer_excuse(b, e->offset * element_bytes(s, e->side), element_bytes(s, e->side));
    if (e->part->visits)
        expected_visits(e->part)[1 + e->offset] = 1;
}

/* ---- Rounds. ---- */

static bool for_each_buffer(const trial *t, bool (*step)(const buffer *))
{
    for (int i = 0; i < t->buffer_count; i++)
        if (!step(&t->buffers[i]))
            return false;
    return true;
}

static bool prepare(trial *t, int round)
{
    if (!reference_compute(&t->reference, t->scenario, round))
        return false;
    for (int i = 0; i < t->buffer_count; i++)
        buffer_clear(&t->buffers[i]);
    for_each_element(t, BFFT_INPUT, prepare_element);
    for_each_element(t, BFFT_OUTPUT, prepare_element);
    bool ok = for_each_buffer(t, buffer_stage) && for_each_buffer(t, buffer_deliver);
    for (int i = 0; !t->scenario->streams && i < t->device_count; i++)
        ok = ok && device_wait(&t->devices[i]);
    return ok;
}

static bfft_status execute(void *argument)
{
    const trial *t = argument;
    return bfft_execute_bricks(t->plan, t->count[BFFT_INPUT], t->pointers[BFFT_INPUT],
                               t->count[BFFT_OUTPUT], t->pointers[BFFT_OUTPUT], t->exec);
}

static bool refuses_host_pointer(trial *t)
{
    const part *p = &t->parts[BFFT_INPUT][0];
    if (!p->data->device->driver || brick_span(&p->brick, t->scenario->ndim) == 0)
        return true;
    const bfft_side last = t->scenario->flags & BFFT_IN_PLACE ? BFFT_OUTPUT : BFFT_INPUT;
    t->pointers[BFFT_INPUT][0] = t->pointers[last][0] = p->data->after;
    const bfft_status status = execute(t);
    t->pointers[BFFT_INPUT][0] = t->pointers[last][0] = buffer_start(p->data);
    return status == BFFT_ERR_ARGUMENT ||
           FAIL("a host pointer for a GPU brick gave %s", bfft_status_name(status));
}

static bool nothing_else_changed(trial *t)
{
    static const char *const names[2][2] = {{"input brick", "the visit counts of input brick"},
                                            {"output brick", "the visit counts of output brick"}};
    bool ok = true;
    for (int side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
        for (int i = 0; i < t->count[side]; i++) {
            const part *p = &t->parts[side][i];
            ok = ok && buffer_is_intact(p->data, names[side][0], i) &&
                 (!p->visits || buffer_is_intact(p->visits, names[side][1], i));
        }
    for (int i = 0; ok && i < t->device_count && t->work[i]; i++) {
        buffer_excuse(t->work[i], 0, t->work_bytes[i]);
        ok = buffer_is_intact(t->work[i], "work buffer", i);
    }
    return ok;
}

/* The results are fetched with no wait but that of each buffer's own stream. */
static bool examine(double *worst_error, trial *t, int round)
{
    if (!for_each_buffer(t, buffer_fetch) || !succeeded(bfft_plan_wait(t->plan)))
        return false;
    t->squared_error = t->energy = 0;
    for_each_element(t, BFFT_INPUT, examine_element);
    for_each_element(t, BFFT_OUTPUT, examine_element);
    /* In double precision the reference has an error of its own. */
    const double limit = t->scenario->precision == BFFT_F32 ? 1e-6 : 2.8e-15;
    const double error = sqrt(t->squared_error / t->energy);
    *worst_error = fmax(*worst_error, error);
    return (error <= limit || FAIL("relative L2 error %.3g in round %d", error, round)) &&
           nothing_else_changed(t);
}

/* A plan runs twice, on different data. A graph is launched twice, and then its plan runs. */
static bool run_rounds(double *error, trial *t)
{
    const scenario *s = t->scenario;
    bool ok = !s->host_pointer || refuses_host_pointer(t);
    if (s->graph)
        ok = ok && graph_capture(&t->graph, t->devices, t->device_count, execute, t);
    const int launches = t->graph.executable ? 2 : 0;
    for (int round = 0; ok && round < (launches ? 3 : 2); round++)
        ok = prepare(t, round) &&
             (round < launches ? graph_launch(&t->graph) : succeeded(execute(t))) &&
             examine(error, t, round);
    return ok;
}

static void destroy(trial *t)
{
    graph_destroy(&t->graph);
    bfft_exec_destroy(t->exec);
    bfft_plan_destroy(t->plan);
    reference_destroy(&t->reference);
    for (int i = 0; i < t->buffer_count; i++)
        buffer_destroy(&t->buffers[i]);
    for (int i = 0; i < t->device_count; i++)
        device_close(&t->devices[i]);
}

bool run_trial(double *error, const scenario *s, bool verbose)
{
    static trial t;
    t = (trial){.scenario = s};
    *error = 0;
    if (!create_plan(&t))
        return false;
    if (verbose)
        puts(bfft_plan_describe(t.plan));
    if (!reference_create(&t.reference, s) || !add_parts(&t) || !run_rounds(error, &t))
        return false;
    destroy(&t);
    return true;
}
