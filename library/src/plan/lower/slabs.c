/* Slabs are cut along the dimensions that are slower than all their lines, so each is a few long
 * runs of memory. Those around a meeting may be cut along any other but that of the rows. */
#include "plan/lower/slabs.h"

/* A cell of fewer slabs fits in the cache as it is. With more, the launches cost too much. */
#define FEWEST_SLABS 4
#define MOST_SLABS 256
#define MOST_SLABS_IN_ALL_GROUPS 2048

/* The most that the cell holds before or after any step. */
static int64_t count_bytes(const bfft_builder *b, bfft_box box, bfft_shape shape,
                           const bfft_step *steps, int step_count)
{
    int64_t most = bfft_box_volume(&box) * bfft_shape_element_bytes(b, &shape);
    for (const bfft_step *step = steps; step < steps + step_count; step++) {
        shape = bfft_shape_after(&shape, step);
        box = bfft_box_after(&box, step);
        most = bfft_max(most, bfft_box_volume(&box) * bfft_shape_element_bytes(b, &shape));
    }
    return most;
}

static int64_t count_slabs(const bfft_grid *slabs)
{
    int64_t count = 1;
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        count *= slabs->parts[d];
    return count;
}

static int find_row_dim(const bfft_box *box, const bfft_shape *shape)
{
    int i = BFFT_BOX_DIMS - 1;
    while (i > 0 && bfft_box_extent(box, shape->order[i]) == 1)
        i--;
    return shape->order[i];
}

bool bfft_slabs_cut(const bfft_builder *b, const bfft_cell *cell, const bfft_shape *shape,
                    const bfft_step *steps, int step_count, bfft_grid *slabs)
{
    bfft_dims lines = bfft_steps_dims(steps, step_count);
    for (const bfft_step *step = steps; step < steps + step_count; step++)
        if (step->line.kind == BFFT_LINE_COPY || step->leads_plane)
            return false;
    const bfft_rules *rules = bfft_rules_of(b, cell->place);
    int64_t room = rules->slab_bytes(bfft_limits_of(b, cell->place));
    bfft_dims passed_over =
        rules->slabs_surround_meetings ? lines | bfft_dim(find_row_dim(&cell->box, shape)) : 0;
    int64_t bytes = count_bytes(b, cell->box, *shape, steps, step_count);
    for (int i = 0; i < BFFT_BOX_DIMS; i++) {
        int dim = shape->order[i];
        int64_t extent = bfft_box_extent(&cell->box, dim);
        slabs->parts[dim] = 1;
        if (bytes <= room || extent == 1 || (passed_over & bfft_dim(dim)))
            continue;
        int64_t layer = bytes / extent, thickness = bfft_max(1, room / bfft_max(layer, 1));
        if ((lines & bfft_dim(dim)) || bfft_ceil_div(extent, thickness) > MOST_SLABS)
            return false;
        slabs->parts[dim] = (int)bfft_ceil_div(extent, thickness);
        bytes = layer * thickness;
    }
    return bytes <= room && count_slabs(slabs) >= FEWEST_SLABS &&
           count_slabs(slabs) <= MOST_SLABS &&
           count_slabs(slabs) * b->graph->group_count <= MOST_SLABS_IN_ALL_GROUPS;
}

/* The field may have other extents than the slab along its lines. */
static bfft_status clip_to_slab(bfft_builder *b, const bfft_grid *slabs, const bfft_box *slab,
                                bfft_field *field)
{
    bfft_box box = field->shape.box;
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        if (slabs->parts[d] > 1)
            box = bfft_box_with_range(&box, d, slab->lower[d], slab->upper[d]);
    bfft_pieces whole = field->pieces;
    field->pieces = (bfft_pieces){0};
    return bfft_pieces_add_within(b, &field->pieces, &whole, &box);
}

bfft_status bfft_slabs_expand(bfft_builder *b, const bfft_task *task, bfft_tasks *parts)
{
    const bfft_stage *stage = task->stages;
    int64_t count = count_slabs(&task->slabs);
    BFFT_TRY(bfft_choice_add(b, "%d steps from axis %d on run over %d slabs that stay in the cache",
                             stage->step_count, task->source.shape.axis_of[stage->steps->line.dim],
                             (int)count));
    for (int i = 0; i < count; i++) {
        BFFT_TRY(bfft_tasks_add(b, parts, task));
        bfft_task *chain = &parts->items[parts->count - 1];
        chain->home.box = bfft_grid_part(&task->slabs, &task->home.box, i);
        BFFT_TRY(clip_to_slab(b, &task->slabs, &chain->home.box, &chain->source));
        BFFT_TRY(clip_to_slab(b, &task->slabs, &chain->home.box, &chain->target));
        BFFT_TRY(bfft_task_make_chain(b, chain, stage->steps, stage->step_count));
    }
    return BFFT_OK;
}
