/* Kernels do a complex cosine or sine line with one complex DFT, whose errors follow the larger of
 * the two parts. That is harmless where a DFT axis mixes the parts anyway. In any other transform,
 * the fields are seen as real, with a further dimension for the two parts. */
#include "plan/long/parts.h"

bool bfft_step_keeps_parts_apart(const bfft_builder *b, const bfft_step *step,
                                 const bfft_shape *shape)
{
    const bfft_transform *transform = &b->problem->transform;
    if (shape->real || !bfft_line_is_trig(&step->line) ||
        transform->multiplier == BFFT_MULTIPLIER_COMPLEX)
        return false;
    /* C2R comes last, and drops some imaginary parts, whatever they hold. */
    int last = transform->kind == BFFT_C2R ? bfft_transform_halved_axis(transform) : -1;
    for (int axis = 0; axis < transform->ndim; axis++)
        if (transform->axes[axis] == BFFT_AXIS_DFT && transform->lengths[axis] > 1 && axis != last)
            return false;
    return true;
}

/* All ranks get the same answer for a field that they plan together. */
static bool holds_pairs_of_reals(const bfft_builder *b, const bfft_field *field, bfft_side side)
{
    const bfft_operand *operand = &b->problem->operands[side];
    for (int i = 0; i < field->pieces.count; i++) {
        const bfft_piece *piece = &field->pieces.items[i];
        if (piece->format != BFFT_STORAGE_NATIVE || piece->imaginary ||
            piece->re_scale != piece->im_scale ||
            (piece->user && (operand->callbacks || operand->planar)))
            return false;
    }
    return true;
}

static bfft_status see_as_reals(bfft_builder *b, bfft_field *field)
{
    bfft_shape *shape = &field->shape;
    int part_dim = shape->ndim++;
    shape->real = true;
    shape->box.upper[part_dim] = 2;
    for (int i = 0, count = 0; i < BFFT_BOX_DIMS; i++)
        if (shape->order[i] != part_dim)
            shape->order[count++] = shape->order[i];
    shape->order[BFFT_BOX_DIMS - 1] = part_dim;

    bfft_pieces pairs = field->pieces;
    BFFT_POOL_NEW(b->scratch, field->pieces.items, pairs.count);
    for (int i = 0; i < pairs.count; i++) {
        bfft_piece *piece = &field->pieces.items[i];
        *piece = pairs.items[i];
        piece->offset *= 2;
        for (int d = 0; d < part_dim; d++)
            piece->stride[d] *= 2;
        piece->box.upper[part_dim] = 2;
        piece->stride[part_dim] = 1;
    }
    return BFFT_OK;
}

/* Within a cell the real lines go into a stage, since a kernel may well take them. */
static bfft_status make_real_task(bfft_builder *b, bfft_task *task)
{
    task->home.box.upper[task->source.shape.ndim] = 2;
    BFFT_TRY(see_as_reals(b, &task->source));
    BFFT_TRY(see_as_reals(b, &task->target));
    return task->has_home ? bfft_task_make_chain(b, task, task->steps, 1) : BFFT_OK;
}

bfft_status bfft_parts_expand(bfft_builder *b, const bfft_task *task, bfft_tasks *parts)
{
    static const bfft_step copy = {.scale = 1};
    bool copies_in = !holds_pairs_of_reals(b, &task->source, BFFT_INPUT);
    bool copies_out = !holds_pairs_of_reals(b, &task->target, BFFT_OUTPUT);
    bfft_field from = task->source, to = task->target;
    if (copies_in) {
        BFFT_TRY(bfft_field_allocate_like(b, &task->source, &from));
        BFFT_TRY(
            bfft_tasks_add_step(b, parts, task, BFFT_TASK_POINTWISE, &copy, &task->source, &from));
    }
    if (copies_out)
        BFFT_TRY(bfft_field_allocate_like(b, &task->target, &to));
    bfft_step step = {.line = task->steps[0].line, .scale = task->steps[0].scale};
    BFFT_TRY(bfft_tasks_add_step(b, parts, task, BFFT_TASK_LONG_LINE, &step, &from, &to));
    BFFT_TRY(make_real_task(b, &parts->items[parts->count - 1]));
    return copies_out
               ? bfft_tasks_add_step(b, parts, task, BFFT_TASK_POINTWISE, &copy, &to, &task->target)
               : BFFT_OK;
}
