/* Counts a launch's bytes, and replays the accesses of a sample of its blocks, warp by warp.
 * Buffers are taken to be aligned. The simulator counts the same from the running text, and a test
 * compares the two. */
#include "kernels/gpu/counts.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/gpu/copy.h"
#include "kernels/gpu/indices.h"

#define MAX_WARP_WIDTH 64
#define BANK_ROW_BYTES 128
#define SCHEDULERS 4
/* Tiles start at different offsets into a sector, and those repeat after so many blocks. */
#define SAMPLED_BLOCKS 8

/* What one instruction of a warp touches: sectors, or elements of shared memory. */
typedef struct access {
    int count;
    int64_t places[MAX_WARP_WIDTH];
} access;

typedef struct global_access {
    access elements, sectors;
} global_access;

typedef struct tally {
    double least, spent;
} tally;

typedef struct counter {
    const bfft_launch *launch;
    const bfft_pass *pass;
    const bfft_schedule *schedule;
    bfft_unit_order order; /* of the pass */
    int warp_width;
    double weight; /* the blocks that the one in hand stands for */
    tally sectors[BFFT_SIDE_COUNT], banks;
} counter;

/* Threads that touch the same place are served at once. */
static bool touch(access *a, int64_t place)
{
    for (int i = a->count - 1; i >= 0; i--)
        if (a->places[i] == place)
            return false;
    a->places[a->count++] = place;
    return true;
}

/* The order of a list is not known here, so a view with a lookup is left out. */
static void touch_global(counter *c, global_access *a, bfft_side side, const int64_t *coordinates,
                         int elements, bool stores)
{
    const bfft_view *view = &c->pass->views[side];
    int64_t position = coordinates[view->dim];
    for (const bfft_segment *s = view->segments; s < view->segments + view->segment_count; s++) {
        if (view->lookup.present || position < s->begin || position >= s->end)
            continue;
        int64_t offset = s->offset - s->begin * s->stride[view->dim];
        for (int d = 0; d < c->pass->ndim; d++)
            offset += coordinates[d] * s->stride[d];
        int64_t bytes = bfft_segment_bytes(s, c->pass->precision, view->real);
        /* The buffer's number goes into bits that no offset reaches. */
        uint64_t address = (uint64_t)(offset * bytes) + ((uint64_t)s->buffer << 48);
        tally *total = &c->sectors[stores];
        if (touch(&a->elements, (int64_t)address))
            total->least += c->weight * (double)(bytes * elements);
        if (touch(&a->sectors, (int64_t)(address / BFFT_SECTOR_BYTES)))
            total->spent += c->weight * BFFT_SECTOR_BYTES;
    }
}

/* Finds value q of a round's item `number`, if there is such an item and such a value. */
static bool find_value(const bfft_round *round, int64_t block, int number, int q, bool output,
                       bfft_spot *spot)
{
    int count = round->lines * round->items;
    if (number >= count)
        return false;
    if (round->sector_items)
        number = (number + (int)(-block * count & (round->sector_items - 1))) % count;
    *spot = bfft_round_item(round, number);
    spot->position = bfft_round_position(round, output, spot->position, q);
    return spot->position < (output ? round->out_count : round->in_count);
}

static bool find_line(const counter *c, int64_t block, const bfft_round *round, int line,
                      int64_t *coordinates)
{
    const bfft_schedule *s = c->schedule;
    const bfft_unit_order *order = &c->order;
    int64_t unit = block * s->shape.units + bfft_line_unit(s, round->leg, line);
    for (int i = 0; i < order->count; unit /= order->extents[i++]) {
        int dim = order->dims[i];
        coordinates[dim] = unit % order->extents[i] - (i == 0 ? order->lead : 0);
        if (coordinates[dim] < 0 || coordinates[dim] >= c->pass->extent[dim])
            return false;
    }
    if (s->problem.broad)
        coordinates[s->problem.legs[round->leg].across_dim] =
            bfft_line_in_unit(s, round->leg, line);
    return unit == 0;
}

/* The two reals of a packed line's value move together if they can, and otherwise one by one. */
static void count_view(counter *c, int64_t block, const bfft_round *round, bfft_side side)
{
    const bfft_view *view = &c->pass->views[side];
    const bfft_leg *leg = &c->schedule->problem.legs[round->leg];
    int reals = bfft_leg_has_pairs(leg, side != BFFT_INPUT) ? 2 : 1;
    int together = bfft_access_has_pairs(c->launch, (int)side) ? 2 : 1;
    for (int first = 0; first < round->lines * round->items; first += c->warp_width) {
        for (int k = 0; k < round->width * reals; k += together) {
            global_access a = {0};
            for (int number = first; number < first + c->warp_width; number++) {
                int64_t coordinates[BFFT_PASS_MAX_DIMS] = {0};
                bfft_spot spot;
                if (!find_value(round, block, number, k / reals, side != BFFT_INPUT, &spot) ||
                    !find_line(c, block, round, spot.line, coordinates))
                    continue;
                coordinates[view->dim] = spot.position * reals + k % reals;
                touch_global(c, &a, side, coordinates, together, side == BFFT_OUTPUT);
            }
        }
    }
}

/* The threads of one access are served together, unless their elements share a bank. */
static void count_cycles(counter *c, const access *a, int at_once, int repeats)
{
    int uses[BANK_ROW_BYTES / 4] = {0}, cycles = 0;
    for (int i = 0; i < a->count; i++)
        cycles = (int)bfft_max(cycles, ++uses[a->places[i] % at_once]);
    c->banks.least += cycles > 0 ? repeats : 0;
    c->banks.spent += cycles * repeats;
}

static void count_shared(counter *c, const bfft_round *round, bool writing, int term)
{
    const bfft_schedule *s = c->schedule;
    const bfft_round *writer = writing ? round : round - 1;
    int at_once = BANK_ROW_BYTES / bfft_handover_element_bytes(s, writer);
    for (int first = 0; first < round->lines * round->items; first += at_once) {
        for (int q = 0; q < round->width; q++) {
            access a = {0};
            for (int number = first; number < first + at_once; number++) {
                bfft_spot spot;
                if (!find_value(round, 0, number, q, writing, &spot))
                    continue;
                if (writing)
                    spot = bfft_spot_of_result(s, round, spot);
                if (writing || bfft_spot_find_source(s, round, term, &spot))
                    touch(&a, bfft_layout_element(&writer->layout, spot));
            }
            count_cycles(c, &a, at_once, writer->meets ? s->problem.meeting.parts : 1);
        }
    }
}

/* Of a meeting's own accesses, only the zeros of the missing entries are not the callback's. */
static void count_meeting(counter *c, const bfft_round *writer)
{
    const bfft_schedule *s = c->schedule;
    bfft_round round = bfft_meeting_round(s);
    int at_once = BANK_ROW_BYTES / bfft_handover_element_bytes(s, writer);
    int slots = round.lines * round.items;
    for (int first = 0; first < slots; first += at_once) {
        access a = {0};
        for (int number = first; number < first + at_once && number < slots; number++)
            touch(&a, bfft_layout_element(&writer->layout, bfft_round_item(&round, number)));
        count_cycles(c, &a, at_once,
                     s->problem.meeting.parts * bfft_meeting_missing_entries(&s->problem));
    }
}

static void count_transform(counter *c)
{
    const bfft_schedule *s = c->schedule;
    const bfft_round *last = bfft_schedule_end(s, BFFT_OUTPUT);
    for (const bfft_round *round = s->rounds; round < last; round++) {
        if (round->keeps)
            continue;
        count_shared(c, round, true, 0);
        if (round->meets)
            count_meeting(c, round);
        for (int term = 0; term <= round[1].mirrors; term++)
            count_shared(c, round + 1, false, term);
    }
    for (int i = 0; i < c->launch->count; i++) {
        c->pass = c->launch->passes[i];
        c->order = bfft_unit_order_of(c->launch, c->pass, s->shape.units);
        int64_t blocks = bfft_ceil_div(c->order.total, s->shape.units);
        int64_t sampled = bfft_min(blocks, SAMPLED_BLOCKS);
        c->weight = (double)blocks / (double)sampled;
        for (int64_t k = 0; k < sampled; k++) {
            /* An odd step passes through all offsets, and reaches rows other than the first. */
            int64_t block = k * ((blocks / sampled - 1) | 1);
            count_view(c, block, s->rounds, BFFT_INPUT);
            count_view(c, block, last, BFFT_OUTPUT);
            for (const bfft_round *round = s->rounds; round < last; round++)
                if (round->multiplies)
                    count_view(c, block, round, BFFT_MULTIPLIER);
        }
    }
}

static void count_copy(counter *c)
{
    bfft_copy_order order = bfft_copy_order_of(c->pass);
    int64_t end =
        bfft_min(order.total, (int64_t)SAMPLED_BLOCKS * BFFT_COPY_THREADS * BFFT_COPY_DEPTH);
    for (int64_t first = 0; first < end; first += c->warp_width) {
        global_access loads = {0}, stores = {0}, terms = {0};
        int64_t coordinates[BFFT_PASS_MAX_DIMS] = {0};
        for (int64_t number = first; number < first + c->warp_width; number++) {
            if (!bfft_copy_locate(c->pass, &order, number, coordinates))
                continue;
            touch_global(c, &loads, BFFT_INPUT, coordinates, 1, false);
            if (c->pass->views[BFFT_OUTPUT].adds)
                touch_global(c, &terms, BFFT_OUTPUT, coordinates, 1, false);
            touch_global(c, &stores, BFFT_OUTPUT, coordinates, 1, true);
        }
    }
}

/* A lookup has an entry for each element of the pass, whether or not the view has that. */
static int64_t count_lookup_bytes(const bfft_pass *pass, bfft_side side)
{
    const bfft_op *meeting = bfft_pass_meeting(pass);
    return bfft_pass_unit_count(pass) * (meeting ? meeting->entries[side] : 1) *
           bfft_pass_positions(pass, side) * (int64_t)sizeof(int32_t);
}

/* A table of modulation has a complex number for each element that its view moves. What a meeting's
 * callback reads is not known. */
static void count_bytes(bfft_kernel_counts *counts, const bfft_pass *pass)
{
    bfft_side views = bfft_pass_meeting(pass) ? BFFT_SIDE_COUNT : BFFT_OPERAND_COUNT;
    for (bfft_side side = 0; side < views; side++) {
        const bfft_view *view = &pass->views[side];
        for (int i = 0; i < view->segment_count; i++) {
            const bfft_segment *s = &view->segments[i];
            int64_t elements = (s->end - s->begin) * bfft_pass_view_lines(pass, side);
            int64_t bytes = elements * bfft_stored_bytes(pass->precision, s->format, view->real);
            counts->stored_bytes += side == BFFT_OUTPUT ? bytes : 0;
            counts->loaded_bytes += side != BFFT_OUTPUT || view->adds ? bytes : 0;
            if (bfft_pass_modulation(pass, side)->kind == BFFT_MODULATE_TABLE)
                counts->loaded_bytes += elements * bfft_element_bytes(pass->precision, false);
        }
        if (view->lookup.present)
            counts->loaded_bytes += count_lookup_bytes(pass, side);
    }
}

static int64_t count_resident_blocks(const bfft_gpu_kernel *kernel, const bfft_gpu_target *target,
                                     int64_t registers)
{
    const bfft_multiprocessor *room = &target->multiprocessor;
    int64_t warps = bfft_min(
        room->warps, room->registers / bfft_round_up(bfft_max(registers, 1), room->register_step));
    int64_t blocks = SCHEDULERS * warps / bfft_ceil_div(kernel->threads, target->warp_width);
    int64_t shared = bfft_round_up(kernel->shared_bytes + room->reserved_bytes, room->shared_step);
    return bfft_min(bfft_min(blocks, room->blocks),
                    INT64_C(1024) * room->shared_kib / bfft_max(shared, 1));
}

static double share_of(tally total)
{
    return total.spent > 0 ? total.least / total.spent : 1;
}

bfft_status bfft_gpu_kernel_count(bfft_kernel_counts *counts, const bfft_gpu_kernel *kernel,
                                  const bfft_launch *launch, const bfft_gpu_target *target,
                                  int64_t registers)
{
    bfft_pass first;
    bfft_launch lines = bfft_launch_as_lines(launch, &first);
    bfft_schedule schedule;
    counter c = {.launch = &lines,
                 .pass = &first,
                 .schedule = &schedule,
                 .warp_width = target->warp_width,
                 .weight = 1};
    if (bfft_pass_first_line(&first)->kind == BFFT_LINE_COPY) {
        count_copy(&c);
    } else {
        BFFT_TRY(bfft_schedule_make(&schedule, bfft_launch_largest(&lines), target, lines.wishes));
        count_transform(&c);
    }
    *counts =
        (bfft_kernel_counts){.blocks = kernel->blocks,
                             .resident_blocks = count_resident_blocks(kernel, target, registers),
                             .load_sector_use = share_of(c.sectors[BFFT_INPUT]),
                             .store_sector_use = share_of(c.sectors[BFFT_OUTPUT]),
                             .bank_conflicts = 1 / share_of(c.banks)};
    for (int i = 0; i < lines.count; i++)
        count_bytes(counts, lines.passes[i]);
    return BFFT_OK;
}
