/* Builds every kind of line on the complex transform of fft.h. An even real line is a complex one
 * of half the length, whose results are untangled. An odd one runs half of the butterflies. A
 * length with a large prime factor is Bluestein's convolution, and a cosine or sine is a DFT
 * between two steps. */
#include "kernels/cpu/line.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/cpu/odd.h"

#include <string.h>

static bfft_status prepare_bluestein(bfft_cpu_line *line, const bfft_cpu_context *context,
                                     const bfft_line *description, double scale)
{
    bfft_convolution convolution = bfft_cpu_convolution(description, NULL);
    int64_t n = line->length, padded = convolution.m;
    bool backward = bfft_line_is_backward(description);
    BFFT_TRY(bfft_cpu_fft_init(&line->fft, context, padded, 1));
    line->fft.unapplied_scale = scale;
    BFFT_TRY(bfft_cpu_make_chirp(&line->chirp, context, n, n, 1));
    BFFT_TRY(bfft_cpu_new_table(&line->chirp_spectrum, context, padded));
    int32_t *slots = NULL;
    BFFT_POOL_NEW(context->pool, slots, n);
    for (int64_t k = 0; k < n; k++)
        slots[k] = line->fft.forward_slots[backward ? (n - k) % n : k];
    line->complex_slots = slots;
    return bfft_root_chirp_spectrum(line->chirp_spectrum, context->precision, &convolution);
}

static bfft_status prepare_pairs(bfft_cpu_line *line, const bfft_cpu_context *context,
                                 const bfft_line *description)
{
    int64_t half = line->length;
    bool forward = line->kind == BFFT_LINE_R2C;
    BFFT_TRY(bfft_cpu_make_pair_roots(&line->roots, context, description, 0, half / 2 + 1));
    const int32_t *pair_slots = forward ? line->complex_slots : line->fft.slots;
    int32_t *real_slots = NULL;
    BFFT_POOL_NEW(context->pool, real_slots, 2 * half);
    for (int64_t p = 0; p < 2 * half; p++)
        real_slots[p] = (int32_t)(pair_slots[p / 2] + p % 2 * context->kernels->vector_bytes);
    line->input_slots = forward ? real_slots : line->fft.slots;
    line->output_slots = forward ? line->fft.slots : real_slots;
    line->input_is_spare = !forward;
    return BFFT_OK;
}

/* A C2R of six points has so few roundings of its own that tangling would add over half to its
 * error. It goes through the complex transform of its whole length instead. */
static int64_t choose_length(const bfft_line *description)
{
    bool whole = description->kind == BFFT_LINE_C2R && description->length == 6;
    return whole ? description->length : bfft_line_complex_length(description);
}

static bfft_status prepare_dft(bfft_cpu_line *line, const bfft_cpu_context *context,
                               const bfft_line *description, double scale)
{
    bool backward = bfft_line_is_backward(description);
    *line = (bfft_cpu_line){.kind = description->kind, .length = choose_length(description)};
    line->paired = line->length != description->length;
    if (bfft_cpu_needs_convolution(line->length)) {
        BFFT_TRY(prepare_bluestein(line, context, description, scale));
    } else {
        BFFT_TRY(bfft_cpu_fft_init(&line->fft, context, line->length, scale));
        line->complex_slots = backward ? line->fft.backward_slots : line->fft.forward_slots;
    }
    line->input_slots = line->complex_slots;
    line->output_slots = line->fft.slots;
    line->block_bytes = line->fft.bytes;
    line->round_points = line->fft.length * line->fft.round_count * (line->chirp ? 2 : 1);
    line->halved = bfft_line_is_real(description) && description->length % 2 == 1 && !line->chirp &&
                   line->length > 1;
    if (line->halved) {
        line->input_slots = backward ? line->fft.slots : line->fft.forward_slots;
        line->output_slots = backward ? line->fft.backward_slots : line->fft.slots;
        line->round_points /= 2;
    }
    return line->paired ? prepare_pairs(line, context, description) : BFFT_OK;
}

static bfft_status prepare_trig(bfft_cpu_line *line, const bfft_cpu_context *context,
                                const bfft_line *description, bool real, double scale)
{
    bfft_cpu_trig trig = bfft_cpu_trig_describe(description, real);
    BFFT_TRY(prepare_dft(line, context, &trig.dft, 1));
    BFFT_TRY(bfft_cpu_trig_block_init(&line->steps, context, &trig,
                                      (bfft_cpu_slots){line->input_slots, line->output_slots},
                                      scale));
    line->trig = true;
    line->real = real;
    line->input_slots = line->steps.line.inputs;
    line->output_slots = line->steps.line.outputs;
    line->block_bytes = bfft_max(line->block_bytes, line->steps.bytes);
    line->round_points += line->length;
    return BFFT_OK;
}

bfft_status bfft_cpu_line_init(bfft_cpu_line *line, const bfft_cpu_context *context,
                               const bfft_line *description, bool from_reals, double scale)
{
    return bfft_line_is_trig(description)
               ? prepare_trig(line, context, description, from_reals, scale)
               : prepare_dft(line, context, description, scale);
}

static void run_bluestein(const bfft_cpu_line *line, char *work, char *spare,
                          bfft_cpu_prefetch *prefetch)
{
    const bfft_cpu_fft *fft = &line->fft;
    const bfft_cpu_kernels *kernels = fft->kernels;
    bfft_cpu_values results = {work, fft->slots};
    memset(spare, 0, (size_t)fft->bytes);
    kernels->multiply_by_table((bfft_cpu_values){spare, fft->forward_slots},
                               (bfft_cpu_values){work, fft->forward_slots}, line->length,
                               line->chirp);
    bfft_cpu_fft_run(fft, &(bfft_cpu_blocks){spare, 0, 1}, NULL, NULL, prefetch);
    kernels->multiply_by_table((bfft_cpu_values){work, fft->backward_slots},
                               (bfft_cpu_values){spare, fft->slots}, fft->length,
                               line->chirp_spectrum);
    bfft_cpu_fft_run(fft, &(bfft_cpu_blocks){work, 0, 1}, NULL, NULL, prefetch);
    kernels->multiply_by_table(results, results, line->length, line->chirp);
}

static void apply_scale(const bfft_cpu_line *line, char *work)
{
    const bfft_cpu_fft *fft = &line->fft;
    int parts = line->halved && line->kind == BFFT_LINE_C2R ? 1 : 2;
    int64_t count = line->halved && parts == 2 ? line->length / 2 + 1 : line->length;
    for (int part = 0; part < parts; part++)
        fft->kernels->scale((bfft_cpu_values){work + part * fft->kernels->vector_bytes, fft->slots},
                            count, fft->unapplied_scale);
}

/* Of a real line that goes through the complex transform. */
static void make_complex_input(const bfft_cpu_line *line, char *work, char *spare)
{
    const bfft_cpu_kernels *kernels = line->fft.kernels;
    bfft_cpu_values inputs = {work, line->complex_slots};
    if (line->kind == BFFT_LINE_C2R && line->paired)
        kernels->tangle(inputs, (bfft_cpu_values){spare, line->input_slots}, line->length,
                        line->roots);
    else if (line->kind == BFFT_LINE_C2R)
        kernels->mirror(inputs, line->length);
    else if (!line->paired)
        for (int64_t p = 0; p < line->length; p++)
            memset(work + inputs.slots[p] + kernels->vector_bytes, 0,
                   (size_t)kernels->vector_bytes);
}

static bfft_cpu_rows rows_of_block(const bfft_cpu_rows *rows, int64_t block)
{
    return (bfft_cpu_rows){rows->base + block * rows->step, rows->offsets, rows->step};
}

static void run_dft(const bfft_cpu_line *line, const bfft_cpu_blocks *blocks, char *spare,
                    const bfft_cpu_rows *from, const bfft_cpu_rows *to, bfft_cpu_prefetch *prefetch)
{
    const bfft_cpu_fft *fft = &line->fft;
    int64_t pitch = blocks->pitch, end = blocks->count * pitch;
    bool from_reals = line->kind == BFFT_LINE_R2C, to_reals = line->kind == BFFT_LINE_C2R;
    bool real = from_reals || to_reals;
    for (int64_t b = 0; b < blocks->count && real && !line->halved; b++) {
        char *work = blocks->work + b * pitch;
        if (from)
            fft->kernels->tangle_from_rows((bfft_cpu_values){work, line->complex_slots},
                                           rows_of_block(from, b), line->length, line->roots);
        else
            make_complex_input(line, work, spare + (line->input_is_spare ? b * pitch : 0));
    }
    for (int64_t at = 0; at < end && line->halved; at += pitch)
        (from_reals ? bfft_cpu_odd_r2c : bfft_cpu_odd_c2r)(fft, blocks->work + at, prefetch);
    for (int64_t at = 0; at < end && line->chirp; at += pitch)
        run_bluestein(line, blocks->work + at, spare, prefetch);
    if (!line->chirp && !line->halved)
        bfft_cpu_fft_run(fft, blocks, real ? NULL : from, real ? NULL : to, prefetch);
    for (int64_t at = 0; at < end && fft->unapplied_scale != 1; at += pitch)
        apply_scale(line, blocks->work + at);
    for (int64_t b = 0; b < blocks->count && from_reals && line->paired; b++) {
        bfft_cpu_values results = {blocks->work + b * pitch, fft->slots};
        if (to)
            fft->kernels->untangle_to_rows(rows_of_block(to, b), results, line->length,
                                           line->roots);
        else
            fft->kernels->untangle(results, line->length, line->roots);
    }
}

/* Each block goes through all three parts while it is in the cache. */
static void run_trig(const bfft_cpu_line *line, const bfft_cpu_blocks *blocks, char *spare,
                     bfft_cpu_prefetch *prefetch)
{
    bool moves = bfft_cpu_trig_block_moves(&line->steps);
    for (int64_t b = 0; b < blocks->count; b++) {
        char *work = blocks->work + b * blocks->pitch;
        bfft_cpu_trig_block_before(&line->steps, work, spare, prefetch);
        run_dft(line, &(bfft_cpu_blocks){moves ? spare : work, blocks->pitch, 1},
                moves ? work : spare, NULL, NULL, prefetch);
        bfft_cpu_trig_block_after(&line->steps, work, spare, prefetch);
    }
}

void bfft_cpu_line_run(const bfft_cpu_line *line, const bfft_cpu_blocks *blocks, char *spare,
                       const bfft_cpu_rows *from, const bfft_cpu_rows *to,
                       bfft_cpu_prefetch *prefetch)
{
    if (line->trig)
        run_trig(line, blocks, spare, prefetch);
    else
        run_dft(line, blocks, spare, from, to, prefetch);
}
