/* Turns a pass into a list of rounds. It starts with one round of butterflies for each radix. It
 * adds a round that only moves data where a mirror needs one, or where the butterflies would waste
 * sectors. If the tile does not fit in shared memory, it tries again with fewer units. */
#include "kernels/gpu/schedule.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <inttypes.h>

/* A schedule that meets these targets is not improved any further. */
#define LEAST_SECTOR_USE 0.905
#define MOST_BANK_CONFLICTS 1.25

/* Tells whether threads that each take one item of a contiguous line use most of the bytes in the
 * sectors that they touch. */
static bool fills_sectors(int items, int element_bytes)
{
    int run = items * element_bytes;
    int wasted = BFFT_SECTOR_BYTES - (int)bfft_min(run & -run, BFFT_SECTOR_BYTES);
    return 9 * wasted * (1 + 32 / items) <= 32 * element_bytes;
}

static bfft_round *add_round(bfft_schedule *s, int leg, bfft_round round)
{
    round.leg = leg;
    round.lines = s->shape.units * s->problem.legs[leg].breadth;
    round.iterations = (int)bfft_ceil_div((int64_t)round.lines * round.items, s->shape.threads);
    s->rounds[s->round_count] = round;
    return &s->rounds[s->round_count++];
}

/* Adds a plain round, which has no butterflies. Along contiguous lines it walks the tile in the
 * order of memory. */
static bfft_round *add_plain_round(bfft_schedule *s, int leg, bool strided, int count)
{
    int lines = s->shape.units * s->problem.legs[leg].breadth;
    int items = strided ? (int)bfft_min(count, bfft_max(1, s->shape.threads / lines)) : count;
    return add_round(s, leg,
                     (bfft_round){.items = items,
                                  .width = (int)bfft_ceil_div(count, items),
                                  .in_count = count,
                                  .out_count = count,
                                  .out_span = items,
                                  .lines_first = strided});
}

static void add_butterfly_rounds(bfft_schedule *s, int k)
{
    const bfft_leg *leg = &s->problem.legs[k];
    const bfft_radices *radices = &s->shape.radices[k];
    bool bluestein = radices->product != leg->length;
    int last = radices->count - 1, count = bluestein ? 2 * last + 1 : last + 1;
    for (int i = 0, span = 1; i < count; i++) {
        /* Bluestein's backward transform takes the radices in reverse. Its first butterfly then
         * needs just the values that the forward one left in the thread's registers. */
        int radix = radices->of[i <= last ? i : 2 * last - i];
        bool convolves = bluestein && i == last;
        add_round(
            s, k,
            (bfft_round){.items = radices->product / radix,
                         .width = radix,
                         .in_count = i == 0 ? leg->counts[0] : radices->product,
                         .out_count = i == count - 1 ? leg->counts[1] : radices->product,
                         .out_span = convolves ? 1 : span,
                         .lines_first =
                             s->problem.strided[s->problem.leg_count == 2 ? k : 2 * i >= count],
                         .butterfly = true,
                         .span = span,
                         .backward = bluestein ? i > last : bfft_line_is_backward(&leg->line),
                         .convolves = convolves,
                         .chirp_in = bluestein && i == 0,
                         .chirp_out = bluestein && i == count - 1});
        span = convolves ? radix : span * radix;
    }
}

static void add_leg(bfft_schedule *s, int k, const bool plain[2])
{
    const bfft_tile_problem *problem = &s->problem;
    const bfft_leg *leg = &problem->legs[k];
    const bfft_line *line = &leg->line;
    if (problem->meeting.alone) {
        add_plain_round(s, k, problem->strided[k], leg->length);
        return;
    }
    bool mirrors_in = leg->mixes || (leg->packed && line->kind == BFFT_LINE_C2R);
    bool mirrors_out =
        leg->mixes || (leg->packed && line->kind == BFFT_LINE_R2C && !problem->plane);
    if (k == 0 && (mirrors_in || plain[0]))
        add_plain_round(s, k, problem->strided[0],
                        mirrors_in ? (int)bfft_line_input_count(line) : leg->counts[0]);
    bfft_round *first = &s->rounds[s->round_count];
    add_butterfly_rounds(s, k);
    first->doubles = line->kind == BFFT_LINE_C2R && !leg->packed;
    first->turns = problem->plane && k == 1;
    first->mirrors = mirrors_in || (first->turns && problem->legs[0].packed);
    if (mirrors_out || (k == problem->leg_count - 1 && plain[1]))
        add_plain_round(s, k, problem->strided[1],
                        mirrors_out ? (int)bfft_line_output_count(line) : leg->counts[1])
            ->mirrors = mirrors_out;
}

static void add_rounds(bfft_schedule *s, const bool plain[2])
{
    s->round_count = 0;
    add_leg(s, 0, plain);
    if (s->problem.leg_count == 1)
        return;
    bfft_round *middle = &s->rounds[s->round_count - 1], *next = middle + 1;
    add_leg(s, 1, plain);
    middle->meets = s->problem.meeting.entries > 0;
    middle->multiplies = !s->problem.plane && !middle->meets;
    middle->keeps = middle->multiplies && middle->butterfly && !next->mirrors &&
                    middle->lines_first == next->lines_first;
}

/* A contiguous side whose butterflies would waste sectors passes through a plain round. */
static void choose_rounds(bfft_schedule *s, int warp_width)
{
    const bfft_tile_problem *problem = &s->problem;
    bool may_be_plain[2], plain[2];
    for (int side = 0; side < 2; side++) {
        const bfft_radices *radices = &s->shape.radices[side ? problem->leg_count - 1 : 0];
        int length = bfft_leg_at(problem, side)->length;
        may_be_plain[side] = !problem->strided[side] && radices->product == length && length > 1 &&
                             !problem->wishes.runs_once;
        plain[side] = may_be_plain[side] &&
                      !fills_sectors(length / radices->of[side ? radices->count - 1 : 0],
                                     problem->row_bytes[side]);
    }
    add_rounds(s, plain);
    for (int side = 0; side < 2; side++)
        plain[side] |=
            may_be_plain[side] && bfft_sector_use(s, side, warp_width) < LEAST_SECTOR_USE;
    add_rounds(s, plain);
    for (int side = 0; side < 2; side++) {
        bfft_round *round = &s->rounds[side ? s->round_count - 1 : 0];
        int sector_items = BFFT_SECTOR_BYTES / problem->row_bytes[side];
        if (may_be_plain[side] && round->lines * round->items >= sector_items &&
            bfft_sector_use(s, side, warp_width) < LEAST_SECTOR_USE)
            round->sector_items = sector_items;
    }
}

static bool fit_shared_memory(bfft_schedule *s, int64_t limit)
{
    int side = s->problem.twiddled_side;
    int64_t step_bytes = side < 0 ? 0
                                  : (int64_t)bfft_schedule_end(s, side)->width * s->shape.units *
                                        s->problem.value_bytes;
    s->tile_bytes = 0;
    for (bfft_round *round = s->rounds; round + 1 < s->rounds + s->round_count; round++) {
        if (round->keeps)
            continue;
        round->layout = bfft_shared_layout_choose(s, round, round + 1, limit - step_bytes);
        int64_t bytes = (int64_t)round->layout.elements * bfft_handover_element_bytes(s, round);
        s->tile_bytes = bfft_max(s->tile_bytes, bfft_round_up(bytes, 16));
    }
    s->shared_bytes = s->tile_bytes + step_bytes;
    return s->shared_bytes <= limit;
}

/* If a tile leaves no room for padding, its real and imaginary parts pass through shared memory one
 * after the other. A mix or a meeting needs both at once. A mirror then reads its table twice, so
 * real lines rather go in smaller tiles. */
static bool goes_in_halves(const bfft_schedule *s, int64_t shared_limit)
{
    const bfft_leg *leg = s->problem.legs;
    int64_t bytes = 0;
    for (const bfft_round *round = s->rounds; round < s->rounds + s->round_count; round++)
        bytes = bfft_max(bytes, (int64_t)round->lines * round->out_count * s->problem.value_bytes);
    return bytes + bytes / 16 > shared_limit && !leg->mixes && !s->problem.meeting.entries &&
           (!leg->packed || s->shape.units == 1 || s->problem.plane);
}

static bool arrange(bfft_schedule *s, const bfft_gpu_target *target)
{
    if (s->shape.radices[0].product < s->problem.legs[0].length)
        return false;
    choose_rounds(s, target->warp_width);
    s->halves = goes_in_halves(s, target->shared_bytes);
    return fit_shared_memory(s, target->shared_bytes);
}

static double bank_conflicts(const bfft_schedule *s)
{
    double cycles = 0, least_cycles = 0;
    for (int i = 0; i + 1 < s->round_count; i++) {
        cycles += s->rounds[i].layout.cycles;
        least_cycles += s->rounds[i].layout.least_cycles;
    }
    return least_cycles > 0 ? cycles / least_cycles : 1;
}

/* Rounds that touch only shared memory are free to give neighbouring threads neighbouring lines. */
static void reduce_bank_conflicts(bfft_schedule *s, int64_t shared_limit)
{
    /* The cycles are counted on a sample, which is exact only for a power of two. */
    int length = s->shape.radices[0].product;
    if (bank_conflicts(s) <= ((length & (length - 1)) == 0 ? 1 : 0.96) * MOST_BANK_CONFLICTS)
        return;
    bfft_schedule trial = *s;
    for (int i = 1; i + 1 < trial.round_count; i++)
        if (!trial.rounds[i].keeps && !trial.rounds[i - 1].keeps)
            trial.rounds[i].lines_first = true;
    if (fit_shared_memory(&trial, shared_limit) && bank_conflicts(&trial) < bank_conflicts(s))
        *s = trial;
}

bfft_status bfft_schedule_make(bfft_schedule *schedule, const bfft_pass *pass,
                               const bfft_gpu_target *target, bfft_tile_wishes wishes)
{
    bfft_schedule *s = schedule;
    *s = (bfft_schedule){.problem = bfft_tile_problem_of(pass, wishes)};
    for (int max_units = 256; max_units > 0; max_units = s->shape.units / 2) {
        s->shape = bfft_tile_shape_choose(&s->problem, target, max_units);
        if (arrange(s, target)) {
            reduce_bank_conflicts(s, target->shared_bytes);
            return BFFT_OK;
        }
    }
    return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                     "a line of %" PRId64 " points does not fit in the shared memory of %s",
                     bfft_pass_first_line(pass)->length, target->architecture);
}
