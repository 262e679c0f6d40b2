/* What pass.h promises to the kernels, as assertions. A planner's bug then stops the tests where
 * the pass is made, and does not show as a wrong number far away. */
#include "base/assertions.h"
#include "kernels/pass.h"

static void validate_view(const bfft_pass *pass, bfft_side id)
{
    const bfft_view *view = &pass->views[id];
    BFFT_ASSERT(view->dim >= 0 && view->dim < pass->ndim);
    BFFT_ASSERT(view->segment_count > 0);
    int64_t end = 0;
    int imaginary = 0;
    for (const bfft_segment *s = view->segments; s < view->segments + view->segment_count; s++) {
        bool loads_only_zeros = id == BFFT_INPUT && view->segment_count == 1 && s->end == 0;
        BFFT_ASSERT(s->begin >= end && (s->end > s->begin || loads_only_zeros));
        BFFT_ASSERT(s->buffer >= 0);
        BFFT_ASSERT(!view->callbacks || s->buffer == view->segments[0].buffer);
        BFFT_ASSERT(!s->imaginary || (!view->real && (!imaginary || s->imaginary == imaginary)));
        imaginary = s->imaginary ? s->imaginary : imaginary;
        end = s->end;
    }
    BFFT_ASSERT(view->lookup.present || end <= bfft_pass_positions(pass, id));
    bool copies =
        bfft_pass_line_count(pass) == 1 && bfft_pass_first_line(pass)->kind == BFFT_LINE_COPY;
    BFFT_ASSERT(!view->adds || (copies && id == BFFT_OUTPUT && !view->callbacks));
    if (view->lookup.present)
        BFFT_ASSERT(id < BFFT_SIDE_COUNT && !copies && !bfft_pass_is_plane(pass) &&
                    (bfft_pass_is_pointwise(pass) || bfft_pass_line_count(pass) > 0) &&
                    bfft_pass_modulation(pass, id)->kind == BFFT_MODULATE_NONE);
}

static void validate_transform(const bfft_pass *pass, const bfft_op *op)
{
    const bfft_view *load = &pass->views[BFFT_INPUT], *store = &pass->views[BFFT_OUTPUT];
    BFFT_ASSERT(op->line.kind < BFFT_LINE_KIND_COUNT);
    BFFT_ASSERT(op->line.dim == (op == bfft_pass_transform(pass, 0) ? load : store)->dim);
    BFFT_ASSERT(op->line.length == pass->extent[op->line.dim]);
    BFFT_ASSERT(op->window.count == 0 || bfft_pass_is_plane(pass));
    if (op->line.kind == BFFT_LINE_COPY)
        BFFT_ASSERT(bfft_pass_line_count(pass) == 1 && load->real == store->real);
}

static void validate_modulation(const bfft_pass *pass, const bfft_op *op)
{
    BFFT_ASSERT(op->view < BFFT_SIDE_COUNT && op->modulation.kind != BFFT_MODULATE_NONE);
    BFFT_ASSERT(op == &pass->ops[op->view == BFFT_INPUT ? 0 : pass->op_count - 1]);
    if (bfft_pass_line_count(pass) == 2)
        BFFT_ASSERT(bfft_pass_is_plane(pass) && op->modulation.kind == BFFT_MODULATE_TWIDDLE);
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
        if (op->modulation.kind == BFFT_MODULATE_TWIDDLE)
            BFFT_ASSERT(op->modulation.period > 0 &&
                        op->modulation.weight[pass->views[side].dim] == 0);
}

static void validate_middle(const bfft_pass *pass, const bfft_op *op)
{
    BFFT_ASSERT(op == bfft_pass_middle(pass));
    BFFT_ASSERT(op->view >= BFFT_SIDE_COUNT && op->view < BFFT_OPERAND_COUNT);
    validate_view(pass, op->view);
    const bfft_view *view = &pass->views[op->view];
    BFFT_ASSERT(view->segment_count == 1 && view->segments[0].begin == 0 &&
                view->segments[0].end == bfft_pass_positions(pass, op->view));
    BFFT_ASSERT(!bfft_pass_is_plane(pass));
    if (bfft_pass_line_count(pass) > 0)
        BFFT_ASSERT(pass->op_count == 3 && op == &pass->ops[1] &&
                    op[1].line.kind == bfft_line_inverse(&op[-1].line).kind);
    if (op->kind != BFFT_OP_MEET)
        return;
    BFFT_ASSERT(op->line.kind == BFFT_LINE_COUPLED &&
                op->line.length == pass->extent[op->line.dim]);
    BFFT_ASSERT((op->line.dim == view->dim) == (pass->op_count == 1));
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
        BFFT_ASSERT(op->entries[side] >= 1 && op->entries[side] <= op->line.length);
}

void bfft_pass_validate(const bfft_pass *pass)
{
    BFFT_ASSERT(pass->ndim >= 1 && pass->ndim <= BFFT_PASS_MAX_DIMS);
    BFFT_ASSERT(pass->op_count >= 0 && pass->op_count <= BFFT_PASS_MAX_OPS);
    for (int d = 0; d < pass->ndim; d++)
        BFFT_ASSERT(pass->extent[d] >= 1);
    validate_view(pass, BFFT_INPUT);
    validate_view(pass, BFFT_OUTPUT);

    int lines = bfft_pass_line_count(pass);
    if (lines == 0)
        BFFT_ASSERT(!bfft_pass_is_plane(pass) &&
                    (bfft_pass_meeting(pass) || pass->extent[pass->views[BFFT_INPUT].dim] == 1));
    else
        BFFT_ASSERT(lines == (bfft_pass_is_plane(pass) || bfft_pass_middle(pass) ? 2 : 1));
    for (const bfft_op *op = pass->ops; op < pass->ops + pass->op_count; op++) {
        if (op->kind == BFFT_OP_TRANSFORM)
            validate_transform(pass, op);
        else if (op->kind == BFFT_OP_MODULATE)
            validate_modulation(pass, op);
        else
            validate_middle(pass, op);
    }
}
