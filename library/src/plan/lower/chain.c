/* Lowering a chain: a link leads into each stage and out of the last, and the stage's passes store
 * straight into the next link's blocks. This file also runs the tasks that stages and long lines
 * hand back, and so holds all of the planner's recursion. */
#include "plan/lower/chain.h"

#include "plan/emit.h"
#include "plan/long/long_line.h"
#include "plan/lower/ghost_blocks.h"
#include "plan/lower/slabs.h"
#include "plan/lower/stage.h"

static bfft_status run_task(bfft_builder *b, const bfft_task *task);

static bfft_status run_in_parts(bfft_builder *b, const bfft_task *task)
{
    bfft_tasks parts = {0};
    BFFT_TRY((task->kind == BFFT_TASK_SLABS ? bfft_slabs_expand : bfft_long_line_expand)(b, task,
                                                                                         &parts));
    bool was_in_slab = b->in_slab;
    b->in_slab |= task->kind == BFFT_TASK_SLABS;
    for (int i = 0; i < parts.count; i++)
        BFFT_TRY(run_task(b, &parts.items[i]));
    b->in_slab = was_in_slab;
    return BFFT_OK;
}

static bfft_status run_chain(bfft_builder *b, const bfft_task *task)
{
    b->cell_depth += task->has_home;
    bfft_status status =
        bfft_chain_add(b, &task->source, task->stages, task->stage_count, &task->target);
    b->cell_depth -= task->has_home;
    return status;
}

static bfft_status run_task(bfft_builder *b, const bfft_task *task)
{
    bool was_setup = b->setup;
    bfft_status status = BFFT_OK;
    b->setup |= task->setup;
    switch (task->kind) {
    case BFFT_TASK_PASSES:
        status = bfft_passes_add(b, task->steps, task->step_count, &task->home, &task->source,
                                 &task->target);
        break;
    case BFFT_TASK_POINTWISE:
        status = bfft_pointwise_add(b, task->steps, &task->source, &task->target);
        break;
    case BFFT_TASK_LONG_LINE:
    case BFFT_TASK_SLABS:
        status = run_in_parts(b, task);
        break;
    case BFFT_TASK_CHAIN:
        status = run_chain(b, task);
        break;
    }
    b->setup = was_setup;
    return status;
}

/* Cells take turns, so that every cell's first pass comes before any cell's second. They rest
 * at the same time, so those of a place share a region, which keeps the regions few. */
static bfft_status run_cells(bfft_builder *b, const bfft_stage *stage, bfft_progress *cells,
                             int count, bool one_way)
{
    bfft_task *task;
    BFFT_POOL_NEW(b->scratch, task, 1);
    for (int turn = 0; turn < stage->step_count; turn++) {
        for (int i = 0, region = -1; i < count; i++) {
            if (i > 0 && cells[i].cell.place != cells[i - 1].cell.place)
                region = -1;
            if (cells[i].done == stage->step_count)
                continue;
            cells[i].rest_region = &region;
            BFFT_TRY(bfft_stage_advance(b, stage, one_way, &cells[i], task));
            BFFT_TRY(run_task(b, task));
        }
    }
    return BFFT_OK;
}

/* Copies between a stored field and one chunk's blocks. */
static bfft_status copy_blocks(bfft_builder *b, const bfft_field *field, const bfft_pieces *blocks,
                               bool into_blocks)
{
    const bfft_step copy = bfft_copy_step();
    for (int i = 0; i < field->pieces.count; i++) {
        if (blocks[i].count == 0)
            continue;
        bfft_piece *piece = &field->pieces.items[i];
        bfft_field stored = {field->shape, {1, piece}}, moving = {field->shape, blocks[i]};
        BFFT_TRY(bfft_passes_add(b, &copy, 1,
                                 &(bfft_cell){.box = piece->box, .place = piece->place},
                                 into_blocks ? &stored : &moving, into_blocks ? &moving : &stored));
    }
    return BFFT_OK;
}

/* Adds the part of a stage that makes the link's open chunk. */
static bfft_status add_stage_chunk(bfft_builder *b, const bfft_link *link, const bfft_stage *stage,
                                   const bfft_shape *entry, const bfft_pieces *loads, bool one_way)
{
    int count = 0;
    for (int i = 0; i < stage->split.count; i++)
        count += link->from.blocks[i].count > 0;
    bfft_progress *cells, *next;
    BFFT_POOL_NEW(b->scratch, cells, count);
    next = cells;
    for (int i = 0; i < stage->split.count; i++) {
        if (link->from.blocks[i].count == 0)
            continue;
        const bfft_cell *cell = &stage->split.cells[i];
        /* A literal would take room on the stack at each level of the recursion. */
        next->cell.box = bfft_link_chunk_of(link, i, &cell->box);
        next->cell.place = cell->place;
        next->from.shape = *entry;
        next->to.shape = *link->shape;
        next->to.pieces = link->from.blocks[i];
        BFFT_TRY(bfft_pieces_add_within(b, &next->from.pieces, &loads[i], &next->cell.box));
        next++;
    }
    return run_cells(b, stage, cells, count, one_way);
}

/* Adds a link with the passes that store into it: those of `stage`, or without one, copies from the
 * source. Into a target, each chunk is copied while the next one travels. */
static bfft_status add_link(bfft_builder *b, bfft_link *link, const bfft_stage *stage,
                            const bfft_shape *entry, const bfft_pieces *loads, bool one_way)
{
    if (stage)
        link->uncut = bfft_steps_dims(stage->steps, stage->step_count);
    /* In place, one chunk's stores would come before the next one's loads. */
    if (one_way && (b->problem->transform.flags & BFFT_IN_PLACE))
        link->uncut = ~0U;
    BFFT_TRY(bfft_link_plan(b, link));
    for (int chunk = 0; chunk < link->chunk_count; chunk++) {
        const bfft_pieces *arriving = chunk ? link->to.blocks : NULL;
        BFFT_TRY(bfft_link_open_chunk(b, link, chunk));
        BFFT_TRY(stage ? add_stage_chunk(b, link, stage, entry, loads, one_way)
                       : copy_blocks(b, link->from.field, link->from.blocks, true));
        BFFT_TRY(bfft_duplicates_fill(b, link));
        BFFT_TRY(bfft_link_close_chunk(b, link));
        if (arriving && link->to.field)
            BFFT_TRY(copy_blocks(b, link->to.field, arriving, false));
    }
    return link->to.field ? copy_blocks(b, link->to.field, link->to.blocks, false)
                          : bfft_addends_sum(b, link);
}

/* None of the stages is spread. */
static bfft_status add_linked_stages(bfft_builder *b, const bfft_field *source,
                                     const bfft_stage *stages, int count, const bfft_field *target)
{
    bfft_split source_split, target_split, exit_split;
    BFFT_TRY(bfft_field_split(b, source, &source_split));
    BFFT_TRY(bfft_field_split(b, target, &target_split));
    bfft_link link = {.from = {&source_split, source, NULL},
                      .to = {&stages[0].split, NULL, NULL},
                      .shape = &source->shape,
                      .next_line_dim = stages[0].steps[0].line.dim};
    BFFT_TRY(add_link(b, &link, NULL, NULL, NULL, false));

    bfft_shape entry = source->shape;
    for (int s = 0; s < count; s++) {
        bool last = s == count - 1;
        const bfft_pieces *loads = link.loads;
        bfft_shape exit = last ? target->shape : bfft_shape_after_stages(entry, &stages[s], 1);
        BFFT_TRY(bfft_stage_exit_split(b, &stages[s], &exit_split));
        link = (bfft_link){
            .from = {&exit_split, NULL, NULL},
            .to = {last ? &target_split : &stages[s + 1].split, last ? target : NULL, NULL},
            .shape = &exit,
            .next_line_dim = last ? -1 : stages[s + 1].steps[0].line.dim};
        BFFT_TRY(add_link(b, &link, &stages[s], &entry, loads, count == 1));
        entry = exit;
    }
    return BFFT_OK;
}

static bfft_status add_spread_stage(bfft_builder *b, const bfft_field *source,
                                    const bfft_stage *stage, const bfft_field *target)
{
    bfft_task *task;
    BFFT_POOL_NEW(b->scratch, task, 1);
    *task = (bfft_task){.kind = BFFT_TASK_LONG_LINE,
                        .source = *source,
                        .target = *target,
                        .step_count = 1,
                        .steps = {stage->steps[0]}};
    return run_task(b, task);
}

/* A spread step works between stored fields, so the chain is cut before and after it. */
bfft_status bfft_chain_add(bfft_builder *b, const bfft_field *source, const bfft_stage *stages,
                           int count, const bfft_field *target)
{
    int run = 1;
    while (run < count && !stages[0].spread && !stages[run].spread)
        run++;

    bfft_field stop = *target;
    if (run < count) {
        bfft_shape shape = bfft_shape_after_stages(source->shape, stages, run);
        bfft_split split = stages[run].split;
        if (!stages[0].spread)
            BFFT_TRY(bfft_stage_exit_split(b, &stages[run - 1], &split));
        BFFT_TRY(bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_WORK, -1, &stop));
    }
    if (stages[0].spread)
        BFFT_TRY(add_spread_stage(b, source, stages, &stop));
    else
        BFFT_TRY(add_linked_stages(b, source, stages, run, &stop));
    return run < count ? bfft_chain_add(b, &stop, stages + run, count - run, target) : BFFT_OK;
}
