/* The plans of the functions that follow SciPy. */
#ifndef BFFT_PYTHON_CACHE_H
#define BFFT_PYTHON_CACHE_H

#include "core.h"

/* A transform of one whole array. It is compared as bytes, so it has no padding, and all that is
 * unused is 0. */
typedef struct bfft_python_problem {
    int64_t lengths[BFFT_MAX_DIMS];
    int64_t held[BFFT_MAX_DIMS];       /* the input's extents; the rest counts as 0 */
    int64_t strides[2][BFFT_MAX_DIMS]; /* of each side, in elements */
    double scale;
    bfft_kind kind;
    bfft_precision precision;
    bfft_axis axis_kind;
    int ndim;
    unsigned axes; /* a bit for each that is transformed */
    int halved;    /* in R2C and C2R */
    unsigned flags;
    int threads; /* 0 for the library's default */
    bfft_device device;
} bfft_python_problem;

/* The extent of a side that is not padded. */
static inline int64_t bfft_python_whole_extent(const bfft_python_problem *problem, bfft_side side,
                                               int axis)
{
    bool is_half = problem->kind == (side == BFFT_INPUT ? BFFT_C2R : BFFT_R2C);
    int64_t length = problem->lengths[axis];
    return is_half && axis == problem->halved ? length / 2 + 1 : length;
}

/* Finds or makes the plan, and executes it without the GIL. It raises if it returns false. */
bool bfft_python_solve(const bfft_python_problem *problem, void *in, void *out);

#endif
