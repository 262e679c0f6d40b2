/* Writes the body of a transform kernel, round by round. Stockham's algorithm sorts the values as
 * they pass between rounds, so no bit reversal is needed. In the text, round k keeps value q of a
 * thread's item i in re<k>[i][q] and im<k>[i][q]. The item lies in line l of the tile, and is
 * number j of that line. */
#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/butterfly.h"
#include "kernels/gpu/legs.h"
#include "kernels/gpu/loops.h"
#include "kernels/gpu/shared.h"

#include <stdio.h>

static int64_t value_bytes(const bfft_writer *w, int64_t count)
{
    return count * bfft_element_bytes(w->pass->precision, false);
}

static int integer_root(int width)
{
    int root = 1;
    while (root * root < width)
        root++;
    return root;
}

/* A long line's twiddle at position j + q * items is the product of those at j and at q * items.
 * Reading the table for each value would be too scattered. So each thread fetches the first of the
 * two, and the block keeps the second in shared memory. Both are fetched before the tile, which
 * hides the wait. */
static void write_first_twiddle(bfft_writer *w, const bfft_round *round, int side)
{
    BFFT_BODY(w, "        first[i] = bfft_turn%d(a, &c, j < %d ? j : 0);\n", side,
              side ? round->out_count : round->in_count);
}

static void write_twiddle_fetch(bfft_writer *w, const bfft_schedule *s)
{
    int side = s->problem.twiddled_side, units = s->shape.units;
    const bfft_round *round = bfft_schedule_end(s, side);
    int count = side ? round->out_count : round->in_count;
    BFFT_BODY(w,
              "    bfft_complex *steps = (bfft_complex *)(shared + %d), first[%d] = {{0, 0}};\n"
              "    BFFT_ROLLED for (int e = thread; e < %d; e += %d) {\n"
              "        bfft_coordinates c = {0};\n"
              "        if (!bfft_locate(a, block * %d + e %% %d, &c))\n"
              "            continue;\n"
              "        bfft_enter%d(a, &c);\n"
              "        BFFT_SHARED(steps + e) = bfft_turn%d(a, &c, e / %d * %d);\n"
              "    }\n",
              (int)s->tile_bytes, round->iterations,
              units * (int)bfft_ceil_div(count, round->items), s->shape.threads, units, units, side,
              side, units, round->items);
    if (bfft_loop_is_rolled(s, round))
        return;
    bfft_loop_over_lines(w, s, round, side);
    write_first_twiddle(w, round, side);
    BFFT_BODY(w, "    }\n");
}

/* This goes inside the loops over the items and values of round k. */
static void write_line_twiddle(bfft_writer *w, const bfft_schedule *s, int k)
{
    BFFT_BODY(
        w,
        "            bfft_scale(&re%d[i][q], &im%d[i][q], q ? bfft_times(first[i], BFFT_SHARED(steps + q * %d + u)) : first[i]);\n",
        k, k, s->shape.units);
}

static void write_loads(bfft_writer *w, const bfft_schedule *s, const char *value)
{
    bfft_loop_over_lines(w, s, s->rounds, BFFT_INPUT);
    bfft_loop_over_values(w, s->rounds, false);
    BFFT_BODY(w,
              "            const bfft_complex v = %s;\n"
              "            re0[i][q] = v.re;\n"
              "            im0[i][q] = v.im;\n",
              value);
    bfft_loops_close(w);
}

static void write_products(bfft_writer *w, const bfft_schedule *s, int k, const char *statements)
{
    bfft_loop_over_lines(w, s, &s->rounds[k], BFFT_MULTIPLIER);
    bfft_loop_over_values(w, &s->rounds[k], true);
    BFFT_BODY(w,
              "            %s;\n"
              "            re%d[i][q] = v.re;\n"
              "            im%d[i][q] = v.im;\n",
              statements, k, k);
    bfft_loops_close(w);
}

/* Each value of a packed real line is two reals, with a factor each. */
static void write_multiply(bfft_writer *w, const bfft_schedule *s, int k)
{
    char text[320];
    bool pairs = bfft_access_has_pairs(w->launch, BFFT_MULTIPLIER);
    if (pairs) {
        BFFT_BODY(w, "    if (bfft_aligned2(a)) {\n");
        snprintf(text, sizeof text,
                 "const bfft_complex by = BFFT_LOAD((const bfft_complex *)c.row2_0.address + p);\n"
                 "            const bfft_complex v = {re%d[i][q] * by.re, im%d[i][q] * by.im}",
                 k, k);
        write_products(w, s, k, text);
        BFFT_BODY(w, "    } else {\n");
    }
    snprintf(
        text, sizeof text,
        bfft_leg_has_pairs(s->problem.legs, 1)
            ? "const bfft_complex v = {bfft_product(a, &c, 2 * p, bfft_make(re%d[i][q], 0)).re,\n"
              "                bfft_product(a, &c, 2 * p + 1, bfft_make(im%d[i][q], 0)).re}"
            : "const bfft_complex v = bfft_product(a, &c, p, bfft_make(re%d[i][q], im%d[i][q]))",
        k, k);
    write_products(w, s, k, text);
    if (pairs)
        BFFT_BODY(w, "    }\n");
}

static void write_load(bfft_writer *w, const bfft_schedule *s)
{
    const bfft_leg *leg = s->problem.legs;
    bool pairs = bfft_access_has_pairs(w->launch, BFFT_INPUT);
    if (pairs) {
        BFFT_BODY(w, "    if (bfft_aligned0(a)) {\n");
        write_loads(w, s, "BFFT_LOAD((const bfft_complex *)c.row0_0.address + p)");
        BFFT_BODY(w, "    } else {\n");
    }
    write_loads(w, s,
                bfft_leg_has_pairs(leg, 0)
                    ? "bfft_make(bfft_read(a, &c, 2 * p).re, bfft_read(a, &c, 2 * p + 1).re)"
                    : "bfft_read(a, &c, p)");
    if (pairs)
        BFFT_BODY(w, "    }\n");
    if (s->problem.twiddled_side == 0 || (s->problem.twiddled_side == 1 && s->round_count == 1))
        BFFT_BODY(w, "    __syncthreads();\n");
    if (s->problem.twiddled_side == 0) {
        bfft_loop_over_lines(w, s, s->rounds, BFFT_INPUT);
        bfft_loop_over_values(w, s->rounds, false);
        write_line_twiddle(w, s, 0);
        bfft_loops_close(w);
    }
}

/* With r the square root of the width, the table has the twiddles only of the values q below r, and
 * of the multiples of r. Each other twiddle is the product of two of those, which saves loads. */
static void write_twiddles(bfft_writer *w, const bfft_schedule *s, int k)
{
    const bfft_round *round = &s->rounds[k];
    int width = round->width, span = round->span;
    int root = integer_root(width);
    int rows = root - 1 + (width - 1) / root;
    void *table = bfft_writer_add_table(w, "bfft_complex", "twiddles", k,
                                        value_bytes(w, (int64_t)rows * span));
    for (int64_t i = 0; table && i < (int64_t)rows * span; i++) {
        int64_t row = i / span, q = row + 1 < root ? row + 1 : (row + 2 - root) * root;
        bfft_root_store(
            table, w->pass->precision, i,
            bfft_root_of_unity((round->backward ? -q : q) * (i % span), (int64_t)span * width));
    }
    BFFT_BODY(
        w,
        "        const bfft_complex *row = a->twiddles%d + (unsigned)j %% %d;\n"
        "        bfft_complex high, low[%d];\n"
        "        BFFT_UNROLL for (int q = 1; q < %d; q++) {\n"
        "            if (q < %d)\n"
        "                low[q] = BFFT_TABLE(row + (q - 1) * %d);\n"
        "            else if (q %% %d == 0)\n"
        "                high = BFFT_TABLE(row + (q / %d + %d) * %d);\n"
        "            bfft_scale(&re%d[i][q], &im%d[i][q], q < %d ? low[q] : q %% %d ? bfft_times(high, low[q %% %d]) : high);\n"
        "        }\n",
        k, span, root, width, root, span, root, root, root - 2, span, k, k, root, root, root);
}

static void write_chirp(bfft_writer *w, const bfft_round *round, int k, bool output)
{
    bfft_loop_over_values(w, round, output);
    BFFT_BODY(w,
              "            bfft_scale(&re%d[i][q], &im%d[i][q], BFFT_TABLE(a->chirp%d + p));\n"
              "        }\n",
              k, k, round->leg);
}

static void write_butterfly(bfft_writer *w, int radix, int k, bool backward)
{
    BFFT_BODY(w, "        bfft_dft%d(%s%d[i], %s%d[i]);\n", radix, backward ? "im" : "re", k,
              backward ? "re" : "im", k);
}

/* In the half spectrum of an odd length, each mode but 0 also stands for its conjugate. Only real
 * parts will be stored, so doubling the mode accounts for that. */
static void write_doubling(bfft_writer *w, const bfft_round *round, int k)
{
    bfft_loop_over_values(w, round, false);
    BFFT_BODY(w,
              "            re%d[i][q] = p ? 2 * re%d[i][q] : re%d[i][q];\n"
              "            im%d[i][q] = p ? 2 * im%d[i][q] : 0;\n",
              k, k, k, k, k);
    bfft_loop_close(w);
}

/* This goes inside the loop over the items of round k. */
static void write_arithmetic(bfft_writer *w, const bfft_schedule *s, int k)
{
    const bfft_round *round = &s->rounds[k];
    if (round->doubles)
        write_doubling(w, round, k);
    if (round->chirp_in)
        write_chirp(w, round, k, false);
    if (round->span > 1)
        write_twiddles(w, s, k);
    write_butterfly(w, round->width, k, round->backward);
    if (round->convolves) {
        BFFT_BODY(
            w,
            "        BFFT_UNROLL for (int q = 0; q < %d; q++)\n"
            "            bfft_scale(&re%d[i][q], &im%d[i][q], BFFT_TABLE(a->spectrum%d + j + q * %d));\n",
            round->width, k, k, round->leg, round->items);
        write_butterfly(w, round->width, k, true);
    }
    if (round->chirp_out)
        write_chirp(w, round, k, true);
}

static void write_registers(bfft_writer *w, const bfft_round *round, int k, int items)
{
    BFFT_BODY(w, "    bfft_real re%d[%d][%d] = {{0}}, im%d[%d][%d] = {{0}};\n", k, items,
              round->width, k, items, round->width);
}

/* A rolled round has its loop over items open already. */
static void write_stores(bfft_writer *w, const bfft_schedule *s, const char *statement)
{
    int k = s->round_count - 1;
    const bfft_round *round = &s->rounds[k];
    bool rolled = bfft_loop_is_rolled(s, round);
    if (!rolled)
        bfft_loop_over_lines(w, s, round, BFFT_OUTPUT);
    if (!rolled && bfft_shared_is_read_while_storing(s, k))
        bfft_shared_loop_over_reads(w, s, k, NULL);
    else
        bfft_loop_over_values(w, round, true);
    if (s->problem.twiddled_side == 1)
        write_line_twiddle(w, s, k);
    BFFT_BODY(w,
              "            const bfft_complex v = {re%d[i][q], im%d[i][q]};\n"
              "            %s;\n",
              k, k, statement);
    (rolled ? bfft_loop_close : bfft_loops_close)(w);
}

static void write_store(bfft_writer *w, const bfft_schedule *s)
{
    const bfft_leg *leg = bfft_leg_at(&s->problem, BFFT_OUTPUT);
    bool pairs = bfft_access_has_pairs(w->launch, BFFT_OUTPUT);
    if (pairs) {
        BFFT_BODY(w, "    if (bfft_aligned1(a)) {\n");
        write_stores(w, s, "BFFT_STORE((bfft_complex *)c.row1_0.address + p, bfft_scaled(a, v))");
        BFFT_BODY(w, "    } else {\n");
    }
    write_stores(w, s,
                 bfft_leg_has_pairs(leg, 1)
                     ? "bfft_write(a, &c, 2 * p, bfft_make(v.re, 0));\n"
                       "            bfft_write(a, &c, 2 * p + 1, bfft_make(v.im, 0))"
                     : "bfft_write(a, &c, p, v)");
    if (pairs)
        BFFT_BODY(w, "    }\n");
}

static void write_rolled_round(bfft_writer *w, const bfft_schedule *s, int k)
{
    const bfft_round *round = &s->rounds[k];
    bfft_shared_write_handover(w, s, k - 1);
    bfft_loop_over_lines(w, s, round, BFFT_OUTPUT);
    write_registers(w, round, k, 1);
    if (s->problem.twiddled_side == 1)
        write_first_twiddle(w, round, 1);
    bfft_shared_loop_over_reads(w, s, k, NULL);
    bfft_loop_close(w);
    if (round->butterfly)
        write_arithmetic(w, s, k);
    write_store(w, s);
    BFFT_BODY(w, "    }\n");
}

static void write_round(bfft_writer *w, const bfft_schedule *s, int k)
{
    const bfft_round *round = &s->rounds[k];
    write_registers(w, round, k, round->iterations);
    if (k == 0)
        write_load(w, s);
    else
        bfft_shared_write_handover(w, s, k - 1);
    if (round->butterfly) {
        bfft_loop_over_items(w, s, round);
        write_arithmetic(w, s, k);
        BFFT_BODY(w, "    }\n");
    }
    if (round->multiplies)
        write_multiply(w, s, k);
    if (k == s->round_count - 1)
        write_store(w, s);
}

static void write_butterflies(bfft_writer *w, const bfft_schedule *s)
{
    uint64_t written = 0;
    for (const bfft_round *round = s->rounds; round < s->rounds + s->round_count; round++) {
        if (round->butterfly && !(written >> round->width & 1))
            bfft_butterfly_write(&w->functions, round->width);
        written |= round->butterfly ? UINT64_C(1) << round->width : 0;
    }
}

static void write_locator(bfft_writer *w, const bfft_schedule *s)
{
    BFFT_FUNCTIONS(
        w, "BFFT_INLINE int bfft_locate(const bfft_pass *a, bfft_index unit, bfft_coordinates *c)\n"
           "{\n");
    /* If the units fill all tiles, no item needs a test. A thread's loads then have no branch
     * between them, and are in flight together. */
    bool tiles_are_full = true, has_margins = false;
    for (int i = 0; i < w->launch->count; i++) {
        const bfft_pass *pass = w->launch->passes[i];
        int64_t total = bfft_unit_order_of(w->launch, pass, s->shape.units).total;
        tiles_are_full &= total % s->shape.units == 0;
        has_margins |= total > bfft_pass_unit_count(pass);
    }
    bfft_unit_order order = bfft_unit_order_of(w->launch, w->pass, s->shape.units);
    if (tiles_are_full) {
        BFFT_FUNCTIONS(w, "    int inside = 1;\n");
    } else {
        bfft_writer_add_integer(w, "units", 0, order.total);
        BFFT_FUNCTIONS(w, "    int inside = unit < (bfft_index)a->units0;\n");
    }
    int last = w->dim_count - 1 - s->problem.broad;
    for (int i = 0; i < last; i++) {
        char coordinate[24];
        snprintf(coordinate, sizeof coordinate, "c->x%d", i);
        bfft_writer_add_division(w, &w->functions, i, order.extents[i], "unit", coordinate);
    }
    if (last >= 0)
        BFFT_FUNCTIONS(w, "    c->x%d = unit;\n", last);
    if (has_margins) {
        bfft_writer_add_integer(w, "lead", 0, order.lead);
        bfft_writer_add_integer(w, "row", 0, w->pass->extent[order.dims[0]]);
        BFFT_FUNCTIONS(w, "    c->x0 -= (bfft_index)a->lead0;\n"
                          "    inside &= c->x0 >= 0 && c->x0 < (bfft_index)a->row0;\n");
    }
    BFFT_FUNCTIONS(w, "    return inside;\n"
                      "}\n");
}

void bfft_stockham_name(const bfft_schedule *s, char *name, size_t room)
{
    const bfft_line *first = &s->problem.legs[0].line, *second = &s->problem.legs[1].line;
    const char *precision = s->problem.value_bytes == 16 ? "f64" : "f32";
    const bool *strided = s->problem.strided;
    const char *walk = strided[0] != strided[1] ? "transposing" : strided[0] ? "strided" : "rows";
    if (s->problem.meeting.alone)
        snprintf(name, room, "bfft_meet_%d_%s_%s", (int)first->length, precision, walk);
    else if (s->problem.meeting.entries)
        snprintf(name, room, "bfft_meet_%d_to_%d_%s_%d_%s_%s", s->problem.legs[0].breadth,
                 s->problem.legs[1].breadth, bfft_line_facts(first)->name, (int)first->length,
                 precision, walk);
    else if (s->problem.plane)
        snprintf(name, room, "bfft_%s_%d_%s_%d_%s_planes", bfft_line_facts(first)->name,
                 (int)first->length, bfft_line_facts(second)->name, (int)second->length, precision);
    else
        snprintf(name, room, "bfft_%s%s_%d_%s_%s", s->problem.leg_count > 1 ? "convolve_" : "",
                 bfft_line_facts(first)->name, (int)first->length, precision, walk);
}

bfft_status bfft_stockham_write(bfft_writer *w, const bfft_schedule *s)
{
    BFFT_TRY(bfft_access_write(w));
    write_butterflies(w, s);
    write_locator(w, s);
    bfft_shared_write_functions(w, s);
    for (int leg = 0; leg < s->problem.leg_count; leg++)
        BFFT_TRY(bfft_leg_tables_add(w, s, leg));

    BFFT_BODY(w, "    BFFT_DECLARE_SHARED(shared);\n"
                 "    bfft_element *tile = (bfft_element *)shared;\n");
    if (s->problem.twiddled_side >= 0)
        write_twiddle_fetch(w, s);
    for (int k = 0; k < s->round_count; k++)
        (bfft_loop_is_rolled(s, &s->rounds[k]) ? write_rolled_round : write_round)(w, s, k);
    return BFFT_OK;
}
