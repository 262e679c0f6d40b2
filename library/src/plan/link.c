/* A link takes a field from one split to another. Each overlap of two cells is a block: the
 * first cell's last pass stores it, and the second cell's first pass loads it. */
#include "plan/builder.h"

#include <stdlib.h>

typedef struct overlap {
    int from_place, to_place;
    int from_cell, to_cell;
} overlap;

/* The regions of one place. Each has its own lifetime. */
typedef struct regions {
    int sent, received;
    int kept; /* what is stored where it will be loaded, by this place or straight by a peer */
} regions;

typedef struct linker {
    bfft_builder *b;
    bfft_link *link;
    const bfft_shape *shape;
    int next_line_dim;
    regions *regions;
    int overlap_count;
    overlap *overlaps;
} linker;

/* The same order on both ends of a message. */
static int compare_overlaps(const void *left, const void *right)
{
    const overlap *a = left, *b = right;
    if (a->from_place != b->from_place)
        return a->from_place - b->from_place;
    if (a->to_place != b->to_place)
        return a->to_place - b->to_place;
    return a->from_cell != b->from_cell ? a->from_cell - b->from_cell : a->to_cell - b->to_cell;
}

static bfft_status find_overlaps(linker *l)
{
    const bfft_split *from = l->link->from.split, *to = l->link->to.split;
    int *local, local_count = 0;
    BFFT_POOL_NEW(l->b->scratch, local, to->count);
    for (int j = 0; j < to->count; j++)
        if (bfft_is_local(l->b, to->cells[j].place))
            local[local_count++] = j;
    for (int i = 0; i < from->count; i++) {
        bool sends = bfft_is_local(l->b, from->cells[i].place);
        for (int k = 0; k < (sends ? to->count : local_count); k++) {
            int j = sends ? k : local[k];
            if (!bfft_box_overlaps(&from->cells[i].box, &to->cells[j].box))
                continue;
            overlap found = {from->cells[i].place, to->cells[j].place, i, j};
            BFFT_POOL_APPEND(l->b->scratch, l->overlaps, l->overlap_count, found);
        }
    }
    if (l->overlap_count)
        qsort(l->overlaps, (size_t)l->overlap_count, sizeof *l->overlaps, compare_overlaps);
    return BFFT_OK;
}

typedef struct brick_choice {
    int buffer; /* 0 for none, or else one too high */
    bool mixed; /* the cell also needs data from elsewhere */
} brick_choice;

/* A cell reaches a stored field itself, with no block between, where that lies on its own place.
 * But a pass has one op a side, so it reaches only one of the user's bricks; and a callback
 * replaces all its accesses, so then that brick must serve the whole cell. */
static bfft_status reach_field(linker *l, bfft_side side)
{
    const bfft_field *field = side == BFFT_INPUT ? l->link->from.field : l->link->to.field;
    const bfft_link_end *end = side == BFFT_INPUT ? &l->link->to : &l->link->from;
    bool callbacks = bfft_transform_has_callbacks(&l->b->problem->transform, side);
    brick_choice *choices;
    BFFT_POOL_NEW(l->b->scratch, choices, end->split->count);
    for (int round = 0; round < 2; round++) {
        int left = 0;
        for (int i = 0; i < l->overlap_count; i++) {
            overlap o = l->overlaps[i];
            int cell = side == BFFT_INPUT ? o.to_cell : o.from_cell;
            const bfft_piece *piece =
                &field->pieces.items[side == BFFT_INPUT ? o.from_cell : o.to_cell];
            brick_choice *choice = &choices[cell];
            bool here = o.from_place == o.to_place;
            if (here && piece->user && !choice->buffer)
                choice->buffer = piece->buffer + 1;
            bool chosen = here && choice->buffer == piece->buffer + 1;
            choice->mixed |= !chosen;
            if (round == 1 && (piece->user ? chosen && !(callbacks && choice->mixed) : here)) {
                bfft_piece part = bfft_piece_clip(piece, &end->split->cells[cell].box);
                BFFT_TRY(bfft_pieces_add(l->b, &end->blocks[cell], &part));
            } else {
                l->overlaps[left++] = o;
            }
        }
        l->overlap_count = left;
    }
    return BFFT_OK;
}

static bool stores_directly(const bfft_builder *b, const overlap *o)
{
    const bfft_graph *graph = b->graph;
    return b->problem->direct && bfft_is_local(b, o->from_place) && bfft_is_local(b, o->to_place) &&
           b->problem->direct[(o->from_place - graph->first_place) * graph->place_count +
                              o->to_place - graph->first_place];
}

/* Blocks between the same two places lie side by side, and travel as one transfer. */
static bfft_status add_transfer(bfft_builder *b, bfft_tree_node *node, bfft_transfer transfer)
{
    if (transfer.from_buffer >= 0)
        BFFT_TRY(bfft_node_use(b, node, transfer.from_buffer));
    if (transfer.to_buffer >= 0)
        BFFT_TRY(bfft_node_use(b, node, transfer.to_buffer));
    bfft_transfer *last = node->transfer_count ? &node->transfers[node->transfer_count - 1] : NULL;
    if (last && last->from_place == transfer.from_place && last->to_place == transfer.to_place)
        last->bytes += transfer.bytes;
    else
        BFFT_POOL_APPEND(b->kept, node->transfers, node->transfer_count, transfer);
    return BFFT_OK;
}

static bfft_status add_block_at(linker *l, bfft_pieces *blocks, bfft_piece block, int place,
                                int buffer, int64_t offset)
{
    block.place = place;
    block.buffer = buffer;
    block.offset = offset / bfft_element_bytes(l->b->problem->transform.precision, l->shape->real);
    return bfft_pieces_add(l->b, blocks, &block);
}

static bfft_status add_block(linker *l, const overlap *o)
{
    bfft_builder *b = l->b;
    bfft_link *link = l->link;
    bfft_pieces *stored = &link->from.blocks[o->from_cell], *loaded = &link->to.blocks[o->to_cell];
    bfft_box box = bfft_box_intersection(&link->from.split->cells[o->from_cell].box,
                                         &link->to.split->cells[o->to_cell].box);
    bfft_piece block;
    int64_t bytes = bfft_piece_lay_out(b, l->shape, &box, o->to_place, l->next_line_dim, &block);
    bfft_transfer t = {o->from_place, o->to_place, -1, -1, 0, 0, bytes};
    int first = b->graph->first_place;

    if (o->from_place == o->to_place || stores_directly(b, o)) {
        int *kept = &l->regions[o->to_place - first].kept;
        int64_t offset;
        BFFT_TRY(bfft_region_extend(b, BFFT_BUFFER_WORK, o->to_place, bytes, kept, &offset));
        BFFT_TRY(add_block_at(l, stored, block, o->to_place, *kept, offset));
        BFFT_TRY(add_block_at(l, loaded, block, o->to_place, *kept, offset));
        if (o->from_place == o->to_place)
            return BFFT_OK;
        bfft_transfer ready = {o->from_place, o->to_place, -1, *kept, 0, 0, 0};
        bfft_transfer released = {o->to_place, o->from_place, *kept, -1, 0, 0, 0};
        BFFT_TRY(add_transfer(b, &link->release, released));
        return add_transfer(b, &link->exchange, ready);
    }
    if (bfft_is_local(b, o->from_place)) {
        int *sent = &l->regions[o->from_place - first].sent;
        BFFT_TRY(
            bfft_region_extend(b, BFFT_BUFFER_WORK, o->from_place, bytes, sent, &t.from_offset));
        t.from_buffer = *sent;
        BFFT_TRY(add_block_at(l, stored, block, o->from_place, *sent, t.from_offset));
    }
    if (bfft_is_local(b, o->to_place)) {
        int *received = &l->regions[o->to_place - first].received;
        BFFT_TRY(
            bfft_region_extend(b, BFFT_BUFFER_WORK, o->to_place, bytes, received, &t.to_offset));
        t.to_buffer = *received;
        BFFT_TRY(add_block_at(l, loaded, block, o->to_place, *received, t.to_offset));
    }
    return add_transfer(b, &link->exchange, t);
}

bfft_status bfft_link_start(bfft_builder *b, bfft_link *link, const bfft_shape *shape,
                            int next_line_dim)
{
    linker l = {.b = b, .link = link, .shape = shape, .next_line_dim = next_line_dim};
    link->exchange = link->release = (bfft_tree_node){.kind = BFFT_NODE_EXCHANGE, .place = -1};
    BFFT_POOL_NEW(b->scratch, link->from.blocks, link->from.split->count);
    BFFT_POOL_NEW(b->scratch, link->to.blocks, link->to.split->count);
    BFFT_POOL_NEW(b->scratch, l.regions, b->graph->place_count);
    for (int i = 0; i < b->graph->place_count; i++)
        l.regions[i] = (regions){-1, -1, -1};

    BFFT_TRY(find_overlaps(&l));
    if (link->from.field || link->to.field)
        BFFT_TRY(reach_field(&l, link->from.field ? BFFT_INPUT : BFFT_OUTPUT));
    for (int i = 0; i < l.overlap_count; i++)
        BFFT_TRY(add_block(&l, &l.overlaps[i]));
    return link->release.transfer_count ? bfft_node_add(b, &link->release, "release") : BFFT_OK;
}

bfft_status bfft_link_finish(bfft_builder *b, const bfft_link *link)
{
    return link->exchange.transfer_count ? bfft_node_add(b, &link->exchange, "exchange") : BFFT_OK;
}
