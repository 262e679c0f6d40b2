/* Checking the arguments of an execution, buffer by buffer, unless the program's plain rule has
 * already accepted them. */
#include "exec/arguments.h"

#include "exec/overlaps.h"

#include <inttypes.h>

static bfft_status check_on_gpu(const bfft_open_device *device, const void *pointer, int64_t bytes)
{
    BFFT_GPU_TRY(device, check_pointer, &device->gpu, pointer, bytes);
    return BFFT_OK;
}

static bool is_aligned(const void *pointer, const bfft_user_buffer *facts)
{
    return ((uintptr_t)pointer & (uintptr_t)(facts->alignment - 1)) == 0;
}

static bfft_status check_address(const bfft_program *program, int number, const char *pointer)
{
    const bfft_buffer *buffer = &program->job.graph->buffers[number];
    const bfft_user_buffer *facts = &program->user_buffers[number];
    const bfft_open_device *device = bfft_program_device(program, buffer->place);
    if (!is_aligned(pointer, facts))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the buffer of %s brick %d, %p, is not aligned to %" PRId64 " bytes",
                         bfft_side_name(buffer->operand), buffer->brick, (const void *)pointer,
                         facts->alignment);
    bfft_status status = bfft_device_is_gpu(device) ? check_on_gpu(device, pointer - facts->below,
                                                                   facts->below + facts->above)
                                                    : BFFT_OK;
    if (status != BFFT_OK)
        bfft_internal_set_error("the buffer of %s brick %d, on %s: %s",
                                bfft_side_name(buffer->operand), buffer->brick, device->name.text,
                                bfft_last_error());
    return status;
}

static bfft_status check_imaginary(const bfft_run_state *run, int number)
{
    const bfft_graph *graph = run->program->job.graph;
    const bfft_buffer *buffer = &graph->buffers[number];
    const void *parts = run->pointers[number];
    if (!parts ||
        parts == run->pointers[bfft_graph_brick_buffer(graph, buffer->operand, buffer->brick)])
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "%s brick %d is planar, so its imaginary parts need a buffer of their "
                         "own; see bfft_exec_set_imaginary",
                         bfft_side_name(buffer->operand), buffer->brick);
    bfft_status status = check_address(run->program, number, parts);
    return status == BFFT_OK ? BFFT_OK
                             : BFFT_FAIL(status, "for its imaginary parts, %s", bfft_last_error());
}

static bfft_status check_buffer(const bfft_run_state *run, const bfft_exec *exec, int number)
{
    const bfft_buffer *buffer = &run->program->job.graph->buffers[number];
    if (buffer->imaginary)
        return check_imaginary(run, number);
    if (buffer->operand == BFFT_MIDDLE && !(exec && exec->is_trial) &&
        bfft_transform_coupled_axis(&run->program->job.problem->transform) >= 0)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the plan has a coupled axis, so multiplier brick %d needs a callback; "
                         "see bfft_exec_set_multiply",
                         buffer->brick);
    if (run->pointers[number])
        return check_address(run->program, number, run->pointers[number]);
    const char *name = bfft_side_name(buffer->operand);
    if (buffer->operand < BFFT_SIDE_COUNT)
        return BFFT_FAIL(
            BFFT_ERR_ARGUMENT,
            "the buffer of %s brick %d is NULL, but the brick is not empty and has no callback",
            name, buffer->brick);
    return BFFT_FAIL(
        BFFT_ERR_ARGUMENT,
        "%s brick %d has neither values nor a callback; see bfft_exec_set_%s and bfft_exec_set_%s",
        name, buffer->brick, name, bfft_callback_name(buffer->operand));
}

static bfft_status check_in_place(const bfft_call *call)
{
    for (int brick = 0; brick < call->counts[BFFT_INPUT]; brick++) {
        void *in = call->buffers[BFFT_INPUT][brick], *out = call->buffers[BFFT_OUTPUT][brick];
        if (in && out && in != out)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the plan is in place, but brick %d has the input buffer %p and the "
                             "output buffer %p",
                             brick, in, out);
    }
    return BFFT_OK;
}

static bfft_status bind_work(const bfft_run_state *run, const bfft_exec *exec)
{
    const bfft_job *job = &run->program->job;
    for (int i = 0; i < job->device_count; i++) {
        const bfft_open_device *device = &job->devices[i];
        int64_t needed = run->program->memory[i].users_work_bytes,
                given = exec ? exec->settings[i].work_bytes : 0;
        if (given < needed)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the plan has BFFT_USER_WORK and needs a work buffer of %" PRId64
                             " bytes on %s, but has %" PRId64 "; see bfft_exec_set_work_buffer",
                             needed, device->name.text, given);
        if (!exec || !needed)
            continue;
        bfft_status status = bfft_device_is_gpu(device)
                                 ? check_on_gpu(device, exec->settings[i].work, needed)
                                 : BFFT_OK;
        if (status != BFFT_OK)
            return BFFT_FAIL(status, "the work buffer on %s: %s", device->name.text,
                             bfft_last_error());
        bfft_arena_point(job->graph, i, BFFT_BUFFER_WORK, exec->settings[i].work, run->pointers);
    }
    return BFFT_OK;
}

static bfft_status bind_buffers(const bfft_run_state *run, const bfft_call *call)
{
    const bfft_graph *graph = run->program->job.graph;
    int number = 0;
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        int count = graph->operands[side].brick_count;
        if (call->counts[side] != count)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT, "%d %s buffers were given for %d %s bricks",
                             call->counts[side], bfft_side_name(side), count, bfft_side_name(side));
        if (count && !call->buffers[side])
            return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the array of %s buffers is NULL",
                             bfft_side_name(side));
        for (int brick = 0; brick < count; brick++)
            run->pointers[number++] = call->buffers[side][brick];
    }
    for (; number < graph->user_buffer_count; number++)
        run->pointers[number] = call->exec ? call->exec->buffers[number] : NULL;
    return BFFT_OK;
}

bfft_status bfft_call_bind(bfft_run_state *run, const bfft_call *call)
{
    const bfft_job *job = &run->program->job;
    if (job->options->compile_for[0])
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "the plan was made with the option compile_for=%s, so it cannot run",
                         job->options->compile_for);
    BFFT_TRY(bind_buffers(run, call));
    const bfft_plain_rule *plain = &run->program->plain;
    if (plain->applies &&
        bfft_plain_rule_accepts(plain, run->pointers[BFFT_INPUT], run->pointers[BFFT_OUTPUT]))
        return BFFT_OK;

    for (int number = 0; number < job->graph->user_buffer_count; number++)
        if (bfft_call_accesses(run->program, call, number))
            BFFT_TRY(check_buffer(run, call->exec, number));
    if (job->problem->transform.flags & BFFT_IN_PLACE)
        BFFT_TRY(check_in_place(call));
    BFFT_TRY(bind_work(run, call->exec));
    return bfft_call_check_overlaps(run, call);
}
