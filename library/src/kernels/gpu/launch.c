/* Decides which passes can share a launch. They need the same text, so they may differ only in what
 * is an argument of the kernel. */
#include "kernels/gpu/launch.h"

#include "base/arithmetic.h"

#include <string.h>

/* A pass with this many times fewer units than the largest can do with a kernel that suits it ill.
 */
#define NEGLIGIBLE_SHARE 16

const bfft_pass *bfft_launch_largest(const bfft_launch *launch)
{
    const bfft_pass *largest = launch->passes[0];
    for (int i = 1; i < launch->count; i++)
        if (bfft_pass_unit_count(launch->passes[i]) > bfft_pass_unit_count(largest))
            largest = launch->passes[i];
    return largest;
}

/* An edge row takes the first place in a sector, and the largest pass starts just after it. */
bfft_unit_order bfft_unit_order_of(const bfft_launch *launch, const bfft_pass *pass, int tile_units)
{
    const bfft_pass *largest = bfft_launch_largest(launch);
    bfft_unit_order order = {.total = 1};
    order.count = bfft_pass_unit_dims(largest, order.dims);
    for (int i = 0; i < order.count; i++)
        order.extents[i] = pass->extent[order.dims[i]];
    const bfft_view *view = &pass->views[bfft_pass_leading_side(largest)];
    const bfft_segment *first = view->segments;
    if (launch->count > 1 && order.extents[0] >= (int64_t)NEGLIGIBLE_SHARE * tile_units &&
        first->stride[order.dims[0]] == 1) {
        order.lead = (first->offset - first->begin * first->stride[view->dim]) & (tile_units - 1);
        order.extents[0] = bfft_round_up(order.lead + order.extents[0], tile_units);
    }
    for (int i = 0; i < order.count; i++)
        order.total *= order.extents[i];
    return order;
}

bfft_launch bfft_launch_as_lines(const bfft_launch *launch, bfft_pass *first)
{
    bfft_launch lines = *launch;
    *first = bfft_pass_as_lines(launch->passes[0]);
    if (bfft_pass_line_count(first) == 0) {
        bfft_op meeting = first->ops[0], line = {.kind = BFFT_OP_TRANSFORM, .line = meeting.line};
        first->op_count = 0;
        bfft_pass_add_op(first, line);
        bfft_pass_add_op(first, meeting);
        bfft_pass_add_op(first, line);
    }
    lines.passes[0] = first;
    return lines;
}

/* The passes of a cell have the same transforms, but one that loads only zeros has no modulation.
 */
static bool have_same_text(const bfft_pass *a, const bfft_pass *b)
{
    for (bfft_side side = 0; side < BFFT_OPERAND_COUNT; side++) {
        const bfft_view *one = &a->views[side], *other = &b->views[side];
        if (one->callbacks != other->callbacks || one->lookup.present != other->lookup.present ||
            (one->callbacks && one->segments[0].buffer != other->segments[0].buffer) ||
            bfft_max(one->segment_count, other->segment_count) > BFFT_MAX_ARGUMENT_SEGMENTS)
            return false;
    }
    const bfft_op *one = bfft_pass_meeting(a), *other = bfft_pass_meeting(b);
    if (one && other && memcmp(one->entries, other->entries, sizeof one->entries) != 0)
        return false;
    return a->op_count == b->op_count;
}

/* This is an upper bound: each pass has room for the most segments that any has. */
static int count_words(const bfft_launch *launch)
{
    const bfft_pass *pass = launch->passes[0];
    int words = 64 + 5 * pass->ndim;
    for (bfft_side side = 0; side < BFFT_OPERAND_COUNT; side++) {
        int64_t segments = 0;
        for (int i = 0; i < launch->count; i++)
            segments = bfft_max(segments, launch->passes[i]->views[side].segment_count);
        words +=
            (int)segments * (8 + pass->ndim + (pass->views[side].callbacks ? 10 + pass->ndim : 0));
        words += pass->views[side].lookup.present ? 3 + pass->ndim : 0;
    }
    return words * launch->count;
}

static bool suits_all(const bfft_launch *launch)
{
    const bfft_pass *largest = bfft_launch_largest(launch);
    for (int i = 0; i < launch->count; i++) {
        const bfft_pass *pass = launch->passes[i];
        if (NEGLIGIBLE_SHARE * bfft_pass_unit_count(pass) <= bfft_pass_unit_count(largest))
            continue;
        for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
            if (bfft_view_is_strided(pass, side) != bfft_view_is_strided(largest, side))
                return false;
    }
    return count_words(launch) <= BFFT_MAX_WORDS;
}

/* Copies stay apart, since two that add may have a destination in common. */
int bfft_launch_count_joined(const bfft_pass *const *passes, int count)
{
    bfft_launch launch = {.count = 1, .passes = {passes[0]}};
    if (bfft_pass_line_count(passes[0]) == 0 ||
        bfft_pass_first_line(passes[0])->kind == BFFT_LINE_COPY)
        return 1;
    for (; launch.count < count && have_same_text(passes[0], passes[launch.count]); launch.count++)
        launch.passes[launch.count] = passes[launch.count];
    while (launch.count > 1 && !suits_all(&launch))
        launch.count--;
    return launch.count;
}
