/* Radices, lines and threads for a tile, and the limits that follow from them. */
#include "base/arithmetic.h"
#include "kernels/gpu/kernel.h"
#include "kernels/gpu/schedule.h"

#include <math.h>

#define KIB INT64_C(1024)
#define MAX_THREADS 1024
#define REGISTERS_PER_MULTIPROCESSOR 65536
#define LARGEST_RADIX 32

/* A tile lives in registers, where it may take half the room, and passes through shared memory. */
static int64_t max_tile_bytes(const bfft_gpu_target *target)
{
    return target->shared_bytes >= 160 * KIB  ? 128 * KIB
           : target->shared_bytes >= 64 * KIB ? 64 * KIB
                                              : 32 * KIB;
}

bfft_pass_limits bfft_gpu_limits(const bfft_gpu_target *target, bfft_precision precision)
{
    int64_t value_bytes = bfft_element_bytes(precision, false), tile_bytes = max_tile_bytes(target);
    int64_t longest = bfft_min(tile_bytes / value_bytes, 8192);
    return (bfft_pass_limits){
        .max_length = longest,
        /* Enough lines of a tile must lie side by side to fill a sector of memory. */
        .max_strided_length = bfft_min(tile_bytes / 32, longest),
        /* Lengths just past a power of two are common, so their tiles may be a little larger. */
        .max_rough_length = longest / 2 + longest / 32,
        .max_in_place_bytes = INT64_MAX};
}

typedef struct radix_search {
    const bfft_tile_problem *problem;
    int length; /* that is being factored */
    int max_threads;
    int count, radices[BFFT_MAX_RADICES];
    bfft_tile_shape best; /* its threads are those of one line */
    double best_cost;
} radix_search;

/* Instructions for each point of a round: shared memory, twiddles and the butterfly. */
static double round_cost(int radix)
{
    double cost = 14;
    for (int prime = 2, rest = radix; rest > 1; prime++)
        for (; rest % prime == 0; rest /= prime)
            cost += prime == 2 ? 2.5 : prime + 2;
    return cost;
}

static int values_held(int length, const int *radices, int count, int threads)
{
    int64_t most = 1;
    for (int i = 0; i < count; i++)
        most = bfft_max(most, bfft_ceil_div(length / radices[i], threads) * radices[i]);
    return (int)most;
}

static void try_threads(radix_search *s, int threads)
{
    double cost = 0;
    for (int i = 0; i < s->count; i++)
        cost += (double)bfft_round_up(s->length / s->radices[i], threads) * s->radices[i] *
                round_cost(s->radices[i]);
    /* Past 16 values a thread, fewer threads fit; with few bytes, too few loads are in flight. */
    int values = values_held(s->length, s->radices, s->count, threads);
    int bytes = values * s->problem->value_bytes;
    cost *= 1 + 0.03 * fmax(0, values - 16) + 0.004 * fmax(0, bytes - 256) +
            0.001 * fmax(0, 128 - bytes);
    if (threads <= s->max_threads && cost < s->best_cost) {
        s->best_cost = cost;
        s->best = (bfft_tile_shape){.radix_count = s->count, .threads = threads};
        for (int i = 0; i < s->count; i++)
            s->best.radices[i] = s->radices[i];
    }
}

static void try_radices(radix_search *s, int rest, int largest)
{
    if (rest == 1) {
        try_threads(s, s->max_threads);
        for (int i = 0; i < s->count; i++)
            for (int share = 1; share <= 4; share++)
                try_threads(s, (int)bfft_ceil_div(s->length / s->radices[i], share));
        return;
    }
    for (int radix = largest; radix > 1 && s->count < BFFT_MAX_RADICES; radix--) {
        /* The small radices are only worth a round for what is left at the end. */
        if (rest % radix == 0 && (radix > 4 || rest == radix)) {
            s->radices[s->count++] = radix;
            try_radices(s, rest / radix, radix);
            s->count--;
        }
    }
}

static bool has_only_small_factors(int length)
{
    for (int prime = 2; prime <= 7; prime++)
        while (length % prime == 0)
            length /= prime;
    return length == 1;
}

static bfft_tile_shape choose_radices(const bfft_tile_problem *problem, int max_threads)
{
    radix_search s = {.problem = problem,
                      .length = problem->length,
                      .max_threads = max_threads,
                      .best = {.radix_count = 1, .radices = {1}, .threads = 1},
                      .best_cost = INFINITY};
    if (!bfft_length_is_rough(problem->length)) {
        if (s.length > 1)
            try_radices(&s, s.length, LARGEST_RADIX);
        return s.best;
    }
    int least = 2 * problem->length - 1;
    for (s.length = least; s.length <= least + least / 4; s.length++)
        if (has_only_small_factors(s.length))
            try_radices(&s, s.length, LARGEST_RADIX);
    return s.best;
}

/* Strided tiles are as wide as a cache line, while that leaves room for two of them. */
static int least_lines(const bfft_tile_problem *problem, const bfft_gpu_target *target)
{
    int64_t line_bytes = (int64_t)problem->length * problem->value_bytes;
    if (bfft_length_is_rough(problem->length))
        line_bytes *= 2;
    int64_t lines = 1, row_bytes = problem->value_bytes;
    for (int side = 0; side < 2; side++) {
        if (problem->strided[side]) {
            row_bytes = bfft_min(row_bytes, problem->row_bytes[side]);
            lines = 128 / row_bytes;
        }
    }
    while (lines > 1 &&
           lines * line_bytes > max_tile_bytes(target) / (lines * row_bytes > 64 ? 2 : 1))
        lines /= 2;
    return (int)lines;
}

bfft_tile_shape bfft_tile_shape_choose(const bfft_tile_problem *problem,
                                       const bfft_gpu_target *target, int max_lines)
{
    int lines = (int)bfft_min(least_lines(problem, target), max_lines);
    int max_threads = problem->value_bytes == 16 ? MAX_THREADS / 2 : MAX_THREADS;
    bfft_tile_shape shape = choose_radices(problem, max_threads / lines);
    int line_threads = shape.threads, length = 1;
    for (int i = 0; i < shape.radix_count; i++)
        length *= shape.radices[i];
    while (2 * lines <= max_lines && 2 * lines * line_threads <= 256 &&
           (int64_t)2 * lines * length * problem->value_bytes <= 32 * KIB)
        lines *= 2;
    shape.lines = lines;
    shape.threads = (int)bfft_round_up((int64_t)lines * line_threads, target->warp_width);
    shape.derive_twiddles = true;

    int data = values_held(length, shape.radices, shape.radix_count, line_threads) *
               problem->value_bytes / 4;
    int registers =
        data * 3 / 2 + 16 + (problem->value_bytes == 16 ? 16 : 0) + (problem->heavy ? 16 : 0);
    shape.min_blocks =
        (int)bfft_max(1, REGISTERS_PER_MULTIPROCESSOR / (bfft_max(registers, 64) * shape.threads));
    return shape;
}
