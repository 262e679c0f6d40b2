/* Chooses a tile's radices, units and threads. It tries the ways to split a length into radices,
 * and takes the one with the least estimated cost. That cost counts instructions, and is raised
 * where a thread would hold too many values or too few. */
#include "kernels/gpu/shape.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>

#define KIB INT64_C(1024)
/* Larger blocks leave each thread few registers. They are only for tiles that have more values than
 * this many threads can hold with ease. */
#define USUAL_THREADS 512
#define MAX_THREADS 1024
#define LONGEST_USUAL_LINE 8192
#define REGISTERS_PER_MULTIPROCESSOR 65536
#define MAX_REGISTERS 255
#define LARGEST_RADIX 32

int64_t bfft_max_tile_bytes(const bfft_gpu_target *target)
{
    return target->shared_bytes >= 160 * KIB  ? 128 * KIB
           : target->shared_bytes >= 64 * KIB ? 64 * KIB
                                              : 32 * KIB;
}

typedef struct radix_search {
    const bfft_tile_problem *problem;
    int lines; /* of the tile */
    /* Those of the block, if they are given. Otherwise each line gets threads of its own. */
    int block_threads;
    bfft_radices radices, best;
    int best_threads; /* of the block, or of one line */
    double best_cost;
} radix_search;

/* Estimates a round's instructions for each point: shared memory, twiddles and the butterfly. */
static double round_cost(int radix)
{
    double cost = 14;
    for (int prime = 2, rest = radix; rest > 1; prime++)
        for (; rest % prime == 0; rest /= prime)
            cost += prime == 2 ? 2.5 : prime + 2;
    return cost;
}

static int values_held(const bfft_radices *radices, int lines, int threads)
{
    int64_t most = 1;
    for (const int *radix = radices->of; radix < radices->of + radices->count; radix++)
        most = bfft_max(most, bfft_ceil_div(lines * (radices->product / *radix), threads) * *radix);
    return (int)most;
}

static bool is_real_row(const bfft_tile_problem *problem)
{
    return problem->legs[0].packed && !problem->strided[0] && !problem->strided[1] &&
           !bfft_length_is_rough(problem->legs[0].length);
}

/* Estimates the registers that a thread needs so as not to spill. */
static int registers_needed(const bfft_tile_problem *problem, int values)
{
    bool doubles = problem->value_bytes == 16;
    int registers = values * problem->value_bytes / 4 + (doubles ? 44 : 30);
    /* The mirror of a contiguous real line holds a table entry and a second value for each
     * value. */
    if (is_real_row(problem))
        registers += doubles ? 32 : 12;
    return (int)bfft_max(registers, 60);
}

/* Contiguous lines run best with many threads that hold few values. Strided ones need many loads in
 * flight from each thread. */
static double penalty_for_values(const bfft_tile_problem *problem, int values)
{
    bool scattered = problem->strided[0] || problem->strided[1];
    int most = scattered ? 256 / problem->value_bytes : 16;
    return 1 +
           (is_real_row(problem) && values > 10 ? 0.05 : 0.01) *
               abs((int)bfft_min(values, 16) - (scattered ? 16 : 8)) +
           0.025 * fmax(0, values - most);
}

static bool is_large(const radix_search *s)
{
    return s->block_threads || s->radices.product > LONGEST_USUAL_LINE;
}

static void try_threads(radix_search *s, int threads)
{
    const bfft_tile_problem *problem = s->problem;
    const bfft_radices *radices = &s->radices;
    int lines = s->block_threads ? s->lines : 1, block_threads = threads * (s->lines / lines);
    double cost = 0;
    for (const int *radix = radices->of; radix < radices->of + radices->count; radix++)
        cost += (double)bfft_round_up(lines * (radices->product / *radix), threads) * *radix *
                (round_cost(*radix) + 0.01 * *radix);
    int values = values_held(radices, lines, threads);
    /* The time to compile a kernel follows the instructions of one thread. */
    cost *= problem->wishes.runs_once ? 1.0 / threads : penalty_for_values(problem, values);
    int64_t registers =
        bfft_min(MAX_REGISTERS, REGISTERS_PER_MULTIPROCESSOR / bfft_round_up(block_threads, 128));
    cost *= 1 + (is_large(s) ? 0.1 : 0.02) *
                    fmax(0, (double)(registers_needed(problem, values) - registers));
    if (block_threads > (is_large(s) ? MAX_THREADS : USUAL_THREADS))
        return;
    cost *= problem->wishes.spilling_blocks & bfft_block_class(block_threads) ? 100 : 1;
    if (cost < s->best_cost) {
        s->best_cost = cost;
        s->best = *radices;
        s->best_threads = threads;
    }
}

static void try_all_threads(radix_search *s)
{
    if (s->block_threads) {
        try_threads(s, s->block_threads);
        return;
    }
    try_threads(s, USUAL_THREADS / s->lines);
    for (int i = 0; i < s->radices.count; i++)
        for (int share = 1; share <= 4; share++)
            try_threads(s, (int)bfft_ceil_div(s->radices.product / s->radices.of[i], share));
}

static void try_radices(radix_search *s, int rest, int largest)
{
    bfft_radices *radices = &s->radices;
    if (rest == 1) {
        try_all_threads(s);
        return;
    }
    for (int radix = largest; radix > 1 && radices->count < BFFT_MAX_RADICES; radix--) {
        /* The small radices are only worth a round for what is left at the end. */
        if (rest % radix == 0 && (radix > 4 || rest == radix)) {
            radices->of[radices->count++] = radix;
            try_radices(s, rest / radix, radix);
            radices->count--;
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

static radix_search choose_radices(const bfft_tile_problem *problem, const bfft_leg *leg, int lines,
                                   int block_threads)
{
    radix_search s = {.problem = problem,
                      .lines = lines,
                      .block_threads = block_threads,
                      .radices = {.product = leg->length},
                      .best = {1, {1}, 1},
                      .best_threads = 1,
                      .best_cost = INFINITY};
    int *length = &s.radices.product;
    if (!bfft_length_is_rough(*length)) {
        if (*length > 1)
            try_radices(&s, *length, LARGEST_RADIX);
        if (*length == 1 && block_threads) {
            s.radices = s.best;
            try_all_threads(&s);
        }
        return s;
    }
    int least = leg->counts[0] + leg->counts[1] - 1;
    for (*length = least; *length <= least + least / 4; ++*length)
        if (has_only_small_factors(*length))
            try_radices(&s, *length, LARGEST_RADIX);
    return s;
}

/* Strided tiles are as wide as two cache lines, if they fit and enough of them are left to fill the
 * GPU. */
static int least_lines(const bfft_tile_problem *problem, const bfft_gpu_target *target)
{
    if (problem->wishes.runs_once || (!problem->strided[0] && !problem->strided[1]))
        return 1;
    int64_t line_bytes = (int64_t)problem->legs[0].length * problem->value_bytes;
    if (bfft_length_is_rough(problem->legs[0].length))
        line_bytes *= 2;
    int lines = 256 / problem->value_bytes;
    while (lines > 1 && (lines * line_bytes > bfft_max_tile_bytes(target) ||
                         (lines * problem->value_bytes > 64 && problem->units / lines < 256)))
        lines /= 2;
    return lines;
}

/* The way back of a round trip starts with the radix that the way there ended with. The values in
 * the middle can then stay in their registers. Bluestein's algorithm ends as it starts anyway. */
static bfft_radices radices_of_way_back(const bfft_radices *there, int length)
{
    bfft_radices back = *there;
    for (int i = 0; i < there->count && there->product == length; i++)
        back.of[i] = there->of[there->count - 1 - i];
    return back;
}

static int blocks_that_fit(const bfft_tile_problem *problem, int values, int threads)
{
    int blocks = REGISTERS_PER_MULTIPROCESSOR / (registers_needed(problem, values) * threads);
    return problem->wishes.runs_once ? 1 : (int)bfft_max(1, blocks);
}

static bfft_tile_shape shape_of_lines(const bfft_tile_problem *problem,
                                      const bfft_gpu_target *target, int max_lines)
{
    int lines = (int)bfft_min(least_lines(problem, target), max_lines);
    radix_search s = choose_radices(problem, problem->legs, lines, 0);
    while (2 * lines <= max_lines && lines * s.best_threads < 100 &&
           (int64_t)2 * lines * s.best.product * problem->value_bytes <= 32 * KIB)
        lines *= 2;
    int threads = (int)bfft_round_up((int64_t)lines * s.best_threads, target->warp_width);
    return (bfft_tile_shape){
        {s.best, radices_of_way_back(&s.best, problem->legs[0].length)},
        lines,
        threads,
        blocks_that_fit(problem, values_held(&s.best, 1, s.best_threads), threads)};
}

static int64_t unit_bytes(const bfft_tile_problem *problem)
{
    const bfft_meeting *meeting = &problem->meeting;
    int64_t bytes =
        (int64_t)meeting->slots * meeting->parts * meeting->entries * meeting->entry_bytes;
    for (const bfft_leg *leg = problem->legs; leg < problem->legs + 2 && !meeting->alone; leg++)
        bytes = bfft_max(bytes, (int64_t)problem->value_bytes * leg->length * leg->breadth *
                                    (bfft_length_is_rough(leg->length) ? 2 : 1));
    return bytes;
}

/* The units whose rows are a cache line wide, if they lie side by side in memory. */
static int units_in_a_row(const bfft_tile_problem *problem)
{
    int units = 1;
    for (int side = 0; side < 2; side++) {
        const bfft_leg *leg = &problem->legs[side];
        if (leg->deep)
            return 128 / problem->value_bytes;
        if (problem->meeting.entries && problem->strided[side])
            units = (int)bfft_max(units, 128 / (problem->row_bytes[side] * leg->breadth));
    }
    return units;
}

/* Small planes or meetings go together, to fill a block. So do those that lie side by side. */
static int choose_unit_count(const bfft_tile_problem *problem, const bfft_gpu_target *target,
                             int max_units)
{
    int64_t bytes = unit_bytes(problem);
    int widest = units_in_a_row(problem), units = 1;
    while (2 * units <= max_units && units < problem->units &&
           2 * bytes * units <= (units < widest ? bfft_max_tile_bytes(target) : 16 * KIB))
        units *= 2;
    return units;
}

/* Each line has a thread for its callback. There are more if those would load too many values. */
static bfft_tile_shape shape_of_meeting_alone(const bfft_tile_problem *problem,
                                              const bfft_gpu_target *target, int max_units)
{
    int length = problem->meeting.entries, units = choose_unit_count(problem, target, max_units);
    int threads = (int)bfft_max(units, 2 * target->warp_width);
    while (threads < USUAL_THREADS && 8 * threads < units * length)
        threads *= 2;
    bfft_radices none = {1, {1}, length};
    int values = (int)bfft_ceil_div((int64_t)units * length, threads);
    return (bfft_tile_shape){
        {none, none}, units, threads, blocks_that_fit(problem, values, threads)};
}

/* The legs have different numbers of lines, so each gets the radices that suit the block. A meeting
 * keeps to the usual blocks, which leave its callback registers. */
static bfft_tile_shape shape_of_broad_units(const bfft_tile_problem *problem,
                                            const bfft_gpu_target *target, int max_units)
{
    bfft_tile_shape best = {0}, shape = {.units = choose_unit_count(problem, target, max_units)};
    int most_threads = problem->plane ? MAX_THREADS : USUAL_THREADS;
    double best_cost = INFINITY;
    for (shape.threads = target->warp_width; shape.threads <= most_threads;
         shape.threads += target->warp_width) {
        double cost = 0;
        int values = 0;
        for (int k = 0; k < 2; k++) {
            int lines = shape.units * problem->legs[k].breadth;
            radix_search s = choose_radices(problem, &problem->legs[k], lines, shape.threads);
            shape.radices[k] = s.best;
            cost += s.best_cost;
            values = (int)bfft_max(values, values_held(&s.best, lines, shape.threads));
        }
        shape.min_blocks = blocks_that_fit(problem, values, shape.threads);
        if (cost < best_cost) {
            best = shape;
            best_cost = cost;
        }
    }
    return best;
}

bfft_tile_shape bfft_tile_shape_choose(const bfft_tile_problem *problem,
                                       const bfft_gpu_target *target, int max_units)
{
    if (problem->meeting.alone)
        return shape_of_meeting_alone(problem, target, max_units);
    return (problem->broad ? shape_of_broad_units : shape_of_lines)(problem, target, max_units);
}
