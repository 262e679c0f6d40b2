/* A random problem, and a random way to run it, that follow from a seed. */
#ifndef CHECK_SCENARIO_H
#define CHECK_SCENARIO_H

#include "support/field.h"

enum { MOST_AXES = 4, MOST_BRICKS = 4, MOST_DEVICES = 4 };

typedef struct scenario {
    uint64_t seed;
    bfft_kind kind;
    bfft_precision precision;
    int ndim;
    int64_t lengths[MOST_AXES];
    bool is_batch[MOST_AXES];
    double scale;
    unsigned flags;

    int device_count;
    bfft_device devices[MOST_DEVICES];
    const char *peer, *passes; /* the options */
    /* By side. A side with no bricks has its layout made by the library. */
    int brick_count[2];
    bfft_brick bricks[2][MOST_BRICKS];
    bfft_layout layouts[2];

    bool misaligned;   /* buffers start an odd number of elements into their allocations */
    bool streams;      /* each GPU gets a stream */
    bool graph;        /* the execution is captured, and the graph launched */
    bool host_pointer; /* host memory for a GPU brick is tried first, and must be refused */
} scenario;

/* The problem has at most `most_points` elements. */
scenario scenario_create(uint64_t seed, bfft_backend backend, int64_t most_points);
/* The whole side, dense. */
bfft_brick scenario_whole_side(const scenario *s, bfft_side side);

/* What the GPU plan and the reference share: kind, lengths, axes and scale. */
bool scenario_describe_transform(bfft_desc **desc, const scenario *s, bfft_precision precision);

typedef struct scenario_text {
    char text[2048];
} scenario_text;

scenario_text scenario_print(const scenario *s);

#endif
