/* Finding the lines of each step from the runs of all ranks, and the place of each stick. */
#include "plan/lists/sticks.h"

#include <stdlib.h>

static bfft_status find_lines(bfft_builder *b, const bfft_listing *listing, bfft_sticks *s)
{
    for (int k = 0; k < s->axes.count; k++) {
        int64_t count = k ? s->line_counts[k - 1] : listing->run_count, *lines, found = 0;
        BFFT_POOL_NEW(b->scratch, lines, count);
        for (int64_t i = 0; i < count; i++) {
            int64_t line = k ? s->lines[k - 1][i] / s->axes.extents[k] : listing->runs[i].stick;
            if (found == 0 || lines[found - 1] != line)
                lines[found++] = line;
        }
        s->lines[k] = lines;
        s->line_counts[k] = found;
    }
    return BFFT_OK;
}

/* In work memory the stick axis is the fastest. Neighbouring lines of the later steps then share
 * their entries in the tables, and move as whole rows. */
static bfft_shape make_shape(const bfft_transform *transform, const bfft_sticks *s)
{
    bfft_shape shape = {.ndim = transform->ndim,
                        .box = bfft_transform_side_box(transform, s->side)};
    int count = 0;
    for (int d = 0; d < BFFT_BOX_DIMS; d++) {
        shape.axis_of[d] = d < transform->ndim ? d : 0;
        if (!(bfft_transformed_axes(transform) & bfft_dim(d)))
            shape.order[count++] = d;
    }
    for (int k = s->axes.count - 1; k >= 0; k--) {
        shape.order[count++] = s->axes.axes[k];
        if (k > 0)
            shape.box.upper[s->axes.axes[k]] = k == 1 ? s->line_counts[0] : 1;
    }
    return shape;
}

static bool sticks_are_whole(const bfft_listing *listing)
{
    for (const bfft_run *run = listing->runs + 1; run < listing->runs + listing->run_count; run++)
        if (run->stick == run[-1].stick && run->brick != run[-1].brick)
            return false;
    return true;
}

static bool starts_stick(const bfft_listing *listing, int64_t run)
{
    return run == 0 || listing->runs[run].stick != listing->runs[run - 1].stick;
}

static bfft_status split_by_list(bfft_builder *b, const bfft_operand *operand, bfft_sticks *s)
{
    const bfft_listing *listing = &operand->listing;
    int64_t *next_slot;
    BFFT_POOL_NEW(b->scratch, next_slot, operand->bricks.count);
    BFFT_POOL_NEW(b->scratch, s->split.cells, operand->bricks.count);
    BFFT_POOL_NEW(b->scratch, s->lists, operand->bricks.count);
    for (int64_t i = 0; i < listing->run_count; i++)
        next_slot[listing->runs[i].brick] += starts_stick(listing, i);
    int64_t first = 0;
    for (int list = 0; list < operand->bricks.count; list++) {
        int64_t count = next_slot[list];
        if (count == 0)
            continue;
        bfft_cell cell = {.box = s->shape.box, .place = operand->bricks.items[list].place};
        if (s->axes.count > 1)
            cell.box = bfft_box_with_range(&cell.box, s->axes.axes[1], first, first + count);
        s->lists[s->split.count] = list;
        s->split.cells[s->split.count++] = cell;
        next_slot[list] = first;
        first += count;
    }
    for (int64_t i = 0, stick = 0; i < listing->run_count; i++)
        if (starts_stick(listing, i))
            s->slots[stick++] = next_slot[listing->runs[i].brick]++;
    return BFFT_OK;
}

/* With one transformed axis there is one stick, so only its batch can be shared out. */
static bfft_status split_evenly(bfft_builder *b, bfft_sticks *s)
{
    for (int64_t stick = 0; stick < s->line_counts[0]; stick++)
        s->slots[stick] = stick;
    int coupled = bfft_transform_coupled_axis(&b->problem->transform);
    bfft_dims whole = s->axes.count > 1
                          ? ~bfft_dim(s->axes.axes[1])
                          : bfft_dim(s->axes.axes[0]) | (coupled < 0 ? 0 : bfft_dim(coupled));
    return bfft_split_evenly(b, &s->shape.box, whole, &s->split);
}

bfft_status bfft_sticks_find(bfft_builder *b, bfft_side side, bfft_sticks *sticks)
{
    const bfft_problem *problem = b->problem;
    const bfft_operand *operand = &problem->operands[side];
    *sticks = (bfft_sticks){
        .side = side, .axes = bfft_list_axes_of(&problem->transform, side, problem->stick_axis)};
    BFFT_TRY(find_lines(b, &operand->listing, sticks));
    sticks->shape = make_shape(&problem->transform, sticks);
    BFFT_POOL_NEW(b->scratch, sticks->slots, sticks->line_counts[0]);
    return sticks_are_whole(&operand->listing) ? split_by_list(b, operand, sticks)
                                               : split_evenly(b, sticks);
}

int64_t bfft_stick_slot(const bfft_sticks *sticks, int64_t stick)
{
    const int64_t *found = bsearch(&stick, sticks->lines[0], (size_t)sticks->line_counts[0],
                                   sizeof stick, bfft_compare_keys);
    return sticks->slots[found - sticks->lines[0]];
}

int64_t bfft_cell_first_slot(const bfft_sticks *sticks, const bfft_cell *cell)
{
    return sticks->axes.count > 1 ? cell->box.lower[sticks->axes.axes[1]] : 0;
}

int64_t bfft_cell_end_slot(const bfft_sticks *sticks, const bfft_cell *cell)
{
    return sticks->axes.count > 1 ? cell->box.upper[sticks->axes.axes[1]] : 1;
}
