/* A link takes a field from one split to another, chunk by chunk. */
#ifndef BFFT_PLAN_LOWER_LINK_H
#define BFFT_PLAN_LOWER_LINK_H

#include "plan/field.h"

typedef struct bfft_link_end {
    const bfft_split *split;
    /* Where the data already is, or must end up, if the split is that of a stored field. */
    const bfft_field *field;
    /* The link sets these for each local cell: what it stores or loads in the open chunk. */
    bfft_pieces *blocks;
} bfft_link_end;

/* A block that comes from ghosts, or goes to them. */
typedef struct bfft_ghost_block {
    int from_cell, to_cell, chunk;
    bfft_piece piece;
} bfft_ghost_block;

typedef struct bfft_ghost_blocks {
    int count;
    bfft_ghost_block *items;
} bfft_ghost_blocks;

typedef struct bfft_link {
    /* The caller sets these. */
    bfft_link_end from, to;
    const bfft_shape *shape;
    int next_line_dim; /* -1 if unknown */
    bfft_dims uncut;   /* dimensions that chunks must leave whole */

    int chunk_count;
    bfft_pieces *loads; /* for each cell of `to`, the blocks of all chunks so far */
    /* Those blocks tile their cells, so any for ghosts are apart: what the cells of `from` must
     * also store in the open chunk, and what must be added to the loads. */
    bfft_ghost_blocks duplicates, addends;
    struct bfft_linker *linker;
} bfft_link;

bfft_status bfft_link_plan(bfft_builder *b, bfft_link *link);
/* The passes that store a chunk are added between these two calls. */
bfft_status bfft_link_open_chunk(bfft_builder *b, bfft_link *link, int chunk);
bfft_status bfft_link_close_chunk(bfft_builder *b, bfft_link *link);
/* The open chunk of a local cell of `from` that has blocks in it. `box` is the cell's, though it
 * may differ along the uncut dimensions. */
bfft_box bfft_link_chunk_of(const bfft_link *link, int cell, const bfft_box *box);
/* A transfer between the same places as the last one joins it, since their blocks lie side by side.
 */
bfft_status bfft_exchange_add_transfer(bfft_builder *b, bfft_tree_node *node,
                                       bfft_transfer transfer);

#endif
