/* Finding elements of a view, and reaching them through callbacks or conversions. */
#ifndef BFFT_KERNELS_CPU_SPAN_H
#define BFFT_KERNELS_CPU_SPAN_H

#include "base/arithmetic.h"
#include "kernels/cpu/kernels.h"

#include <stddef.h>

/* A view, with what it takes to address it. */
typedef struct bfft_cpu_side {
    const bfft_view *view;
    const bfft_modulation *modulation;
    bfft_side role; /* which of the pass's views it is */
    bool store;
    int ndim;
    int line_dim;
    int64_t element_bytes; /* of a value */
    bfft_precision precision;
    bfft_isa isa;
} bfft_cpu_side;

/* The arguments of one run. */
typedef struct bfft_cpu_memory {
    void *const *buffers;
    bfft_cpu_callbacks callbacks;
    bool in_place;     /* the load has just fetched what the store needs */
    int64_t *unpolled; /* bytes handled since the last poll */
} bfft_cpu_memory;

/* A poll costs a system call at worst, and a socket's buffer lasts for about this much data. */
#define BFFT_CPU_POLL_BYTES (INT64_C(128) << 10)

/* Notes that `bytes` more have been handled. */
static inline void bfft_cpu_count_work(const bfft_cpu_memory *memory, int64_t bytes)
{
    if (memory->callbacks.poll && (*memory->unpolled += bytes) >= BFFT_CPU_POLL_BYTES) {
        *memory->unpolled = 0;
        memory->callbacks.poll(memory->callbacks.poll_user);
    }
}

static inline int64_t bfft_cpu_dot(const int64_t *a, const int64_t *b, int ndim)
{
    int64_t sum = 0;
    for (int d = 0; d < ndim; d++)
        sum += a[d] * b[d];
    return sum;
}

/* How far apart neighbours along a dimension are, for choosing among dimensions. Those that a
 * lookup tells apart may be anywhere. */
static inline int64_t bfft_cpu_view_stride(const bfft_view *view, int dim)
{
    bool looked_up = view->lookup.present && view->lookup.weight[dim] != 0 && dim != view->dim;
    return looked_up ? INT32_MAX : bfft_abs(view->segments[0].stride[dim]);
}

/* Along the line, `at` counts from the segment's first position. */
static inline char *bfft_cpu_address(const bfft_cpu_side *side, const bfft_cpu_memory *memory,
                                     const bfft_segment *segment, const int64_t *at)
{
    int64_t offset = segment->offset + bfft_cpu_dot(segment->stride, at, side->ndim);
    return (char *)memory->buffers[segment->buffer] +
           offset * bfft_segment_bytes(segment, side->precision, side->view->real);
}

static inline bool bfft_cpu_has_callback(const bfft_cpu_side *side, const bfft_cpu_memory *memory)
{
    const bfft_cpu_callback *callback = &memory->callbacks.views[side->role];
    return side->view->callbacks && (callback->fill || callback->take);
}

/* Runs of elements along one dimension, and a run for each step along another. */
typedef struct bfft_cpu_runs {
    int along, across;
    int64_t length, count;
    int64_t pitch;               /* in bytes, between the runs' dense values */
    bfft_cpu_prefetch *prefetch; /* may be NULL */
} bfft_cpu_runs;

/* Passes the runs from `at` on to the side's callback. */
void bfft_cpu_call_back(const bfft_cpu_side *side, const bfft_cpu_memory *memory,
                        const bfft_segment *segment, const int64_t *at, bfft_cpu_runs runs,
                        char *values);

/* The same for a side with no callback, whatever the segment's format. */
void bfft_cpu_convert_runs(const bfft_cpu_side *side, const bfft_cpu_memory *memory,
                           const bfft_segment *segment, const int64_t *at, bfft_cpu_runs runs,
                           char *values);

#endif
