/* Checking the arguments of an execution. */
#include "base/arithmetic.h"
#include "exec/executor.h"
#include "plan/bricks.h"

#include <inttypes.h>

/* Whether the library itself reads or writes the brick's buffer. */
static bool is_accessed(const bfft_executor *executor, const bfft_call *call, bfft_side side,
                        int brick)
{
    return executor->brick_bytes[side][brick] > 0 &&
           !(call->exec && bfft_callback_is_set(&call->exec->callbacks[side][brick]));
}

static bfft_status check_on_gpu(const bfft_site *site, const void *pointer, int64_t bytes)
{
    BFFT_SITE_TRY(site, check_pointer, &site->gpu, pointer, bytes);
    return BFFT_OK;
}

static bfft_status check_buffer(const bfft_executor *executor, bfft_side side, int brick,
                                const void *buffer)
{
    const bfft_transform *transform = &executor->problem->transform;
    const bfft_site *site =
        bfft_executor_site(executor, bfft_executor_brick(executor, side, brick)->place);
    if (!buffer)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the buffer of %s brick %d is NULL, but the brick is not "
                         "empty and has no callback",
                         bfft_side_name(side), brick);
    bool real =
        !bfft_site_is_gpu(site) || transform->kind == BFFT_R2R ||
        (bfft_transform_side_is_real(transform, side) && !(transform->flags & BFFT_IN_PLACE));
    int64_t alignment = bfft_element_bytes(transform->precision, real);
    if ((uintptr_t)buffer & (uintptr_t)(alignment - 1))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the buffer of %s brick %d, %p, is not aligned to %" PRId64 " bytes",
                         bfft_side_name(side), brick, buffer, alignment);
    if (!bfft_site_is_gpu(site))
        return BFFT_OK;
    bfft_status status = check_on_gpu(site, buffer, executor->brick_bytes[side][brick]);
    if (status != BFFT_OK)
        bfft_internal_set_error("the buffer of %s brick %d, on %s: %s", bfft_side_name(side), brick,
                                bfft_device_name_of(site->device).text, bfft_last_error());
    return status;
}

static bool is_dense(const bfft_executor *executor, bfft_side side, int index)
{
    const bfft_brick *brick = &bfft_executor_brick(executor, side, index)->brick;
    int ndim = executor->problem->transform.ndim, culprit;
    bfft_box box = bfft_brick_box(brick, ndim);
    return bfft_brick_span(brick, ndim) == bfft_box_volume(&box) &&
           bfft_brick_strides_nest(brick, ndim, &culprit);
}

/* Bricks with gaps may interleave, so only overlaps that are certain are refused. */
static bool surely_overlap(const bfft_executor *executor, const bfft_call *call, int in, int out)
{
    uintptr_t from = (uintptr_t)call->buffers[BFFT_INPUT][in];
    uintptr_t to = (uintptr_t)call->buffers[BFFT_OUTPUT][out];
    if (from >= to + (uintptr_t)executor->brick_bytes[BFFT_OUTPUT][out] ||
        to >= from + (uintptr_t)executor->brick_bytes[BFFT_INPUT][in] ||
        !is_accessed(executor, call, BFFT_INPUT, in) ||
        !is_accessed(executor, call, BFFT_OUTPUT, out))
        return false;
    return from == to ||
           (from < to ? is_dense(executor, BFFT_INPUT, in) : is_dense(executor, BFFT_OUTPUT, out));
}

static bfft_status check_pairs(const bfft_executor *executor, const bfft_call *call)
{
    bool in_place = executor->problem->transform.flags & BFFT_IN_PLACE;
    for (int in = 0; in < call->counts[BFFT_INPUT]; in++) {
        const void *from = call->buffers[BFFT_INPUT][in];
        if (in_place && from && call->buffers[BFFT_OUTPUT][in] &&
            from != call->buffers[BFFT_OUTPUT][in])
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the plan is in place, but brick %d has the input buffer %p and the "
                             "output buffer %p",
                             in, from, call->buffers[BFFT_OUTPUT][in]);
        for (int out = 0; !in_place && out < call->counts[BFFT_OUTPUT]; out++)
            if (surely_overlap(executor, call, in, out))
                return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                                 "the buffers of input brick %d and output brick %d overlap; use "
                                 "separate ones, or the flag BFFT_IN_PLACE",
                                 in, out);
    }
    return BFFT_OK;
}

static bfft_status check_work(const bfft_executor *executor, const bfft_exec *exec)
{
    for (int i = 0; i < executor->site_count; i++) {
        const bfft_site *site = &executor->sites[i];
        int64_t needed = bfft_executor_work_bytes(executor, i);
        int64_t given = exec ? exec->settings[i].work_bytes : 0;
        if (given < needed)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the plan has BFFT_USER_WORK and needs a work buffer of %" PRId64
                             " bytes on %s, but has %" PRId64 "; see bfft_exec_set_work_buffer",
                             needed, bfft_device_name_of(site->device).text, given);
        if (!exec || !needed || !bfft_site_is_gpu(site))
            continue;
        bfft_status status = check_on_gpu(site, exec->settings[i].work, needed);
        if (status != BFFT_OK)
            return BFFT_FAIL(status, "the work buffer on %s: %s",
                             bfft_device_name_of(site->device).text, bfft_last_error());
    }
    return BFFT_OK;
}

bfft_status bfft_call_check(const bfft_executor *executor, const bfft_call *call)
{
    if (executor->options->compile_for[0])
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "the plan was made with the option compile_for=%s, so it cannot run",
                         executor->options->compile_for);
    if (call->exec && call->exec->anchor != executor->anchor)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the bfft_exec was created for another plan");
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        int count = executor->graph->brick_count[side];
        if (call->counts[side] != count)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT, "%d %s buffers were given for %d %s bricks",
                             call->counts[side], bfft_side_name(side), count, bfft_side_name(side));
        if (count && !call->buffers[side])
            return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the array of %s buffers is NULL",
                             bfft_side_name(side));
        for (int brick = 0; brick < count; brick++)
            if (is_accessed(executor, call, side, brick))
                BFFT_TRY(check_buffer(executor, side, brick, call->buffers[side][brick]));
    }
    BFFT_TRY(check_pairs(executor, call));
    return executor->problem->transform.flags & BFFT_USER_WORK ? check_work(executor, call->exec)
                                                               : BFFT_OK;
}
