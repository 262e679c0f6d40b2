#include "kernels/cpu/fold.h"

#include "base/arithmetic.h"
#include "base/status.h"

int bfft_cpu_fold_radix(const bfft_cpu_kernels *kernels, int64_t length)
{
    int best = 0;
    int64_t best_cost = INT64_MAX;
    for (int radix = 2; radix <= BFFT_CPU_MAX_LANES; radix++) {
        int64_t rest = length / radix;
        if (!kernels->radices[radix].fold || length % radix || rest < kernels->lanes)
            continue;
        bfft_cpu_factors factors = bfft_cpu_fft_factor(rest);
        if (factors.count == 0 ||
            !kernels->radices[factors.radices[factors.count - 1]].last_to_rows)
            continue;
        /* The first stage after the fold has no twiddles, and the fold has shuffles on top. */
        int64_t cost =
            factors.cost - bfft_cpu_stage_cost(factors.radices[0]) / 4 +
            5 * bfft_cpu_stage_cost(radix) * bfft_round_up(rest, kernels->lanes) / (4 * rest);
        /* Its legs are a power of two apart, or nearly: more than a cache has ways, for a long
         * line. */
        if (radix > 8 && length > 2048)
            cost += bfft_cpu_stage_cost(2);
        if (cost <= best_cost)
            best = radix, best_cost = cost;
    }
    return best;
}

/* In the order of use. The last vector overlaps the one before, if the lanes do not fit. */
static bfft_status make_twiddles(bfft_cpu_fold *fold, const bfft_cpu_context *context,
                                 bool backward)
{
    int64_t lanes = context->kernels->lanes, span = fold->stage.span;
    int64_t count = bfft_round_up(span, lanes) * (fold->stage.radix - 1), index = 0;
    bfft_cpu_exact_roots roots;
    void *table = NULL;
    BFFT_TRY(bfft_cpu_exact_roots_init(&roots, context->pool, fold->length, backward));
    BFFT_TRY(bfft_cpu_new_table(&table, context, count));
    for (int64_t j = 0; j < span; j += lanes)
        for (int k = 1; k < fold->stage.radix; k++)
            for (int64_t l = 0; l < lanes; l++)
                bfft_root_store(table, context->precision, index++,
                                bfft_cpu_exact_root(&roots, k * (bfft_min(j, span - lanes) + l)));
    context->kernels->dense.split_table(table, count);
    fold->stage.twiddles = table;
    return BFFT_OK;
}

bfft_status bfft_cpu_fold_init(bfft_cpu_fold *fold, const bfft_cpu_context *context, int64_t length,
                               bool backward, double scale)
{
    int radix = bfft_cpu_fold_radix(context->kernels, length);
    int64_t span = length / radix, bytes = bfft_element_bytes(context->precision, false);
    bfft_cpu_fft *rest = &fold->rest;
    BFFT_TRY(bfft_cpu_fft_init(rest, context, span, scale));
    fold->length = length;
    fold->blocks = radix / context->kernels->lanes;
    fold->bytes = fold->blocks * rest->bytes;
    fold->stage =
        (bfft_cpu_stage){.radix = radix,
                         .span = span,
                         .leg = rest->bytes,
                         .input_slots = backward ? rest->backward_slots : rest->forward_slots};
    for (int q = 0; q < radix; q++)
        fold->input_offsets[q] = (backward ? (radix - q) % radix : q) * span * bytes;

    BFFT_POOL_NEW(context->pool, fold->output_offsets, span);
    const bfft_cpu_stage *last = &rest->stages[rest->stage_count - 1];
    for (int64_t j = 0, index = 0; j < last->span; j++)
        for (int k = 0; k < last->radix; k++)
            fold->output_offsets[index++] = (j + k * last->span) * radix * bytes;
    return make_twiddles(fold, context, backward);
}

void bfft_cpu_fold_run(const bfft_cpu_fold *fold, bfft_cpu_lines to, bfft_cpu_lines from,
                       int64_t count, bool streamed, char *work, bfft_cpu_prefetch *prefetch)
{
    const bfft_cpu_kernels *kernels = fold->rest.kernels;
    bfft_cpu_blocks lines = {work, fold->bytes, count};
    kernels->radices[fold->stage.radix].fold(
        &fold->stage, &lines, &(bfft_cpu_rows){from.first, fold->input_offsets, from.pitch},
        bfft_cpu_longer_list(prefetch));
    /* A stage runs over one series of blocks, so take the longer. */
    bool by_line = fold->blocks >= count;
    int64_t width = 2 * kernels->vector_bytes;
    bfft_cpu_blocks blocks =
        by_line ? (bfft_cpu_blocks){work, fold->rest.bytes, fold->blocks} : lines;
    bfft_cpu_rows rows = {to.first, fold->output_offsets, by_line ? width : to.pitch};
    for (int64_t k = by_line ? count : fold->blocks; k > 0; k--) {
        bfft_cpu_fft_run(&fold->rest, &blocks, NULL, &rows, streamed, prefetch);
        blocks.work += by_line ? fold->bytes : fold->rest.bytes;
        rows.base += by_line ? to.pitch : width;
    }
}
