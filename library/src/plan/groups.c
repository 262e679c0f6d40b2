/* A group is a whole transform of its own, so two cells that share a batch entry must put it in the
 * same group. That holds if any two of their ranges are equal or disjoint. */
#include "plan/groups.h"

#include "geometry/grid.h"
#include "problem/bricks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each group has its own nodes, so past this number they grow instead. */
#define MOST_GROUPS 256
/* Each group repeats the nodes of a place's cells, and the planning of all others. So many of the
 * first, or of the second, take about as much memory as a group should have. */
#define OWN_CELLS_IN_A_GROUP 256.0
#define ALL_CELLS_IN_A_GROUP 32768.0
/* Shorter runs of a brick would be read at a fraction of the memory's speed. */
#define LEAST_RUN_BYTES 4096
/* A group this large still pays for a few chunks, which overlap its passes and its messages. */
#define LEAST_CHUNK_BYTES (INT64_C(2) << 20)
#define FEW_CHUNKS 4

typedef struct range {
    int64_t lower, upper;
} range;

static int compare_ranges(const void *left, const void *right)
{
    const range *a = left, *b = right;
    return (a->lower > b->lower) - (a->lower < b->lower);
}

/* Sets *longest to the longest range, or to 0 if two overlap and are not equal. */
static bfft_status match_ranges(bfft_builder *b, const bfft_split *first, const bfft_split *second,
                                int axis, int64_t *longest)
{
    range *ranges;
    int count = first->count + second->count;
    BFFT_POOL_NEW(b->scratch, ranges, count);
    for (int i = 0; i < count; i++) {
        const bfft_box *box =
            i < first->count ? &first->cells[i].box : &second->cells[i - first->count].box;
        ranges[i] = (range){box->lower[axis], box->upper[axis]};
    }
    qsort(ranges, (size_t)count, sizeof *ranges, compare_ranges);
    *longest = 0;
    for (const range *r = ranges; r < ranges + count; r++) {
        if (r > ranges && r->lower < r[-1].upper && memcmp(r, r - 1, sizeof *r) != 0) {
            *longest = 0;
            break;
        }
        *longest = bfft_max(*longest, r->upper - r->lower);
    }
    return BFFT_OK;
}

/* It is 0 if some place wants no groups. */
static int64_t find_group_bytes(const bfft_builder *b)
{
    int64_t bytes = INT64_MAX;
    for (int i = 0; i < b->active_count; i++)
        bytes = bfft_min(bytes, bfft_limits_of(b, b->active_places[i])->group_bytes);
    return bytes;
}

/* The bytes that one entry of the axis spans in a brick. */
static int64_t entry_bytes(const bfft_problem *problem, bfft_side side, int index, int axis)
{
    const bfft_operand *operand = &problem->operands[side];
    bfft_brick entry =
        bfft_brick_with_ghosts(&problem->transform, side, &operand->bricks.items[index].brick);
    entry.upper[axis] = entry.lower[axis] + 1;
    bool forwards = bfft_brick_reach_below(&entry, problem->transform.ndim) == 0;
    return forwards ? bfft_brick_span(&entry, problem->transform.ndim) * operand->element_bytes
                    : INT64_MAX;
}

/* Whether each entry of the axis is stored over nothing but its own input. */
static bool entries_stay_put(const bfft_problem *problem, int index, int axis)
{
    const bfft_operand *sides = problem->operands;
    const bfft_brick *in = &sides[BFFT_INPUT].bricks.items[index].brick,
                     *out = &sides[BFFT_OUTPUT].bricks.items[index].brick;
    bfft_box from = bfft_brick_box(in, problem->transform.ndim),
             to = bfft_brick_box(out, problem->transform.ndim);
    if (bfft_box_is_empty(&from) || bfft_box_is_empty(&to))
        return true;
    int64_t step = in->stride[axis] * sides[BFFT_INPUT].element_bytes;
    return in->lower[axis] == out->lower[axis] && in->upper[axis] == out->upper[axis] &&
           (bfft_box_extent(&from, axis) == 1 ||
            (step == out->stride[axis] * sides[BFFT_OUTPUT].element_bytes &&
             step >= entry_bytes(problem, BFFT_INPUT, index, axis) &&
             step >= entry_bytes(problem, BFFT_OUTPUT, index, axis)));
}

/* In place, one group is stored before the next is loaded. */
static bool may_take_turns(const bfft_problem *problem, int axis)
{
    unsigned flags = problem->transform.flags;
    if (!(flags & BFFT_IN_PLACE))
        return true;
    if ((flags & (BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS)) ||
        problem->operands[BFFT_INPUT].planar != problem->operands[BFFT_OUTPUT].planar)
        return false;
    for (int i = 0; i < problem->operands[BFFT_INPUT].bricks.count; i++)
        if (!entries_stay_put(problem, i, axis))
            return false;
    return true;
}

/* The fewest entries that make runs of that many bytes in all bricks. */
static int64_t count_least_entries(const bfft_problem *problem, int axis, int64_t run_bytes)
{
    int64_t entries = 1;
    for (const bfft_operand *side = problem->operands; side < problem->operands + BFFT_SIDE_COUNT;
         side++) {
        for (int i = 0; i < side->bricks.count; i++) {
            const bfft_brick *brick = &side->bricks.items[i].brick;
            bfft_box box = bfft_brick_box(brick, problem->transform.ndim);
            if (!bfft_box_is_empty(&box) && bfft_box_extent(&box, axis) > 1)
                entries = bfft_max(entries,
                                   run_bytes / side->element_bytes / bfft_abs(brick->stride[axis]));
        }
    }
    return entries;
}

/* More groups than this would cost more in nodes than they save in work memory. `wanted` is how
 * many the work memory alone calls for. */
static bfft_status count_affordable(bfft_builder *b, const bfft_split *from, const bfft_split *to,
                                    int64_t wanted, int64_t *count)
{
    int most_from, most_to;
    BFFT_TRY(bfft_split_most_cells(b, from, &most_from));
    BFFT_TRY(bfft_split_most_cells(b, to, &most_to));
    double cost = (double)bfft_max(most_from, most_to) / OWN_CELLS_IN_A_GROUP +
                  (double)bfft_max(from->count, to->count) / ALL_CELLS_IN_A_GROUP;
    *count = bfft_min(bfft_min(wanted, MOST_GROUPS), (int64_t)ceil(sqrt((double)wanted / cost)));
    return BFFT_OK;
}

bfft_status bfft_groups_choose(bfft_builder *b, const bfft_field *source, const bfft_field *target,
                               bfft_groups *groups)
{
    const bfft_transform *transform = &b->problem->transform;
    int64_t room = find_group_bytes(b),
            bytes = bfft_problem_share_bytes(b->problem, b->active_count);
    *groups = (bfft_groups){0, 1};
    if (room == 0 || bytes / 2 <= room)
        return BFFT_OK;
    bfft_split from, to;
    BFFT_TRY(bfft_field_split(b, source, &from));
    BFFT_TRY(bfft_field_split(b, target, &to));
    int64_t most;
    BFFT_TRY(count_affordable(b, &from, &to, bfft_ceil_div(bytes, room), &most));
    bfft_dims with_ghosts = bfft_transform_ghost_axes(transform, BFFT_INPUT) |
                            bfft_transform_ghost_axes(transform, BFFT_OUTPUT);
    for (int axis = 0; axis < transform->ndim; axis++) {
        if (transform->axes[axis] != BFFT_AXIS_BATCH || (with_ghosts & bfft_dim(axis)) ||
            !may_take_turns(b->problem, axis))
            continue;
        int64_t longest;
        BFFT_TRY(match_ranges(b, &from, &to, axis, &longest));
        int64_t least = count_least_entries(b->problem, axis, bfft_min(LEAST_RUN_BYTES, room / 16));
        int64_t count = bfft_min(most, longest / least);
        if (count > groups->count)
            *groups = (bfft_groups){axis, (int)count};
    }
    return BFFT_OK;
}

bfft_status bfft_groups_confirm(bfft_builder *b, const bfft_field *source, const bfft_route *route,
                                bfft_groups *groups)
{
    if (groups->count == 1)
        return BFFT_OK;
    bfft_split from;
    BFFT_TRY(bfft_field_split(b, source, &from));
    for (const bfft_stage *stage = route->stages; stage < route->stages + route->count; stage++) {
        int64_t longest;
        BFFT_TRY(match_ranges(b, &from, &stage->split, groups->axis, &longest));
        if (stage->spread || longest == 0) {
            groups->count = 1;
            return BFFT_OK;
        }
    }
    return bfft_choice_add(b, "axis %d goes through in %d groups, which share their work memory",
                           groups->axis, groups->count);
}

/* Ranks that exchange data must all have the same groups, so they take them whatever their own
 * work memory is. */
bool bfft_groups_would_help(const bfft_builder *b)
{
    bool helps = b->graph->exchange_id_count > 0;
    for (int i = 0; i < b->graph->place_count; i++)
        helps |= b->graph->arenas[i].bytes[BFFT_BUFFER_WORK] > find_group_bytes(b);
    return helps;
}

int bfft_groups_chunks(const bfft_builder *b, const bfft_groups *groups)
{
    int64_t chunks = bfft_max(b->request->chunks, 1);
    int64_t paying =
        bfft_problem_share_bytes(b->problem, b->active_count) / groups->count / LEAST_CHUNK_BYTES;
    return (int)bfft_min(
        chunks, bfft_max(bfft_ceil_div(chunks, groups->count), bfft_min(paying, FEW_CHUNKS)));
}

static bfft_box part_of(const bfft_groups *groups, int group, const bfft_box *box)
{
    bfft_grid grid;
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        grid.parts[d] = d == groups->axis ? groups->count : 1;
    return bfft_grid_part(&grid, box, group);
}

bfft_status bfft_groups_clip_field(bfft_builder *b, const bfft_groups *groups, int group,
                                   bfft_field *field)
{
    if (groups->count == 1)
        return BFFT_OK;
    bfft_pieces whole = field->pieces;
    field->pieces = (bfft_pieces){0};
    for (bfft_piece *piece = whole.items; piece < whole.items + whole.count; piece++) {
        bfft_box part = part_of(groups, group, &piece->box);
        BFFT_TRY(bfft_pieces_add_within(b, &field->pieces, &(bfft_pieces){1, piece}, &part));
    }
    return BFFT_OK;
}

bfft_status bfft_groups_clip_split(bfft_builder *b, const bfft_groups *groups, int group,
                                   bfft_split *split)
{
    if (groups->count == 1)
        return BFFT_OK;
    bfft_split whole = *split;
    split->count = 0;
    BFFT_POOL_NEW(b->scratch, split->cells, whole.count);
    for (int i = 0; i < whole.count; i++) {
        bfft_cell cell = whole.cells[i];
        cell.box = part_of(groups, group, &cell.box);
        if (!bfft_box_is_empty(&cell.box))
            split->cells[split->count++] = cell;
    }
    return BFFT_OK;
}

bfft_status bfft_groups_clip_route(bfft_builder *b, const bfft_groups *groups, int group,
                                   bfft_route *route)
{
    if (groups->count == 1)
        return BFFT_OK;
    const bfft_stage *whole = route->stages;
    BFFT_POOL_NEW(b->scratch, route->stages, route->count);
    for (int s = 0; s < route->count; s++) {
        route->stages[s] = whole[s];
        BFFT_TRY(bfft_groups_clip_split(b, groups, group, &route->stages[s].split));
    }
    return BFFT_OK;
}
