/* Complex DFTs, by decimation in frequency.
 *
 * A round cuts a line into blocks and applies a codelet across them. That leaves a shorter DFT in
 * each block, whose results are a comb of the output. Rounds work in place in scratch, and the last
 * one stores to those combs, so no step is spent on reordering. The first round of a folded line
 * has its lanes along the blocks, and transposes its results, so that the later rounds have their
 * lanes across the blocks. */
#include "kernels/cpu/direct/twiddles.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdatomic.h>

#define MEMO_COUNT 127
#define MEMO_RADIX_BITS 6

/* The radix that leads the most even product of that many codelets, or 0. */
static int64_t radix_among(uint32_t length, int rounds)
{
    if (rounds == 1)
        return bfft_cpu_has_codelet(length) ? length : 0;
    for (uint32_t radix = 2; radix <= BFFT_CPU_MAX_CODELET && radix < length; radix++) {
        uint64_t reach = radix;
        for (int round = 1; round < rounds; round++)
            reach *= radix;
        if (reach >= length && bfft_cpu_has_codelet(radix) && length % radix == 0 &&
            radix_among(length / radix, rounds - 1))
            return radix;
    }
    return 0;
}

/* Each round is a trip through the cache, so there are as few as can be. */
#define MAX_ROUNDS 4

/* Most lengths have a prime factor that no codelet takes, and this sees that with no search. */
static bool has_only_small_primes(uint64_t length)
{
#pragma GCC unroll 16
    for (unsigned radix = 2; radix <= 16; radix++)
        while (length > 1 && length % radix == 0)
            length /= radix;
    return length == 1;
}

static int64_t find_first_radix(int64_t length)
{
    if (!has_only_small_primes((uint64_t)length))
        return 0;
    int64_t radix = 0, reach = 1;
    for (int rounds = 1; rounds <= MAX_ROUNDS && !radix; rounds++) {
        reach *= BFFT_CPU_MAX_CODELET;
        radix = length <= reach ? radix_among((uint32_t)length, rounds) : 0;
    }
    return radix;
}

/* A plan asks about the same few lengths dozens of times. Each memo is one word, which needs no
 * lock: the length, and below it the radix. */
int64_t bfft_cpu_first_radix(int64_t length)
{
    static _Atomic int64_t memos[MEMO_COUNT];
    _Atomic int64_t *slot = &memos[(uint64_t)length % MEMO_COUNT];
    int64_t memo = atomic_load_explicit(slot, memory_order_relaxed);
    if (memo >> MEMO_RADIX_BITS != length) {
        memo = length << MEMO_RADIX_BITS | find_first_radix(length);
        atomic_store_explicit(slot, memo, memory_order_relaxed);
    }
    return memo % (1 << MEMO_RADIX_BITS);
}

bool bfft_cpu_has_rounds(int64_t length)
{
    return bfft_cpu_first_radix(length) > 0;
}

double bfft_cpu_codelet_cost(const bfft_cpu_direct_kernels *kernels, int64_t radix)
{
    int64_t registers = kernels->masks ? 32 : 16, spilled = bfft_max(radix + 6 - registers, 0);
    return (double)(kernels->codelets[radix].operations + 2 * spilled + 6) / (double)radix + 2.5;
}

double bfft_cpu_rounds_cost(const bfft_cpu_direct_kernels *kernels, int64_t length)
{
    double cost = -BFFT_CPU_TWIDDLE_COST;
    for (int64_t radix; length > 1; length /= radix) {
        radix = bfft_cpu_first_radix(length);
        cost += bfft_cpu_codelet_cost(kernels, radix) + BFFT_CPU_TWIDDLE_COST;
    }
    return cost;
}

static double folding_cost(const bfft_cpu_direct_kernels *kernels, int64_t radix)
{
    double padding = (double)bfft_round_up(radix, kernels->lanes) / (double)radix;
    return bfft_cpu_codelet_cost(kernels, radix) + BFFT_CPU_TWIDDLE_COST +
           (bfft_cpu_transpose_cost(kernels->lanes) - BFFT_CPU_COPY_COST) * padding;
}

static double lines_cost(const bfft_cpu_direct_kernels *kernels, int64_t length)
{
    double padding = (double)bfft_round_up(length, kernels->lanes) / (double)length;
    return bfft_cpu_codelet_cost(kernels, length) +
           2 * (bfft_cpu_transpose_cost(kernels->lanes) - BFFT_CPU_COPY_COST) * padding;
}

/* How contiguous lines fill the vectors, and what each line then costs. */
typedef struct folding {
    int64_t radix; /* of the first round. With 1 they go a number at a time, and with their length,
                      a line in each lane. */
    double cost;
} folding;

static folding choose_folding(const bfft_cpu_direct_kernels *kernels, int64_t length, int64_t lines)
{
    int64_t lanes = kernels->lanes;
    folding best = {1, bfft_cpu_rounds_cost(kernels, length) * (double)length * 0.75};
    for (int64_t radix = 2; radix <= BFFT_CPU_MAX_CODELET && radix <= length; radix++) {
        if (!bfft_cpu_has_codelet(radix) || (uint32_t)length % (uint32_t)radix ||
            (!kernels->masks && radix < lanes))
            continue;
        int64_t rest = length / radix;
        double cost = INFINITY;
        if (rest == 1) {
            cost = lines_cost(kernels, length) * (double)(length * bfft_ceil_div(lines, lanes)) /
                   (double)lines;
        } else if ((kernels->masks || rest >= lanes) && bfft_cpu_has_rounds(rest)) {
            /* Rows that are not whole vectors straddle cache lines. */
            double first = folding_cost(kernels, radix) + (rest % lanes > 0),
                   others = bfft_cpu_rounds_cost(kernels, rest) + (radix % lanes > 0);
            cost = (double)(bfft_ceil_div(rest, lanes) * radix) * first +
                   (double)(bfft_ceil_div(radix, lanes) * rest) * others +
                   BFFT_CPU_CALL_COST / (double)lines;
        }
        if (cost < best.cost)
            best = (folding){radix, cost};
    }
    return best;
}

static void write_last_round(bfft_cpu_writer *writer, bfft_cpu_dft dft, const bfft_cpu_array *from,
                             const bfft_cpu_array *to)
{
    bfft_cpu_step step =
        BFFT_CPU_STEP(writer, codelets[dft.length].complex, dft.dim, BFFT_CPU_NO_DIM,
                      bfft_cpu_codelet_cost(writer->kernels, dft.length));
    step.arguments.backward = dft.backward;
    bfft_cpu_write_rows(writer, step, from, to);
    if (dft.scale != 1)
        bfft_cpu_write_copy(writer, to, to, dft.scale, dft.scale);
}

static void write_rounds(bfft_cpu_writer *writer, bfft_cpu_dft dft, bfft_cpu_array from,
                         bfft_cpu_array to)
{
    for (int64_t radix; (radix = bfft_cpu_first_radix(dft.length)) < dft.length;
         dft.length /= radix) {
        int spare = bfft_cpu_spare_dim(&from);
        bfft_cpu_array blocks = bfft_cpu_split_blocks(from, dft.dim, spare, radix);
        bool in_place = bfft_cpu_in_scratch(&from) && from.base != to.base;
        from = in_place ? blocks
                        : bfft_cpu_temporary(writer, &blocks, dft.row_dim, from.base, to.base);
        to = bfft_cpu_split_combs(to, dft.dim, spare, radix);
        bfft_cpu_step step =
            BFFT_CPU_STEP(writer, codelets[radix].twiddled, spare, dft.dim,
                          bfft_cpu_codelet_cost(writer->kernels, radix) + BFFT_CPU_TWIDDLE_COST);
        step.arguments.backward = dft.backward;
        step.arguments.factors[0] = dft.scale;
        step.arguments.table =
            bfft_cpu_product_twiddles(writer, dft, dft.length / radix, 1, radix - 1, 1);
        bfft_cpu_write_rows(writer, step, &blocks, &from);
        dft.scale = 1;
    }
    write_last_round(writer, dft, &from, &to);
}

static void write_whole_lines(bfft_cpu_writer *writer, bfft_cpu_dft dft,
                              const bfft_cpu_direct_kernels *kernels, const bfft_cpu_array *from,
                              const bfft_cpu_array *to)
{
    bfft_cpu_step step = {.kernel = kernels->codelets[dft.length].lines,
                          .legs_dim = dft.dim,
                          .cost = lines_cost(kernels, dft.length),
                          .arguments.backward = dft.backward};
    bfft_cpu_write_across(writer, step, kernels->lanes, from, to);
    if (dft.scale != 1)
        bfft_cpu_write_copy(writer, to, to, dft.scale, dft.scale);
}

void bfft_cpu_write_smooth(bfft_cpu_writer *writer, bfft_cpu_dft dft, const bfft_cpu_array *from,
                           const bfft_cpu_array *to)
{
    int64_t lines = 1;
    for (int dim = 0; dim < BFFT_CPU_ARRAY_DIMS; dim++)
        lines *= dim == dft.dim ? 1 : from->extent[dim];
    bool is_folded = dft.row_dim == dft.dim;
    int64_t radix = is_folded ? choose_folding(writer->kernels, dft.length, lines).radix : 1;
    if (is_folded && bfft_cpu_has_codelet(dft.length) && (radix == 1 || radix == dft.length)) {
        write_whole_lines(writer, dft, radix == 1 ? writer->singles : writer->kernels, from, to);
        return;
    }
    if (radix == 1) {
        write_rounds(writer, dft, *from, *to);
        return;
    }
    int spare = bfft_cpu_spare_dim(from);
    bfft_cpu_array blocks = bfft_cpu_split_blocks(*from, dft.dim, spare, radix);
    bfft_cpu_array folded = bfft_cpu_temporary(writer, &blocks, spare, from->base, to->base);
    bfft_cpu_step step = BFFT_CPU_STEP(writer, codelets[radix].folding, spare, BFFT_CPU_NO_DIM,
                                       folding_cost(writer->kernels, radix));
    step.arguments =
        (bfft_cpu_arguments){.legs = {radix, blocks.stride[spare], folded.stride[dft.dim]},
                             .table = bfft_cpu_folding_twiddles(writer, dft, radix),
                             .factors = {dft.scale},
                             .backward = dft.backward};
    bfft_cpu_dft rest = {dft.dim, spare, dft.length / radix, dft.backward, 1};
    bfft_cpu_write_lines(writer, step, dft.dim, rest.length, &blocks, &folded);
    write_rounds(writer, rest, folded, bfft_cpu_split_combs(*to, dft.dim, spare, radix));
}
