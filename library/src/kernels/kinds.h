/* The kinds of transform along one line. All that is known of a kind is in one table, in kinds.c,
 * so nothing depends on the order of this list. */
#ifndef BFFT_KERNELS_KINDS_H
#define BFFT_KERNELS_KINDS_H

#include "problem/transform.h"

/* Lengths with no prime factor above this need only butterflies. The others are "rough". */
#define BFFT_MAX_PRIME_RADIX 31

typedef enum bfft_line_kind {
    BFFT_LINE_COPY,
    BFFT_LINE_FORWARD,
    BFFT_LINE_BACKWARD,
    BFFT_LINE_R2C,
    BFFT_LINE_C2R, /* ignores the imaginary parts at 0 and, if the length is even, at length / 2 */
    BFFT_LINE_DCT1,
    BFFT_LINE_DCT2,
    BFFT_LINE_DCT3,
    BFFT_LINE_DCT4,
    BFFT_LINE_DST1,
    BFFT_LINE_DST2,
    BFFT_LINE_DST3,
    BFFT_LINE_DST4,
    BFFT_LINE_COUPLED, /* it changes nothing, but must be whole for a meeting */
    BFFT_LINE_KIND_COUNT
} bfft_line_kind;

/* What one end of a line of length n holds. */
typedef enum bfft_line_values {
    BFFT_VALUES_ANY,     /* n numbers, which are real at one end if they are at the other */
    BFFT_VALUES_COMPLEX, /* n complex numbers */
    BFFT_VALUES_REAL,    /* n reals */
    BFFT_VALUES_HALF     /* the n / 2 + 1 complex numbers that stand for the spectrum of n reals */
} bfft_line_values;

typedef struct bfft_kind_facts {
    const char *name;
    bfft_axis axis;
    bfft_line_kind inverse;
    bfft_line_values takes, gives;
    bool backward; /* its exponent is positive */
    /* A line and then its inverse multiply by the logical length, multiple * (n + offset). */
    int multiple, offset;
    int trig_type; /* 1 to 4 for a cosine or sine transform, and otherwise 0 */
    bool sine;
} bfft_kind_facts;

extern const bfft_kind_facts bfft_line_kinds[BFFT_LINE_KIND_COUNT];

/* The transform of all lines along one dimension. */
typedef struct bfft_line {
    bfft_line_kind kind;
    int dim;
    int64_t length;
} bfft_line;

/* The line of an axis. Of a round trip, it is the line on the way to the middle. */
bfft_line bfft_transform_line(const bfft_transform *transform, int axis);

static inline const bfft_kind_facts *bfft_line_facts(const bfft_line *line)
{
    return &bfft_line_kinds[line->kind];
}

static inline bfft_line bfft_line_inverse(const bfft_line *line)
{
    bfft_line inverse = {bfft_line_facts(line)->inverse, line->dim, line->length};
    return inverse;
}

static inline int64_t bfft_line_logical_length(const bfft_line *line)
{
    return bfft_line_facts(line)->multiple * (line->length + bfft_line_facts(line)->offset);
}

static inline int64_t bfft_line_input_count(const bfft_line *line)
{
    return bfft_line_facts(line)->takes == BFFT_VALUES_HALF ? line->length / 2 + 1 : line->length;
}

static inline int64_t bfft_line_output_count(const bfft_line *line)
{
    return bfft_line_facts(line)->gives == BFFT_VALUES_HALF ? line->length / 2 + 1 : line->length;
}

static inline bool bfft_line_gives_reals(const bfft_line *line, bool from_reals)
{
    bfft_line_values gives = bfft_line_facts(line)->gives;
    return gives == BFFT_VALUES_REAL || (gives == BFFT_VALUES_ANY && from_reals);
}

/* Whether it is a DFT between reals and half a spectrum, in either direction. */
static inline bool bfft_line_is_real(const bfft_line *line)
{
    return bfft_line_facts(line)->takes == BFFT_VALUES_HALF ||
           bfft_line_facts(line)->gives == BFFT_VALUES_HALF;
}

/* Whether it is a cosine or a sine transform. */
static inline bool bfft_line_is_trig(const bfft_line *line)
{
    return bfft_line_facts(line)->trig_type > 0;
}

static inline bool bfft_line_is_backward(const bfft_line *line)
{
    return bfft_line_facts(line)->backward;
}

/* An even real line is "paired": its reals are taken two at a time as complex numbers. */
static inline int64_t bfft_line_complex_length(const bfft_line *line)
{
    return bfft_line_is_real(line) && line->length % 2 == 0 ? line->length / 2 : line->length;
}

static inline bool bfft_length_is_rough(int64_t length)
{
    /* Unrolled, the divisors are constants, and so no division is left. */
#pragma GCC unroll 32
    for (int64_t factor = 2; factor <= BFFT_MAX_PRIME_RADIX; factor++)
        while (length > 1 && length % factor == 0)
            length /= factor;
    return length > 1;
}

#endif
