/* One interface to the three things that can run a pass from view to view: a direct recipe, a sweep
 * of blocks, or a copy. Planes and meetings are made of two such passes. */
#ifndef BFFT_KERNELS_CPU_ENGINE_H
#define BFFT_KERNELS_CPU_ENGINE_H

#include "kernels/cpu/copy.h"
#include "kernels/cpu/direct/direct.h"
#include "kernels/cpu/sweep.h"

/* It starts as zeros. Once it is prepared, it has one of the three. */
typedef struct bfft_cpu_engine {
    const bfft_cpu_direct *direct;
    bfft_cpu_sweep *blocks;
    bfft_cpu_copy *copy;
    int64_t tile_count;
    int64_t scratch_bytes; /* for each thread */
} bfft_cpu_engine;

/* Prepares the engine only if the pass should be direct. Each side has a distance. The engines
 * round differently, so those must not depend on the number of threads. */
bfft_status bfft_cpu_engine_try_direct(bfft_cpu_engine *engine, const bfft_cpu_context *context,
                                       const bfft_pass *pass, const bfft_cpu_distance *distances);
/* Prepares blocks or a copy, unless the engine is direct already. */
bfft_status bfft_cpu_engine_complete(bfft_cpu_engine *engine, const bfft_cpu_context *context,
                                     const bfft_cpu_sweep_request *request);

/* As bfft_cpu_sweep_run. Only blocks take on a backlog. */
void bfft_cpu_engine_run(const bfft_cpu_engine *engine, const bfft_cpu_memory *from,
                         const bfft_cpu_memory *to, const int64_t *origin, int64_t first,
                         int64_t end, char *scratch, bfft_cpu_prefetch *backlog);

#endif
