/* Any sequence of calls, with sizes small enough to run. A plan that is made can be executed on
 * buffers of the sizes that it reports, and keeps zeros zero. */
#include "fuzz.h"

#include <math.h>

enum { MOST_BRICKS = 24, MOST_POINTS = 20000, MOST_BYTES = 1 << 22 };

/* An input that starts with this byte also makes the calls for whole spectral steps. More choices
 * in the other inputs would change what the saved ones mean. */
enum { STEPS_MARK = 0x53, MOST_MODES = 12 };

typedef struct state {
    const uint8_t *next, *end;
    int ndim;
    int64_t lengths[BFFT_MAX_DIMS];
    unsigned flags;
    bool has_steps;
    bool may_be_coupled; /* in any description so far */
    bfft_desc *desc;
    bfft_plan *plan;
    unsigned plan_flags;
    bfft_exec *exec; /* of any plan so far */
} state;

static const bfft_device cpu = {BFFT_CPU, 0};

static int draw(state *s, int count)
{
    return s->next < s->end ? *s->next++ % count : 0;
}

/* Mostly below `count`. */
static int64_t number(state *s, int count)
{
    static const int64_t extremes[] = {-1,        INT64_MIN,        INT64_MAX,
                                       INT32_MAX, INT64_C(1) << 32, INT64_C(1) << 60};
    const int value = draw(s, 256);
    return value < 250 ? value % count : extremes[value - 250];
}

static bfft_status checked(bfft_status status)
{
    PROMISE(status == BFFT_OK || (status <= BFFT_ERR_UNSUPPORTED && bfft_last_error()[0]));
    return status;
}

static void create_desc(state *s)
{
    int64_t lengths[BFFT_MAX_DIMS + 1], points = 1;
    const int ndim = draw(s, BFFT_MAX_DIMS + 2), kind = draw(s, 6), precision = draw(s, 3);
    for (int axis = 0; axis < ndim; axis++) {
        lengths[axis] = number(s, 250);
        if (lengths[axis] > 0 && lengths[axis] <= INT64_C(1) << 44) {
            lengths[axis] = 1 + (lengths[axis] * (ndim == 1 ? 1 + draw(s, 80) : 1) - 1) %
                                    (MOST_POINTS / points);
            points *= lengths[axis];
        }
    }
    bfft_desc *desc;
    if (checked(bfft_desc_create(&desc, (bfft_kind)kind, (bfft_precision)precision, ndim,
                                 lengths)) != BFFT_OK)
        return;
    bfft_desc_destroy(s->desc);
    s->desc = desc;
    s->ndim = ndim;
    s->flags = 0;
    memcpy(s->lengths, lengths, (size_t)ndim * sizeof *lengths);
}

/* Two bricks that would tile the whole lengths, of which a few numbers may then be changed. */
static void add_bricks(state *s, bfft_side side)
{
    const int cut = s->ndim ? draw(s, s->ndim) : 0;
    const int64_t at = number(s, 12);
    for (int half = 0; half < 2; half++) {
        bfft_brick brick = {0};
        memcpy(brick.upper, s->lengths, sizeof brick.upper);
        (half ? brick.lower : brick.upper)[cut] = at;
        const int64_t halos[BFFT_MAX_DIMS] = {0, number(s, 3), 1};
        if (draw(s, 2))
            checked(bfft_brick_set_halo(&brick, s->ndim, halos, halos, NULL, NULL));
        for (int changes = draw(s, 4); changes > 0; changes--) {
            int64_t *list = (int64_t *[]){brick.lower, brick.upper, brick.stride}[draw(s, 3)];
            const int axis = draw(s, BFFT_MAX_DIMS);
            list[axis] = number(s, 250);
        }
        checked(bfft_desc_add_brick(s->desc, side, &brick));
    }
}

/* Few modes near 0, which mostly differ. */
static void add_list(state *s, bfft_side side)
{
    int64_t indices[MOST_MODES * (BFFT_MAX_DIMS + 1)];
    bfft_list list = {.count = draw(s, MOST_MODES + 2) - 1, .indices = indices};
    list.width = s->ndim + 1 - draw(s, s->ndim + 2);
    for (int i = 0; i < list.count * list.width; i++) {
        const int64_t index = number(s, 250);
        indices[i] = index < 240 || index >= 250 ? index : 239 - index;
    }
    for (int changes = draw(s, 3); changes > 0; changes--) {
        const int axis = draw(s, BFFT_MAX_DIMS);
        list.stride[axis] = number(s, 250);
    }
    checked(bfft_desc_add_list(s->desc, side, &list));
}

static void set_axis(state *s, int axis, bfft_axis kind)
{
    checked(bfft_desc_set_axis(s->desc, axis, kind));
    s->may_be_coupled |= kind == BFFT_AXIS_COUPLED;
}

static void change_step(state *s)
{
    const int what = draw(s, 5), axis = draw(s, BFFT_MAX_DIMS + 1), choice = draw(s, 3);
    const bfft_side side = (bfft_side)draw(s, 3);
    if (what == 0) {
        set_axis(s, axis, BFFT_AXIS_COUPLED);
    } else if (what == 1) {
        checked(bfft_desc_set_shared_axis(s->desc, axis, choice));
    } else if (what == 2) {
        checked(bfft_desc_set_whole_axis(s->desc, side, axis, choice));
    } else if (what == 3) {
        const int64_t before = number(s, 6), after = number(s, 250);
        checked(bfft_desc_set_ghosts(s->desc, side, axis, before, after, choice));
    } else {
        add_list(s, side);
    }
}

static void change_desc(state *s)
{
    static const char *const options[][2] = {
        {"memory", "low"}, {"chunks", "3"},       {"isa", "baseline"},      {"timing", "trace"},
        {"timing", "on"},  {"effort", "measure"}, {"exchange", "nccl,p2p"}, {"check", "local"}};
    const int what = draw(s, 14), axis = draw(s, BFFT_MAX_DIMS + 1), choice = draw(s, 64);
    const bfft_side side = (bfft_side)draw(s, 3);
    int parts[BFFT_MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
    parts[axis % BFFT_MAX_DIMS] = choice % 5;
    switch (what) {
    case 0:
        set_axis(s, axis, (bfft_axis)(BFFT_AXIS_DFT + choice % 11));
        break;
    case 1:
        s->flags = checked(bfft_desc_set_flags(s->desc, (unsigned)choice)) == BFFT_OK
                       ? (unsigned)choice
                       : s->flags;
        break;
    case 2:
        checked(bfft_desc_set_scale(s->desc, choice == 1 ? NAN : choice / 8.0));
        break;
    case 3:
        checked(bfft_desc_set_layout(s->desc, side, (bfft_layout)(choice % 7)));
        break;
    case 4:
        checked(bfft_desc_set_grid(s->desc, side, parts));
        break;
    case 5:
        checked(bfft_desc_set_devices(s->desc, choice % 5, (bfft_device[4]){cpu}));
        break;
    case 6:
        checked(bfft_desc_set_extent(s->desc, side, axis, number(s, 100)));
        break;
    case 7:
        checked(
            bfft_desc_set_format(s->desc, side, (bfft_format)(BFFT_FORMAT_NATIVE + choice % 5)));
        break;
    case 8:
        checked(bfft_desc_set_planar(s->desc, side, choice % 2));
        break;
    case 9:
        checked(bfft_desc_set_convolution(
            s->desc, (bfft_multiplier)(choice % 4 ? BFFT_MULTIPLIER_REAL - 1 + choice % 4 : 0)));
        break;
    case 10:
        checked(bfft_desc_set_halved_axis(s->desc, axis));
        break;
    case 11:
        checked(bfft_desc_set_option(s->desc, options[choice % 8][0], options[choice % 8][1]));
        break;
    case 12:
        checked(bfft_desc_clear_bricks(s->desc, side));
        break;
    default:
        add_bricks(s, side);
    }
}

static void create_plan(state *s)
{
    bfft_plan *plan;
    checked(bfft_desc_set_option(s->desc, "threads", "1"));
    if (checked(bfft_plan_create(&plan, s->desc)) != BFFT_OK)
        return;
    bfft_plan_destroy(s->plan);
    s->plan = plan;
    s->plan_flags = s->flags;
    PROMISE(bfft_plan_describe(plan)[0]);
}

typedef struct buffers {
    void *of[5][MOST_BRICKS]; /* by side, and then the imaginary parts */
    int64_t bytes[3][MOST_BRICKS];
    void *work;
} buffers;

static bool measure(const bfft_plan *plan, buffers *b)
{
    for (int side = 0; side < 3; side++)
        for (int i = 0; i < bfft_plan_brick_count(plan, (bfft_side)side); i++) {
            if (i == MOST_BRICKS)
                return false;
            PROMISE(bfft_plan_get_buffer_bytes(plan, (bfft_side)side, i, &b->bytes[side][i]) ==
                        BFFT_OK &&
                    b->bytes[side][i] >= 0);
            if (b->bytes[side][i] > MOST_BYTES)
                return false;
        }
    return true;
}

static void leave_alone(const bfft_span *span, void *values, void *user)
{
    (void)user;
    PROMISE(span->count > 0 && values);
}

static void execute(state *s)
{
    buffers b = {0};
    bfft_exec *exec;
    if (!s->plan || !measure(s->plan, &b))
        return;
    PROMISE(bfft_exec_create(&exec, s->plan) == BFFT_OK);
    for (int kind = 0; kind < 5; kind++)
        for (int i = 0;
             i < MOST_BRICKS && i < bfft_plan_brick_count(s->plan, (bfft_side)(kind % 3)); i++) {
            b.of[kind][i] = b.bytes[kind % 3][i] ? calloc((size_t)b.bytes[kind % 3][i], 1) : NULL;
            if (kind == BFFT_MULTIPLIER)
                PROMISE(bfft_exec_set_multiplier(exec, i, b.of[kind][i]) == BFFT_OK);
            if (kind == BFFT_MULTIPLIER && s->may_be_coupled)
                PROMISE(bfft_exec_set_multiply(exec, i, leave_alone, NULL) == BFFT_OK);
            if (kind > BFFT_MULTIPLIER)
                checked(bfft_exec_set_imaginary(exec, (bfft_side)(kind % 3), i, b.of[kind][i]));
        }
    int64_t bytes;
    PROMISE(bfft_plan_get_work_bytes(s->plan, cpu, &bytes) == BFFT_OK);
    if ((s->plan_flags & BFFT_USER_WORK) && bytes) {
        PROMISE(posix_memalign(&b.work, 256, (size_t)bytes) == 0);
        PROMISE(bfft_exec_set_work_buffer(exec, cpu, memset(b.work, 0xff, (size_t)bytes), bytes) ==
                BFFT_OK);
    }
    const int in = bfft_plan_brick_count(s->plan, BFFT_INPUT),
              out = bfft_plan_brick_count(s->plan, BFFT_OUTPUT);
    void *const *outputs = b.of[s->plan_flags & BFFT_IN_PLACE ? BFFT_INPUT : BFFT_OUTPUT];
    PROMISE(bfft_execute_bricks(s->plan, in + 1, b.of[0], out, outputs, exec) == BFFT_ERR_ARGUMENT);
    PROMISE(bfft_execute_bricks(s->plan, in, b.of[0], out, outputs, exec) == BFFT_OK);

    /* Only sign bits may be set. */
    for (int i = 0; i < out; i++)
        for (int64_t at = 0; at < b.bytes[BFFT_OUTPUT][i]; at++)
            PROMISE((((const uint8_t *)outputs[i])[at] & 0x7f) == 0);
    for (int i = 0; i < 5 * MOST_BRICKS; i++)
        free(b.of[i / MOST_BRICKS][i % MOST_BRICKS]);
    free(b.work);
    bfft_exec_destroy(s->exec);
    s->exec = exec;
}

static void invert(state *s)
{
    bfft_desc *desc;
    if (checked(bfft_desc_create_inverse(&desc, s->plan)) != BFFT_OK)
        return;
    bfft_desc_destroy(s->desc);
    s->desc = desc;
    s->flags = 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    state s = {.next = data, .end = data + (size < 200 ? size : 200)};
    s.has_steps = size > 0 && data[0] == STEPS_MARK;
    s.next += s.has_steps;
    create_desc(&s);
    for (int plans = 0; s.next < s.end && plans < 3;) {
        const int what = draw(&s, s.has_steps ? 24 : 16);
        if (what == 0) {
            create_desc(&s);
        } else if (what == 1) {
            invert(&s);
        } else if (what == 2) {
            checked(bfft_exec_set_load(s.exec, (int)number(&s, 3), NULL, NULL));
        } else if (what < 6) {
            create_plan(&s);
            execute(&s);
            plans++;
        } else if (what < 16) {
            change_desc(&s);
        } else {
            change_step(&s);
        }
    }
    bfft_plan_destroy(s.plan);
    bfft_exec_destroy(s.exec);
    bfft_desc_destroy(s.desc);
    return 0;
}
