/* An execution checks its arguments, and then runs the nodes in order. Passes on a GPU and
 * exchanges are only started, and a later node waits for those that it depends on.
 *
 * The ranks agree on their arguments before any user data is written. To hide that wait, the nodes
 * that write only work memory run while the votes travel. */
#include "exec/run.h"

#include "base/clock.h"
#include "exec/capture.h"
#include "exec/exchange.h"
#include "exec/network.h"
#include "exec/timeline.h"

#include <stdio.h>
#include <string.h>

/* Completes the exchanges in flight, up to that of `node`. */
static bfft_status wait_for(bfft_run_state *run, int node)
{
    if (!run->in_flight_count)
        return BFFT_OK;
    bfft_range_push(run->program->markers, "wait");
    bfft_status status = bfft_exchanges_finish(run, node);
    bfft_range_pop(run->program->markers);
    bfft_timeline_settle(run);
    return status;
}

/* Waits for all that was started. */
static bfft_status drain(bfft_run_state *run)
{
    const bfft_job *job = &run->program->job;
    BFFT_TRY(wait_for(run, job->graph->node_count));
    BFFT_TRY(bfft_network_settle(run));
    for (int i = 0; i < job->device_count; i++) {
        bfft_device_state *state = &run->devices[i];
        if (job->devices[i].gpu.api && !state->capturing) {
            BFFT_GPU_TRY(&job->devices[i], stream_synchronize, state->stream);
            state->pending = false;
        }
    }
    return BFFT_OK;
}

/* After a failure, ends what can be ended and waits for the rest, since the plan is about to be
 * destroyed. */
static bfft_status abandon(bfft_run_state *run, bfft_status failure, bool others_may_wait)
{
    const bfft_job *job = &run->program->job;
    bfft_exchanges_cancel(run, failure, others_may_wait);
    char message[BFFT_MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s", bfft_last_error());
    (void)bfft_network_settle(run);
    for (int i = 0; i < job->device_count && !bfft_network_is_stuck(run); i++) {
        bfft_status ignored;
        if (job->devices[i].gpu.api && !run->devices[i].capturing)
            BFFT_GPU_CALL(ignored, &job->devices[i], stream_synchronize, run->devices[i].stream);
    }
    return BFFT_FAIL(failure, "%s", message);
}

typedef struct poller {
    const bfft_run_state *run;
    bfft_status status;
} poller;

/* MPI moves a large message only during its own calls, so a pass on the CPU calls this now and
 * then. */
static void poll_exchanges(void *user)
{
    poller *p = user;
    if (p->status == BFFT_OK)
        p->status = bfft_exchanges_progress(p->run);
}

static bfft_status run_cpu_pass(const bfft_run_state *run, int n, const bfft_exec *exec)
{
    const bfft_graph *graph = run->program->job.graph;
    const bfft_cpu_pass *pass = run->program->nodes[n].cpu_pass;
    poller polls = {run, BFFT_OK};
    bfft_cpu_callbacks callbacks = {.poll = run->in_flight_count ? poll_exchanges : NULL,
                                    .poll_user = &polls};
    bool any = callbacks.poll != NULL;
    for (bfft_side operand = 0; exec && operand < BFFT_OPERAND_COUNT; operand++) {
        bfft_callback callback =
            bfft_callback_of(exec->callbacks, graph, &graph->nodes[n], operand);
        callbacks.views[operand] = callback.host;
        any |= bfft_callback_is_set(&callback);
    }
    bfft_cpu_pass_run(pass, run->pointers, any ? &callbacks : NULL, run->scratch);
    return polls.status;
}

static bfft_status launch_gpu_pass(const bfft_run_state *run, int n, const bfft_exec *exec)
{
    const bfft_graph *graph = run->program->job.graph;
    const bfft_gpu_pass *pass = run->program->nodes[n].gpu_pass;
    void *users[BFFT_OPERAND_COUNT] = {0};
    for (bfft_side operand = 0; exec && operand < BFFT_OPERAND_COUNT; operand++)
        users[operand] =
            bfft_callback_of(exec->callbacks, graph, &graph->nodes[n], operand).host.user;
    return bfft_gpu_pass_launch(pass, exec && exec->variants[n] ? exec->variants[n] : pass->plain,
                                run->pointers, users,
                                run->devices[graph->nodes[n].place - graph->first_place].stream);
}

static bfft_status start_node(bfft_run_state *run, int n, const bfft_exec *exec)
{
    if (run->program->job.graph->nodes[n].kind == BFFT_NODE_EXCHANGE)
        return bfft_exchange_start(run, n);
    BFFT_TRY(bfft_exchanges_progress(run));
    if (run->program->job.graph->nodes[n].joins_next)
        return BFFT_OK;
    return run->program->nodes[n].cpu_pass ? run_cpu_pass(run, n, exec)
                                           : launch_gpu_pass(run, n, exec);
}

static bfft_status run_node(bfft_run_state *run, int n, const bfft_exec *exec)
{
    const bfft_tree_node *node = &run->program->job.graph->nodes[n];
    for (int i = 0; i < node->wait_count && run->in_flight_count; i++)
        if (run->channels[node->waits[i]].channel)
            BFFT_TRY(wait_for(run, node->waits[i]));
    bfft_timeline_enter(run, n);
    bfft_status status = start_node(run, n, exec);
    bfft_timeline_leave(run, n);
    return status;
}

static bool times_phases(const bfft_run_state *run)
{
    return run->program->job.options->timing == BFFT_TIMING_ON;
}

static bfft_status run_nodes(bfft_run_state *run, int first, int end, const bfft_exec *exec)
{
    for (int n = first; n < end; n++) {
        const bfft_tree_node *node = &run->program->job.graph->nodes[n];
        if (node->setup)
            continue;
        double start = times_phases(run) ? bfft_clock_seconds() : 0;
        BFFT_TRY(run_node(run, n, exec));
        if (times_phases(run)) {
            BFFT_TRY(drain(run));
            run->timeline.phase_seconds[node->phase] += bfft_clock_seconds() - start;
        }
    }
    return BFFT_OK;
}

static bfft_status run_setup_nodes(bfft_run_state *run)
{
    const bfft_graph *graph = run->program->job.graph;
    for (int n = 0; n < graph->node_count; n++)
        if (graph->nodes[n].setup)
            BFFT_TRY(run_node(run, n, NULL));
    return BFFT_OK;
}

bfft_status bfft_run_setup(bfft_run_state *run)
{
    const bfft_job *job = &run->program->job;
    bool any = job->graph->has_setup_exchanges, sends = any;
    for (int n = 0; n < job->graph->node_count; n++) {
        any |= job->graph->nodes[n].setup;
        sends |= job->graph->nodes[n].setup && run->channels[n].channel;
    }
    if (!any || job->options->compile_for[0])
        return BFFT_OK;
    bfft_status status = sends ? bfft_network_begin(run) : BFFT_OK;
    if (status == BFFT_OK)
        status = run_setup_nodes(run);
    if (sends)
        status = bfft_network_end(run, status);
    if (status == BFFT_OK)
        status = drain(run);
    return status == BFFT_OK ? BFFT_OK : abandon(run, status, job->graph->has_setup_exchanges);
}

static bfft_status take_streams(const bfft_run_state *run, const bfft_exec *exec)
{
    const bfft_job *job = &run->program->job;
    bool any_capturing = false;
    for (int i = 0; i < job->device_count; i++) {
        bfft_device_state *state = &run->devices[i];
        state->stream = exec ? exec->settings[i].stream : NULL;
        state->capturing = false;
        if (job->devices[i].gpu.api && state->stream)
            BFFT_GPU_TRY(&job->devices[i], stream_is_capturing, state->stream, &state->capturing);
        any_capturing |= state->capturing;
    }
    return any_capturing ? bfft_capture_check(run) : BFFT_OK;
}

static bfft_status begin(bfft_run_state *run)
{
    const bfft_job *job = &run->program->job;
    run->timeline.count = run->timeline.settled = 0;
    if (times_phases(run))
        memset(run->timeline.phase_seconds, 0, (size_t)job->graph->phase_count * sizeof(double));
    /* The last execution may still use the work memory. A captured one runs whenever its graph is
     * launched, so the user orders those. */
    for (int i = 0; i < job->device_count; i++) {
        const bfft_device_state *state = &run->devices[i];
        if (state->pending && !state->capturing)
            BFFT_GPU_TRY(&job->devices[i], stream_wait, state->stream, state->finished);
    }
    return BFFT_OK;
}

/* Whether the user can wait for all the input and output bricks by waiting for streams. */
static bool may_return_early(const bfft_graph *graph, const bfft_exec *exec)
{
    for (bfft_side side = 0; exec && side < BFFT_SIDE_COUNT; side++)
        for (int i = 0; i < graph->operands[side].brick_count; i++)
            if (!exec->settings[graph->operands[side].bricks[i].place - graph->first_place]
                     .has_stream)
                return false;
    return exec != NULL;
}

static bfft_status end(bfft_run_state *run, const bfft_exec *exec)
{
    const bfft_job *job = &run->program->job;
    if (!may_return_early(job->graph, exec))
        return drain(run);
    BFFT_TRY(wait_for(run, job->graph->node_count));
    for (int i = 0; i < job->device_count; i++) {
        bfft_device_state *state = &run->devices[i];
        if (job->devices[i].gpu.api && !state->capturing) {
            BFFT_GPU_TRY(&job->devices[i], event_record, state->finished, state->stream);
            state->pending = true;
        }
    }
    return BFFT_OK;
}

static bfft_status check_unbroken(const bfft_run_state *run)
{
    static const char reason[] = "an earlier execution failed, so the plan can only be destroyed";
    bfft_group *group = run->program->job.group;
    if (group)
        BFFT_TRY(group->api->check());
    if (run->broken == BFFT_OK)
        return BFFT_OK;
    if (group)
        (void)group->api->alarm(group, BFFT_FAIL(run->broken, "%s", reason));
    return BFFT_FAIL(run->broken, "%s", reason);
}

/* A `verdict` refuses the arguments and leaves the plan as it was. A `status` is a failure that
 * breaks it. */
static bfft_status agree_and_run(bfft_run_state *run, const bfft_exec *exec, bfft_status verdict)
{
    const bfft_job *job = &run->program->job;
    bfft_group *group = job->group, *voters = job->options->check == BFFT_CHECK_ALL ? group : NULL;
    int early = voters ? run->program->harmless_count : 0;
    run->broken = bfft_group_agree_start(voters, verdict);
    BFFT_TRY(run->broken);

    bool began = verdict == BFFT_OK;
    bfft_status status = began ? begin(run) : BFFT_OK;
    if (began && status == BFFT_OK)
        status = run_nodes(run, 0, early, exec);
    /* Others that pass the agreement would wait for this rank. */
    if (status != BFFT_OK && bfft_group_size(group) > 1)
        status = group->api->alarm(group, status);
    verdict = bfft_group_agree_finish(voters, verdict);
    if (status == BFFT_OK)
        status = bfft_group_health(group);

    if (began && status == BFFT_OK && verdict == BFFT_OK) {
        status = bfft_network_begin(run);
        if (status == BFFT_OK)
            status = run_nodes(run, early, job->graph->node_count, exec);
        status = bfft_network_end(run, status);
    }
    if (began && status == BFFT_OK)
        status = verdict == BFFT_OK ? end(run, exec) : drain(run);

    if (status != BFFT_OK)
        status = abandon(run, status, true);
    else if (verdict == BFFT_OK)
        status = bfft_group_take_fault(group, status);
    run->broken = status;
    return status != BFFT_OK ? bfft_group_blame(group, status) : verdict;
}

bfft_status bfft_run_execute(bfft_run_state *run, const bfft_call *call, bfft_status verdict)
{
    const bfft_program *program = run->program;
    if (verdict == BFFT_OK && bfft_call_is_bare(program, call)) {
        bfft_run_bare(run, program->bare_passes, *call->buffers[BFFT_INPUT],
                      *call->buffers[BFFT_OUTPUT]);
        return BFFT_OK;
    }
    BFFT_TRY(check_unbroken(run));
    if (verdict == BFFT_OK)
        verdict = bfft_call_bind(run, call);
    if (verdict == BFFT_OK && !program->host_only)
        verdict = take_streams(run, call->exec);
    bfft_group_blame(program->job.group, verdict);
    if (!program->host_only)
        return agree_and_run(run, call->exec, verdict);
    BFFT_TRY(verdict);
    BFFT_TRY(begin(run));
    return run_nodes(run, 0, program->job.graph->node_count, call->exec);
}

bfft_status bfft_run_wait(bfft_run_state *run)
{
    const bfft_job *job = &run->program->job;
    bfft_status first_failure = bfft_network_settle(run);
    for (int i = 0; run->devices && i < job->device_count; i++) {
        bfft_device_state *state = &run->devices[i];
        bfft_status status = BFFT_OK;
        if (state->pending && !bfft_network_is_stuck(run))
            BFFT_GPU_CALL(status, &job->devices[i], event_synchronize, state->finished);
        state->pending = false;
        if (first_failure == BFFT_OK)
            first_failure = status;
    }
    if (run->broken == BFFT_OK)
        run->broken = first_failure;
    return first_failure;
}
