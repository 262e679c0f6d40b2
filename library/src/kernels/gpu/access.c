/* Writes the functions through which a kernel reads and writes global memory. They find the segment
 * that holds a position, through the view's lookup if it has one, and apply its format, scales,
 * modulation and callback. The rest of the kernel thus sees plain lines of complex numbers,
 * wherever the data lies. */
#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/gpu/writer.h"

#include <stdio.h>

#define MAX_BUFFERS 64
#define MAX_SEGMENT_WORDS (2 * BFFT_PASS_MAX_DIMS + BFFT_MAX_DIMS + 9)

/* The passes of a launch share one text, which does all that any of them needs. */
typedef struct view_writer {
    bfft_writer *w;
    const bfft_view *view;
    const bfft_modulation *modulation;
    int side, line_dim;
    int64_t count; /* the positions that segments can have */
    const char *type;
    int segment_count;
    bool gaps;        /* some positions lie in no segment */
    bool scales;      /* some segment multiplies its values */
    bool clears;      /* some segment drops its imaginary parts */
    bool unit_stride; /* every segment is contiguous along the line */
    bool even;        /* every other stride is even */
    bool far;         /* offsets along the line need 64 bits */
    bool in_table;    /* the segments are too many to be arguments */
    bool converts;    /* some segment is narrow or planar */
} view_writer;

/* Under a lookup, the positions of segments are places in a list, whose length is not the line's.
 */
static int64_t count_positions(const bfft_pass *pass, int side)
{
    const bfft_view *view = &pass->views[side];
    return view->lookup.present ? bfft_max(1, view->segments[view->segment_count - 1].end)
                                : bfft_pass_positions(pass, (bfft_side)side);
}

static void examine_segments(view_writer *v, const bfft_pass *pass)
{
    const bfft_view *view = &pass->views[v->side];
    int64_t covered = 0, count = count_positions(pass, v->side);
    for (int i = 0; i < view->segment_count; i++) {
        const bfft_segment *segment = &view->segments[i];
        covered += segment->end - segment->begin;
        v->scales |= segment->re_scale != 1 || segment->im_scale != 1;
        v->clears |= segment->im_scale == 0;
        v->converts |= !bfft_segment_is_native(segment);
        v->unit_stride &= segment->stride[v->line_dim] == 1;
        v->far |= bfft_abs(segment->stride[v->line_dim]) > INT32_MAX / (2 * count);
        for (int d = 0; d < pass->ndim; d++)
            v->even &= d == v->line_dim || segment->stride[d] % 2 == 0;
    }
    v->gaps |= covered < count;
    v->segment_count = (int)bfft_max(v->segment_count, view->segment_count);
}

static view_writer examine(const bfft_launch *launch, const bfft_pass *pass, int side)
{
    const bfft_view *view = &pass->views[side];
    view_writer v = {.view = view,
                     .modulation = bfft_pass_modulation(pass, (bfft_side)side),
                     .side = side,
                     .line_dim = view->dim,
                     .count = count_positions(pass, side),
                     .type = view->real ? "bfft_real" : "bfft_complex",
                     .unit_stride = true,
                     .even = true};
    for (int i = 0; i < launch->count; i++)
        examine_segments(&v, launch->passes[i]);
    v.in_table = v.segment_count > BFFT_MAX_ARGUMENT_SEGMENTS;
    return v;
}

bool bfft_access_has_pairs(const bfft_launch *launch, int side)
{
    const bfft_pass *pass = launch->passes[0];
    if (bfft_pass_line_count(pass) == 0 || pass->views[side].lookup.present ||
        (side == BFFT_MULTIPLIER && bfft_pass_meeting(pass)))
        return false;
    view_writer v = examine(launch, pass, side);
    const bfft_line *line =
        side == BFFT_OUTPUT ? bfft_pass_last_line(pass) : bfft_pass_first_line(pass);
    return line->kind == (side == BFFT_INPUT ? BFFT_LINE_R2C : BFFT_LINE_C2R) &&
           line->length % 2 == 0 && v.even && v.segment_count == 1 && v.unit_stride && !v.gaps &&
           !v.scales && !v.converts;
}

static void write_types(const view_writer *v)
{
    bfft_text *text = &v->w->types;
    int others = v->w->dim_count;
    bfft_text_add(text,
                  "typedef struct bfft_segment%d {\n"
                  "    int64_t buffer, offset, begin, end, stride[%d];\n",
                  v->side, others + 1);
    if (v->converts)
        bfft_text_add(text, "    int64_t form;\n");
    if (v->scales)
        bfft_text_add(text, "    bfft_real re, im;\n");
    if (v->view->callbacks)
        bfft_text_add(text, "    int64_t span_stride, index[8], step[%d];\n", others + 1);
    bfft_text_add(text, "} bfft_segment%d;\n", v->side);
}

/* Packs a segment as the members of the text's bfft_segment<side>, and returns the number of words.
 * The line's dimension comes last in the arrays, and offsets and indices are those of position
 * 0. */
static int pack_segment(const view_writer *v, const bfft_segment *segment, bfft_word *words)
{
    const bfft_writer *w = v->w;
    int64_t stride = segment->stride[v->line_dim], step = segment->index_step[v->line_dim];
    int count = 0;
    words[count++] = (bfft_word){.kind = BFFT_WORD_BUFFER, .buffer = segment->buffer};
    words[count++] = (bfft_word){.value = segment->offset - segment->begin * stride};
    words[count++] = (bfft_word){.value = segment->begin};
    words[count++] = (bfft_word){.value = segment->end};
    for (int i = 0; i < w->dim_count; i++)
        words[count++] = (bfft_word){.value = segment->stride[bfft_writer_dim(w, v->side, i)]};
    words[count++] = (bfft_word){.value = stride};
    if (v->converts)
        words[count++] = (bfft_word){.value = bfft_form_of(segment)};
    if (v->scales)
        count += bfft_writer_pack_complex(w, segment->re_scale, segment->im_scale, words + count);
    if (!v->view->callbacks)
        return count;
    words[count++] = (bfft_word){.value = step ? stride / step : stride};
    for (int axis = 0; axis < BFFT_MAX_DIMS; axis++)
        words[count++] = (bfft_word){
            .value = segment->index[axis] -
                     (axis == v->view->axis_of[v->line_dim] ? segment->begin * step : 0)};
    for (int i = 0; i < w->dim_count; i++)
        words[count++] = (bfft_word){.value = segment->index_step[bfft_writer_dim(w, v->side, i)]};
    words[count++] = (bfft_word){.value = step};
    return count;
}

/* Writes the functions that find a line in a segment, and then an element in that line. The text
 * calls the element a bfft_place, which has nothing to do with the planner's places. */
static void write_address_functions(const view_writer *v)
{
    bfft_writer *w = v->w;
    int side = v->side, last = w->dim_count;
    BFFT_FUNCTIONS(
        w,
        "BFFT_INLINE bfft_row bfft_row%d(const bfft_segment%d *s, int64_t buffer, const bfft_coordinates *c)\n"
        "{\n"
        "    bfft_row row;\n"
        "    row.buffer = (void *)buffer;\n"
        "    row.offset = s->offset",
        side, side);
    for (int i = 0; i < last; i++)
        BFFT_FUNCTIONS(w, " + c->x%d * s->stride[%d]", i, i);
    BFFT_FUNCTIONS(
        w,
        ";\n"
        "    row.address = (void *)(buffer + row.offset * (int64_t)sizeof(%s));\n"
        "    return row;\n"
        "}\n"
        "BFFT_INLINE bfft_place bfft_place%d(const bfft_segment%d *s, const bfft_row *row, const bfft_coordinates *c, bfft_index p)\n"
        "{\n"
        "    bfft_place at = {0};\n"
        "    const int64_t line = row->offset",
        v->type, side, side);
    if (v->unit_stride)
        BFFT_FUNCTIONS(w, ", along = p;\n");
    else
        BFFT_FUNCTIONS(w, ", along = p * (%s)s->stride[%d];\n", v->far ? "int64_t" : "int", last);
    if (v->converts)
        BFFT_FUNCTIONS(w, "    at.address = row->buffer;\n"
                          "    at.offset = line + along;\n"
                          "    at.form = (int)s->form;\n");
    else
        BFFT_FUNCTIONS(w, "    at.address = (%s *)row->address + along;\n", v->type);
    BFFT_FUNCTIONS(w, "    at.exists = %s;\n",
                   v->gaps ? "p >= (bfft_index)s->begin && p < (bfft_index)s->end" : "1");
    if (v->scales)
        BFFT_FUNCTIONS(w, "    at.re = s->re;\n"
                          "    at.im = s->im;\n");
    if (v->view->callbacks) {
        BFFT_FUNCTIONS(w,
                       "    at.span.buffer = row->buffer;\n"
                       "    at.span.offset = line + along;\n"
                       "    at.span.stride = s->span_stride;\n"
                       "    at.span.count = 1;\n"
                       "    at.span.axis = %d;\n"
                       "    BFFT_UNROLL for (int axis = 0; axis < 8; axis++)\n"
                       "        at.span.index[axis] = s->index[axis];\n",
                       v->view->axis_of[v->line_dim]);
        for (int i = 0; i < last; i++)
            BFFT_FUNCTIONS(w, "    at.span.index[%d] += c->x%d * s->step[%d];\n",
                           v->view->axis_of[bfft_writer_dim(w, v->side, i)], i, i);
        BFFT_FUNCTIONS(w, "    at.span.index[%d] += p * s->step[%d];\n",
                       v->view->axis_of[v->line_dim], last);
    }
    BFFT_FUNCTIONS(w, "    return at;\n"
                      "}\n");
}

/* A pass with fewer segments than the text gets empty ones past the end of its lines. */
static bfft_segment segment_of(const view_writer *v, int number)
{
    if (number < v->view->segment_count)
        return v->view->segments[number];
    bfft_segment empty = v->view->segments[0];
    empty.begin = empty.end = v->count;
    return empty;
}

static void write_search_in_arguments(const view_writer *v)
{
    bfft_writer *w = v->w;
    int side = v->side;
    for (int i = 0; i < v->segment_count; i++) {
        bfft_word words[MAX_SEGMENT_WORDS];
        bfft_segment segment = segment_of(v, i);
        int count = pack_segment(v, &segment, words);
        for (int k = 0; k < count; k++)
            bfft_writer_add_word(w, words[k]);
        char name[32];
        snprintf(name, sizeof name, "segment%d_%d", side, i);
        bfft_text_add(&w->members, "    bfft_segment%d %s;\n", side, name);
        if (i == 0)
            BFFT_FUNCTIONS(w, "    bfft_place at = ");
        else
            BFFT_FUNCTIONS(w,
                           "    if (p >= (bfft_index)a->%s.begin)\n"
                           "        at = ",
                           name);
        BFFT_FUNCTIONS(w, "bfft_place%d(&a->%s, &c->row%d_%d, c, p);\n", side, name, side, i);
    }
    BFFT_FUNCTIONS(w, "    return at;\n");
}

/* Buffers change from one execution to the next, so the table only numbers them. */
static bfft_status write_search_in_table(const view_writer *v)
{
    bfft_writer *w = v->w;
    const bfft_view *view = v->view;
    int side = v->side, buffers[MAX_BUFFERS], buffer_count = 0;
    bfft_word words[MAX_SEGMENT_WORDS];
    int size = pack_segment(v, &view->segments[0], words);
    char type[32];
    snprintf(type, sizeof type, "bfft_segment%d", side);
    int64_t *table = bfft_writer_add_table(w, type, "segments", side,
                                           (int64_t)sizeof *table * size * view->segment_count);
    for (int i = 0; table && i < view->segment_count; i++) {
        pack_segment(v, &view->segments[i], words);
        int number = 0;
        while (number < buffer_count && buffers[number] != words[0].buffer)
            number++;
        if (number == MAX_BUFFERS)
            return BFFT_FAIL(
                BFFT_ERR_UNSUPPORTED,
                "a GPU kernel can reach at most %d buffers, and needs one for each GPU that it stores into; use fewer GPUs in each process, or in each node that shares memory",
                MAX_BUFFERS);
        buffers[number] = words[0].buffer;
        buffer_count = (int)bfft_max(buffer_count, number + 1);
        words[0].value = number;
        for (int k = 0; k < size; k++)
            *table++ = words[k].value;
    }
    /* The search starts from a guess. Segments tend to be equally long, so that is the right one or
     * its neighbour. */
    bfft_writer_add_integer(w, "last_segment", side, view->segment_count - 1);
    bfft_writer_add_integer(w, "segment_rate", side,
                            ((int64_t)view->segment_count << 32) / v->count);
    BFFT_FUNCTIONS(
        w,
        "    const %s *first = a->segments%d, *s = first + (p * a->segment_rate%d >> 32);\n"
        "    while (s > first && p < s->begin)\n"
        "        s--;\n"
        "    while (s < first + a->last_segment%d && p >= s->end)\n"
        "        s++;\n"
        "    int64_t buffer = 0;\n",
        type, side, side, side);
    for (int number = 0; number < buffer_count; number++) {
        bfft_text_add(&w->members, "    int64_t buffer%d_%d;\n", side, number);
        bfft_writer_add_word(w, (bfft_word){.kind = BFFT_WORD_BUFFER, .buffer = buffers[number]});
        BFFT_FUNCTIONS(w, "    buffer = (int)s->buffer == %d ? a->buffer%d_%d : buffer;\n", number,
                       side, number);
    }
    BFFT_FUNCTIONS(w,
                   "    const bfft_row row = bfft_row%d(s, buffer, c);\n"
                   "    return bfft_place%d(s, &row, c, p);\n",
                   side, side);
    return BFFT_OK;
}

/* A twiddle is the product of two table entries, for the high and the low bits of its exponent. */
static void write_twiddle_lookup(const view_writer *v)
{
    bfft_writer *w = v->w;
    int64_t period = v->modulation->period;
    int bits = 0;
    while ((INT64_C(1) << 2 * bits) < period)
        bits++;
    int64_t low = INT64_C(1) << bits, high = bfft_ceil_div(period, low);
    int64_t sign = bfft_line_is_backward(bfft_pass_first_line(w->pass)) ? -1 : 1;
    void *table =
        bfft_writer_add_table(w, "bfft_complex", "turns", v->side,
                              (low + high) * bfft_element_bytes(w->pass->precision, false));
    for (int64_t i = 0; table && i < low + high; i++)
        bfft_root_store(table, w->pass->precision, i,
                        bfft_root_of_unity(sign * (i < low ? i : (i - low) * low), period));
    const char *type = period > INT32_MAX ? "int64_t" : "int";
    BFFT_FUNCTIONS(w,
                   "    %s e = p * (%s)x;\n"
                   "    return bfft_times(a->turns%d[e & %lld], a->turns%d[%lld + (e >> %d)]);\n",
                   type, type, v->side, (long long)low - 1, v->side, (long long)low, bits);
}

static void write_line_in_lookup(const view_writer *v)
{
    bfft_writer *w = v->w;
    const bfft_lookup *lookup = &v->view->lookup;
    const char *name = v->side ? "store_pitch" : "load_pitch";
    bfft_text_add(&w->members, "    const int *lookup%d;\n", v->side);
    bfft_writer_add_word(w, (bfft_word){BFFT_WORD_BUFFER, lookup->buffer,
                                        lookup->origin * (int64_t)sizeof(int32_t)});
    BFFT_FUNCTIONS(w, "    c->lookup%d = a->lookup%d + (0", v->side, v->side);
    for (int i = 0; i < w->dim_count; i++) {
        bfft_writer_add_integer(w, name, i, lookup->weight[w->dims[i]]);
        BFFT_FUNCTIONS(w, " + c->x%d * a->%s%d", i, name, i);
    }
    BFFT_FUNCTIONS(w, ");\n");
}

/* An element that the view lacks searches for position 0, which keeps all arithmetic in range. As a
 * read-only load, the entry can be fetched ahead of the stores before it. */
static void write_lookup(const view_writer *v)
{
    bfft_writer *w = v->w;
    int side = v->side;
    bfft_writer_add_integer(w, "line_pitch", side, v->view->lookup.weight[v->line_dim]);
    bfft_writer_add_integer(w, "listed", side, v->count);
    BFFT_FUNCTIONS(
        w,
        "BFFT_INLINE bfft_place bfft_find%d(const bfft_pass *a, const bfft_coordinates *c, bfft_index p)\n"
        "{\n"
        "    const int *address = c->lookup%d + p * a->line_pitch%d;\n"
        "#ifdef __CUDA_ARCH__\n"
        "    const unsigned entry = __ldg(address);\n"
        "#else\n"
        "    const unsigned entry = *address;\n"
        "#endif\n"
        "    const int listed = entry >> 1 < (unsigned)a->listed%d;\n"
        "    bfft_place at = bfft_search%d(a, c, listed ? (int)(entry >> 1) : 0);\n"
        "    at.exists &= listed;\n"
        "    at.doubled = entry & 1;\n"
        "    return at;\n"
        "}\n",
        side, side, side, side, side);
}

/* Writes the function that works out, once for a line, what all its accesses share. The compiler
 * would find that too, but takes long over it. */
static void write_entry(const view_writer *v)
{
    bfft_writer *w = v->w;
    int side = v->side;
    BFFT_FUNCTIONS(w,
                   "BFFT_INLINE void bfft_enter%d(const bfft_pass *a, bfft_coordinates *c)\n"
                   "{\n",
                   side);
    for (int i = 0; i < v->segment_count && !v->in_table; i++)
        BFFT_FUNCTIONS(
            w, "    c->row%d_%d = bfft_row%d(&a->segment%d_%d, a->segment%d_%d.buffer, c);\n", side,
            i, side, side, i, side, i);
    if (v->view->lookup.present)
        write_line_in_lookup(v);
    if (v->modulation->kind != BFFT_MODULATE_NONE) {
        const char *name = side ? "store_weight" : "load_weight";
        bfft_writer_add_integer(w, "origin", side, v->modulation->origin);
        BFFT_FUNCTIONS(w, "    c->weighed = a->origin%d", side);
        for (int i = 0; i < w->dim_count; i++) {
            bfft_writer_add_integer(w, name, i, v->modulation->weight[bfft_writer_dim(w, side, i)]);
            BFFT_FUNCTIONS(w, " + c->x%d * a->%s%d", i, name, i);
        }
        BFFT_FUNCTIONS(w, ";\n");
    }
    BFFT_FUNCTIONS(w, "}\n");
}

static void write_modulation(const view_writer *v)
{
    bfft_writer *w = v->w;
    const bfft_modulation *modulation = v->modulation;
    int side = v->side;
    BFFT_FUNCTIONS(
        w,
        "BFFT_INLINE bfft_complex bfft_turn%d(const bfft_pass *a, const bfft_coordinates *c, bfft_index p)\n"
        "{\n"
        "    const int64_t x = c->weighed;\n",
        side);
    if (modulation->kind == BFFT_MODULATE_TWIDDLE) {
        write_twiddle_lookup(v);
    } else {
        bfft_writer_add_integer(w, "line_weight", side, modulation->weight[v->line_dim]);
        bfft_text_add(&w->members, "    const bfft_complex *turns%d;\n", side);
        bfft_writer_add_word(w,
                             (bfft_word){.kind = BFFT_WORD_BUFFER, .buffer = modulation->buffer});
        BFFT_FUNCTIONS(w, "    return BFFT_TABLE(a->turns%d + x + p * a->line_weight%d);\n", side,
                       side);
    }
    BFFT_FUNCTIONS(w, "}\n");
}

static void write_memory_move(const view_writer *v, bool stores)
{
    bfft_writer *w = v->w;
    const char *value = v->view->real ? "v.re" : "v";
    if (v->converts)
        bfft_forms_write_move(w, v->side, stores);
    else if (stores)
        BFFT_FUNCTIONS(w, "        BFFT_STORE((%s *)at.address, %s);\n", v->type, value);
    else
        BFFT_FUNCTIONS(w, "        %s = BFFT_LOAD((const %s *)at.address);\n", value, v->type);
}

static void write_move(const view_writer *v)
{
    bfft_writer *w = v->w;
    int side = v->side;
    const char *value = v->view->real ? "v.re" : "v";
    if (v->view->callbacks) {
        bfft_text_add(&w->members, "    void *user%d;\n", side);
        bfft_writer_add_word(w, (bfft_word){.kind = BFFT_WORD_USER, .buffer = side});
        BFFT_FUNCTIONS(w,
                       "#if BFFT_CALLBACK%d\n"
                       "        bfft_call%d(&at.span, &%s, a->user%d);\n"
                       "#else\n",
                       side, side, value, side);
    }
    bfft_forms_add_arguments(w, side);
    /* No two elements of a pass have one destination, so a sum needs no atomics. */
    if (v->view->adds) {
        BFFT_FUNCTIONS(w, "        const bfft_complex term = v;\n");
        write_memory_move(v, false);
        BFFT_FUNCTIONS(w, "        v = bfft_make(v.re + term.re, v.im + term.im);\n");
    }
    write_memory_move(v, side == BFFT_OUTPUT);
    if (v->view->callbacks)
        BFFT_FUNCTIONS(w, "#endif\n");
}

static void write_access(const view_writer *v)
{
    bfft_writer *w = v->w;
    const char *scales = v->scales ? "        v = bfft_make(v.re * at.re, v.im * at.im);\n" : "";
    bool table = v->modulation->kind == BFFT_MODULATE_TABLE;
    if (v->side == 0) {
        BFFT_FUNCTIONS(
            w,
            "BFFT_INLINE bfft_complex bfft_read(const bfft_pass *a, const bfft_coordinates *c, bfft_index p)\n"
            "{\n"
            "    bfft_complex v = {0, 0};\n"
            "    bfft_place at = bfft_find0(a, c, p);\n"
            "    if (at.exists) {\n");
        write_move(v);
        if (v->view->lookup.present)
            BFFT_FUNCTIONS(w, "        v = at.doubled ? bfft_make(2 * v.re, 2 * v.im) : v;\n");
        BFFT_FUNCTIONS(w,
                       "%s%s%s    }\n"
                       "    return v;\n"
                       "}\n",
                       v->clears ? "        v.im = at.im == 0 ? 0 : v.im;\n" : "", scales,
                       table ? "        v = bfft_times(v, bfft_turn0(a, c, p));\n" : "");
        return;
    }
    BFFT_FUNCTIONS(w, "BFFT_INLINE bfft_complex bfft_scaled(const bfft_pass *a, bfft_complex v)\n"
                      "{\n");
    if (w->pass->scale != 1) {
        bfft_word words[2];
        int count = bfft_writer_pack_complex(w, w->pass->scale, 0, words);
        for (int i = 0; i < count; i++)
            bfft_writer_add_word(w, words[i]);
        bfft_text_add(&w->members, "    bfft_real scale, unused;\n");
        BFFT_FUNCTIONS(w, "    v = bfft_make(v.re * a->scale, v.im * a->scale);\n");
    }
    BFFT_FUNCTIONS(
        w,
        "    return v;\n"
        "}\n"
        "BFFT_INLINE void bfft_write(const bfft_pass *a, const bfft_coordinates *c, bfft_index p, bfft_complex v)\n"
        "{\n"
        "    bfft_place at = bfft_find1(a, c, p);\n"
        "    if (at.exists) {\n"
        "        v = bfft_scaled(a, v);\n"
        "%s%s",
        table ? "        v = bfft_times(v, bfft_turn1(a, c, p));\n" : "", scales);
    write_move(v);
    BFFT_FUNCTIONS(w, "    }\n"
                      "}\n");
}

static void write_product(const view_writer *v)
{
    bfft_writer *w = v->w;
    bool real = bfft_pass_has_real_middle(w->pass);
    BFFT_FUNCTIONS(
        w,
        "BFFT_INLINE bfft_complex bfft_product(const bfft_pass *a, const bfft_coordinates *c, bfft_index p, bfft_complex v)\n"
        "{\n"
        "    bfft_place at = bfft_find2(a, c, p);\n"
        "%s#if BFFT_CALLBACK2\n"
        "    bfft_call2(&at.span, &v, a->user2);\n"
        "    return v;\n"
        "#else\n"
        "    const %s by = BFFT_LOAD((const %s *)at.address);\n"
        "    return %s;\n"
        "#endif\n"
        "}\n",
        real ? "    v.im = 0;\n" : "", v->type, v->type,
        v->view->real ? "bfft_make(v.re * by, v.im * by)" : "bfft_times(v, by)");
}

static void write_meeting(const view_writer *v)
{
    BFFT_FUNCTIONS(
        v->w,
        "BFFT_INLINE void bfft_meet(const bfft_pass *a, const bfft_coordinates *c, bfft_index p, void *entries)\n"
        "{\n"
        "#if BFFT_CALLBACK2\n"
        "    bfft_place at = bfft_find2(a, c, p);\n"
        "    bfft_call2(&at.span, entries, a->user2);\n"
        "#endif\n"
        "}\n");
}

static void write_middle(const view_writer *v)
{
    bfft_text_add(&v->w->members, "    void *user2;\n");
    bfft_writer_add_word(v->w, (bfft_word){.kind = BFFT_WORD_USER, .buffer = v->side});
    (bfft_pass_meeting(v->w->pass) ? write_meeting : write_product)(v);
}

static void write_alignment_test(const view_writer *v)
{
    int side = v->side;
    BFFT_FUNCTIONS(
        v->w,
        "BFFT_INLINE int bfft_aligned%d(const bfft_pass *a)\n"
        "{\n"
        "    return !BFFT_CALLBACK%d && ((a->segment%d_0.buffer + a->segment%d_0.offset * sizeof(bfft_real)) & (sizeof(bfft_complex) - 1)) == 0;\n"
        "}\n",
        side, side, side, side);
}

static bfft_status write_view(bfft_writer *w, int side)
{
    view_writer v = examine(w->launch, w->pass, side);
    v.w = w;
    write_types(&v);
    write_address_functions(&v);
    write_entry(&v);
    BFFT_FUNCTIONS(
        w,
        "BFFT_INLINE bfft_place bfft_%s%d(const bfft_pass *a, const bfft_coordinates *c, bfft_index p)\n"
        "{\n",
        v.view->lookup.present ? "search" : "find", side);
    if (v.in_table)
        BFFT_TRY(write_search_in_table(&v));
    else
        write_search_in_arguments(&v);
    BFFT_FUNCTIONS(w, "}\n");
    if (v.view->lookup.present)
        write_lookup(&v);
    if (v.modulation->kind != BFFT_MODULATE_NONE)
        write_modulation(&v);
    if (side < BFFT_SIDE_COUNT)
        write_access(&v);
    else
        write_middle(&v);
    if (bfft_access_has_pairs(w->launch, side))
        write_alignment_test(&v);
    return BFFT_OK;
}

static void write_shared_types(bfft_writer *w)
{
    bool callbacks = false, lookups = false;
    bfft_text *text = &w->types;
    bfft_text_add(text, "typedef struct bfft_row {\n"
                        "    void *buffer, *address;\n"
                        "    int64_t offset;\n"
                        "} bfft_row;\n"
                        "typedef struct bfft_coordinates {\n"
                        "    int64_t weighed;\n");
    for (int i = 0; i < w->dim_count; i++)
        bfft_text_add(text, "    bfft_index x%d;\n", i);
    for (int side = 0; side < BFFT_OPERAND_COUNT; side++) {
        if (w->pass->views[side].segment_count == 0)
            continue;
        view_writer v = examine(w->launch, w->pass, side);
        callbacks |= v.view->callbacks;
        lookups |= v.view->lookup.present;
        if (v.view->lookup.present)
            bfft_text_add(text, "    const int *lookup%d;\n", side);
        for (int i = 0; i < v.segment_count && !v.in_table; i++)
            bfft_text_add(text, "    bfft_row row%d_%d;\n", side, i);
    }
    bfft_text_add(text,
                  "} bfft_coordinates;\n"
                  "typedef struct bfft_place {\n"
                  "    void *address;\n"
                  "    int64_t offset;\n"
                  "    int form, exists;\n"
                  "    bfft_real re, im;\n"
                  "%s%s} bfft_place;\n",
                  lookups ? "    int doubled;\n" : "", callbacks ? "    bfft_span span;\n" : "");
}

bfft_status bfft_access_write(bfft_writer *w)
{
    write_shared_types(w);
    bfft_forms_write_functions(w);
    for (int side = 0; side < BFFT_OPERAND_COUNT; side++)
        if (w->pass->views[side].segment_count > 0)
            BFFT_TRY(write_view(w, side));
    return BFFT_OK;
}
