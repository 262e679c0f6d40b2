/* Fields: the user's, and those in the library's memory. */
#include "plan/bricks.h"
#include "plan/builder.h"

#include <string.h>

bfft_status bfft_pieces_add(bfft_builder *b, bfft_pieces *pieces, const bfft_piece *piece)
{
    BFFT_POOL_APPEND(b->scratch, pieces->items, pieces->count, *piece);
    return BFFT_OK;
}

bfft_piece bfft_piece_clip(const bfft_piece *piece, const bfft_box *box)
{
    bfft_piece clipped = *piece;
    clipped.box = bfft_box_intersection(&piece->box, box);
    for (int d = 0; d < BFFT_BOX_DIMS; d++) {
        int64_t shift = clipped.box.lower[d] - piece->box.lower[d];
        clipped.offset += shift * piece->stride[d];
        clipped.index_at[d] += shift * piece->index_step[d];
    }
    return clipped;
}

bfft_status bfft_pieces_add_within(bfft_builder *b, bfft_pieces *pieces, const bfft_pieces *more,
                                   const bfft_box *box)
{
    for (int i = 0; i < more->count; i++) {
        if (bfft_box_overlaps(&more->items[i].box, box)) {
            bfft_piece clipped = bfft_piece_clip(&more->items[i], box);
            BFFT_TRY(bfft_pieces_add(b, pieces, &clipped));
        }
    }
    return BFFT_OK;
}

bfft_status bfft_pieces_add_range(bfft_builder *b, bfft_pieces *pieces, const bfft_piece *piece,
                                  int dim, int64_t lower, int64_t upper)
{
    bfft_piece whole = *piece;
    bfft_box range = bfft_box_with_range(&piece->box, dim, lower, upper);
    return bfft_pieces_add_within(b, pieces, &(bfft_pieces){1, &whole}, &range);
}

/* Rows start on cache lines, and no stride is a multiple of a large power of two, which would put
 * all the rows of a tile in the same few cache sets. Short rows are left alone: padding is sent. */
static int64_t pad_for_cache(int64_t stride, int64_t element_bytes)
{
    const int64_t line_bytes = 64;
    int64_t bytes = stride * element_bytes;
    if (bytes < 16 * line_bytes)
        return stride;
    bytes = bfft_round_up(bytes, line_bytes);
    if (bytes % (8 * line_bytes) == 0)
        bytes += line_bytes;
    return bytes / element_bytes;
}

int64_t bfft_piece_lay_out(const bfft_builder *b, const bfft_shape *shape, const bfft_box *box,
                           int place, int line_dim, bfft_piece *piece)
{
    bool on_cpu = b->problem->places[place].device.backend == BFFT_CPU;
    int64_t element_bytes = bfft_element_bytes(b->problem->transform.precision, shape->real);
    int fastest_first[BFFT_BOX_DIMS], count = 0;
    for (int i = BFFT_BOX_DIMS - 1; i >= 0; i--) {
        int dim = shape->order[i], at = count;
        if (bfft_box_extent(box, dim) == 1)
            continue;
        /* With the next line's dimension second, a CPU reads each plane of tiles in sequence. */
        for (; on_cpu && dim == line_dim && at > 1; at--)
            fastest_first[at] = fastest_first[at - 1];
        fastest_first[at] = dim;
        count++;
    }

    *piece = (bfft_piece){.box = *box,
                          .place = place,
                          .buffer = -1,
                          .re_factor = 1,
                          .im_factor = 1,
                          .writable = true};
    int64_t stride = 1;
    for (int i = 0; i < count; i++) {
        if (on_cpu)
            stride = pad_for_cache(stride, element_bytes);
        else if (count == 2 && stride >= 256) /* A GPU's tiles then start on sectors. */
            stride = bfft_round_up(stride, 128 / element_bytes);
        piece->stride[fastest_first[i]] = stride;
        stride *= bfft_box_extent(box, fastest_first[i]);
    }
    return bfft_round_up(stride * element_bytes, stride * element_bytes < 1024 ? 16 : 128);
}

bfft_status bfft_field_allocate(bfft_builder *b, const bfft_shape *shape, const bfft_split *split,
                                bfft_buffer_kind kind, int line_dim, bfft_field *field)
{
    int64_t element_bytes = bfft_element_bytes(b->problem->transform.precision, shape->real);
    int *regions;
    BFFT_POOL_NEW(b->scratch, regions, b->graph->place_count);
    memset(regions, -1, (size_t)b->graph->place_count * sizeof *regions);
    bfft_pieces pieces = {split->count, NULL};
    BFFT_POOL_NEW(b->scratch, pieces.items, split->count);
    for (int i = 0; i < split->count; i++) {
        const bfft_cell *cell = &split->cells[i];
        bfft_piece *piece = &pieces.items[i];
        int64_t bytes = bfft_piece_lay_out(b, shape, &cell->box, cell->place, line_dim, piece);
        if (!bfft_is_local(b, cell->place))
            continue;
        int *region = &regions[cell->place - b->graph->first_place];
        BFFT_TRY(bfft_region_extend(b, kind, cell->place, bytes, region, &piece->offset));
        piece->buffer = *region;
        piece->offset /= element_bytes;
    }
    *field = (bfft_field){*shape, pieces};
    return BFFT_OK;
}

/* The first brick that is more than a row tells best how the user stores the field. */
static void find_order(bfft_field *field)
{
    const bfft_piece *best = &field->pieces.items[0];
    int most = 0;
    for (int i = 0; i < field->pieces.count; i++) {
        int long_dims = 0;
        for (int d = 0; d < field->shape.ndim; d++)
            long_dims += bfft_box_extent(&field->pieces.items[i].box, d) > 1;
        if (long_dims > most) {
            best = &field->pieces.items[i];
            most = long_dims;
        }
    }
    bfft_box_order(&best->box, best->stride, field->shape.order);
}

bfft_status bfft_field_of_side(bfft_builder *b, bfft_side side, bfft_field *field)
{
    const bfft_transform *transform = &b->problem->transform;
    const bfft_brick_list *list = &b->problem->sides[side];
    *field = (bfft_field){.shape = {.ndim = transform->ndim,
                                    .box = bfft_transform_side_box(transform, side),
                                    .real = bfft_transform_side_is_real(transform, side)}};
    for (int axis = 0; axis < transform->ndim; axis++)
        field->shape.axis_of[axis] = axis;

    BFFT_POOL_NEW(b->scratch, field->pieces.items, list->count);
    for (int i = 0; i < list->count; i++) {
        const bfft_brick *brick = &list->items[i].brick;
        bfft_piece piece = {.box = bfft_brick_box(brick, transform->ndim),
                            .place = list->items[i].place,
                            .buffer = -1,
                            .re_factor = 1,
                            .im_factor = 1,
                            .user = true};
        if (bfft_box_is_empty(&piece.box))
            continue;
        if (bfft_is_local(b, piece.place))
            piece.buffer = bfft_graph_brick_buffer(b->graph, side, i - b->graph->first_brick[side]);
        for (int axis = 0; axis < transform->ndim; axis++) {
            piece.stride[axis] = bfft_box_extent(&piece.box, axis) > 1 ? brick->stride[axis] : 0;
            piece.index_at[axis] = brick->lower[axis];
            piece.index_step[axis] = 1;
        }
        field->pieces.items[field->pieces.count++] = piece;
    }
    find_order(field);
    return BFFT_OK;
}

bfft_status bfft_field_split(bfft_builder *b, const bfft_field *field, bfft_split *split)
{
    split->count = field->pieces.count;
    BFFT_POOL_NEW(b->scratch, split->cells, split->count);
    for (int i = 0; i < split->count; i++)
        split->cells[i] = (bfft_cell){field->pieces.items[i].box, field->pieces.items[i].place};
    return BFFT_OK;
}
