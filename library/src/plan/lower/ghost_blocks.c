/* A pass loads and stores each element once, so a second source or target takes a copy. Ghosts are
 * thin, and those copies are small. */
#include "plan/lower/ghost_blocks.h"

#include "plan/emit.h"

#include <stdlib.h>

static bfft_status copy_overlap(bfft_builder *b, const bfft_shape *shape, int place,
                                bfft_piece from, bfft_piece to)
{
    const bfft_step copy = bfft_copy_step();
    if (!bfft_box_overlaps(&from.box, &to.box))
        return BFFT_OK;
    bfft_cell cell = {.box = bfft_box_intersection(&from.box, &to.box), .place = place};
    from = bfft_piece_clip(&from, &cell.box);
    to = bfft_piece_clip(&to, &cell.box);
    return bfft_passes_add(b, &copy, 1, &cell, &(bfft_field){*shape, {1, &from}},
                           &(bfft_field){*shape, {1, &to}});
}

bfft_status bfft_duplicates_fill(bfft_builder *b, const bfft_link *link)
{
    for (int i = 0; i < link->duplicates.count; i++) {
        const bfft_ghost_block *duplicate = &link->duplicates.items[i];
        const bfft_pieces *blocks = &link->from.blocks[duplicate->from_cell];
        for (int k = 0; k < blocks->count; k++) {
            bfft_piece stored = blocks->items[k];
            stored.user = false;
            BFFT_TRY(copy_overlap(b, link->shape,
                                  link->from.split->cells[duplicate->from_cell].place, stored,
                                  duplicate->piece));
        }
    }
    return BFFT_OK;
}

/* The addends from one cell are disjoint. So in this order, each element's sum has the same bits
 * however the link is cut into chunks. */
static int compare_addends(const void *left, const void *right)
{
    const bfft_ghost_block *a = left, *b = right;
    if (a->from_cell != b->from_cell)
        return a->from_cell - b->from_cell;
    return a->to_cell != b->to_cell ? a->to_cell - b->to_cell : a->chunk - b->chunk;
}

/* Moves a piece that must not change, or has a narrow format, into work memory. */
static bfft_status make_writable(bfft_builder *b, const bfft_link *link, bfft_piece *piece)
{
    bfft_cell cell = {.box = piece->box, .place = piece->place};
    bfft_shape shape = *link->shape;
    shape.format = BFFT_STORAGE_NATIVE;
    bfft_field work;
    BFFT_TRY(bfft_field_allocate(b, &shape, &(bfft_split){1, &cell}, BFFT_BUFFER_WORK,
                                 link->next_line_dim, &work));
    BFFT_TRY(copy_overlap(b, &shape, cell.place, *piece, work.pieces.items[0]));
    *piece = work.pieces.items[0];
    return BFFT_OK;
}

bfft_status bfft_addends_sum(bfft_builder *b, bfft_link *link)
{
    bfft_ghost_blocks *addends = &link->addends;
    if (addends->count)
        qsort(addends->items, (size_t)addends->count, sizeof *addends->items, compare_addends);
    for (int i = 0; i < addends->count; i++) {
        const bfft_ghost_block *addend = &addends->items[i];
        const bfft_pieces *loads = &link->loads[addend->to_cell];
        for (bfft_piece *load = loads->items; load < loads->items + loads->count; load++) {
            if (!bfft_box_overlaps(&load->box, &addend->piece.box))
                continue;
            if (!load->writable)
                BFFT_TRY(make_writable(b, link, load));
            bfft_piece sum = *load;
            sum.user = false;
            sum.adds = true;
            BFFT_TRY(copy_overlap(b, link->shape, load->place, addend->piece, sum));
        }
    }
    return BFFT_OK;
}
