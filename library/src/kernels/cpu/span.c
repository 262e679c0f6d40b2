#include "kernels/cpu/span.h"

#include <string.h>

void bfft_cpu_call_back(const bfft_cpu_side *side, const bfft_cpu_memory *memory,
                        const bfft_segment *segment, const int64_t *at, int dim, int64_t count,
                        char *values)
{
    const int *axis_of = side->view->axis_of;
    bfft_span span = {.buffer = memory->buffers[segment->buffer],
                      .offset = segment->offset + bfft_cpu_dot(segment->stride, at, side->ndim),
                      .stride = segment->stride[dim],
                      .count = segment->index_step[dim] == 1 ? count : 1,
                      .axis = axis_of[dim]};
    memcpy(span.index, segment->index, sizeof span.index);
    for (int d = 0; d < side->ndim; d++)
        if (at[d] != 0)
            span.index[axis_of[d]] += at[d] * segment->index_step[d];
    for (int64_t done = 0; done < count; done += span.count) {
        char *first = values + done * side->element_bytes;
        if (side->store)
            memory->callbacks.store(&span, first, memory->callbacks.store_user);
        else
            memory->callbacks.load(&span, first, memory->callbacks.load_user);
        span.offset += span.stride;
        span.index[span.axis] += segment->index_step[dim];
    }
}
