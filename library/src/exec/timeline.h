/* Showing an execution as it runs, with no waits added: as times for the option timing=trace, and
 * as ranges for the vendors' profilers. */
#ifndef BFFT_EXEC_TIMELINE_H
#define BFFT_EXEC_TIMELINE_H

#include <brickfft/brickfft.h>
#include <stdbool.h>

struct bfft_executor;

typedef struct bfft_timeline {
    bool roctx;
    bfft_node_times *entries; /* NULL unless tracing */
    int count;
    int settled; /* entries before this one are complete */
} bfft_timeline;

/* Follows the set-up nodes, which are not traced. */
bfft_status bfft_timeline_prepare(struct bfft_executor *executor);
void bfft_timeline_enter(struct bfft_executor *executor, int node);
void bfft_timeline_leave(struct bfft_executor *executor);
/* Notes the exchanges that are no longer in flight. */
void bfft_timeline_settle(struct bfft_executor *executor);

/* Ranges nest, and belong to the calling thread. */
void bfft_range_push(const bfft_timeline *timeline, const char *name);
void bfft_range_pop(const bfft_timeline *timeline);

#endif
