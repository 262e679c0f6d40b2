/* A link takes a field from one split to another. Each overlap of two cells is a block: the
 * first cell's last pass stores it, and the second cell's first pass loads it.
 *
 * Many cells on both ends can have as many overlaps as the product of their numbers. The link is
 * then planned between bundles of cells, and each cell gets its part of its bundle's blocks. */
#include "plan/lower/link.h"

#include "geometry/grid.h"

#include "geometry/pairs.h"

#include <stdlib.h>

typedef struct overlap {
    int from_place, to_place;
    int from_cell, to_cell;
    bool addend, duplicate; /* it comes from ghosts; it goes to them */
} overlap;

/* The regions of one place. Each has its own lifetime. */
typedef struct regions {
    int sent, received;
    int kept; /* what is stored where it will be loaded, by this place or straight by a peer */
} regions;

typedef struct bfft_linker {
    bfft_builder *b;
    bfft_link *link;                 /* the caller's, or one between bundles */
    int *bundle_of[BFFT_SIDE_COUNT]; /* for each of the caller's cells, if there are bundles */
    int overlap_count;
    overlap *overlaps;
    bool *travels;        /* for each cell of `from`: part of it goes to another rank */
    bfft_pieces *reached; /* for each cell of `from`: what it stores straight into the field */
    bfft_ghost_blocks reached_ghosts; /* the same, for the ghosts of the field */
    bool between_ranks;               /* other ranks know of this link, and may have blocks in it */

    /* Of the open chunk. */
    int chunk;
    regions *regions, *previous_regions;
    int peer_region; /* of the overlaps in hand */
    bfft_tree_node exchange, release;
} linker;

/* Both ends of a message must list its blocks in the same order. */
static int compare_overlaps(const void *left, const void *right)
{
    const overlap *a = left, *b = right;
    if (a->from_place != b->from_place)
        return a->from_place - b->from_place;
    if (a->to_place != b->to_place)
        return a->to_place - b->to_place;
    return a->from_cell != b->from_cell ? a->from_cell - b->from_cell : a->to_cell - b->to_cell;
}

/* Next to a stored field, each layer of ghosts keeps to itself. Elsewhere it joins the others. */
static bfft_status add_overlap(void *context, int from_cell, int to_cell)
{
    linker *l = context;
    const bfft_cell *from = &l->link->from.split->cells[from_cell],
                    *to = &l->link->to.split->cells[to_cell];
    bool keeps_layers = l->link->from.field || l->link->to.field;
    if (keeps_layers && from->role.layer != to->role.layer)
        return BFFT_OK;
    overlap found = {from->place,
                     to->place,
                     from_cell,
                     to_cell,
                     keeps_layers ? from->role.ghost : from->role.layer != 0,
                     keeps_layers ? to->role.ghost : to->role.layer != 0};
    l->travels[from_cell] |=
        !bfft_is_local(l->b, found.from_place) || !bfft_is_local(l->b, found.to_place);
    BFFT_POOL_APPEND(l->b->scratch, l->overlaps, l->overlap_count, found);
    return BFFT_OK;
}

/* Lists this rank's cells, and apart from them the others. */
static bfft_status list_cells(bfft_builder *b, const bfft_split *split, bfft_box_list *local,
                              bfft_box_list *remote)
{
    *local = *remote = (bfft_box_list){0};
    BFFT_POOL_NEW(b->scratch, local->items, split->count);
    for (int i = 0; i < split->count; i++) {
        int at = bfft_is_local(b, split->cells[i].place) ? local->count++
                                                         : split->count - ++remote->count;
        local->items[at] = (bfft_listed_box){.box = &split->cells[i].box, .number = i};
    }
    remote->items = local->items + local->count;
    return BFFT_OK;
}

static bfft_status find_overlaps(linker *l)
{
    bfft_box_list local_from, remote_from, local_to, remote_to;
    BFFT_TRY(list_cells(l->b, l->link->from.split, &local_from, &remote_from));
    BFFT_TRY(list_cells(l->b, l->link->to.split, &local_to, &remote_to));
    BFFT_TRY(bfft_overlapping_pairs(local_from, local_to, add_overlap, l));
    BFFT_TRY(bfft_overlapping_pairs(local_from, remote_to, add_overlap, l));
    BFFT_TRY(bfft_overlapping_pairs(remote_from, local_to, add_overlap, l));
    if (l->overlap_count)
        qsort(l->overlaps, (size_t)l->overlap_count, sizeof *l->overlaps, compare_overlaps);
    return BFFT_OK;
}

typedef struct brick_choice {
    int buffer;     /* 0 for none, or else one too high */
    bool mixed;     /* the cell also needs data from elsewhere */
    bool read_back; /* ghosts will be copied from what it stores */
} brick_choice;

static bfft_status add_ghost_block(const linker *l, bfft_ghost_blocks *blocks, const overlap *o,
                                   const bfft_piece *piece)
{
    BFFT_POOL_APPEND(l->b->scratch, blocks->items, blocks->count,
                     ((bfft_ghost_block){o->from_cell, o->to_cell, l->chunk, *piece}));
    return BFFT_OK;
}

/* The part of a stored piece that a cell reaches. From there on it is a piece like any other. */
static bfft_piece reach_piece(const bfft_piece *piece, const bfft_cell *cell)
{
    bfft_piece part = bfft_piece_clip(piece, &cell->box);
    part.role = (bfft_role){0};
    return part;
}

/* Ghosts have copies of their own, so those on the cell's place never need a block. */
static bfft_status reach_ghosts(linker *l, brick_choice *choices)
{
    const bfft_link *link = l->link;
    int left = 0;
    for (int i = 0; i < l->overlap_count; i++) {
        overlap o = l->overlaps[i];
        if (o.duplicate)
            choices[o.from_cell].read_back = true;
        if (o.from_place != o.to_place || !(o.addend || o.duplicate)) {
            l->overlaps[left++] = o;
            continue;
        }
        bfft_piece part = o.addend ? reach_piece(&link->from.field->pieces.items[o.from_cell],
                                                 &link->to.split->cells[o.to_cell])
                                   : reach_piece(&link->to.field->pieces.items[o.to_cell],
                                                 &link->from.split->cells[o.from_cell]);
        BFFT_TRY(add_ghost_block(l, o.addend ? &l->link->addends : &l->reached_ghosts, &o, &part));
    }
    l->overlap_count = left;
    return BFFT_OK;
}

static bool can_reach(const bfft_piece *piece, const brick_choice *choice, bool callbacks)
{
    if (choice->read_back && (callbacks || piece->re_scale != 1))
        return false;
    return choice->buffer == piece->buffer + 1 && !(callbacks && choice->mixed);
}

/* A cell reaches a stored field itself, with no block between, where that lies on its own place.
 * But a pass runs one callback a side, so it reaches only one of the user's bricks. And a callback
 * replaces all its accesses, so then that brick must serve the whole cell. */
static bfft_status reach_field(linker *l, bfft_side side)
{
    const bfft_field *field = side == BFFT_INPUT ? l->link->from.field : l->link->to.field;
    const bfft_link_end *end = side == BFFT_INPUT ? &l->link->to : &l->link->from;
    bool callbacks = l->b->problem->operands[side].callbacks;
    brick_choice *choices;
    BFFT_POOL_NEW(l->b->scratch, choices, end->split->count);
    BFFT_TRY(reach_ghosts(l, choices));
    for (int round = 0; round < 2; round++) {
        int left = 0;
        for (int i = 0; i < l->overlap_count; i++) {
            overlap o = l->overlaps[i];
            int cell = side == BFFT_INPUT ? o.to_cell : o.from_cell;
            const bfft_piece *piece =
                &field->pieces.items[side == BFFT_INPUT ? o.from_cell : o.to_cell];
            brick_choice *choice = &choices[cell];
            /* Most of such a piece leaves anyway, and reading the rest in the next stage would keep
             * all its work memory alive. */
            bool here = o.from_place == o.to_place &&
                        !(side == BFFT_INPUT && l->travels[o.from_cell] &&
                          l->b->graph->buffers[piece->buffer].kind == BFFT_BUFFER_WORK);
            if (here && piece->user && !choice->buffer)
                choice->buffer = piece->buffer + 1;
            bool chosen = here && choice->buffer == piece->buffer + 1;
            choice->mixed |= !chosen && !o.addend && !o.duplicate;
            if (round == 1 && here && (!piece->user || can_reach(piece, choice, callbacks))) {
                bfft_piece part = reach_piece(piece, &end->split->cells[cell]);
                BFFT_TRY(bfft_pieces_add(
                    l->b, side == BFFT_INPUT ? &l->link->loads[cell] : &l->reached[cell], &part));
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
    const bfft_problem *problem = b->problem;
    int domain = problem->places[o->from_place].domain;
    if (!bfft_is_local(b, o->from_place) || !bfft_is_local(b, o->to_place))
        return b->request->shares_memory && domain &&
               domain == problem->places[o->to_place].domain && !b->setup;
    return o->from_place == o->to_place ||
           (b->request->direct && !b->request->sends_all &&
            b->request->direct[(o->from_place - graph->first_place) * graph->place_count +
                               o->to_place - graph->first_place]);
}

bfft_status bfft_exchange_add_transfer(bfft_builder *b, bfft_tree_node *node,
                                       bfft_transfer transfer)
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

/* Puts a block at the end of a region of `place`. */
static bfft_status place_block(linker *l, bfft_piece *block, int64_t bytes, int place, int *region,
                               int64_t *offset)
{
    bfft_buffer_kind kind = bfft_is_local(l->b, place) ? BFFT_BUFFER_WORK : BFFT_BUFFER_PEER;
    BFFT_TRY(bfft_region_extend(l->b, kind, place, bytes, region, offset));
    block->place = place;
    block->buffer = *region;
    block->offset = *offset / bfft_stored_bytes(l->b->problem->transform.precision, block->format,
                                                l->link->shape->real);
    return BFFT_OK;
}

static bfft_status add_block(linker *l, const overlap *o, const bfft_box *box)
{
    bfft_builder *b = l->b;
    bfft_link *link = l->link;
    bool direct = stores_directly(b, o);
    regions *from =
        bfft_is_local(b, o->from_place) ? &l->regions[o->from_place - b->graph->first_place] : NULL;
    regions *to =
        bfft_is_local(b, o->to_place) ? &l->regions[o->to_place - b->graph->first_place] : NULL;
    bfft_piece block;

    bfft_shape shape = *link->shape;
    shape.format = o->from_place == o->to_place || b->setup ? BFFT_STORAGE_NATIVE
                                                            : b->problem->transform.exchange_format;
    int64_t bytes = bfft_piece_lay_out(b, &shape, box, o->to_place, link->next_line_dim, &block);
    bfft_transfer t = {o->from_place, o->to_place, -1, -1, 0, 0, direct ? 0 : bytes};

    if (to || direct) {
        int *region = !to ? &l->peer_region : direct ? &to->kept : &to->received;
        BFFT_TRY(place_block(l, &block, bytes, o->to_place, region, &t.to_offset));
        t.to_buffer = *region;
    }
    if (to && o->addend) {
        BFFT_TRY(add_ghost_block(l, &link->addends, o, &block));
    } else if (to) {
        BFFT_TRY(bfft_pieces_add(b, &link->to.blocks[o->to_cell], &block));
        BFFT_TRY(bfft_pieces_add(b, &link->loads[o->to_cell], &block));
    }
    if (from && !direct) {
        BFFT_TRY(place_block(l, &block, bytes, o->from_place, &from->sent, &t.from_offset));
        t.from_buffer = from->sent;
    }
    if (from)
        BFFT_TRY(o->duplicate ? add_ghost_block(l, &link->duplicates, o, &block)
                              : bfft_pieces_add(b, &link->from.blocks[o->from_cell], &block));
    if (o->from_place == o->to_place)
        return BFFT_OK;
    /* A direct store waits until the memory is released, and is followed by a signal. */
    if (direct)
        BFFT_TRY(bfft_exchange_add_transfer(
            b, &l->release, (bfft_transfer){o->to_place, o->from_place, t.to_buffer, -1, 0, 0, 0}));
    return bfft_exchange_add_transfer(b, &l->exchange, t);
}

/* Both ends of a block must cut it and lay it out alike. One box's layout shows the rules for that.
 */
static void note_link(bfft_builder *b, const bfft_link *link)
{
    const bfft_shape *shape = link->shape;
    bfft_piece sample;
    bfft_piece_lay_out(b, shape, &shape->box, link->to.split->cells[0].place, link->next_line_dim,
                       &sample);
    bfft_decision_note(b, sample.stride, shape->ndim);
    BFFT_DECISION_NOTE(b, link->chunk_count, link->uncut, link->next_line_dim, shape->real,
                       b->setup);
    bfft_split_note(b, link->from.split, shape->ndim);
    bfft_split_note(b, link->to.split, shape->ndim);
}

static bool has_ghosts(const bfft_split *split)
{
    for (int i = 0; i < split->count; i++)
        if (split->cells[i].role.ghost || split->cells[i].role.layer)
            return true;
    return false;
}

/* Whether every block stays within its cell, as all ranks can tell. */
static bool stays_in_cells(const bfft_link *link)
{
    if (!link->from.field && !link->to.field)
        return bfft_split_equal(link->from.split, link->to.split) && !has_ghosts(link->to.split) &&
               !has_ghosts(link->from.split);
    const bfft_split *stored = link->from.field ? link->from.split : link->to.split,
                     *staged = link->from.field ? link->to.split : link->from.split;
    int count = 0;
    for (const bfft_cell *part = stored->cells; part < stored->cells + stored->count; part++) {
        count += !part->role.ghost;
        if (count > staged->count)
            return false;
        const bfft_cell *cell = &staged->cells[count - 1];
        bfft_box bounds = part->role.ghost ? cell->box : part->box;
        bfft_box_enclose(&bounds, &part->box);
        if (part->place != cell->place || !bfft_box_equal(&bounds, &cell->box))
            return false;
    }
    return count == staged->count;
}

static bfft_status bundle_cells(linker *l)
{
    bfft_builder *b = l->b;
    bfft_link *link = l->link;
    const bfft_split *splits[] = {link->from.split, link->to.split};
    if (splits[0]->count < BFFT_CELLS_FOR_BUNDLING || splits[1]->count < BFFT_CELLS_FOR_BUNDLING ||
        bfft_split_equal(splits[0], splits[1]) || has_ghosts(splits[0]) || has_ghosts(splits[1]))
        return BFFT_OK;
    bfft_split *bundles;
    BFFT_POOL_NEW(b->scratch, bundles, BFFT_SIDE_COUNT);
    for (int side = 0; side < BFFT_SIDE_COUNT; side++) {
        /* With a cell for each place, as in most large jobs, there is nothing to join. */
        if (splits[side]->count <= b->active_count)
            return BFFT_OK;
        BFFT_TRY(bfft_split_bundle(b, splits[side], &bundles[side], &l->bundle_of[side]));
        if (splits[side]->count / bundles[side].count < BFFT_CELLS_FOR_BUNDLING)
            return BFFT_OK;
    }
    BFFT_POOL_NEW(b->scratch, link->loads, link->to.split->count);
    BFFT_POOL_NEW(b->scratch, l->link, 1);
    *l->link = *link;
    l->link->from = (bfft_link_end){.split = &bundles[BFFT_INPUT]};
    l->link->to = (bfft_link_end){.split = &bundles[BFFT_OUTPUT]};
    return BFFT_OK;
}

/* Gives each of the caller's cells its part of the open chunk. */
static bfft_status unbundle_blocks(const linker *l, bfft_link *link)
{
    for (int side = 0; side < BFFT_SIDE_COUNT; side++) {
        bfft_link_end *end = side == BFFT_INPUT ? &link->from : &link->to;
        const bfft_pieces *bundled = side == BFFT_INPUT ? l->link->from.blocks : l->link->to.blocks;
        BFFT_POOL_NEW(l->b->scratch, end->blocks, end->split->count);
        for (int i = 0; i < end->split->count; i++) {
            const bfft_box *box = &end->split->cells[i].box;
            BFFT_TRY(bfft_pieces_add_within(l->b, &end->blocks[i], &bundled[l->bundle_of[side][i]],
                                            box));
            if (side == BFFT_OUTPUT)
                BFFT_TRY(bfft_pieces_add_within(l->b, &link->loads[i], &end->blocks[i], box));
        }
    }
    return BFFT_OK;
}

bfft_status bfft_link_plan(bfft_builder *b, bfft_link *link)
{
    const bfft_problem *problem = b->problem;
    linker *l;
    BFFT_POOL_NEW(b->scratch, l, 1);
    *l = (linker){.b = b, .link = link};
    link->linker = l;
    l->between_ranks = problem->rank_count > 1 && !b->cell_depth && !stays_in_cells(link);
    link->chunk_count = l->between_ranks && !b->setup ? b->chunk_count : 1;
    b->graph->has_setup_exchanges |= l->between_ranks && b->setup;
    if (l->between_ranks)
        note_link(b, link);
    if (!b->cell_depth)
        BFFT_TRY(bfft_phases_open(b));

    BFFT_TRY(bundle_cells(l));
    link = l->link;
    BFFT_POOL_NEW(b->scratch, link->loads, link->to.split->count);
    BFFT_POOL_NEW(b->scratch, l->reached, link->from.split->count);
    BFFT_POOL_NEW(b->scratch, l->travels, link->from.split->count);
    BFFT_TRY(find_overlaps(l));
    if (link->from.field || link->to.field)
        BFFT_TRY(reach_field(l, link->from.field ? BFFT_INPUT : BFFT_OUTPUT));
    return BFFT_OK;
}

/* Chunks cut the slowest dimension that is long enough, or else the longest. */
static bfft_box cut_chunk(const linker *l, int cell, const bfft_box *box)
{
    const bfft_link *link = l->link;
    int count = link->chunk_count, dim = -1;
    for (int i = 0; i < BFFT_BOX_DIMS && count > 1 && l->travels[cell]; i++) {
        int d = link->shape->order[i];
        if (!(link->uncut & bfft_dim(d)) &&
            (dim < 0 || (bfft_box_extent(box, dim) < count &&
                         bfft_box_extent(box, d) > bfft_box_extent(box, dim))))
            dim = d;
    }
    if (dim < 0)
        return l->chunk == 0 ? *box : bfft_box_with_range(box, 0, 0, 0);
    bfft_grid grid = bfft_grid_choose(box, bfft_dim(dim), count, BFFT_GRID_BALANCE);
    return bfft_grid_part(&grid, box, l->chunk);
}

bfft_box bfft_link_chunk_of(const bfft_link *link, int cell, const bfft_box *box)
{
    const linker *l = link->linker;
    if (l->link == link)
        return cut_chunk(l, cell, box);
    int bundle = l->bundle_of[BFFT_INPUT][cell];
    bfft_box chunk = cut_chunk(l, bundle, &l->link->from.split->cells[bundle].box);
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        if (link->uncut & bfft_dim(d))
            chunk = bfft_box_with_range(&chunk, d, box->lower[d], box->upper[d]);
    return bfft_box_intersection(&chunk, box);
}

static bfft_tree_node start_exchange(linker *l, bool may_leave_rank)
{
    return (bfft_tree_node){
        .kind = BFFT_NODE_EXCHANGE,
        .place = -1,
        .exchange_id = l->between_ranks && may_leave_rank ? l->b->graph->exchange_id_count++ : -1,
        .chunk = l->chunk};
}

static bfft_status add_blocks(linker *l, int chunk)
{
    bfft_builder *b = l->b;
    bfft_link *link = l->link;
    const bfft_split *from = link->from.split;
    l->chunk = chunk;
    l->release = start_exchange(l, b->request->shares_memory);
    l->exchange = start_exchange(l, true);
    l->previous_regions = l->regions;
    BFFT_POOL_NEW(b->scratch, l->regions, b->graph->place_count);
    for (int i = 0; i < b->graph->place_count; i++)
        l->regions[i] = (regions){-1, -1, -1};
    BFFT_POOL_NEW(b->scratch, link->from.blocks, from->count);
    BFFT_POOL_NEW(b->scratch, link->to.blocks, link->to.split->count);

    for (int i = 0; i < from->count; i++) {
        if (l->reached[i].count) {
            bfft_box part = cut_chunk(l, i, &from->cells[i].box);
            BFFT_TRY(bfft_pieces_add_within(b, &link->from.blocks[i], &l->reached[i], &part));
        }
    }
    /* Each chunk fills only the part of these that its own blocks cover. */
    link->duplicates = (bfft_ghost_blocks){0};
    for (int i = 0; i < l->reached_ghosts.count; i++)
        BFFT_POOL_APPEND(b->scratch, link->duplicates.items, link->duplicates.count,
                         l->reached_ghosts.items[i]);
    for (int i = 0; i < l->overlap_count; i++) {
        const overlap *o = &l->overlaps[i];
        if (i == 0 || o->from_place != o[-1].from_place || o->to_place != o[-1].to_place)
            l->peer_region = -1;
        bfft_box part = cut_chunk(l, o->from_cell, &from->cells[o->from_cell].box);
        const bfft_box *to = &link->to.split->cells[o->to_cell].box;
        if (bfft_box_overlaps(&part, to)) {
            part = bfft_box_intersection(&part, to);
            BFFT_TRY(add_block(l, o, &part));
        }
    }
    return BFFT_OK;
}

bfft_status bfft_link_open_chunk(bfft_builder *b, bfft_link *link, int chunk)
{
    linker *l = link->linker;
    BFFT_TRY(add_blocks(l, chunk));
    if (l->link != link)
        BFFT_TRY(unbundle_blocks(l, link));
    return l->release.transfer_count ? bfft_node_add(b, &l->release, "release") : BFFT_OK;
}

bfft_status bfft_link_close_chunk(bfft_builder *b, bfft_link *link)
{
    const linker *l = link->linker;
    if (l->exchange.transfer_count == 0)
        return BFFT_OK;
    /* The chunk before travels while this one is computed, so they must not share memory. */
    for (int i = 0; l->previous_regions && i < b->graph->place_count; i++)
        if (l->previous_regions[i].sent >= 0)
            b->graph->buffers[l->previous_regions[i].sent].last_node = b->graph->node_count;
    return bfft_node_add(b, &l->exchange, "exchange");
}
