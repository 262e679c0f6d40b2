/* Reading a pass's list of ops, and simplifying its index space. */
#include "kernels/pass.h"

#include "base/assertions.h"

#include <stddef.h>

void bfft_pass_add_op(bfft_pass *pass, bfft_op op)
{
    BFFT_ASSERT(pass->op_count < BFFT_PASS_MAX_OPS);
    pass->ops[pass->op_count++] = op;
}

int bfft_pass_line_count(const bfft_pass *pass)
{
    int count = 0;
    for (int i = 0; i < pass->op_count; i++)
        count += pass->ops[i].kind == BFFT_OP_TRANSFORM;
    return count;
}

const bfft_op *bfft_pass_transform(const bfft_pass *pass, int number)
{
    BFFT_ASSERT(number >= 0 && number < bfft_pass_line_count(pass));
    const bfft_op *op = pass->ops;
    while (op->kind != BFFT_OP_TRANSFORM || number-- > 0)
        op++;
    return op;
}

static bool is_middle(const bfft_op *op)
{
    return op->kind != BFFT_OP_TRANSFORM && op->kind != BFFT_OP_MODULATE;
}

const bfft_op *bfft_pass_middle(const bfft_pass *pass)
{
    for (int i = 0; i < pass->op_count; i++)
        if (is_middle(&pass->ops[i]))
            return &pass->ops[i];
    return NULL;
}

const bfft_op *bfft_pass_meeting(const bfft_pass *pass)
{
    const bfft_op *middle = bfft_pass_middle(pass);
    return middle && middle->kind == BFFT_OP_MEET ? middle : NULL;
}

bool bfft_pass_is_pointwise(const bfft_pass *pass)
{
    return bfft_pass_line_count(pass) == 0 && !bfft_pass_meeting(pass);
}

const bfft_modulation *bfft_pass_modulation(const bfft_pass *pass, bfft_side view)
{
    static const bfft_modulation none = {.kind = BFFT_MODULATE_NONE};
    for (int i = 0; i < pass->op_count; i++)
        if (pass->ops[i].kind == BFFT_OP_MODULATE && pass->ops[i].view == view)
            return &pass->ops[i].modulation;
    return &none;
}

int64_t bfft_pass_positions(const bfft_pass *pass, bfft_side view)
{
    if (bfft_pass_line_count(pass) == 0)
        return pass->extent[pass->views[view].dim];
    if (view == BFFT_INPUT)
        return bfft_line_input_count(bfft_pass_first_line(pass));
    return bfft_line_output_count(view == BFFT_OUTPUT ? bfft_pass_last_line(pass)
                                                      : bfft_pass_first_line(pass));
}

bfft_pass bfft_pass_as_lines(const bfft_pass *pass)
{
    bfft_pass lines = *pass;
    if (!bfft_pass_is_pointwise(pass))
        return lines;
    bfft_line point = {BFFT_LINE_FORWARD, pass->views[BFFT_INPUT].dim, 1};
    lines.op_count = pass->op_count > 0 && pass->ops[0].view == BFFT_INPUT;
    int next = lines.op_count;
    bfft_pass_add_op(&lines, (bfft_op){.kind = BFFT_OP_TRANSFORM, .line = point});
    for (; next < pass->op_count; next++) {
        bfft_pass_add_op(&lines, pass->ops[next]);
        if (is_middle(&pass->ops[next]))
            bfft_pass_add_op(
                &lines, (bfft_op){.kind = BFFT_OP_TRANSFORM, .line = bfft_line_inverse(&point)});
    }
    return lines;
}

static bool is_line_dim(const bfft_pass *pass, int dim)
{
    const bfft_op *meeting = bfft_pass_meeting(pass);
    return dim == pass->views[BFFT_INPUT].dim || dim == pass->views[BFFT_OUTPUT].dim ||
           (meeting && dim == meeting->line.dim);
}

static void remove_entry(int64_t *by_dim, int dim, int ndim)
{
    for (int d = dim; d < ndim; d++)
        by_dim[d] = d + 1 < ndim ? by_dim[d + 1] : 0;
}

static void remove_dim(bfft_pass *pass, int dim)
{
    int ndim = pass->ndim--;
    remove_entry(pass->extent, dim, ndim);
    for (bfft_view *view = pass->views; view < pass->views + BFFT_OPERAND_COUNT; view++) {
        view->dim -= view->dim > dim;
        remove_entry(view->lookup.weight, dim, ndim);
        for (int d = dim; d < ndim; d++)
            view->axis_of[d] = d + 1 < ndim ? view->axis_of[d + 1] : 0;
        for (int i = 0; i < view->segment_count; i++) {
            remove_entry(view->segments[i].stride, dim, ndim);
            remove_entry(view->segments[i].index_step, dim, ndim);
        }
    }
    for (bfft_op *op = pass->ops; op < pass->ops + pass->op_count; op++) {
        op->line.dim -= op->line.dim > dim;
        remove_entry(op->modulation.weight, dim, ndim);
    }
}

bool bfft_pass_dims_adjoin(const bfft_pass *pass, int inner, int outer)
{
    int64_t extent = pass->extent[inner];
    for (const bfft_view *view = pass->views; view < pass->views + BFFT_OPERAND_COUNT; view++)
        for (int i = 0; i < view->segment_count; i++)
            if (view->callbacks ||
                view->lookup.weight[outer] != view->lookup.weight[inner] * extent ||
                view->segments[i].stride[outer] != view->segments[i].stride[inner] * extent)
                return false;
    for (const bfft_op *op = pass->ops; op < pass->ops + pass->op_count; op++)
        if (op->modulation.weight[outer] != op->modulation.weight[inner] * extent)
            return false;
    return true;
}

static bool merge_dims(bfft_pass *const *passes, int count, int inner, int outer)
{
    if (inner == outer || is_line_dim(passes[0], inner) || is_line_dim(passes[0], outer))
        return false;
    for (int i = 0; i < count; i++)
        if (!bfft_pass_dims_adjoin(passes[i], inner, outer))
            return false;
    for (int i = 0; i < count; i++) {
        passes[i]->extent[inner] *= passes[i]->extent[outer];
        remove_dim(passes[i], outer);
    }
    return true;
}

static bool merge_one(bfft_pass *const *passes, int count)
{
    for (int outer = 0; outer < passes[0]->ndim; outer++)
        for (int inner = 0; inner < passes[0]->ndim; inner++)
            if (merge_dims(passes, count, inner, outer))
                return true;
    return false;
}

void bfft_passes_simplify(bfft_pass *const *passes, int count)
{
    for (int d = passes[0]->ndim - 1; d >= 0; d--) {
        bool needed = is_line_dim(passes[0], d);
        for (int i = 0; i < count; i++)
            needed |= passes[i]->extent[d] > 1;
        for (int i = 0; i < count && !needed; i++)
            remove_dim(passes[i], d);
    }
    while (merge_one(passes, count))
        ;
}

int64_t bfft_pass_view_lines(const bfft_pass *pass, bfft_side view)
{
    const bfft_op *meeting = bfft_pass_meeting(pass);
    int64_t count = 1;
    for (int d = 0; d < pass->ndim; d++) {
        if (d == pass->views[view].dim || pass->views[view].lookup.weight[d])
            continue;
        bool coupled = meeting && d == meeting->line.dim;
        count *= !coupled ? pass->extent[d] : view < BFFT_SIDE_COUNT ? meeting->entries[view] : 1;
    }
    if (!bfft_pass_is_plane(pass))
        return count;
    /* The other line of a plane may have a window, or half a spectrum. */
    const bfft_op *other = bfft_pass_transform(pass, view == BFFT_INPUT);
    return count / other->line.length *
           (other->window.count  ? other->window.count
            : view == BFFT_INPUT ? bfft_line_input_count(&other->line)
                                 : bfft_line_output_count(&other->line));
}

int64_t bfft_pass_view_bytes(const bfft_pass *pass, bfft_side role)
{
    const bfft_view *view = &pass->views[role];
    int64_t count = 0;
    for (int s = 0; s < view->segment_count; s++)
        count += view->segments[s].end - view->segments[s].begin;
    return count ? count * bfft_pass_view_lines(pass, role) *
                       bfft_segment_bytes(view->segments, pass->precision, view->real)
                 : 0;
}
