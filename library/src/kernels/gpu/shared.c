/* Writes the text that hands a tile from one round to the next. Each round needs values that other
 * threads hold, so all write to shared memory, wait at a barrier, and read. The mirror of a real
 * line, the mixes of a cosine or sine line and the turn of a plane are applied during that read. */
#include "kernels/gpu/shared.h"

#include "kernels/gpu/indices.h"
#include "kernels/gpu/loops.h"
#include "kernels/gpu/meeting.h"

#include <string.h>

/* Adds the shared element at which a line begins. */
static void add_line_start(bfft_text *text, const bfft_shared_layout *layout, const char *line)
{
    bfft_text_add(text, "%s * %d", line, layout->line_pitch);
    if (layout->line_period)
        bfft_text_add(text, " + (int)((unsigned)%s / %d)", line, layout->line_period);
}

/* Writes bfft_across(l), the position among the first leg's results for which the second has line
 * l, and bfft_turned(tile, l, p, position), which reads there or elsewhere in the first leg's line.
 * The layout of a leg's results has no padding within its lines. */
static void write_turned_read(bfft_writer *w, const bfft_schedule *s,
                              const bfft_shared_layout *layout)
{
    bfft_window_gap results = bfft_plane_gap(s, 0), inputs = bfft_plane_gap(s, 1);
    const bfft_leg *first = s->problem.legs;
    BFFT_FUNCTIONS(w, "BFFT_INLINE int bfft_across(int l)\n"
                      "{\n");
    bfft_loop_write_unit(&w->functions, s, 1);
    BFFT_FUNCTIONS(
        w,
        "    return across + (across < %d ? 0 : %d);\n"
        "}\n"
        "BFFT_INLINE bfft_element bfft_turned(bfft_element *tile, int l, int p, int position)\n"
        "{\n",
        results.head, results.gap);
    bfft_loop_write_unit(&w->functions, s, 1);
    if (inputs.gap)
        BFFT_FUNCTIONS(w,
                       "    const bfft_element zero = {0};\n"
                       "    if (p >= %d && p < %d)\n"
                       "        return zero;\n"
                       "    p -= p < %d ? 0 : %d;\n",
                       inputs.head, inputs.head + inputs.gap, inputs.head, inputs.gap);
    BFFT_FUNCTIONS(w,
                   "    const int line = p * %d + u * %d;\n"
                   "    return BFFT_SHARED(tile + position * %d + ",
                   first->deep ? s->shape.units : 1, first->deep ? 1 : first->breadth,
                   layout->pitch);
    add_line_start(&w->functions, layout, "line");
    BFFT_FUNCTIONS(w, ");\n"
                      "}\n");
}

void bfft_shared_write_functions(bfft_writer *w, const bfft_schedule *s)
{
    BFFT_FUNCTIONS(w, "typedef %s bfft_element;\n", s->halves ? "bfft_real" : "bfft_complex");
    for (int k = 0; k < s->round_count; k++) {
        if (s->rounds[k].turns)
            write_turned_read(w, s, &s->rounds[k - 1].layout);
        if (s->rounds[k].meets)
            bfft_meeting_write_functions(w, s, k);
    }
}

/* Opens the loop over an item's values, in which value q is at `at + q * step`, and returns the
 * step. The values of an item that is read lie whole periods apart, and those of one that is
 * written lie within one period. So the padding needs no division for each value. */
static int loop_over_elements(bfft_writer *w, const bfft_shared_layout *layout,
                              const bfft_round *round, bool writing)
{
    int span = writing ? round->out_span : round->items;
    BFFT_BODY(w, "        bfft_element *const at = tile + ");
    add_line_start(&w->body, layout, "l");
    if (span == round->items)
        BFFT_BODY(w, " + (j");
    else
        BFFT_BODY(w, " + ((int)((unsigned)j / %d * %d + (unsigned)j %% %d)", span,
                  span * round->width, span);
    if (layout->pad)
        BFFT_BODY(w, " + (int)((unsigned)j / %d) * %d", writing ? span : layout->period,
                  layout->pad);
    BFFT_BODY(w, ") * %d;\n", layout->pitch);
    bfft_loop_over_values(w, round, writing);
    return (span + (writing ? 0 : span / layout->period * layout->pad)) * layout->pitch;
}

/* Declares a variable with the element at any position of line l, which round k reads. If the
 * mirror is the other leg's, so is the position. */
static void write_fetch(bfft_writer *w, const bfft_schedule *s, int k, const char *name,
                        const char *position)
{
    const bfft_shared_layout *layout = &s->rounds[k - 1].layout;
    BFFT_BODY(w, "            bfft_element %s = ", name);
    if (s->rounds[k].turns) {
        bool across = s->rounds[k].mirrors && s->problem.legs[0].packed;
        BFFT_BODY(w, "bfft_turned(tile, l, %s, %s);\n", across ? "p" : position,
                  across ? position : "bfft_across(l)");
        return;
    }
    if (s->rounds[k - 1].meets) {
        BFFT_BODY(w, "bfft_met(tile, l, %s);\n", position);
        return;
    }
    BFFT_BODY(w, "BFFT_SHARED(tile + ");
    add_line_start(&w->body, layout, "l");
    BFFT_BODY(w, " + %s * %d);\n", position, layout->pitch);
}

/* Makes value m of a real line's spectrum from its packed transform, or the reverse. That is x +
 * conj(y) + t (x - conj(y)), with x and y from positions m and length - m, and t from a table. It
 * is linear, so the real and the imaginary parts of x and y can add their shares in turn. */
static void write_mirrored_read(bfft_writer *w, const bfft_schedule *s, int k, const char *part)
{
    const bfft_leg *leg = bfft_mirrored_leg(s, &s->rounds[k]);
    bool unpacks = leg->line.kind == BFFT_LINE_R2C;
    const char *half = unpacks ? "(bfft_real)0.5 * " : "";
    BFFT_BODY(w, "            const int m = %s;\n",
              unpacks && s->rounds[k].turns ? "bfft_across(l)" : "p");
    if (unpacks)
        BFFT_BODY(w, "            const int here = m == %d ? 0 : m, there = m ? %d - m : 0;\n",
                  leg->length, leg->length);
    else
        BFFT_BODY(w, "            const int here = m, there = %d - m;\n", leg->length);
    write_fetch(w, s, k, "x", "here");
    write_fetch(w, s, k, "y", "there");
    if (!unpacks && (!part || strcmp(part, "im") == 0))
        BFFT_BODY(w,
                  "            if (q == 0 && p == 0)\n"
                  "                %s = 0;\n",
                  part ? "x = y" : "x.im = y.im");
    BFFT_BODY(w, "            bfft_complex t = BFFT_TABLE(a->mirror%d + m);\n",
              (int)(leg - s->problem.legs));
    if (!part)
        BFFT_BODY(w,
                  "            t = bfft_times(t, bfft_make(x.re - y.re, x.im + y.im));\n"
                  "            re%d[i][q] = %s(x.re + y.re) + t.re;\n"
                  "            im%d[i][q] = %s(x.im - y.im) + t.im;\n",
                  k, half, k, half);
    else if (strcmp(part, "re") == 0)
        BFFT_BODY(w,
                  "            re%d[i][q] = %s(x + y) + t.re * (x - y);\n"
                  "            im%d[i][q] = t.im * (x - y);\n",
                  k, half, k);
    else
        BFFT_BODY(w,
                  "            re%d[i][q] -= t.im * (x + y);\n"
                  "            im%d[i][q] += %s(x - y) + t.re * (x + y);\n",
                  k, k, half);
}

static void write_mixed_read(bfft_writer *w, const bfft_schedule *s, int k)
{
    const char *table = s->rounds[k].butterfly ? "before" : "after";
    int leg = s->rounds[k].leg;
    BFFT_BODY(w, "            const int *from = a->%s_from%d + 2 * p;\n", table, leg);
    write_fetch(w, s, k, "x", "from[0]");
    write_fetch(w, s, k, "y", "from[1]");
    BFFT_BODY(w,
              "            x = bfft_times(BFFT_TABLE(a->%s%d + 2 * p), x);\n"
              "            y = bfft_times(BFFT_TABLE(a->%s%d + 2 * p + 1), y);\n"
              "            re%d[i][q] = x.re + y.re;\n"
              "            im%d[i][q] = x.im + y.im;\n",
              table, leg, table, leg, k, k);
}

void bfft_shared_loop_over_reads(bfft_writer *w, const bfft_schedule *s, int k, const char *part)
{
    const bfft_round *round = &s->rounds[k];
    if (round->mirrors) {
        bfft_loop_over_values(w, round, false);
        if (s->problem.legs[round->leg].mixes)
            write_mixed_read(w, s, k);
        else
            write_mirrored_read(w, s, k, part);
        return;
    }
    if (round->turns || round[-1].meets) {
        bfft_loop_over_values(w, round, false);
        write_fetch(w, s, k, "x", "p");
    } else {
        int step = loop_over_elements(w, &round[-1].layout, round, false);
        BFFT_BODY(w, "            const bfft_element x = BFFT_SHARED(at + q * %d);\n", step);
    }
    if (part)
        BFFT_BODY(w, "            %s%d[i][q] = x;\n", part, k);
    else
        BFFT_BODY(w,
                  "            re%d[i][q] = x.re;\n"
                  "            im%d[i][q] = x.im;\n",
                  k, k);
}

bool bfft_shared_is_read_while_storing(const bfft_schedule *s, int k)
{
    return (k == s->round_count - 1 && !s->rounds[k].butterfly && !s->halves) ||
           bfft_loop_is_rolled(s, &s->rounds[k]);
}

static void write_results(bfft_writer *w, const bfft_schedule *s, int k, const char *part)
{
    const bfft_round *writer = &s->rounds[k];
    bfft_loop_over_items(w, s, writer);
    if (writer->meets) {
        bfft_loop_over_values(w, writer, true);
        BFFT_BODY(w, "            bfft_bring(tile, l, p, bfft_make(re%d[i][q], im%d[i][q]));\n", k,
                  k);
    } else {
        int step = loop_over_elements(w, &writer->layout, writer, true);
        BFFT_BODY(w, "            BFFT_SHARED(at + q * %d) = ", step);
        if (part)
            BFFT_BODY(w, "%s%d[i][q];\n", part, k);
        else
            BFFT_BODY(w, "bfft_make(re%d[i][q], im%d[i][q]);\n", k, k);
    }
    bfft_loops_close(w);
}

static void write_passage(bfft_writer *w, const bfft_schedule *s, int k, const char *part,
                          bool tile_in_use)
{
    const bfft_round *writer = &s->rounds[k], *reader = writer + 1;
    if (tile_in_use)
        BFFT_BODY(w, "    __syncthreads();\n");
    write_results(w, s, k, part);
    BFFT_BODY(w, "    __syncthreads();\n");
    if (writer->meets) {
        bfft_meeting_write_calls(w, s);
        BFFT_BODY(w, "    __syncthreads();\n");
    }

    if (bfft_shared_is_read_while_storing(s, k + 1))
        return;
    bfft_loop_over_items(w, s, reader);
    bfft_shared_loop_over_reads(w, s, k + 1, part);
    bfft_loops_close(w);
}

void bfft_shared_write_handover(bfft_writer *w, const bfft_schedule *s, int k)
{
    if (s->rounds[k].keeps) {
        bfft_loop_over_items(w, s, &s->rounds[k + 1]);
        bfft_loop_over_values(w, &s->rounds[k + 1], false);
        BFFT_BODY(w,
                  "            re%d[i][q] = re%d[i][q];\n"
                  "            im%d[i][q] = im%d[i][q];\n",
                  k + 1, k, k + 1, k);
        bfft_loops_close(w);
        return;
    }
    write_passage(w, s, k, s->halves ? "re" : NULL, k > 0);
    if (s->halves)
        write_passage(w, s, k, "im", true);
}
