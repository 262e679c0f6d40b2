/* Prepares and runs whichever engine suits a pass. */
#include "kernels/cpu/engine.h"

#include "base/status.h"

bfft_status bfft_cpu_engine_try_direct(bfft_cpu_engine *engine, const bfft_cpu_context *context,
                                       const bfft_pass *pass, const bfft_cpu_distance *distances)
{
    BFFT_TRY(bfft_cpu_direct_create(&engine->direct, context, pass, distances));
    if (engine->direct) {
        engine->tile_count = engine->direct->tile_count;
        engine->scratch_bytes = engine->direct->scratch_bytes;
    }
    return BFFT_OK;
}

bfft_status bfft_cpu_engine_complete(bfft_cpu_engine *engine, const bfft_cpu_context *context,
                                     const bfft_cpu_sweep_request *request)
{
    if (engine->direct)
        return BFFT_OK;
    if (bfft_pass_first_line(request->pass)->kind == BFFT_LINE_COPY) {
        BFFT_POOL_NEW(context->pool, engine->copy, 1);
        BFFT_TRY(bfft_cpu_copy_init(engine->copy, context, request->pass,
                                    request->distances[BFFT_OUTPUT] == BFFT_IN_MEMORY));
        engine->tile_count = engine->copy->patch_count;
        engine->scratch_bytes = BFFT_CPU_COPY_SCRATCH_BYTES;
        return BFFT_OK;
    }
    BFFT_POOL_NEW(context->pool, engine->blocks, 1);
    BFFT_TRY(bfft_cpu_sweep_init(engine->blocks, context, request));
    engine->tile_count = engine->blocks->tile_count;
    engine->scratch_bytes = engine->blocks->scratch_bytes;
    return BFFT_OK;
}

void bfft_cpu_engine_run(const bfft_cpu_engine *engine, const bfft_cpu_memory *from,
                         const bfft_cpu_memory *to, const int64_t *origin, int64_t first,
                         int64_t end, char *scratch, bfft_cpu_prefetch *backlog)
{
    if (engine->direct)
        bfft_cpu_direct_run(engine->direct, from, to, origin, first, end, scratch);
    else if (engine->blocks)
        bfft_cpu_sweep_run(engine->blocks, from, to, origin, first, end, scratch, backlog);
    else
        bfft_cpu_copy_run(engine->copy, from, to, origin, first, end, scratch);
}
