/* Fills the tables that a transform needs besides its twiddles: the mirror of a real line, the
 * mixes of a cosine or sine line, and Bluestein's chirp and spectrum. The host computes them once,
 * when the plan is made. */
#include "kernels/gpu/legs.h"

#include "base/status.h"
#include "kernels/trig.h"

static void *add_complex_table(bfft_writer *w, const char *name, int leg, int64_t count)
{
    return bfft_writer_add_table(w, "bfft_complex", name, leg,
                                 count * bfft_element_bytes(w->pass->precision, false));
}

static void add_mirror_table(bfft_writer *w, const bfft_line *line, int leg)
{
    int64_t half = line->length / 2;
    void *table = add_complex_table(w, "mirror", leg, half + 1);
    for (int64_t p = 0; table && p <= half; p++) {
        bfft_root root = bfft_root_of_unity(p, line->length);
        bfft_root_store(table, w->pass->precision, p,
                        line->kind == BFFT_LINE_R2C ? (bfft_root){root.im / 2, -root.re / 2}
                                                    : (bfft_root){root.im, root.re});
    }
}

static void add_mix_tables(bfft_writer *w, const bfft_line *line, int leg, bool after)
{
    bfft_mix (*mix_at)(const bfft_line *, bool, int64_t) =
        after ? bfft_trig_after : bfft_trig_before;
    int64_t count = after ? line->length : bfft_trig_dft_length(line, false);
    int32_t *positions = bfft_writer_add_table(w, "int", after ? "after_from" : "before_from", leg,
                                               2 * count * (int64_t)sizeof *positions);
    for (int64_t i = 0; positions && i < 2 * count; i++)
        positions[i] = (int32_t)mix_at(line, false, i / 2).from[i % 2];
    void *weights = add_complex_table(w, after ? "after" : "before", leg, 2 * count);
    for (int64_t i = 0; weights && i < 2 * count; i++)
        bfft_root_store(weights, w->pass->precision, i, mix_at(line, false, i / 2).weights[i % 2]);
}

static bfft_status add_bluestein_tables(bfft_writer *w, const bfft_schedule *s, int leg)
{
    const bfft_leg *facts = &s->problem.legs[leg];
    bfft_convolution convolution = {facts->length, facts->counts[0], facts->counts[1],
                                    s->shape.radices[leg].product,
                                    bfft_line_is_backward(&facts->line)};
    void *table = add_complex_table(w, "chirp", leg, convolution.n);
    for (int p = 0; table && p < convolution.n; p++) {
        bfft_root value = bfft_root_chirp(p, convolution.n);
        value.im = convolution.backward ? -value.im : value.im;
        bfft_root_store(table, w->pass->precision, p, value);
    }
    table = add_complex_table(w, "spectrum", leg, convolution.m);
    return table ? bfft_root_chirp_spectrum(table, w->pass->precision, &convolution) : BFFT_OK;
}

bfft_status bfft_leg_tables_add(bfft_writer *w, const bfft_schedule *s, int leg)
{
    const bfft_leg *facts = &s->problem.legs[leg];
    if (s->shape.radices[leg].product != facts->length)
        BFFT_TRY(add_bluestein_tables(w, s, leg));
    if (facts->packed)
        add_mirror_table(w, &facts->line, leg);
    for (int after = 0; after < 2 && facts->mixes; after++)
        add_mix_tables(w, &facts->line, leg, after);
    return BFFT_OK;
}
