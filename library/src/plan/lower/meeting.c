/* A fused meeting holds a whole line for each entry of the coupled axis at once, so the rules say
 * whether it fits. */
#include "plan/lower/meeting.h"

#include "plan/long/parts.h"

#include <inttypes.h>

static bool takes_meeting(const bfft_builder *b, int place, const bfft_step *meeting, bool real,
                          const bfft_line_query *around)
{
    bfft_meeting_query query = {meeting->coupled,
                                bfft_element_bytes(b->problem->transform.precision, real), around};
    return bfft_rules_of(b, place)->takes_meeting(bfft_limits_of(b, place), &query);
}

bool bfft_meeting_fits(const bfft_builder *b, const bfft_cell *cell, const bfft_shape *shape,
                       const bfft_step *steps, int count)
{
    if (count < 3 || steps[1].middle != BFFT_OP_MEET || steps[2].line.kind == BFFT_LINE_COPY ||
        steps[2].line.dim != steps[0].line.dim || bfft_step_keeps_parts_apart(b, steps, shape))
        return false;
    bfft_line_query around = {.line = steps[0].line,
                              .real = shape->real,
                              .round_trip = true,
                              .lines =
                                  bfft_box_volume_without(&cell->box, bfft_steps_dims(steps, 2))};
    return bfft_rules_of(b, cell->place)->takes_line(bfft_limits_of(b, cell->place), &around) &&
           takes_meeting(b, cell->place, &steps[1],
                         bfft_line_gives_reals(&around.line, shape->real), &around);
}

bfft_step bfft_meeting_fuse(const bfft_step *steps)
{
    bfft_step fused = steps[1];
    fused.line = steps[0].line;
    fused.windows[BFFT_INPUT] = steps[0].windows[BFFT_INPUT];
    fused.windows[BFFT_OUTPUT] = steps[2].windows[BFFT_OUTPUT];
    fused.packings[BFFT_INPUT] = steps[0].packings[BFFT_INPUT];
    fused.packings[BFFT_OUTPUT] = steps[2].packings[BFFT_OUTPUT];
    fused.input_scale = steps[0].scale * bfft_step_input_scale(&steps[1]);
    fused.scale = steps[1].scale * steps[2].scale;
    return fused;
}

bool bfft_meeting_is_cut(const bfft_stage *stage, int end)
{
    return end > 0 && end < stage->step_count &&
           (stage->steps[end - 1].middle == BFFT_OP_MEET ||
            stage->steps[end].middle == BFFT_OP_MEET);
}

bfft_status bfft_meeting_check_alone(bfft_builder *b, const bfft_cell *cell,
                                     const bfft_shape *shape, const bfft_step *meeting)
{
    int axis = shape->axis_of[meeting->coupled.dim];
    if (!takes_meeting(b, cell->place, meeting, shape->real, NULL))
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "the coupled axis %d has %" PRId64
                         " entries, which is more than one kernel on %s can hold",
                         axis, meeting->coupled.length, b->problem->places[cell->place].name.text);
    return bfft_choice_add(b, "the middle goes through memory, in a pass of its own along axis %d",
                           axis);
}
