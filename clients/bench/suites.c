#include "suites.h"

#include "support/words.h"

#include <string.h>

#define COUNT(list) ((int)(sizeof(list) / sizeof *(list)))

typedef struct shape {
    int64_t lengths[4];
} shape;

typedef struct listing {
    const settings *settings;
    problem *problems;
    int count;
} listing;

static const bfft_kind kinds[] = {BFFT_C2C_FORWARD, BFFT_R2C, BFFT_C2R};

/* `texts` are separated by bars. */
static bool has_any_of(const char *name, const char *texts)
{
    while (texts) {
        const word text = next_word(&texts, "|");
        if (memmem(name, strlen(name), text.text, text.length))
            return true;
    }
    return false;
}

static void add(listing *list, problem p)
{
    const settings *s = list->settings;
    p.in_place |= s->problem.in_place;
    p.callbacks |= s->problem.callbacks;
    p.halo = s->problem.halo ? s->problem.halo : p.halo;
    p.misalignment = s->problem.misalignment;
    p.threads = s->problem.threads ? s->problem.threads : p.threads;
    if ((!s->kind_given || p.kind == s->problem.kind) &&
        (!s->only || has_any_of(name_problem(&p).text, s->only)) && list->count < MAX_SUITE_CASES)
        list->problems[list->count++] = p;
}

/* With enough of them in a batch to come close to `points`, if that is not 0. */
static problem shaped(problem p, bfft_kind kind, shape s, int64_t points)
{
    p.kind = kind;
    for (p.ndim = 0; p.ndim < COUNT(s.lengths) && s.lengths[p.ndim]; p.ndim++)
        p.lengths[p.ndim] = s.lengths[p.ndim];
    if (points)
        problem_add_batch(&p, (int64_t)((double)points / problem_points(&p) + 0.5));
    return p;
}

static void add_kinds(listing *list, problem base, int kind_count, shape s, int64_t points)
{
    for (int kind = 0; kind < kind_count; kind++)
        add(list, shaped(base, kinds[kind], s, points));
}

static const shape large_gpu_shapes[] = {
    {{1 << 24}}, {{4096, 4096}}, {{256, 256, 256}}, {{512, 512, 512}}};

static void list_gpu(listing *list, problem base)
{
    static const shape lines[] = {{{256}},  {{512}},  {{1024}}, {{2048}},
                                  {{4096}}, {{1000}}, {{4099}}};
    for (int i = 0; i < COUNT(lines); i++)
        add_kinds(list, base, 3, lines[i], 1 << 25);
    for (int i = 0; i < COUNT(large_gpu_shapes); i++)
        add_kinds(list, base, 3, large_gpu_shapes[i], 0);
}

static void list_gpu_callbacks(listing *list, problem base)
{
    static const shape lines[] = {{{256}}, {{4096}}, {{1000}}};
    base.callbacks = true;
    for (int i = 0; i < COUNT(lines); i++)
        add_kinds(list, base, i == 1 ? 3 : 1, lines[i], 1 << 25);
    for (int i = 0; i < COUNT(large_gpu_shapes); i++)
        add_kinds(list, base, i == 2 ? 3 : 1, large_gpu_shapes[i], 0);
}

static void list_gpu_long(listing *list, problem base)
{
    static const shape lines[] = {{{1 << 16}}, {{1 << 20}}, {{1 << 22}}, {{1000003}}};
    add_kinds(list, base, 3, (shape){{16384}}, 1 << 24);
    add_kinds(list, base, 3, (shape){{32768}}, 1 << 24);
    for (int i = 0; i < COUNT(lines); i++)
        add_kinds(list, base, 3, lines[i], 0);
}

/* Each comes whole, and with both sides half as long on each axis, as open boundaries need. */
static void list_gpu_convolutions(listing *list, problem base)
{
    static const shape shapes[] = {{{4096}}, {{4096, 4096}}, {{128, 128, 128}}, {{256, 256, 256}}};
    base.solver.convolve = BFFT_MULTIPLIER_REAL;
    for (int i = 0; i < COUNT(shapes); i++) {
        problem padded = base;
        for (int axis = 0; axis < COUNT(shapes[i].lengths); axis++)
            for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
                padded.solver.extents[side][axis] = shapes[i].lengths[axis] / 2;
        add_kinds(list, base, 2, shapes[i], i == 0 ? 1 << 24 : 0);
        add_kinds(list, padded, 2, shapes[i], i == 0 ? 1 << 24 : 0);
    }
}

static void add_distributed(listing *list, problem base, shape s)
{
    for (int kind = 0; kind < COUNT(kinds); kind++) {
        problem p = shaped(base, kinds[kind], s, 0);
        add(list, p);
        /* It is the spectrum that a solver leaves transposed. */
        p.layouts[p.kind == BFFT_C2R ? BFFT_INPUT : BFFT_OUTPUT] = BFFT_LAYOUT_FASTEST;
        add(list, p);
    }
}

static void list_distributed(listing *list, problem base)
{
    static const shape shapes[] = {
        {{128, 128, 128}}, {{256, 256, 256}}, {{200, 200, 200}}, {{384, 256, 192}}, {{4096, 4096}}};
    for (int i = 0; i < COUNT(shapes); i++)
        add_distributed(list, base, shapes[i]);
    add_kinds(list, base, 1, (shape){{1 << 24}}, 0);
}

static void list_distributed_small(listing *list, problem base)
{
    static const shape shapes[] = {
        {{16, 16, 16}}, {{32, 32, 32}}, {{48, 48, 48}}, {{64, 64, 64}}, {{128, 128}}};
    for (int i = 0; i < COUNT(shapes); i++)
        add_distributed(list, base, shapes[i]);
}

/* The potential's part of H psi, for complex bands and for real ones at the Gamma point. */
static void list_sparse(listing *list, problem base)
{
    enum { BANDS = 16 };
    for (int64_t n = 64; n <= 160 && base.precision == BFFT_F64; n += 32) {
        const shape grid = {{n, n, n}};
        base.solver = (solver){.convolve = BFFT_MULTIPLIER_REAL, .shared = true, .sphere = n / 2};
        add(list, shaped(base, BFFT_C2C_BACKWARD, grid, BANDS * n * n * n));
        add(list, shaped(base, BFFT_C2R, grid, BANDS * n * n * n));
    }
}

/* A field from a charge, with and without the potential, for splines of order 6. The ghosts lie on
 * all axes, or only between the slabs. */
static void list_mesh(listing *list, problem base)
{
    enum { N = 128, GHOSTS = 5 };
    base.layouts[BFFT_INPUT] = base.layouts[BFFT_OUTPUT] = BFFT_LAYOUT_SLABS;
    for (int64_t outputs = 3; outputs <= 4 && base.precision == BFFT_F64; outputs++)
        for (int64_t within = GHOSTS; within >= 0; within -= GHOSTS) {
            base.solver =
                (solver){.axes = {BFFT_AXIS_COUPLED, BFFT_AXIS_DFT, BFFT_AXIS_DFT, BFFT_AXIS_DFT},
                         .convolve = BFFT_MULTIPLIER_REAL,
                         .extents = {{1, N, N, N}},
                         .ghosts = {0, GHOSTS, within, within}};
            add(list, shaped(base, BFFT_R2C, (shape){{outputs, N, N, N}}, 0));
        }
}

static void list_nd(listing *list, problem base)
{
    static const shape shapes[] = {{{64, 64, 64}},    {{128, 128, 128}}, {{256, 256, 256}},
                                   {{200, 200, 200}}, {{1024, 1024}},    {{1000, 1000}},
                                   {{4096, 4096}}};
    const problem *given = &list->settings->problem;
    for (base.threads = 1; base.threads <= (given->threads ? 1 : 2); base.threads++)
        for (int i = 0; i < COUNT(shapes); i++)
            for (int in_place = given->in_place; in_place <= 1; in_place++) {
                base.in_place = in_place;
                add_kinds(list, base, 3, shapes[i], 0);
            }
}

static void list_1d(listing *list, problem base)
{
    static const shape batched[] = {{{64}}, {{256}}, {{1024}}, {{4096}}, {{1000}}, {{4099}}};
    static const shape single[] = {{{1 << 16}}, {{1 << 20}}, {{1000003}}};
    base.threads = 1;
    for (int i = 0; i < COUNT(batched); i++) {
        add_kinds(list, base, 2, batched[i], 1 << 13);
        add_kinds(list, base, 2, batched[i], 1 << 22);
    }
    for (int i = 0; i < COUNT(single); i++)
        add_kinds(list, base, 2, single[i], 0);
}

static void list_small(listing *list, problem base)
{
    static const int64_t lines[] = {8, 16, 60, 64, 97, 256, 257, 1000, 1024, 1125, 4096};
    static const shape grids[] = {{{16, 16}},     {{64, 64}},     {{15, 15, 15}},
                                  {{20, 20, 20}}, {{32, 32, 32}}, {{45, 45, 45}}};
    static const shape batched[] = {{{16}}, {{4, 4}}, {{8, 8}}, {{8, 8, 8}}};
    base.threads = 1;
    for (int i = 0; i < COUNT(lines); i++)
        add_kinds(list, base, 3, (shape){{lines[i]}}, 0);
    for (int i = 0; i < COUNT(grids); i++)
        add_kinds(list, base, 3, grids[i], 0);
    for (int i = 0; i < COUNT(batched); i++)
        add_kinds(list, base, 3, batched[i], 1 << 13);
}

/* For a shape of `ndim` axes. */
static problem with_batch_last(problem p, int ndim)
{
    for (int axis = 0; axis < ndim; axis++)
        p.solver.axes[axis] = axis == ndim - 1 ? BFFT_AXIS_BATCH : BFFT_AXIS_DFT;
    return p;
}

static void add_last_axes(listing *list, problem base)
{
    static const int64_t short_axes[] = {2, 3, 5};
    for (int i = 0; i < COUNT(short_axes); i++) {
        const shape field = {{64, 64, 64, short_axes[i]}};
        add_kinds(list, with_batch_last(base, 4), 2, field, 0);
        add_kinds(list, base, 2, field, 0);
    }
    add_kinds(list, with_batch_last(base, 2), 3, (shape){{256, 1024}}, 0);
    add_kinds(list, with_batch_last(base, 3), 3, (shape){{64, 64, 100}}, 0);
}

static void add_odd_real_lengths(listing *list, problem base)
{
    static const shape shapes[] = {{{243}}, {{1001}}, {{1125}}, {{405, 405}}, {{75, 75, 75}}};
    for (int i = 0; i < COUNT(shapes); i++) {
        const int64_t points = shapes[i].lengths[1] ? 0 : 1 << 18;
        add(list, shaped(base, BFFT_R2C, shapes[i], points));
        add(list, shaped(base, BFFT_C2R, shapes[i], points));
    }
}

static void add_cosines_and_sines(listing *list, problem base)
{
    static const shape shapes[] = {{{3000, 3000}}, {{64, 8192}}, {{1 << 16}}};
    for (int i = 0; i < COUNT(shapes); i++)
        for (int sine = 0; sine <= 1; sine++) {
            base.solver.axes[0] = sine ? BFFT_AXIS_DST2 : BFFT_AXIS_DCT2;
            add(list, shaped(base, BFFT_R2R, shapes[i], 0));
        }
}

static void add_planar(listing *list, problem base, bfft_kind kind, shape s, int64_t points)
{
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
        base.solver.planar[side] = reals_per_element(kind, side) == 2;
    /* The callback of --callbacks cannot read a planar input. */
    if (!list->settings->problem.callbacks || !base.solver.planar[BFFT_INPUT])
        add(list, shaped(base, kind, s, points));
}

static void list_shapes(listing *list, problem base)
{
    base.threads = 1;
    add_last_axes(list, base);
    add_odd_real_lengths(list, base);
    add_cosines_and_sines(list, base);
    for (int kind = 0; kind < 2; kind++) {
        add_planar(list, base, kinds[kind], (shape){{1024}}, 1 << 18);
        add_planar(list, base, kinds[kind], (shape){{96, 96, 96}}, 0);
    }
    base.in_place = true;
    base.halo = 2;
    add_kinds(list, base, 2, (shape){{1000, 1000}}, 0);
    add_kinds(list, base, 2, (shape){{128, 128, 128}}, 0);
}

static void list_lengths(listing *list, problem base)
{
    base.threads = 1;
    for (int64_t length = 2; length <= 4096; length++)
        add_kinds(list, base, 2, (shape){{length}}, 1 << 15);
}

static void list_cubes(listing *list, problem base)
{
    base.threads = 1;
    for (int64_t side = 16; side <= 400; side++) {
        int64_t rest = side;
        for (int64_t factor = 2; factor <= 7; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            add_kinds(list, base, 2, (shape){{side, side, side}}, 0);
    }
}

const char *const suite_names[] = {"gpu",         "gpu-callbacks",
                                   "distributed", "distributed-small",
                                   "nd",          "1d",
                                   "small",       "shapes",
                                   "lengths",     "cubes",
                                   "gpu-long",    "gpu-convolutions",
                                   "sparse",      "mesh",
                                   NULL};
static void (*const listers[])(listing *, problem) = {list_gpu,         list_gpu_callbacks,
                                                      list_distributed, list_distributed_small,
                                                      list_nd,          list_1d,
                                                      list_small,       list_shapes,
                                                      list_lengths,     list_cubes,
                                                      list_gpu_long,    list_gpu_convolutions,
                                                      list_sparse,      list_mesh};

bool suite_is_for_gpus(const char *name)
{
    return strncmp(name, "gpu", 3) == 0;
}

int suite_list(problem problems[MAX_SUITE_CASES], const settings *s)
{
    listing list = {s, problems, 0};
    for (int i = 0; i < COUNT(listers); i++)
        for (bfft_precision precision = BFFT_F32; precision <= BFFT_F64; precision++)
            if (strcmp(s->suite, suite_names[i]) == 0 &&
                (!s->precision_given || precision == s->problem.precision))
                listers[i](&list, (problem){.precision = precision});
    return list.count;
}
