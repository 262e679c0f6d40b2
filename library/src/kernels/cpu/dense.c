/* A dense line is one folded transform. A real line adds a step on one side of it, and a rough one
 * is a convolution of two. */
#include "kernels/cpu/dense.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/cpu/spectrum.h"

#include <string.h>

static bfft_convolution pad_if_rough(const bfft_cpu_kernels *kernels, const bfft_line *description)
{
    int64_t length = bfft_line_complex_length(description);
    if (bfft_length_is_rough(length) && !bfft_cpu_fold_choose(kernels, length).radix)
        return bfft_cpu_convolution(description, kernels);
    return (bfft_convolution){.m = length};
}

int64_t bfft_cpu_dense_line_cost(const bfft_cpu_kernels *kernels, const bfft_line *description)
{
    int64_t length = bfft_line_complex_length(description),
            padded = pad_if_rough(kernels, description).m;
    int64_t cost = bfft_cpu_fold_choose(kernels, padded).cost;
    if (cost == INT64_MAX)
        return cost;
    if (padded != length)
        cost = 2 * (cost + bfft_cpu_round_cost(4)) * padded / length;
    /* An odd real line is widened to a complex one, and then its results are copied. */
    bool real = bfft_line_is_real(description);
    return real && length == description->length ? cost + 80 : cost;
}

static bfft_status prepare_bluestein(bfft_cpu_dense_line *line, const bfft_cpu_context *context,
                                     const bfft_convolution *convolution, double scale)
{
    BFFT_TRY(bfft_cpu_get_chirp(&line->chirp, context, line->length, 1, true));
    line->scaled_chirp = line->chirp;
    if (scale != 1)
        BFFT_TRY(bfft_cpu_get_chirp(&line->scaled_chirp, context, line->length, scale, true));
    return bfft_cpu_get_chirp_spectrum(&line->chirp_spectrum, context, convolution, true);
}

bfft_status bfft_cpu_dense_line_init(bfft_cpu_dense_line *line, const bfft_cpu_context *context,
                                     const bfft_line *description, double scale)
{
    const bfft_cpu_kernels *kernels = context->kernels;
    *line = (bfft_cpu_dense_line){.kernels = kernels,
                                  .kind = description->kind,
                                  .length = bfft_line_complex_length(description),
                                  .complex_bytes = bfft_element_bytes(context->precision, false)};
    line->paired = line->length != description->length;
    bfft_convolution convolution = pad_if_rough(kernels, description);
    int64_t padded = convolution.m;
    bool rough = padded != line->length;
    BFFT_TRY(bfft_cpu_fold_init(&line->fold, context, padded,
                                !rough && bfft_line_is_backward(description), rough ? 1 : scale));
    if (rough)
        BFFT_TRY(prepare_bluestein(line, context, &convolution, scale));
    if (line->paired)
        BFFT_TRY(bfft_cpu_get_pair_roots(&line->roots, context, description, true));
    bool plain = !rough && (line->kind == BFFT_LINE_FORWARD || line->kind == BFFT_LINE_BACKWARD);
    line->pitch = plain ? 0 : bfft_round_up(padded * line->complex_bytes, BFFT_CACHE_LINE);
    line->scratch_bytes = line->fold.bytes + line->pitch;
    line->round_points =
        padded / kernels->lanes * (line->fold.rest.round_count + 1) * (rough ? 2 : 1);
    return BFFT_OK;
}

/* In place. Swapping the parts of inputs and results turns a forward transform backward. */
static void run_bluestein(const bfft_cpu_dense_line *line, char *values, char *work,
                          bfft_cpu_prefetch *prefetch)
{
    const bfft_cpu_dense_kernels *dense = &line->kernels->dense;
    bool backward = line->kind == BFFT_LINE_BACKWARD || line->kind == BFFT_LINE_C2R;
    int64_t n = line->length, padded = line->fold.length;
    bfft_cpu_lines lines = {values, 0};
    memset(values + n * line->complex_bytes, 0, (size_t)((padded - n) * line->complex_bytes));
    dense->multiply(values, values, n, line->chirp, backward, false);
    bfft_cpu_fold_run(&line->fold, lines, lines, 1, work, prefetch);
    dense->multiply(values, values, padded, line->chirp_spectrum, false, true);
    bfft_cpu_fold_run(&line->fold, lines, lines, 1, work, prefetch);
    dense->multiply(values, values, n, line->scaled_chirp, true, backward);
}

static void make_complex_input(const bfft_cpu_dense_line *line, char *to, const char *from,
                               bfft_cpu_prefetch *prefetch)
{
    const bfft_cpu_dense_kernels *dense = &line->kernels->dense;
    if (line->kind == BFFT_LINE_C2R && line->paired)
        dense->tangle(to, from, line->length, line->roots, prefetch);
    else if (line->kind == BFFT_LINE_C2R)
        dense->mirror(to, from, line->length);
    else if (line->kind == BFFT_LINE_R2C && !line->paired)
        dense->widen(to, from, line->length);
    else
        memcpy(to, from, (size_t)(line->length * line->complex_bytes));
}

static void make_output(const bfft_cpu_dense_line *line, char *to, const char *from,
                        bfft_cpu_prefetch *prefetch)
{
    const bfft_cpu_dense_kernels *dense = &line->kernels->dense;
    int64_t count = line->kind == BFFT_LINE_R2C ? line->length / 2 + 1 : line->length;
    if (line->kind == BFFT_LINE_R2C && line->paired)
        dense->untangle(to, from, line->length, line->roots, prefetch);
    else if (line->kind == BFFT_LINE_C2R && !line->paired)
        dense->narrow(to, from, line->length);
    else
        memcpy(to, from, (size_t)(count * line->complex_bytes));
}

void bfft_cpu_dense_line_run(const bfft_cpu_dense_line *line, bfft_cpu_lines to,
                             bfft_cpu_lines from, int64_t count, char *scratch,
                             bfft_cpu_prefetch *prefetch)
{
    bfft_cpu_lines between = {scratch + count * line->fold.bytes, line->pitch};
    bool odd_real = !line->paired && (line->kind == BFFT_LINE_R2C || line->kind == BFFT_LINE_C2R);
    bool before = line->chirp || odd_real || line->kind == BFFT_LINE_C2R;
    bool after = line->chirp || odd_real || line->kind == BFFT_LINE_R2C;
    for (int64_t k = 0; k < count && before; k++)
        make_complex_input(line, between.first + k * between.pitch, from.first + k * from.pitch,
                           prefetch);
    for (int64_t k = 0; k < count && line->chirp; k++)
        run_bluestein(line, between.first + k * between.pitch, scratch, prefetch);
    if (!line->chirp)
        bfft_cpu_fold_run(&line->fold, after ? between : to, before ? between : from, count,
                          scratch, prefetch);
    for (int64_t k = 0; k < count && after; k++)
        make_output(line, to.first + k * to.pitch, between.first + k * between.pitch, prefetch);
}
