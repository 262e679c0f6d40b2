/* An allgather: each place sends its whole part of the result, the same bytes to everyone. */
#include "plan/lower/replicate.h"

#include "plan/emit.h"
#include "plan/lower/link.h"

/* Where one place's part of the source lies, or will arrive. */
typedef struct share {
    int buffer;
    int64_t offset, bytes;
} share;

/* Lists the source as `place` will have it, and fills in what it receives from each other place. */
static bfft_status gather_pieces(bfft_builder *b, const bfft_field *source, const share *sent,
                                 int place, share *received, bfft_field *gathered)
{
    int64_t element_bytes = bfft_shape_element_bytes(b, &source->shape);
    int region = -1;
    for (int owner = 0; owner < b->problem->place_count; owner++) {
        received[owner] = (share){-1, 0, 0};
        if (owner == place || sent[owner].bytes == 0)
            continue;
        BFFT_TRY(bfft_region_extend(b, BFFT_BUFFER_WORK, place, sent[owner].bytes, &region,
                                    &received[owner].offset));
        received[owner].buffer = region;
    }
    *gathered = (bfft_field){.shape = source->shape};
    for (int i = 0; i < source->pieces.count; i++) {
        bfft_piece piece = source->pieces.items[i];
        if (piece.place != place) {
            share *arrival = &received[piece.place];
            int64_t bytes = bfft_piece_lay_out(b, &source->shape, &source->pieces.items[i].box,
                                               piece.place, -1, &piece);
            piece.place = place;
            piece.buffer = region;
            piece.offset = (arrival->offset + arrival->bytes) / element_bytes;
            arrival->bytes += bytes;
        }
        BFFT_TRY(bfft_pieces_add(b, &gathered->pieces, &piece));
    }
    return BFFT_OK;
}

/* For each place: its share of the source, and whether it has a brick of the target. */
static void survey(const bfft_builder *b, const bfft_field *source, const bfft_field *target,
                   share *sent, bool *wants)
{
    for (int i = 0; i < source->pieces.count; i++) {
        const bfft_piece *piece = &source->pieces.items[i];
        bfft_piece unused;
        sent[piece->place].buffer = piece->buffer;
        sent[piece->place].bytes +=
            bfft_piece_lay_out(b, &source->shape, &piece->box, piece->place, -1, &unused);
    }
    for (int i = 0; i < target->pieces.count; i++)
        wants[target->pieces.items[i].place] = true;
}

bfft_status bfft_replicate_add(bfft_builder *b, const bfft_field *source, const bfft_field *target)
{
    bfft_graph *graph = b->graph;
    int places = b->problem->place_count, first = graph->first_place;
    share *sent, *received;
    bool *wants;
    bfft_field *gathered;
    BFFT_POOL_NEW(b->scratch, sent, places);
    BFFT_POOL_NEW(b->scratch, wants, places);
    BFFT_POOL_NEW(b->scratch, received, (int64_t)places * graph->place_count);
    BFFT_POOL_NEW(b->scratch, gathered, graph->place_count);
    survey(b, source, target, sent, wants);
    for (int i = 0; i < graph->place_count; i++)
        if (wants[first + i])
            BFFT_TRY(gather_pieces(b, source, sent, first + i, received + (int64_t)i * places,
                                   &gathered[i]));

    bfft_tree_node exchange = {
        .kind = BFFT_NODE_EXCHANGE, .place = -1, .exchange_id = graph->exchange_id_count++};
    for (int from = 0; from < places; from++) {
        bool sends = bfft_is_local(b, from);
        for (int to = sends ? 0 : first; to < (sends ? places : first + graph->place_count); to++) {
            if (to == from || !wants[to] || sent[from].bytes == 0)
                continue;
            share arrival = bfft_is_local(b, to) ? received[(int64_t)(to - first) * places + from]
                                                 : (share){-1, 0, 0};
            bfft_transfer t = {
                from, to, sent[from].buffer, arrival.buffer, 0, arrival.offset, sent[from].bytes};
            BFFT_TRY(bfft_exchange_add_transfer(b, &exchange, t));
        }
    }
    BFFT_TRY(bfft_phases_open(b));
    if (exchange.transfer_count)
        BFFT_TRY(bfft_node_add(b, &exchange, "allgather"));

    const bfft_step copy = bfft_copy_step();
    for (int i = 0; i < target->pieces.count; i++) {
        bfft_piece *piece = &target->pieces.items[i];
        if (bfft_is_local(b, piece->place))
            BFFT_TRY(bfft_passes_add(
                b, &copy, 1, &(bfft_cell){.box = piece->box, .place = piece->place},
                &gathered[piece->place - first], &(bfft_field){target->shape, {1, piece}}));
    }
    return BFFT_OK;
}
