/* Making fields from the user's bricks, and laying out others as the rules of their readers ask. */
#include "plan/field.h"

#include "problem/bricks.h"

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

bool bfft_pieces_span(const bfft_pieces *pieces, int dim, int64_t extent)
{
    for (int i = 0; i < pieces->count; i++)
        if (bfft_box_extent(&pieces->items[i].box, dim) != extent)
            return false;
    return true;
}

bool bfft_pieces_are_packed(const bfft_pieces *pieces)
{
    for (int i = 0; i < pieces->count; i++)
        if (pieces->items[i].packed.table)
            return true;
    return false;
}

void bfft_piece_reverse(bfft_piece *piece, int dim, int64_t sum)
{
    int64_t last = bfft_box_extent(&piece->box, dim) - 1;
    piece->offset += last * piece->stride[dim];
    piece->index_at[dim] += last * piece->index_step[dim];
    piece->stride[dim] = -piece->stride[dim];
    piece->index_step[dim] = -piece->index_step[dim];
    piece->box = bfft_box_with_range(&piece->box, dim, sum + 1 - piece->box.upper[dim],
                                     sum + 1 - piece->box.lower[dim]);
}

int bfft_piece_fastest_dim(const bfft_piece *piece)
{
    int order[BFFT_BOX_DIMS];
    bfft_box_order(&piece->box, piece->stride, order);
    return order[BFFT_BOX_DIMS - 1];
}

int64_t bfft_piece_depth(const bfft_piece *piece, int dim, int other_dim)
{
    int order[BFFT_BOX_DIMS];
    bfft_box_order(&piece->box, piece->stride, order);
    int64_t depth = 1;
    for (int i = BFFT_BOX_DIMS - 1; order[i] != dim && order[i] != other_dim; i--)
        depth *= bfft_box_extent(&piece->box, order[i]);
    return depth;
}

bool bfft_pieces_match_in_place(const bfft_piece *from, bool from_real, const bfft_piece *to,
                                bool to_real)
{
    int64_t from_size = from_real ? 1 : 2, to_size = to_real ? 1 : 2; /* in reals */
    bool same_form = from->format == to->format && !from->imaginary == !to->imaginary;
    if (!same_form || from->offset * from_size != to->offset * to_size)
        return false;
    /* A line may change its type in place if it is a dense row, and both sides nest. */
    int row = from_real == to_real ? -1 : bfft_piece_fastest_dim(from_real ? from : to);
    for (int d = 0; d < BFFT_BOX_DIMS; d++) {
        bool same = from->box.lower[d] == to->box.lower[d] &&
                    from->box.upper[d] == to->box.upper[d] &&
                    from->stride[d] * from_size == to->stride[d] * to_size;
        if (d == row ? from->stride[d] != 1 || to->stride[d] != 1 : !same)
            return false;
    }
    int culprit;
    return bfft_box_strides_nest(&from->box, from->stride, &culprit) &&
           bfft_box_strides_nest(&to->box, to->stride, &culprit);
}

/* Lists the dimensions that are longer than 1 in the shape's order, but with at most `most_faster`
 * before `line_dim`. Returns their count. */
static int order_for_reading(const bfft_shape *shape, const bfft_box *box, int most_faster,
                             int line_dim, int *fastest_first)
{
    int count = 0;
    for (int i = BFFT_BOX_DIMS - 1; i >= 0; i--) {
        int dim = shape->order[i], at = count;
        if (bfft_box_extent(box, dim) == 1)
            continue;
        for (; dim == line_dim && at > 0 && at > most_faster; at--)
            fastest_first[at] = fastest_first[at - 1];
        fastest_first[at] = dim;
        count++;
    }
    return count;
}

/* How many of the fastest dimensions that are longer than 1 it takes to make a row so long. */
static int count_row_dims(const bfft_shape *shape, const bfft_box *box, int64_t elements)
{
    int count = 0;
    int64_t row = 1;
    for (int i = BFFT_BOX_DIMS - 1; i >= 0 && row < elements; i--) {
        int64_t extent = bfft_box_extent(box, shape->order[i]);
        row *= extent;
        count += extent > 1;
    }
    return count;
}

int64_t bfft_piece_lay_out(const bfft_builder *b, const bfft_shape *shape, const bfft_box *box,
                           int place, int line_dim, bfft_piece *piece)
{
    const bfft_rules *rules = bfft_rules_of(b, place);
    int64_t element_bytes = bfft_shape_element_bytes(b, shape);
    int fastest_first[BFFT_BOX_DIMS];
    int most_faster =
        (int)bfft_max(rules->faster_than_line,
                      count_row_dims(shape, box, rules->least_row_bytes / element_bytes));
    int count = order_for_reading(shape, box, most_faster, line_dim, fastest_first);
    *piece = (bfft_piece){.box = *box,
                          .place = place,
                          .buffer = -1,
                          .re_scale = 1,
                          .im_scale = 1,
                          .format = shape->format,
                          .writable = shape->format == BFFT_STORAGE_NATIVE};
    int64_t stride = 1;
    for (int i = 0; i < count; i++) {
        stride = rules->pad_stride(stride, element_bytes, count);
        piece->stride[fastest_first[i]] = stride;
        stride *= bfft_box_extent(box, fastest_first[i]);
    }
    return bfft_round_up(stride * element_bytes, stride * element_bytes < 1024 ? 16 : 128);
}

bfft_status bfft_field_allocate(bfft_builder *b, const bfft_shape *shape, const bfft_split *split,
                                bfft_buffer_kind kind, int line_dim, bfft_field *field)
{
    int64_t element_bytes = bfft_shape_element_bytes(b, shape);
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

bfft_status bfft_field_allocate_like(bfft_builder *b, const bfft_field *model, bfft_field *field)
{
    bfft_shape shape = model->shape;
    bfft_split split;
    shape.real = false;
    BFFT_TRY(bfft_field_split(b, model, &split));
    return bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_WORK, -1, field);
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

static bfft_piece piece_of_brick(const bfft_placed_brick *placed, int ndim)
{
    const bfft_brick *brick = &placed->brick;
    bfft_piece piece = {.box = bfft_brick_box(brick, ndim),
                        .place = placed->place,
                        .buffer = -1,
                        .re_scale = 1,
                        .im_scale = 1,
                        .user = true};
    for (int axis = 0; axis < ndim; axis++) {
        piece.stride[axis] = bfft_box_extent(&piece.box, axis) > 1 ? brick->stride[axis] : 0;
        piece.index_at[axis] = brick->lower[axis];
        piece.index_step[axis] = 1;
    }
    return piece;
}

bfft_piece bfft_piece_of_side(const bfft_builder *b, bfft_side side, int index)
{
    const bfft_transform *transform = &b->problem->transform;
    const bfft_operand *operand = &b->problem->operands[side];
    const bfft_local_operand *local = &b->graph->operands[side];
    const bfft_placed_brick *item = &operand->bricks.items[index];
    bfft_placed_brick held = {bfft_brick_with_ghosts(transform, side, &item->brick), item->place};
    bfft_piece piece = piece_of_brick(&held, transform->ndim);
    piece.format = operand->format;
    if (bfft_is_local(b, piece.place)) {
        int brick = (int)(item - local->bricks);
        piece.buffer = local->first_buffer + brick;
        piece.imaginary = operand->planar ? local->first_imaginary + brick : 0;
    }
    bfft_box own = bfft_brick_box(&item->brick, transform->ndim);
    return bfft_transform_ghost_axes(transform, side) ? bfft_piece_clip(&piece, &own) : piece;
}

bfft_status bfft_field_of_side(bfft_builder *b, bfft_side side, bfft_field *field)
{
    const bfft_transform *transform = &b->problem->transform;
    const bfft_operand *operand = &b->problem->operands[side];
    const bfft_brick_list *list = &operand->bricks;
    *field = (bfft_field){.shape = {.ndim = transform->ndim,
                                    .box = bfft_transform_side_box(transform, side),
                                    .real = operand->real}};
    for (int axis = 0; axis < transform->ndim; axis++)
        field->shape.axis_of[axis] = axis;

    BFFT_POOL_NEW(b->scratch, field->pieces.items, list->count);
    for (int i = 0; i < list->count; i++) {
        bfft_piece piece = bfft_piece_of_side(b, side, i);
        if (!bfft_box_is_empty(&piece.box))
            field->pieces.items[field->pieces.count++] = piece;
    }
    find_order(field);
    return BFFT_OK;
}

static bfft_placed_brick middle_brick(const bfft_builder *b, const bfft_shape *shape,
                                      const bfft_cell *cell, int line_dim)
{
    const bfft_transform *transform = &b->problem->transform;
    bfft_brick brick = {.device = b->problem->places[cell->place].device};
    bfft_box stored = cell->box;
    for (int axis = 0; axis < shape->ndim; axis++) {
        bool shared =
            (transform->shared_axes & bfft_dim(axis)) || transform->axes[axis] == BFFT_AXIS_COUPLED;
        brick.lower[axis] = cell->box.lower[axis];
        brick.upper[axis] = cell->box.upper[axis];
        brick.stride[axis] = !shared;
        if (shared)
            stored = bfft_box_with_range(&stored, axis, 0, 1);
    }
    int order[BFFT_BOX_DIMS];
    /* The callback of a meeting goes along the field's own rows. */
    int most_faster = bfft_transform_coupled_axis(transform) >= 0
                          ? BFFT_BOX_DIMS
                          : bfft_rules_of(b, cell->place)->faster_than_middle_line;
    int count = order_for_reading(shape, &stored, most_faster, line_dim, order);
    for (int k = 1; k < count; k++)
        brick.stride[order[k]] =
            brick.stride[order[k - 1]] * bfft_box_extent(&cell->box, order[k - 1]);
    return (bfft_placed_brick){brick, cell->place};
}

bfft_status bfft_middle_field_add(bfft_builder *b, bfft_side operand, const bfft_shape *shape,
                                  const bfft_split *split, int line_dim, const bfft_field **added)
{
    bfft_local_operand *local = &b->graph->operands[operand];
    bfft_field *field;
    BFFT_POOL_NEW(b->scratch, field, 1);
    field->shape = *shape;
    field->shape.real = b->problem->operands[operand].real;
    field->pieces.count = split->count;
    BFFT_POOL_NEW(b->scratch, field->pieces.items, split->count);
    for (int i = 0; i < split->count; i++) {
        bfft_placed_brick placed = middle_brick(b, shape, &split->cells[i], line_dim);
        field->pieces.items[i] = piece_of_brick(&placed, shape->ndim);
        if (!bfft_is_local(b, placed.place))
            continue;
        field->pieces.items[i].buffer = b->graph->buffer_count + local->brick_count;
        BFFT_POOL_APPEND(b->kept, local->bricks, local->brick_count, placed);
    }
    bfft_split_note(b, split, shape->ndim);
    *added = field;
    return bfft_user_buffers_add(b, operand, false);
}

bfft_status bfft_field_split(bfft_builder *b, const bfft_field *field, bfft_split *split)
{
    split->count = field->pieces.count;
    BFFT_POOL_NEW(b->scratch, split->cells, split->count);
    for (int i = 0; i < split->count; i++)
        split->cells[i] = (bfft_cell){field->pieces.items[i].box, field->pieces.items[i].place,
                                      field->pieces.items[i].role};
    return BFFT_OK;
}
