/* A cube of 256 points a side has no plane that fits in a GPU's block. But its middle axis is 64
 * times 4, and both 256 x 64 and 4 x 256 fit, the second with its neighbours beside it. */
#include "plan/lower/shared_axis.h"

#include "plan/long/factor.h"

#include <inttypes.h>

/* Planes that lie side by side should go together until their rows are this wide. */
#define ROW_BYTES 128

/* The bytes that a tile of such planes should have, or INT64_MAX if no kernel takes them. */
static int64_t weigh_plane(const bfft_builder *b, bfft_line first, bfft_line second,
                           const bfft_piece *piece, int place)
{
    int64_t element_bytes = bfft_element_bytes(b->problem->transform.precision, false);
    bfft_plane_query query = {first, second,
                              bfft_line_output_count(&first) * bfft_line_input_count(&second) *
                                  element_bytes,
                              bfft_piece_depth(piece, first.dim, second.dim)};
    return bfft_rules_of(b, place)->takes_plane(bfft_limits_of(b, place), &query)
               ? query.bytes * bfft_min(query.depth, ROW_BYTES / element_bytes)
               : INT64_MAX;
}

/* The best factors make the larger of the two tiles the smallest. */
int64_t bfft_shared_axis_factor(const bfft_builder *b, const bfft_step *steps,
                                const bfft_piece *piece, int place)
{
    const bfft_line *middle = &steps[1].line;
    int64_t n = middle->length, best = 0, least_bytes = INT64_MAX;
    if (bfft_line_is_real(middle) || bfft_line_is_trig(middle) ||
        steps[1].windows[BFFT_INPUT].count || steps[1].windows[BFFT_OUTPUT].count ||
        middle->dim == bfft_piece_fastest_dim(piece) ||
        weigh_plane(b, *middle, steps[2].line, piece, place) < INT64_MAX)
        return 0;
    for (int64_t divisor = 2; divisor * divisor <= n; divisor++) {
        for (int way = 0; way < 2 && n % divisor == 0; way++) {
            bfft_line before = *middle, after = *middle;
            before.length = way ? n / divisor : divisor;
            after.length = n / before.length;
            int64_t bytes = bfft_max(weigh_plane(b, steps[0].line, before, piece, place),
                                     weigh_plane(b, after, steps[2].line, piece, place));
            if (bytes < least_bytes) {
                best = bfft_line_is_backward(middle) ? after.length : before.length;
                least_bytes = bytes;
            }
        }
    }
    return best;
}

bfft_status bfft_shared_axis_make(bfft_builder *b, const bfft_step *steps, int64_t n1,
                                  bfft_task *task)
{
    const bfft_line *middle = &steps[1].line;
    BFFT_TRY(bfft_choice_add(
        b, "axis %d: %" PRId64 " = %" PRId64 " x %" PRId64 ", to share it between two passes",
        task->source.shape.axis_of[middle->dim], middle->length, n1, middle->length / n1));
    bfft_task *line;
    BFFT_POOL_NEW(b->scratch, line, 1);
    *line = *task;
    line->steps[0] = steps[1];
    BFFT_TRY(bfft_factor_make_chain(b, line, n1, task));

    bfft_stage *stage;
    BFFT_POOL_NEW(b->scratch, stage, 1);
    *stage = *task->stages;
    stage->steps[3] = steps[2];
    stage->steps[2] = stage->steps[1];
    stage->steps[1] = stage->steps[0];
    stage->steps[0] = steps[0];
    stage->steps[0].leads_plane = stage->steps[2].leads_plane = true;
    stage->step_count = 4;
    task->stages = stage;
    return BFFT_OK;
}
