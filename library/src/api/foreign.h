/* Entry points for library/bindings alone. They are exported, but are no part of the API. */
#ifndef BFFT_API_FOREIGN_H
#define BFFT_API_FOREIGN_H

#include <brickfft/brickfft.h>

/* Sets the message, and returns `status`. */
BFFT_API bfft_status bfft_internal_fail(bfft_status status, const char *message);

/* A binding that finds its arguments wrong calls these in place of the collective call, so that the
 * other ranks fail too, with this thread's message. */
BFFT_API bfft_status bfft_internal_refuse_plan(const bfft_desc *desc, bfft_status status);
BFFT_API bfft_status bfft_internal_refuse_execution(bfft_plan *plan, bfft_status status);

/* Released bindings have this struct compiled in, so it must not grow. */
typedef struct bfft_side_facts {
    unsigned flags;                /* the plan's */
    int real_bytes, element_bytes; /* as stored */
} bfft_side_facts;

BFFT_API void bfft_internal_get_side(const bfft_plan *plan, bfft_side side, bfft_side_facts *facts);
/* For each of BFFT_MAX_DIMS axes, the ghosts at both ends together. */
BFFT_API void bfft_internal_count_ghosts(const bfft_plan *plan, bfft_side side, int64_t *counts);

/* Has the library's threads do items [first, end) of `count`, in any order. With `threads` at 0,
 * there are as many as a plan has by default. */
BFFT_API void bfft_internal_share_work(void (*function)(const void *context, int member,
                                                        int64_t first, int64_t end),
                                       const void *context, int64_t count, int threads);

/* Sets the index of a device whose back end is given. */
BFFT_API bfft_status bfft_internal_find_gpu(bfft_device *device, const void *pointer);

/* A GPU that is opened here is never closed. */
struct bfft_gpu;
BFFT_API bfft_status bfft_internal_open_gpu(struct bfft_gpu **gpu, bfft_device device);
/* The GPU is this thread's current one between these two. */
BFFT_API bfft_status bfft_internal_enter_gpu(const struct bfft_gpu *gpu, int *saved);
BFFT_API void bfft_internal_leave_gpu(const struct bfft_gpu *gpu, int saved);
/* The GPU must be current. */
BFFT_API bfft_status bfft_internal_wait_for_stream(const struct bfft_gpu *gpu, void *stream);

#endif
