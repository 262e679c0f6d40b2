/* A stage needs all its blocks at once, so two stages in a row hold two fields. A copy takes the
 * blocks as they come. With one into the output, the last stage can run from there.
 *
 * A real row of n has room for n / 2 of its modes. The one that is left gets work memory. */
#include "plan/lower/landing.h"

static bool has_room_for_modes(const bfft_builder *b, const bfft_piece *piece, int halved)
{
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        if (d == halved ? piece->stride[d] != 1 : piece->stride[d] % 2 != 0)
            return false;
    return bfft_rules_of(b, piece->place)->pairs_any_reals;
}

bool bfft_landing_is_possible(const bfft_builder *b, const bfft_stage *last,
                              const bfft_shape *shape, const bfft_field *output)
{
    const bfft_operand *operand = &b->problem->operands[BFFT_OUTPUT];
    int halved = bfft_transform_halved_axis(&b->problem->transform);
    if (last->spread || last->split.count != output->pieces.count || operand->callbacks ||
        operand->planar || operand->format != BFFT_STORAGE_NATIVE ||
        (shape->real && !output->shape.real) || operand->listing.lists ||
        bfft_transform_ghost_axes(&b->problem->transform, BFFT_OUTPUT))
        return false;
    for (const bfft_step *step = last->steps; step < last->steps + last->step_count; step++)
        if (step->windows[BFFT_INPUT].count || step->windows[BFFT_OUTPUT].count)
            return false;
    for (int i = 0; i < output->pieces.count; i++) {
        const bfft_piece *piece = &output->pieces.items[i];
        bfft_box box = piece->box;
        if (shape->real != output->shape.real) {
            if (!has_room_for_modes(b, piece, halved) ||
                bfft_box_extent(&box, halved) != output->shape.box.upper[halved])
                return false;
            box.upper[halved] = shape->box.upper[halved];
        }
        if (piece->place != last->split.cells[i].place ||
            !bfft_box_equal(&box, &last->split.cells[i].box))
            return false;
    }
    return true;
}

bfft_status bfft_landing_make(bfft_builder *b, const bfft_shape *shape, const bfft_field *output,
                              bfft_field *landing)
{
    int halved = bfft_transform_halved_axis(&b->problem->transform);
    bool holds_modes = shape->real != output->shape.real;
    bfft_split last_modes = {0};
    BFFT_POOL_NEW(b->scratch, last_modes.cells, output->pieces.count);
    bfft_pieces pieces = {0};
    for (int i = 0; i < output->pieces.count; i++) {
        bfft_piece piece = output->pieces.items[i];
        piece.user = piece.writable = false;
        piece.re_scale = piece.im_scale = 1;
        if (holds_modes) {
            int64_t room = piece.box.upper[halved] /= 2;
            for (int d = 0; d < BFFT_BOX_DIMS; d++)
                piece.stride[d] /= d == halved ? 1 : 2;
            last_modes.cells[last_modes.count++] =
                (bfft_cell){.box = bfft_box_with_range(&piece.box, halved, room, room + 1),
                            .place = piece.place};
        }
        BFFT_TRY(bfft_pieces_add(b, &pieces, &piece));
    }
    BFFT_TRY(bfft_field_allocate(b, shape, &last_modes, BFFT_BUFFER_WORK, -1, landing));
    BFFT_TRY(bfft_pieces_add_within(b, &pieces, &landing->pieces, &shape->box));
    landing->pieces = pieces;
    return BFFT_OK;
}
