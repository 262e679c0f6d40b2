/* Without a narrow exchange, the last step has the whole scale. */
#include "plan/scales.h"

static double total_scale(const bfft_transform *transform)
{
    double size = 1;
    for (int axis = 0; axis < transform->ndim; axis++) {
        bfft_line line = bfft_transform_line(transform, axis);
        if ((transform->flags & BFFT_NORMALIZE) &&
            (bfft_transformed_axes(transform) & bfft_dim(axis)))
            size *= (double)bfft_line_logical_length(&line);
    }
    return transform->scale / size;
}

/* A backward plan that normalises is given a spectrum that a forward one has made larger. */
static double input_growth(const bfft_problem *problem)
{
    const bfft_transform *transform = &problem->transform;
    bool backward =
        bfft_transform_is_backward(transform) && !bfft_transform_is_round_trip(transform);
    double growth = 1;
    for (int axis = 0; axis < transform->ndim && backward && (transform->flags & BFFT_NORMALIZE);
         axis++) {
        bfft_line line = bfft_transform_line(transform, axis);
        growth *= bfft_line_growth(problem, &line);
    }
    return growth;
}

static void scale_field(bfft_field *field, double scale)
{
    for (int i = 0; i < field->pieces.count; i++)
        field->pieces.items[i].re_scale = field->pieces.items[i].im_scale = scale;
}

/* What the steps leave out for the sake of a narrow exchange is made up before a multiplier, which
 * must see the true spectrum, and in the store to the output, which follows the last exchange. */
void bfft_scales_set(const bfft_problem *problem, bfft_route *route, bfft_field *source,
                     bfft_field *target)
{
    double owed = input_growth(problem), scale = total_scale(&problem->transform);
    scale_field(source, 1 / owed);
    for (bfft_stage *stage = route->stages; stage < route->stages + route->count; stage++) {
        for (bfft_step *step = stage->steps; step < stage->steps + stage->step_count; step++) {
            double growth = bfft_line_growth(problem, &step->line);
            if (bfft_step_is_round_trip(step)) {
                step->input_scale = owed;
                growth *= growth * owed;
                owed = 1;
            }
            step->scale = 1 / growth;
            owed *= growth;
        }
    }
    bfft_stage *last = &route->stages[route->count - 1];
    if (bfft_sends_half(problem))
        scale_field(target, scale * owed);
    else
        last->steps[last->step_count - 1].scale = scale;
}
