/* An operand is a field of the user's that an execution reads or writes: the input, the output, or
 * a round trip's multiplier. The public bfft_side numbers them. All that sets one apart from
 * another is in this table, so other code loops over operands without knowing which there are. */
#ifndef BFFT_PROBLEM_OPERAND_H
#define BFFT_PROBLEM_OPERAND_H

#include "problem/transform.h"

#define BFFT_OPERAND_COUNT 3
/* The first two operands are the sides. Their buffers are the arguments of bfft_execute, and those
 * of the others are set in a bfft_exec. */
#define BFFT_SIDE_COUNT 2

typedef struct bfft_placed_brick {
    bfft_brick brick;
    int place;
} bfft_placed_brick;

/* The bricks are in order of rank, and then of the rank's own numbering. */
typedef struct bfft_brick_list {
    int count;
    bfft_placed_brick *items;
} bfft_brick_list;

/* A stick is a line along the problem's stick axis that has a listed mode. A run is a part of one
 * whose modes are all in the same list. */
typedef struct bfft_run {
    int64_t stick; /* its other indices, as one number; see lists.h */
    int64_t begin, end;
    int64_t brick;
} bfft_run;

/* What is known of a side that has lists. */
typedef struct bfft_listing {
    /* One for each brick of all ranks, or NULL if the side has no lists. Only its own rank has the
     * indices of one. */
    bfft_list *lists;
    int64_t run_count;
    bfft_run *runs; /* of all ranks; once the problem is complete, by stick and then by position */
} bfft_listing;

typedef struct bfft_operand {
    const char *name;
    const char *switched_on_by; /* the flag or the call without which it has no callbacks */
    bool present;
    bool callbacks; /* an execution may bring them */
    bool written;   /* an execution may change its elements, as a result or as scratch */
    bool in_place;  /* it shares its buffers with the other side */
    bool real;      /* its buffers hold real numbers */
    bool planar;    /* its imaginary parts have buffers of their own */
    bfft_storage format;
    int64_t real_bytes, element_bytes; /* as stored */
    /* Those of all ranks, for a side. The bricks of other operands follow from the plan, so only
     * each rank's graph has them. */
    bfft_brick_list bricks;
    bfft_listing listing;
} bfft_operand;

/* Sets all but the bricks and the listing. */
void bfft_operands_describe(bfft_operand operands[BFFT_OPERAND_COUNT],
                            const bfft_transform *transform);

/* "load", "store" or "multiply". */
const char *bfft_callback_name(bfft_side operand);

#endif
