/* A trial stands in for the user: it allocates every buffer that an execution needs, and takes the
 * best of a few runs. The user's own arrays are never touched. */
#include "setup/trial.h"

#include "base/arithmetic.h"
#include "base/clock.h"

#include <string.h>

/* Quick plans are run more often, since one of their runs says little. */
#define FEWEST_RUNS 3
#define MOST_RUNS 30
#define LEAST_SECONDS 2e-3

typedef struct allocation {
    const bfft_open_device *device;
    void *memory;
} allocation;

typedef struct trial {
    bfft_executor *executor;
    bfft_pool pool;
    int count;
    allocation *allocations;
    bfft_exec *exec; /* its `buffers` has those of the input and the output too */
} trial;

static bfft_status allocate(trial *t, const bfft_open_device *device, int64_t bytes, void **memory)
{
    BFFT_TRY(bfft_device_alloc(device, memory, bytes));
    t->allocations[t->count++] = (allocation){device, *memory};
    /* Zeros stay zeros, however often they are transformed, and never become slow subnormals. */
    if (*memory && !bfft_device_is_gpu(device))
        memset(*memory, 0, (size_t)bytes);
    return BFFT_OK;
}

static bfft_status allocate_buffer(trial *t, int number)
{
    const bfft_program *program = &t->executor->program;
    const bfft_graph *graph = program->job.graph;
    const bfft_buffer *buffer = &graph->buffers[number];
    void **buffers = t->exec->buffers;
    bool shared = program->job.problem->operands[buffer->operand].in_place && !buffer->imaginary;
    if (shared && buffer->operand == BFFT_OUTPUT) {
        buffers[number] = buffers[bfft_graph_brick_buffer(graph, BFFT_INPUT, buffer->brick)];
        return BFFT_OK;
    }
    bfft_user_buffer reach = buffer->imaginary
                                 ? program->user_buffers[number]
                                 : bfft_program_reach(program, buffer->operand, buffer->brick);
    int64_t below = bfft_round_up(reach.below, BFFT_DEVICE_ALIGNMENT);
    BFFT_TRY(allocate(t, bfft_program_device(program, buffer->place), below + reach.above,
                      &buffers[number]));
    if (below)
        buffers[number] = (char *)buffers[number] + below;
    return BFFT_OK;
}

static bfft_status prepare(trial *t)
{
    const bfft_program *program = &t->executor->program;
    const bfft_job *job = &program->job;
    BFFT_POOL_NEW(&t->pool, t->allocations, job->graph->user_buffer_count + job->device_count);
    BFFT_TRY(bfft_bindings_create(&t->exec, t->executor->anchor));
    t->exec->is_trial = true;
    for (int number = 0; number < job->graph->user_buffer_count; number++)
        BFFT_TRY(allocate_buffer(t, number));
    for (int i = 0; i < job->device_count; i++) {
        bfft_device_setting *setting = &t->exec->settings[i];
        setting->work_bytes = program->memory[i].users_work_bytes;
        BFFT_TRY(allocate(t, &job->devices[i], setting->work_bytes, &setting->work));
    }
    return BFFT_OK;
}

static bfft_status time_runs(const trial *t, double *seconds)
{
    bfft_executor *executor = t->executor;
    bfft_group *group = executor->program.job.group;
    const bfft_local_operand *in = &executor->program.job.graph->operands[BFFT_INPUT],
                             *out = in + BFFT_OUTPUT;
    bfft_call call = {{in->brick_count, out->brick_count},
                      {t->exec->buffers + in->first_buffer, t->exec->buffers + out->first_buffer},
                      t->exec};
    /* The first run touches memory and opens connections. */
    for (int run = 0; run <= FEWEST_RUNS || (run <= MOST_RUNS && run * *seconds < LEAST_SECONDS);
         run++) {
        double start = bfft_clock_seconds(), slowest;
        BFFT_TRY(bfft_internal_group_agree(group, bfft_executor_run(executor, &call, BFFT_OK)));
        BFFT_TRY(bfft_group_longest(group, bfft_clock_seconds() - start, &slowest));
        if (run <= 1 || slowest < *seconds)
            *seconds = slowest;
    }
    return BFFT_OK;
}

bfft_status bfft_setup_time(bfft_plan *plan, double *seconds)
{
    trial t = {.executor = &plan->executor};
    bfft_status status = bfft_group_agree_and_blame(plan->group, prepare(&t));
    if (status == BFFT_OK && t.exec)
        status = time_runs(&t, seconds);
    if (t.exec)
        bfft_bindings_destroy(t.exec);
    for (int i = 0; i < t.count && !plan->executor.state.stranded; i++)
        bfft_device_free(t.allocations[i].device, t.allocations[i].memory);
    bfft_pool_free(&t.pool);
    return status;
}
