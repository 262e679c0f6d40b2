/* A chain of stages between two stored fields. */
#include "plan/builder.h"

/* Copies between a stored field and the blocks of a link. */
static bfft_status copy_blocks(bfft_builder *b, const bfft_link_end *end, bool into_blocks)
{
    const bfft_step copy = {.line = {.kind = BFFT_LINE_COPY}, .scale = 1};
    for (int i = 0; i < end->split->count; i++) {
        if (end->blocks[i].count == 0)
            continue;
        bfft_field stored = {end->field->shape, {1, &end->field->pieces.items[i]}};
        bfft_field blocks = {end->field->shape, end->blocks[i]};
        BFFT_TRY(bfft_passes_add(b, &copy, 1, &end->split->cells[i],
                                 into_blocks ? &stored : &blocks, into_blocks ? &blocks : &stored));
    }
    return BFFT_OK;
}

static bfft_shape shape_after_stages(bfft_shape shape, const bfft_stage *stages, int count)
{
    for (int s = 0; s < count; s++)
        for (int i = 0; i < stages[s].step_count; i++)
            shape = bfft_shape_after(&shape, &stages[s].steps[i]);
    return shape;
}

/* None of the stages is spread. */
static bfft_status add_linked_stages(bfft_builder *b, const bfft_field *source,
                                     const bfft_stage *stages, int count, const bfft_field *target)
{
    bfft_split source_split, target_split, exit_split;
    BFFT_TRY(bfft_field_split(b, source, &source_split));
    BFFT_TRY(bfft_field_split(b, target, &target_split));
    bfft_link link = {.from = {&source_split, source, NULL}, .to = {&stages[0].split, NULL, NULL}};
    BFFT_TRY(bfft_link_start(b, &link, &source->shape, stages[0].steps[0].line.dim));
    BFFT_TRY(copy_blocks(b, &link.from, true));
    BFFT_TRY(bfft_link_finish(b, &link));

    bfft_shape entry = source->shape;
    for (int s = 0; s < count; s++) {
        bool last = s == count - 1;
        const bfft_pieces *loads = link.to.blocks;
        bfft_shape exit = last ? target->shape : shape_after_stages(entry, &stages[s], 1);
        BFFT_TRY(bfft_stage_exit_split(b, &stages[s], &exit_split));
        link.from = (bfft_link_end){&exit_split, NULL, NULL};
        link.to = last ? (bfft_link_end){&target_split, target, NULL}
                       : (bfft_link_end){&stages[s + 1].split, NULL, NULL};
        BFFT_TRY(bfft_link_start(b, &link, &exit, last ? -1 : stages[s + 1].steps[0].line.dim));
        BFFT_TRY(bfft_stage_add(b, &stages[s], &entry, &exit, loads, link.from.blocks, count == 1));
        BFFT_TRY(bfft_link_finish(b, &link));
        entry = exit;
    }
    return copy_blocks(b, &link.to, false);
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
        bfft_shape shape = shape_after_stages(source->shape, stages, run);
        bfft_split split = stages[run].split;
        if (!stages[0].spread)
            BFFT_TRY(bfft_stage_exit_split(b, &stages[run - 1], &split));
        BFFT_TRY(bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_WORK, -1, &stop));
    }
    if (stages[0].spread)
        BFFT_TRY(bfft_long_step_add(b, &stages[0].steps[0], NULL, source, &stop));
    else
        BFFT_TRY(add_linked_stages(b, source, stages, run, &stop));
    return run < count ? bfft_chain_add(b, &stop, stages + run, count - run, target) : BFFT_OK;
}
