/* What the Fortran and Python bindings need beyond the public API. */
#include "api/foreign.h"

#include "base/checks.h"
#include "device/registry.h"
#include "setup/create.h"
#include "setup/options.h"
#include "threads/cores.h"
#include "threads/crew.h"

#include <stdlib.h>

bfft_status bfft_internal_fail(bfft_status status, const char *message)
{
    return BFFT_FAIL(status, "%s", message);
}

bfft_status bfft_internal_refuse_plan(const bfft_desc *desc, bfft_status status)
{
    BFFT_REQUIRE(desc);
    return bfft_setup_plan(NULL, desc, status);
}

bfft_status bfft_internal_refuse_execution(bfft_plan *plan, bfft_status status)
{
    BFFT_REQUIRE(plan);
    return bfft_executor_run(&plan->executor, &(bfft_call){0}, status);
}

void bfft_internal_get_side(const bfft_plan *plan, bfft_side side, bfft_side_facts *facts)
{
    const bfft_operand *operand = &plan->problem.operands[side];
    *facts = (bfft_side_facts){plan->problem.transform.flags, (int)operand->real_bytes,
                               (int)operand->element_bytes};
}

void bfft_internal_count_ghosts(const bfft_plan *plan, bfft_side side, int64_t *counts)
{
    for (int axis = 0; axis < BFFT_MAX_DIMS; axis++) {
        const bfft_ghosts *ghosts = &plan->problem.transform.ghosts[side][axis];
        counts[axis] = ghosts->before + ghosts->after;
    }
}

void bfft_internal_share_work(bfft_work_fn function, const void *context, int64_t count,
                              int threads)
{
    if (threads == 0) {
        bfft_options options = {0};
        bool is_read = bfft_options_read_environment(&options) == BFFT_OK;
        threads = is_read && options.threads ? options.threads : bfft_threads_default(1, 1);
        bfft_options_free(&options);
    }
    bfft_crew_run(&(bfft_work){function, context, count, threads, false});
}

bfft_status bfft_internal_find_gpu(bfft_device *device, const void *pointer)
{
    const bfft_gpu_api *api;
    BFFT_TRY(bfft_gpu_api_get(&api, device->backend));
    return api->find_owner(pointer, &device->index);
}

bfft_status bfft_internal_open_gpu(struct bfft_gpu **gpu, bfft_device device)
{
    const bfft_gpu_api *api;
    BFFT_TRY(bfft_gpu_api_get(&api, device.backend));
    bfft_gpu *opened = malloc(sizeof *opened);
    bfft_status status = opened ? api->open(opened, device.index) : BFFT_OUT_OF_MEMORY();
    if (status == BFFT_OK)
        *gpu = opened;
    else
        free(opened);
    return status;
}

bfft_status bfft_internal_enter_gpu(const struct bfft_gpu *gpu, int *saved)
{
    return gpu->api->enter(gpu, saved);
}

void bfft_internal_leave_gpu(const struct bfft_gpu *gpu, int saved)
{
    gpu->api->leave(saved);
}

bfft_status bfft_internal_wait_for_stream(const struct bfft_gpu *gpu, void *stream)
{
    return gpu->api->stream_synchronize(stream);
}
