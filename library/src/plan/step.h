/* A step transforms all lines along one dimension of a field. A stage is a run of steps on one
 * split, with no exchange between them. */
#ifndef BFFT_PLAN_STEP_H
#define BFFT_PLAN_STEP_H

#include "plan/field.h"

/* A modulation in the field's coordinates. A chirp is a table that is made for each pass. It holds
 * exp(-pi i x^2 / period), or its conjugate. If it is `linear`, x is not squared. */
typedef struct bfft_step_modulation {
    bfft_modulation modulation;
    bool chirp, conjugate, linear;
} bfft_step_modulation;

/* On the side of a step that is nearer to lists of modes, the field has only the elements that
 * lead to one. Those of all the step's lines then lie side by side along its dimension. */
typedef struct bfft_packing {
    int64_t extent; /* of that dimension, on that side */
    /* On the other side the lines are counted along this dimension, which has the extent 1 on the
     * packed one. It is -1 if there is just one line for each entry of the other dimensions. */
    int line_dim;
    int64_t line_count;
    const bfft_table *table;
} bfft_packing;

/* The arrays of two are for the step's inputs and its results. */
typedef struct bfft_step {
    bfft_line line;
    bfft_step_modulation modulations[2];
    double scale;
    bool unfactored;        /* it was chosen to fit in a kernel, and must stay as it is */
    bool leads_plane;       /* it was chosen to share a pass with the next step */
    bfft_window windows[2]; /* outside the step, the field has only these entries */
    const bfft_packing *packings[2];
    /* With an op here, the step is the centre of a round trip: the line, that op, and the inverse
     * line. A meeting starts as a step of its own, along the coupled dimension. Its stage may then
     * fuse it with the steps on either side. */
    bfft_op_kind middle;
    bfft_line coupled;            /* of a meeting */
    int64_t entries[2];           /* that the field has along that line */
    const bfft_field *multiplier; /* the user's, or a table; a piece holds whole lines */
    double input_scale;           /* 0 for none */
} bfft_step;

typedef struct bfft_stage {
    bfft_split split; /* of the field as it enters */
    /* There are too few lines to go round, so the stage's one step spreads each over the active
     * places. */
    bool spread;
    bool rests_as_target; /* between its steps, the data is in the order of the target */
    int step_count;
    bfft_step steps[2 * BFFT_MAX_DIMS];
} bfft_stage;

static inline bfft_step bfft_copy_step(void)
{
    return (bfft_step){.line = {.kind = BFFT_LINE_COPY}, .scale = 1};
}

static inline bool bfft_step_is_round_trip(const bfft_step *step)
{
    return step->middle != BFFT_OP_NONE;
}

static inline double bfft_step_input_scale(const bfft_step *step)
{
    return step->input_scale != 0 ? step->input_scale : 1;
}

/* How many positions the step's lines have, before it or after it. */
static inline int64_t bfft_step_positions(const bfft_step *step, bfft_side side)
{
    return side == BFFT_OUTPUT && !bfft_step_is_round_trip(step)
               ? bfft_line_output_count(&step->line)
               : bfft_line_input_count(&step->line);
}

/* How many of those positions the field has. */
static inline int64_t bfft_step_extent(const bfft_step *step, bfft_side side)
{
    if (step->packings[side])
        return step->packings[side]->extent;
    return step->windows[side].count ? step->windows[side].count : bfft_step_positions(step, side);
}

/* Whether the step finds that side, which is `field`, through a lookup. */
static inline bool bfft_step_is_packed(const bfft_step *step, bfft_side side,
                                       const bfft_field *field)
{
    return step->packings[side] || bfft_pieces_are_packed(&field->pieces);
}

/* A step's source or target as its line sees it: the entries of a window or a packing
 * are at their positions, and the input is scaled. */
bfft_status bfft_step_view(bfft_builder *b, const bfft_step *step, bfft_side side,
                           const bfft_field *field, bfft_field *seen);
/* The step of an axis between two operands, one of which may be the middle of a round trip. */
bfft_step bfft_axis_step(const bfft_transform *transform, bfft_side start, bfft_side end, int axis);
/* The step along the coupled axis, which the transform must have. */
bfft_step bfft_meeting_step(const bfft_transform *transform);
/* The dimensions that a cell must span for these steps. */
bfft_dims bfft_steps_dims(const bfft_step *steps, int count);
/* All positions of a step's lines on one side, in a cell that it takes as `box`. */
bfft_box bfft_box_of_lines(const bfft_box *box, const bfft_step *step, bfft_side side);
/* What a step makes of a cell's box. */
bfft_box bfft_box_after(const bfft_box *box, const bfft_step *step);
/* The shape of what a step makes of a field. */
bfft_shape bfft_shape_after(const bfft_shape *shape, const bfft_step *step);
bfft_shape bfft_shape_after_stages(bfft_shape shape, const bfft_stage *stages, int count);
/* The split of the field as it leaves a stage. */
bfft_status bfft_stage_exit_split(bfft_builder *b, const bfft_stage *stage, bfft_split *split);
/* Whether a box has too few of these lines to give each active place its share. */
bool bfft_line_must_spread(const bfft_builder *b, const bfft_box *box, const bfft_line *line);

static inline bool bfft_sends_half(const bfft_problem *problem)
{
    return problem->transform.exchange_format == BFFT_STORAGE_F16 && problem->place_count > 1;
}

/* Half precision has little range, so what travels in it is kept about as large as the input. This
 * is the power of two by which a line's results are divided to that end. In other plans it is 1. */
double bfft_line_growth(const bfft_problem *problem, const bfft_line *line);

#endif
