/* Padding in shared memory is chosen by counting the bank conflicts of each candidate. */
#include "base/arithmetic.h"
#include "kernels/gpu/schedule.h"

#include <limits.h>

/* All banks together serve this much at once. */
#define ROW_BYTES 128
/* The pattern repeats, so the first threads are a fair sample. */
#define SAMPLE_THREADS 256

typedef struct access {
    int count;
    int line[SAMPLE_THREADS], position[SAMPLE_THREADS];
} access;

static access sample_access(const bfft_schedule *schedule, const bfft_round *round, bool writing)
{
    int lines = schedule->shape.lines;
    access a = {.count = (int)bfft_min(bfft_min(SAMPLE_THREADS, schedule->shape.threads),
                                       (int64_t)lines * round->items)};
    for (int t = 0; t < a.count; t++) {
        int j = round->lines_first ? t / lines : t % round->items;
        a.line[t] = round->lines_first ? t % lines : t / round->items;
        a.position[t] =
            writing ? j / round->out_span * round->out_span * round->width + j % round->out_span
                    : j;
    }
    return a;
}

/* `slots` threads are served together, unless their elements share banks. */
static int count_extra_turns(const access *a, const bfft_shared_layout *layout, int slots)
{
    int extra = 0;
    for (int first = 0; first < a->count; first += slots) {
        int uses[ROW_BYTES / 4] = {0}, most = 0;
        for (int t = first; t < first + slots && t < a->count; t++) {
            int padded = a->position[t] + a->position[t] / layout->period * layout->pad;
            int *slot =
                &uses[(a->line[t] * layout->line_pitch + padded * layout->pitch) & (slots - 1)];
            most = (int)bfft_max(most, ++*slot);
        }
        extra += most - 1;
    }
    return extra;
}

static bfft_shared_layout make_layout(int lines, int count, int period, int pad, int spare,
                                      bool interleaved)
{
    int padded = count + (count - 1) / period * pad;
    if (interleaved)
        return (bfft_shared_layout){period, pad, 1, lines + spare, padded * (lines + spare)};
    return (bfft_shared_layout){period, pad, padded + spare, 1, lines * (padded + spare)};
}

bfft_shared_layout bfft_shared_layout_choose(const bfft_schedule *schedule,
                                             const bfft_round *writer, const bfft_round *reader,
                                             int64_t max_bytes)
{
    int element_bytes = schedule->problem.value_bytes / (schedule->halves ? 2 : 1);
    int slots = ROW_BYTES / element_bytes, lines = schedule->shape.lines;
    int count = writer->out_count, period = writer->out_span * writer->width;
    int pads = writer->butterfly && period < count ? slots : 1;
    access writes = sample_access(schedule, writer, true),
           reads = sample_access(schedule, reader, false);

    bfft_shared_layout best = make_layout(lines, count, period, 0, 0, false);
    int64_t room =
        bfft_min(max_bytes / element_bytes, best.elements + best.elements / 4 + 16 * slots);
    int fewest = INT_MAX;
    for (int i = 0; i < 2 * pads * slots; i++) {
        bfft_shared_layout layout =
            make_layout(lines, count, period, i / 2 / slots, i / 2 % slots, i % 2);
        if (layout.elements > room || (fewest == 0 && layout.elements >= best.elements))
            continue;
        int extra =
            count_extra_turns(&writes, &layout, slots) + count_extra_turns(&reads, &layout, slots);
        if (extra < fewest || (extra == fewest && layout.elements < best.elements)) {
            best = layout;
            fewest = extra;
        }
    }
    return best;
}
