#include "check/scenario.h"

#include "support/failure.h"
#include "support/numbers.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

#define COUNT(list) ((int64_t)(sizeof(list) / sizeof *(list)))

typedef struct dice {
    uint64_t state;
} dice;

/* From `least` to `most`, both included. */
static int64_t roll(dice *d, int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits(d->state++) % (uint64_t)(most - least + 1));
}

static bool one_in(dice *d, int n)
{
    return roll(d, 1, n) == 1;
}

/* From 1 to `most`, with each octave equally likely. */
static int64_t roll_size(dice *d, int64_t most)
{
    const int64_t top = most >> roll(d, 0, 63 - __builtin_clzll((unsigned long long)most));
    return roll(d, top / 2 + 1, top);
}

static bool is_prime(int64_t n)
{
    for (int64_t divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return true;
}

static int64_t smooth_length(dice *d, int64_t most, int64_t last_factor)
{
    static const int64_t factors[] = {2, 2, 2, 3, 3, 5, 5, 7, 11, 13};
    int64_t length = 1;
    for (int tries = 0; tries < 32; tries++) {
        const int64_t factor = factors[roll(d, 0, last_factor)];
        length *= length * factor <= most ? factor : 1;
    }
    return length;
}

/* A power of two, a smooth number, a prime or anything, close below `most`. */
static int64_t length_near(dice *d, int64_t most)
{
    switch (roll(d, 0, 6)) {
    case 0:
    case 1:
        return smooth_length(d, most, 0);
    case 2:
    case 3:
        return smooth_length(d, most, 7);
    case 4:
        return smooth_length(d, most, 9);
    case 5:
        while (!is_prime(most))
            most--;
        return most;
    default:
        return most;
    }
}

static void choose_axes(scenario *s, dice *d, int64_t most_points)
{
    static const int axis_counts[] = {1, 1, 2, 2, 2, 3, 3, 3, 4};
    s->ndim = axis_counts[roll(d, 0, COUNT(axis_counts) - 1)];
    const int main_axis = (int)roll(d, 0, s->ndim - 1);
    int64_t room = most_points;
    for (int i = 0; i < s->ndim; i++) {
        const int axis = (main_axis + i) % s->ndim;
        /* One axis may be long; the others share what it leaves. */
        int64_t most = i > 0 ? 600 : s->ndim == 1 || one_in(d, 4) ? room : 8200;
        most = most < room ? most : room;
        const int64_t size = roll_size(d, most), other = roll_size(d, most);
        s->lengths[axis] = length_near(d, i == 0 && other > size ? other : size);
        s->is_batch[axis] = i > 0 && one_in(d, 3);
        room /= s->lengths[axis];
    }
    if (s->kind == BFFT_C2C_FORWARD && one_in(d, 12))
        for (int axis = 0; axis < s->ndim; axis++)
            s->is_batch[axis] = true;
}

static int halved_axis(const scenario *s)
{
    int axis = s->ndim - 1;
    while (axis > 0 && s->is_batch[axis])
        axis--;
    return axis;
}

bfft_brick scenario_whole_side(const scenario *s, bfft_side side)
{
    bfft_brick brick = {0};
    int64_t stride = 1;
    for (int axis = s->ndim - 1; axis >= 0; axis--) {
        const bool halved = is_half_spectrum(s->kind, side) && axis == halved_axis(s);
        brick.upper[axis] = halved ? s->lengths[axis] / 2 + 1 : s->lengths[axis];
        brick.stride[axis] = stride;
        stride *= brick.upper[axis];
    }
    return brick;
}

static void choose_strides(bfft_brick *brick, int ndim, dice *d)
{
    int order[MOST_AXES] = {0, 1, 2, 3};
    const bool permuted = one_in(d, 4), halos = one_in(d, 3);
    for (int i = ndim - 1; permuted && i > 0; i--) {
        const int64_t other = roll(d, 0, i);
        const int axis = order[i];
        order[i] = order[other];
        order[other] = axis;
    }
    int64_t stride = halos && one_in(d, 4) ? 2 : 1;
    for (int i = ndim - 1; i >= 0; i--) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): ndim <= MOST_AXES
        const int64_t extent = brick->upper[order[i]] - brick->lower[order[i]];
        brick->stride[order[i]] = stride;
        stride = stride * (extent > 0 ? extent : 1) + (halos ? roll(d, 0, 3) : 0);
    }
}

/* Cuts bricks in two until there are enough. A cut may leave one empty. */
static void choose_bricks(scenario *s, bfft_side side, int count, dice *d)
{
    bfft_brick *bricks = s->bricks[side];
    bricks[0] = scenario_whole_side(s, side);
    for (int i = 1; i < count; i++) {
        bfft_brick *old = &bricks[roll(d, 0, i - 1)];
        const int64_t axis = roll(d, 0, s->ndim - 1);
        const int64_t lower = old->lower[axis], upper = old->upper[axis];
        bricks[i] = *old;
        old->upper[axis] = one_in(d, 2) ? (lower + upper) / 2 : roll(d, lower, upper);
        bricks[i].lower[axis] = old->upper[axis];
    }
    const int64_t shift = s->flags & BFFT_IN_PLACE ? 0 : roll(d, 0, s->device_count - 1);
    for (int i = 0; i < count; i++) {
        choose_strides(&bricks[i], s->ndim, d);
        bricks[i].device = s->devices[(i + shift) % s->device_count];
    }
    s->brick_count[side] = count;
}

static void choose_placement(scenario *s, dice *d, bfft_backend backend)
{
    static const char *const peer_modes[] = {"auto", "copy", "staged"};
    const bool several = roll(d, 1, 5) <= 2, in_place = s->flags & BFFT_IN_PLACE;
    s->peer = peer_modes[several ? roll(d, 0, 2) : 0];
    s->device_count = several ? (int)roll(d, 1, MOST_DEVICES) : 1;
    for (int i = 0; i < s->device_count; i++)
        s->devices[i] = (bfft_device){backend, backend == BFFT_CPU ? 0 : i};
    if (s->device_count > 1 && one_in(d, 4))
        s->devices[roll(d, 0, s->device_count - 1)] = (bfft_device){BFFT_CPU, 0};

    const bool by_library = one_in(d, 3);
    int count = 1;
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        if (several && (side == BFFT_INPUT || !in_place))
            count = (int)roll(d, side == BFFT_INPUT ? 2 : 1, MOST_BRICKS);
        if (by_library)
            s->layouts[side] = (bfft_layout)roll(d, BFFT_LAYOUT_SLABS, BFFT_LAYOUT_FASTEST);
        else
            choose_bricks(s, side, count, d);
    }
    if (s->kind <= BFFT_C2C_BACKWARD && !by_library && one_in(d, 2)) {
        memcpy(s->bricks[BFFT_OUTPUT], s->bricks[BFFT_INPUT], sizeof s->bricks[BFFT_INPUT]);
        s->brick_count[BFFT_OUTPUT] = s->brick_count[BFFT_INPUT];
    }
}

static unsigned choose_flags(dice *d)
{
    static const struct {
        unsigned flag;
        int odds;
    } flags[] = {{BFFT_IN_PLACE, 3},       {BFFT_DESTROY_INPUT, 4},   {BFFT_NORMALIZE, 5},
                 {BFFT_LOAD_CALLBACKS, 5}, {BFFT_STORE_CALLBACKS, 5}, {BFFT_USER_WORK, 4}};
    unsigned chosen = 0;
    for (int i = 0; i < COUNT(flags); i++)
        chosen |= one_in(d, flags[i].odds) ? flags[i].flag : 0;
    return chosen;
}

scenario scenario_create(uint64_t seed, bfft_backend backend, int64_t most_points)
{
    dice d = {random_bits(seed)};
    scenario s = {.seed = seed};
    s.kind = (bfft_kind)(seed % 4);
    s.precision = (bfft_precision)(seed / 4 % 2);
    s.passes = seed / 8 % 2 ? "fewest" : "lines";
    s.flags = choose_flags(&d);
    s.scale = one_in(&d, 4) ? -0.3 : 1;
    choose_axes(&s, &d, most_points);
    choose_placement(&s, &d, backend);

    bool all_on_gpus = true;
    for (int i = 0; i < s.device_count; i++)
        all_on_gpus = all_on_gpus && s.devices[i].backend != BFFT_CPU;
    s.misaligned = one_in(&d, 3);
    s.streams = !one_in(&d, 3);
    s.graph = one_in(&d, 4) && s.streams && all_on_gpus;
    s.host_pointer = one_in(&d, 8) && !(s.flags & BFFT_LOAD_CALLBACKS);
    return s;
}

bool scenario_describe_transform(bfft_desc **desc, const scenario *s, bfft_precision precision)
{
    bool ok = succeeded(bfft_desc_create(desc, s->kind, precision, s->ndim, s->lengths));
    for (int axis = 0; ok && axis < s->ndim; axis++)
        ok = !s->is_batch[axis] || succeeded(bfft_desc_set_axis(*desc, axis, BFFT_AXIS_BATCH));
    /* The workers fill the cores already. */
    return ok && succeeded(bfft_desc_set_scale(*desc, s->scale)) &&
           succeeded(bfft_desc_set_option(*desc, "threads", "1"));
}

static void print_side(scenario_text *out, const scenario *s, bfft_side side)
{
    APPEND(out->text, "\n    %s:", side == BFFT_INPUT ? "in" : "out");
    if (s->brick_count[side] == 0)
        APPEND(out->text, " %s", layout_names[s->layouts[side]]);
    for (int i = 0; i < s->brick_count[side]; i++) {
        const bfft_brick *b = &s->bricks[side][i];
        APPEND(out->text, " %s:%d", backend_names[b->device.backend], b->device.index);
        for (int axis = 0; axis < s->ndim; axis++)
            APPEND(out->text, "%s%" PRId64 ":%" PRId64 "*%" PRId64, axis ? " " : "[",
                   b->lower[axis], b->upper[axis], b->stride[axis]);
        APPEND(out->text, "]");
    }
}

scenario_text scenario_print(const scenario *s)
{
    static const char *const flag_names[] = {"in-place", "destroy-input", "normalize",
                                             "load",     "store",         "user-work"};
    scenario_text out = {""};
    APPEND(out.text, "seed %" PRIu64 ": %s %s ", s->seed, kind_names[s->kind],
           precision_names[s->precision]);
    for (int axis = 0; axis < s->ndim; axis++)
        APPEND(out.text, "%s%" PRId64 "%s", axis ? "x" : "", s->lengths[axis],
               s->is_batch[axis] ? "(batch)" : "");
    for (int bit = 0; bit < COUNT(flag_names); bit++)
        if (s->flags >> bit & 1)
            APPEND(out.text, " %s", flag_names[bit]);
    APPEND(out.text, "%s%s%s%s%s peer=%s passes=%s on", s->scale != 1 ? " scaled" : "",
           s->misaligned ? " misaligned" : "", s->streams ? " streams" : "",
           s->graph ? " graph" : "", s->host_pointer ? " host-pointer" : "", s->peer, s->passes);
    for (int i = 0; i < s->device_count; i++)
        APPEND(out.text, " %s:%d", backend_names[s->devices[i].backend], s->devices[i].index);
    print_side(&out, s, BFFT_INPUT);
    print_side(&out, s, BFFT_OUTPUT);
    return out;
}
