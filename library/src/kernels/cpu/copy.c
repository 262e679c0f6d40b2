/* The line is cut into boxes, in each of which both views are regular, and those into patches that
 * fit the cache. A patch is read along the load's fastest dimension and written along the store's.
 */
#include "kernels/cpu/copy.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <string.h>

#define TRANSPOSED_PATCH_EDGE 32
#define RUNS_AHEAD 16

typedef struct bfft_cpu_box {
    const bfft_segment *segments[2]; /* NULL in a gap */
    int64_t begin;
    int64_t extent[BFFT_PASS_MAX_DIMS];
    int64_t patch[BFFT_PASS_MAX_DIMS];
    int order[BFFT_PASS_MAX_DIMS]; /* fastest first; a patch spans the first two */
    bool transposed;
    bool arithmetic[2];
    int64_t patch_count;
} box;

/* Runs of elements along one dimension, and a run for each step along another. */
typedef struct patch {
    int64_t at[BFFT_PASS_MAX_DIMS];
    int along, across;
    int64_t length, runs;
} patch;

static int64_t dimension_cost(const bfft_cpu_copy *copy, const box *b, int side, int dim)
{
    if (b->extent[dim] == 1)
        return INT64_MAX;
    side = b->segments[side] ? side : !side;
    const bfft_segment *segment = b->segments[side];
    bool breaks_spans = copy->sides[side].view->callbacks && segment->index_step[dim] != 1;
    return breaks_spans ? INT64_MAX - 1 : bfft_abs(segment->stride[dim]);
}

static void order_dimensions(const bfft_cpu_copy *copy, box *b)
{
    int ndim = copy->pass->ndim;
    for (int d = 0; d < ndim; d++) {
        int k = d;
        for (; k > 0 && dimension_cost(copy, b, 0, b->order[k - 1]) > dimension_cost(copy, b, 0, d);
             k--)
            b->order[k] = b->order[k - 1];
        b->order[k] = d;
    }
    int fastest = 0;
    for (int k = 1; k < ndim; k++)
        if (dimension_cost(copy, b, 1, b->order[k]) < dimension_cost(copy, b, 1, b->order[fastest]))
            fastest = k;
    b->transposed = fastest > 0;
    for (int k = fastest; k > 1; k--) {
        int moved = b->order[k];
        b->order[k] = b->order[k - 1];
        b->order[k - 1] = moved;
    }
    if (ndim == 1)
        b->order[1] = 1;
}

static void shape_box(const bfft_cpu_copy *copy, box *b, int64_t end)
{
    const bfft_pass *pass = copy->pass;
    for (int d = 0; d < BFFT_PASS_MAX_DIMS; d++) {
        b->extent[d] = d < pass->ndim ? pass->extent[d] : 1;
        b->patch[d] = 1;
    }
    b->extent[pass->views[BFFT_INPUT].dim] = end - b->begin;
    order_dimensions(copy, b);
    int along = b->order[0], across = b->order[1];
    int64_t room = BFFT_CPU_PATCH_BYTES / copy->sides[0].element_bytes;
    int64_t runs = b->transposed ? bfft_min(b->extent[across], TRANSPOSED_PATCH_EDGE) : 1;
    b->patch[along] = bfft_min(b->extent[along], room / runs);
    b->patch[across] = bfft_min(b->extent[across], room / b->patch[along]);
    b->patch_count = 1;
    for (int d = 0; d < pass->ndim; d++)
        b->patch_count *= bfft_ceil_div(b->extent[d], b->patch[d]);
    for (int side = 0; side < 2; side++) {
        const bfft_segment *segment = b->segments[side];
        b->arithmetic[side] =
            segment && (segment->re_scale != 1 || segment->im_scale != 1 ||
                        copy->sides[side].modulation->kind != BFFT_MODULATE_NONE ||
                        (side == 1 && pass->scale != 1));
    }
}

/* The segment that holds a position, if any. Lowers *end to where that answer changes. */
static const bfft_segment *segment_at(const bfft_view *view, int64_t position, int64_t *end)
{
    for (int s = 0; s < view->segment_count; s++) {
        const bfft_segment *segment = &view->segments[s];
        if (position < segment->end) {
            *end = bfft_min(*end, position < segment->begin ? segment->begin : segment->end);
            return position < segment->begin ? NULL : segment;
        }
    }
    return NULL;
}

bfft_status bfft_cpu_copy_init(bfft_cpu_copy *copy, const bfft_cpu_context *context,
                               const bfft_pass *pass, bool stream)
{
    bool adds = pass->views[BFFT_OUTPUT].adds;
    *copy = (bfft_cpu_copy){.pass = pass, .kernels = context->kernels, .stream = stream && !adds};
    for (int side = 0; side < 2; side++) {
        const bfft_view *view = &pass->views[side];
        const bfft_modulation *modulation = bfft_pass_modulation(pass, (bfft_side)side);
        copy->sides[side] =
            (bfft_cpu_side){.view = view,
                            .modulation = modulation,
                            .role = (bfft_side)side,
                            .store = side == BFFT_OUTPUT,
                            .ndim = pass->ndim,
                            .line_dim = view->dim,
                            .element_bytes = bfft_element_bytes(pass->precision, view->real),
                            .precision = pass->precision,
                            .isa = context->isa};
        if (modulation->kind == BFFT_MODULATE_TWIDDLE)
            BFFT_TRY(bfft_cpu_twiddles_init(&copy->twiddles[side], context->pool,
                                            modulation->period, false));
    }
    for (int64_t begin = 0, end = 0; begin < bfft_pass_first_line(pass)->length; begin = end) {
        end = bfft_pass_first_line(pass)->length;
        box b = {.begin = begin};
        b.segments[0] = segment_at(&pass->views[BFFT_INPUT], begin, &end);
        b.segments[1] = segment_at(&pass->views[BFFT_OUTPUT], begin, &end);
        if (!b.segments[0] && (!b.segments[1] || adds))
            continue;
        shape_box(copy, &b, end);
        copy->patch_count += b.patch_count;
        BFFT_POOL_APPEND(context->pool, copy->boxes, copy->box_count, b);
    }
    return BFFT_OK;
}

static inline void copy_sized(char *to, int64_t to_step, const char *from, int64_t from_step,
                              int64_t count, size_t bytes)
{
    for (int64_t k = 0; k < count; k++)
        memcpy(to + k * to_step, from + k * from_step, bytes);
}

/* Steps count elements. */
static void copy_run(const bfft_cpu_copy *copy, char *to, int64_t to_step, const char *from,
                     int64_t from_step, int64_t count, bool stream)
{
    int64_t bytes = copy->sides[0].element_bytes;
    if (to_step == 1 && from_step == 1 && stream && count * bytes >= 4 * BFFT_CACHE_LINE)
        copy->kernels->stream(to, from, count * bytes);
    else if (to_step == 1 && from_step == 1)
        memmove(to, from, (size_t)(count * bytes));
    else if (bytes == 4)
        copy_sized(to, 4 * to_step, from, 4 * from_step, count, 4);
    else if (bytes == 8)
        copy_sized(to, 8 * to_step, from, 8 * from_step, count, 8);
    else
        copy_sized(to, 16 * to_step, from, 16 * from_step, count, 16);
}

static double get_real(const void *values, bfft_precision precision, int64_t index)
{
    return precision == BFFT_F64 ? ((const double *)values)[index] : ((const float *)values)[index];
}

static void set_real(void *values, bfft_precision precision, int64_t index, double value)
{
    if (precision == BFFT_F64)
        ((double *)values)[index] = value;
    else
        ((float *)values)[index] = (float)value;
}

/* Steps count elements. */
static void add_run(const bfft_cpu_copy *copy, char *to, int64_t to_step, const char *from,
                    int64_t from_step, int64_t count)
{
    int64_t parts = copy->sides[0].view->real ? 1 : 2;
    bool dense = to_step == 1 && from_step == 1;
    for (int64_t part = 0; part < (dense ? 1 : parts); part++) {
        int64_t reals = dense ? count * parts : count;
        int64_t to_gap = dense ? 1 : to_step * parts, from_gap = dense ? 1 : from_step * parts;
        if (copy->pass->precision == BFFT_F64)
            for (int64_t k = 0; k < reals; k++)
                ((double *)to)[k * to_gap + part] += ((const double *)from)[k * from_gap + part];
        else
            for (int64_t k = 0; k < reals; k++)
                ((float *)to)[k * to_gap + part] += ((const float *)from)[k * from_gap + part];
    }
}

/* Writes a run to the store, whose format is native. */
static void store_run(const bfft_cpu_copy *copy, const bfft_cpu_memory *memory, char *to,
                      int64_t to_step, const char *from, int64_t from_step, int64_t count)
{
    if (copy->sides[BFFT_OUTPUT].view->adds)
        add_run(copy, to, to_step, from, from_step, count);
    else
        copy_run(copy, to, to_step, from, from_step, count, copy->stream && !memory->in_place);
}

/* Adds what the store holds in another format to a dense run, a piece at a time. */
static void add_stored(const bfft_cpu_copy *copy, const bfft_cpu_memory *memory,
                       const bfft_segment *segment, const int64_t *first, bfft_cpu_runs run,
                       char *values)
{
    bfft_cpu_side as_load = copy->sides[BFFT_OUTPUT];
    as_load.store = false;
    _Alignas(BFFT_CACHE_LINE) char stored[16 * BFFT_CACHE_LINE];
    int64_t at[BFFT_PASS_MAX_DIMS], bytes = as_load.element_bytes;
    memcpy(at, first, sizeof at);
    for (int64_t left = run.length; left > 0; left -= run.length) {
        run.length = bfft_min(left, (int64_t)sizeof stored / bytes);
        bfft_cpu_convert_runs(&as_load, memory, segment, at, run, stored);
        add_run(copy, values, 1, stored, 1, run.length);
        at[run.along] += run.length;
        values += run.length * bytes;
    }
}

static bfft_cpu_complex modulation_at(const bfft_cpu_copy *copy, const bfft_cpu_memory *memory,
                                      int side, int64_t position, int64_t x)
{
    const bfft_modulation *modulation = copy->sides[side].modulation;
    if (modulation->kind == BFFT_MODULATE_TWIDDLE)
        return bfft_cpu_twiddle(&copy->twiddles[side], position * x);
    const void *table = memory->buffers[modulation->buffer];
    return (bfft_cpu_complex){get_real(table, copy->pass->precision, 2 * x),
                              get_real(table, copy->pass->precision, 2 * x + 1)};
}

/* Applies one side's scales and modulation to a dense run. */
static void adjust_run(const bfft_cpu_copy *copy, const bfft_cpu_memory *memory, int side,
                       const bfft_segment *segment, const patch *p, char *values)
{
    const bfft_pass *pass = copy->pass;
    const bfft_view *view = copy->sides[side].view;
    const bfft_modulation *modulation = copy->sides[side].modulation;
    double scale = side ? pass->scale : 1;
    bfft_cpu_complex scales = {segment->re_scale * scale, segment->im_scale * scale};
    int64_t parts = view->real ? 1 : 2;
    for (int64_t k = 0; k < p->length && segment->im_scale == 0 && !view->real && !side; k++)
        set_real(values, pass->precision, 2 * k + 1, 0);
    if (modulation->kind == BFFT_MODULATE_NONE || view->real) {
        for (int64_t k = 0; k < parts * p->length; k++)
            set_real(values, pass->precision, k,
                     get_real(values, pass->precision, k) *
                         (k & (parts - 1) ? scales.im : scales.re));
        return;
    }
    int line_dim = pass->views[BFFT_INPUT].dim;
    int64_t x = modulation->origin + bfft_cpu_dot(modulation->weight, p->at, pass->ndim);
    bfft_cpu_complex before = side ? (bfft_cpu_complex){1, 1} : scales;
    bfft_cpu_complex after = side ? scales : (bfft_cpu_complex){1, 1};
    for (int64_t k = 0; k < p->length; k++, x += modulation->weight[p->along]) {
        int64_t position = p->at[line_dim] + (p->along == line_dim ? k : 0);
        bfft_cpu_complex by = modulation_at(copy, memory, side, position, x);
        double re = get_real(values, pass->precision, 2 * k) * before.re;
        double im = get_real(values, pass->precision, 2 * k + 1) * before.im;
        set_real(values, pass->precision, 2 * k, (re * by.re - im * by.im) * after.re);
        set_real(values, pass->precision, 2 * k + 1, (re * by.im + im * by.re) * after.im);
    }
}

static void enter_segment(const bfft_cpu_side *side, const bfft_segment *segment, const patch *p,
                          int64_t *at)
{
    memcpy(at, p->at, sizeof p->at);
    at[side->line_dim] -= segment->begin;
}

/* Between one side of a patch and its dense runs. */
static void transfer_patch(const bfft_cpu_copy *copy, const bfft_cpu_memory *memory, const box *b,
                           int store, patch p, char *values)
{
    const bfft_cpu_side *side = &copy->sides[store];
    const bfft_segment *segment = b->segments[store];
    int64_t at[BFFT_PASS_MAX_DIMS], step = segment->stride[p.along];
    enter_segment(side, segment, &p, at);
    for (int64_t r = 0; r < p.runs; r++, at[p.across]++, p.at[p.across]++) {
        char *run = values + r * p.length * side->element_bytes;
        if (store && b->arithmetic[1])
            adjust_run(copy, memory, 1, segment, &p, run);
        bfft_cpu_runs one = {.along = p.along, .length = p.length, .count = 1};
        if (side->view->adds && !bfft_segment_is_native(segment))
            add_stored(copy, memory, segment, at, one, run);
        if (bfft_cpu_has_callback(side, memory))
            bfft_cpu_call_back(side, memory, segment, at, one, run);
        else if (!bfft_segment_is_native(segment))
            bfft_cpu_convert_runs(side, memory, segment, at, one, run);
        else if (store)
            store_run(copy, memory, bfft_cpu_address(side, memory, segment, at), step, run, 1,
                      p.length);
        else
            copy_run(copy, run, 1, bfft_cpu_address(side, memory, segment, at), step, p.length,
                     false);
        if (!store && b->arithmetic[0])
            adjust_run(copy, memory, 0, segment, &p, run);
    }
}

static bool is_direct(const bfft_cpu_copy *copy, const bfft_cpu_memory *const *memories,
                      const box *b)
{
    for (int side = 0; side < 2; side++)
        if (!b->segments[side] || b->arithmetic[side] ||
            !bfft_segment_is_native(b->segments[side]) ||
            bfft_cpu_has_callback(&copy->sides[side], memories[side]))
            return false;
    return !b->transposed;
}

static void prefetch_ends(const char *first, int64_t last_offset)
{
    __builtin_prefetch(first);
    __builtin_prefetch(first + last_offset);
}

static void copy_directly(const bfft_cpu_copy *copy, const bfft_cpu_memory *const *memories,
                          const box *b, const patch *p)
{
    char *first[2];
    for (int side = 0; side < 2; side++) {
        int64_t at[BFFT_PASS_MAX_DIMS];
        enter_segment(&copy->sides[side], b->segments[side], p, at);
        first[side] = bfft_cpu_address(&copy->sides[side], memories[side], b->segments[side], at);
    }
    const int64_t *from = b->segments[0]->stride, *to = b->segments[1]->stride;
    int64_t bytes = copy->sides[0].element_bytes;
    int64_t from_pitch = from[p->across] * bytes, to_pitch = to[p->across] * bytes;
    bool short_runs = p->length * bytes <= BFFT_CACHE_LINE;
    for (int64_t r = 0; r < p->runs; r++) {
        /* The processor does not see a stream in runs as short as a row of ghosts. */
        if (short_runs && r + RUNS_AHEAD < p->runs) {
            prefetch_ends(first[0] + (r + RUNS_AHEAD) * from_pitch,
                          (p->length - 1) * from[p->along] * bytes);
            prefetch_ends(first[1] + (r + RUNS_AHEAD) * to_pitch,
                          (p->length - 1) * to[p->along] * bytes);
        }
        store_run(copy, memories[1], first[1] + r * to_pitch, to[p->along],
                  first[0] + r * from_pitch, from[p->along], p->length);
    }
}

static void copy_patch(const bfft_cpu_copy *copy, const bfft_cpu_memory *const *memories,
                       const box *b, const int64_t *origin, int64_t index, char *values)
{
    patch p = {.along = b->order[0], .across = b->order[1]};
    for (int k = 0; k < copy->pass->ndim && index > 0; k++) {
        int d = b->order[k];
        int64_t count = bfft_ceil_div(b->extent[d], b->patch[d]);
        p.at[d] = index % count * b->patch[d];
        index /= count;
    }
    p.length = bfft_min(b->patch[p.along], b->extent[p.along] - p.at[p.along]);
    p.runs = bfft_min(b->patch[p.across], b->extent[p.across] - p.at[p.across]);
    p.at[copy->pass->views[BFFT_INPUT].dim] += b->begin;
    for (int d = 0; d < copy->pass->ndim; d++)
        p.at[d] += origin[d];
    if (is_direct(copy, memories, b)) {
        copy_directly(copy, memories, b, &p);
        return;
    }
    int64_t bytes = copy->sides[0].element_bytes;
    if (b->segments[0])
        transfer_patch(copy, memories[0], b, 0, p, values);
    else
        memset(values, 0, (size_t)(p.length * p.runs * bytes));
    if (!b->segments[1])
        return;
    if (b->transposed) {
        char *transposed = values + BFFT_CPU_PATCH_BYTES;
        for (int64_t k = 0; k < p.length; k++)
            copy_run(copy, transposed + k * p.runs * bytes, 1, values + k * bytes, p.length, p.runs,
                     false);
        int64_t length = p.runs;
        p.runs = p.length, p.length = length;
        p.along = b->order[1], p.across = b->order[0];
        values = transposed;
    }
    transfer_patch(copy, memories[1], b, 1, p, values);
}

void bfft_cpu_copy_run(const bfft_cpu_copy *copy, const bfft_cpu_memory *from,
                       const bfft_cpu_memory *to, const int64_t *origin, int64_t first, int64_t end,
                       char *scratch)
{
    const bfft_cpu_memory *memories[] = {from, to};
    int64_t start = 0;
    for (int k = 0; k < copy->box_count; k++) {
        const box *b = &copy->boxes[k];
        for (int64_t index = bfft_max(first - start, 0);
             index < bfft_min(end - start, b->patch_count); index++) {
            copy_patch(copy, memories, b, origin, index, scratch);
            bfft_cpu_count_work(from->callbacks.poll ? from : to, BFFT_CPU_PATCH_BYTES);
        }
        start += b->patch_count;
    }
    if (copy->stream)
        copy->kernels->fence();
}
