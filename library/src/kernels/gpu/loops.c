/* Writes the loops of a round, which deal the tile's items out to the threads. All bounds are
 * constants in the text, so the compiler unrolls the loops, and keeps the values in registers. */
#include "kernels/gpu/loops.h"

/* The last round needs no barrier, so each item can go from shared memory to its store in one run.
 * That leaves the compiler less code. A few small items stay unrolled, to hide their waits. */
bool bfft_loop_is_rolled(const bfft_schedule *s, const bfft_round *round)
{
    if (round != bfft_schedule_end(s, 1) || round == s->rounds || round[-1].keeps || s->halves)
        return false;
    if (!round->butterfly)
        return round->width == 1 && round->iterations > 20;
    return round->iterations > 1 && round->width >= 8 && round->iterations * round->width > 16;
}

/* The items are rotated so that each warp starts at a sector. The few items before the tile's first
 * whole sector thus come last. */
static void write_rotated_item(bfft_writer *w, const bfft_schedule *s, const bfft_round *round)
{
    int threads = s->shape.threads, count = round->lines * round->items;
    BFFT_BODY(w,
              "        if (n == %d && thread + n * %d >= %d)\n"
              "            continue;\n"
              "        int e = thread + n * %d + (int)(-(unsigned)block * %du %% %du);\n"
              "        if (n >= %d && e >= %d)\n"
              "            e -= %d;\n"
              "        const int j = (unsigned)e %% %d, l = (unsigned)e / %d;\n",
              round->iterations - 1, threads, count, threads, count, round->sector_items,
              round->iterations - 2, count, count, round->items, round->items);
}

void bfft_loop_over_items(bfft_writer *w, const bfft_schedule *s, const bfft_round *round)
{
    int threads = s->shape.threads;
    int inner = round->lines_first ? round->lines : round->items,
        outer = round->lines_first ? round->items : round->lines;
    char fast = round->lines_first ? 'l' : 'j', slow = round->lines_first ? 'j' : 'l';
    bool rolled = bfft_loop_is_rolled(s, round);
    BFFT_BODY(w,
              "    %s for (int n = 0; n < %d; n++) {\n"
              "        BFFT_IN_STEP();\n"
              "        const int i = %s;\n",
              !rolled            ? "BFFT_UNROLL"
              : round->butterfly ? "BFFT_ROLLED"
                                 : "BFFT_UNROLL_SOME",
              round->iterations, rolled ? "0" : "n");
    if (round->sector_items) {
        write_rotated_item(w, s, round);
        return;
    }
    if (threads % inner == 0)
        BFFT_BODY(w, "        const int %c = thread %% %d, %c = thread / %d + n * %d;\n", fast,
                  inner, slow, inner, threads / inner);
    else if (inner % threads == 0)
        BFFT_BODY(w, "        const int %c = thread + n %% %d * %d, %c = n / %d;\n", fast,
                  inner / threads, threads, slow, inner / threads);
    else
        BFFT_BODY(w,
                  "        const int %c = (thread + n * %d) %% %d, %c = (thread + n * %d) / %d;\n",
                  fast, threads, inner, slow, threads, inner);
    if (round->iterations * threads > inner * outer)
        BFFT_BODY(w,
                  "        if (n == %d && %c >= %d)\n"
                  "            continue;\n",
                  round->iterations - 1, slow, outer);
}

void bfft_loop_write_unit(bfft_text *text, const bfft_schedule *s, int leg)
{
    bool deep = s->problem.legs[leg].deep;
    int inner = deep ? s->shape.units : s->problem.legs[leg].breadth;
    if (s->problem.broad)
        bfft_text_add(text, "        const int %s = (unsigned)l %% %d, %s = (unsigned)l / %d;\n",
                      deep ? "u" : "across", inner, deep ? "across" : "u", inner);
    else
        bfft_text_add(text, "        const int u = l;\n");
}

void bfft_loop_over_lines(bfft_writer *w, const bfft_schedule *s, const bfft_round *round, int side)
{
    bfft_loop_over_items(w, s, round);
    bfft_loop_write_unit(&w->body, s, round->leg);
    BFFT_BODY(w,
              "        bfft_coordinates c;\n"
              "        if (!bfft_locate(a, block * %d + u, &c))\n"
              "            continue;\n",
              s->shape.units);
    if (s->problem.broad)
        BFFT_BODY(w, "        c.x%d = across;\n", w->dim_count - 1);
    BFFT_BODY(w, "        bfft_enter%d(a, &c);\n", side);
}

void bfft_loop_over_values(bfft_writer *w, const bfft_round *round, bool output)
{
    int span = output ? round->out_span : round->items,
        count = output ? round->out_count : round->in_count;
    BFFT_BODY(w, "        BFFT_UNROLL for (int q = 0; q < %d; q++) {\n", round->width);
    if (span == round->items)
        BFFT_BODY(w, "            const int p = j + q * %d;\n", span);
    else
        BFFT_BODY(
            w,
            "            const int p = (int)((unsigned)j / %d * %d + (unsigned)j %% %d) + q * %d;\n",
            span, span * round->width, span, span);
    if (count < round->items * round->width)
        BFFT_BODY(w,
                  "            if (q >= %d && (q > %d || p >= %d))\n"
                  "                continue;\n",
                  count / span, count / span, count);
}

void bfft_loop_close(bfft_writer *w)
{
    BFFT_BODY(w, "        }\n");
}

void bfft_loops_close(bfft_writer *w)
{
    BFFT_BODY(w, "        }\n"
                 "    }\n");
}
