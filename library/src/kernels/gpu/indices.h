/* The index arithmetic of a kernel's text, on the host. Choosing a layout and counting a kernel's
 * accesses both replay it. loops.c, shared.c and meeting.c write the same as text. */
#ifndef BFFT_KERNELS_GPU_INDICES_H
#define BFFT_KERNELS_GPU_INDICES_H

#include "kernels/gpu/schedule.h"

/* A position in a line of the tile, or in a meeting, an entry in a slot of a unit. */
typedef struct bfft_spot {
    int line, position, entry;
} bfft_spot;

/* The first input of item `number` of a round. Thread t takes the numbers t, t + threads, ... */
static inline bfft_spot bfft_round_item(const bfft_round *round, int number)
{
    return round->lines_first ? (bfft_spot){number % round->lines, number / round->lines, 0}
                              : (bfft_spot){number / round->items, number % round->items, 0};
}

/* The position of value q of item j, among the round's inputs or its outputs. */
static inline int bfft_round_position(const bfft_round *round, bool output, int j, int q)
{
    int span = output ? round->out_span : round->items;
    return j / span * span * round->width + j % span + q * span;
}

/* These two say which of the tile's units a line is in, and which of that unit's lines it is. */
static inline int bfft_line_unit(const bfft_schedule *s, int leg, int line)
{
    return s->problem.legs[leg].deep ? line % s->shape.units : line / s->problem.legs[leg].breadth;
}

static inline int bfft_line_in_unit(const bfft_schedule *s, int leg, int line)
{
    return s->problem.legs[leg].deep ? line / s->shape.units : line % s->problem.legs[leg].breadth;
}

/* A window has its first entries in place, and its tail at the end. These are the entries before
 * the tail, and the positions that are left out between the two. */
typedef struct bfft_window_gap {
    int head, gap;
} bfft_window_gap;

/* For the results of a plane's first leg, or the inputs of its second. */
bfft_window_gap bfft_plane_gap(const bfft_schedule *s, int leg);

/* The leg whose mirror a round applies. A plane's real lines are unpacked as the tile is turned. */
static inline const bfft_leg *bfft_mirrored_leg(const bfft_schedule *s, const bfft_round *round)
{
    return &s->problem.legs[round->turns && s->problem.legs[0].packed ? 0 : round->leg];
}

/* Where a round puts one of its results. */
bfft_spot bfft_spot_of_result(const bfft_schedule *s, const bfft_round *writer, bfft_spot spot);
/* Finds where the round before `reader` has put one of its inputs. A mirror or a mix has the terms
 * 0 and 1. It is false for padding. */
bool bfft_spot_find_source(const bfft_schedule *s, const bfft_round *reader, int term,
                           bfft_spot *spot);

static inline int bfft_layout_element(const bfft_shared_layout *layout, bfft_spot spot)
{
    if (layout->pad)
        spot.position += spot.position / layout->period * layout->pad;
    return spot.line * layout->line_pitch +
           (layout->line_period ? spot.line / layout->line_period : 0) +
           spot.position * layout->pitch + spot.entry;
}

#endif
