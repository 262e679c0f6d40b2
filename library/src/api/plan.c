/* Entry points that make a plan and ask it questions. */
#include "base/checks.h"
#include "device/registry.h"
#include "exec/footprint.h"
#include "kernels/gpu/counts.h"
#include "setup/create.h"
#include "setup/summary.h"

#include <fenv.h>

bfft_status bfft_plan_create(bfft_plan **plan, const bfft_desc *desc)
{
    BFFT_REQUIRE(desc);
    /* Plans share tables, so those must not depend on one caller's rounding. Nor may the planner's
     * infinities meet the caller's traps. */
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    /* The other ranks are waiting for this one, even if it has nowhere to put the plan. */
    bfft_status status = bfft_setup_plan(
        plan, desc,
        plan ? BFFT_OK : BFFT_FAIL(BFFT_ERR_ARGUMENT, "bfft_plan_create: plan is NULL"));
    fesetenv(&mode);
    return status;
}

void bfft_plan_destroy(bfft_plan *plan)
{
    if (plan)
        bfft_setup_free(plan);
}

int bfft_plan_brick_count(const bfft_plan *plan, bfft_side side)
{
    return plan && (unsigned)side < BFFT_OPERAND_COUNT ? plan->graph.operands[side].brick_count : 0;
}

bfft_status bfft_plan_get_brick(const bfft_plan *plan, bfft_side side, int index, bfft_brick *brick)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(brick);
    BFFT_REQUIRE_ENUM(side, bfft_side, BFFT_INPUT, BFFT_MULTIPLIER);
    BFFT_REQUIRE_INDEX(index, plan->graph.operands[side].brick_count, "brick");
    *brick = plan->graph.operands[side].bricks[index].brick;
    return BFFT_OK;
}

bfft_status bfft_plan_get_buffer_bytes(const bfft_plan *plan, bfft_side side, int index,
                                       int64_t *bytes)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(bytes);
    BFFT_REQUIRE_ENUM(side, bfft_side, BFFT_INPUT, BFFT_MULTIPLIER);
    BFFT_REQUIRE_INDEX(index, plan->graph.operands[side].brick_count, "brick");
    bfft_user_buffer reach = bfft_program_reach(&plan->executor.program, side, index);
    *bytes = reach.below + reach.above;
    return BFFT_OK;
}

bfft_status bfft_plan_get_work_bytes(const bfft_plan *plan, bfft_device device, int64_t *bytes)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(bytes);
    BFFT_TRY(bfft_device_check(device));
    const bfft_program *program = &plan->executor.program;
    int index = bfft_job_find_device(&program->job, device);
    if (index < 0)
        *bytes = 0;
    else if (plan->problem.transform.flags & BFFT_USER_WORK)
        *bytes = program->memory[index].users_work_bytes;
    else
        *bytes = plan->graph.arenas[index].bytes[BFFT_BUFFER_WORK];
    return BFFT_OK;
}

bfft_status bfft_plan_get_total_bytes(const bfft_plan *plan, bfft_device device, int64_t *bytes)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(bytes);
    BFFT_TRY(bfft_device_check(device));
    int64_t held = 0;
    BFFT_TRY(bfft_program_count_bytes(&plan->executor.program, device, &held));
    *bytes = held + (device.backend == BFFT_CPU ? (int64_t)sizeof *plan + plan->pool.bytes : 0);
    return BFFT_OK;
}

const char *bfft_plan_describe(const bfft_plan *plan)
{
    return plan ? bfft_setup_describe((bfft_plan *)plan) : "";
}

int bfft_plan_phase_count(const bfft_plan *plan)
{
    return plan ? plan->graph.phase_count : 0;
}

bfft_status bfft_plan_get_phase(const bfft_plan *plan, int index, const char **name,
                                double *seconds)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(name);
    BFFT_REQUIRE(seconds);
    BFFT_REQUIRE_INDEX(index, plan->graph.phase_count, "phase");
    *name = plan->graph.phases[index].name;
    const bfft_timeline *timeline = bfft_executor_timeline(&plan->executor);
    *seconds = timeline ? timeline->phase_seconds[index] : 0;
    return BFFT_OK;
}

int bfft_plan_trace_count(const bfft_plan *plan)
{
    const bfft_timeline *timeline = plan ? bfft_executor_timeline(&plan->executor) : NULL;
    return timeline ? timeline->count : 0;
}

bfft_status bfft_plan_get_trace(const bfft_plan *plan, int index, bfft_node_times *times)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(times);
    BFFT_REQUIRE_INDEX(index, bfft_plan_trace_count(plan), "trace entry");
    *times = bfft_executor_timeline(&plan->executor)->entries[index];
    return BFFT_OK;
}

static bool is_launch(const bfft_plan *plan, int node)
{
    return plan->executor.program.nodes[node].gpu_pass && !plan->graph.nodes[node].setup;
}

int bfft_plan_kernel_count(const bfft_plan *plan)
{
    int count = 0;
    for (int node = 0; plan && node < plan->graph.node_count; node++)
        count += is_launch(plan, node);
    return count;
}

static const bfft_gpu_pass *find_launch(const bfft_plan *plan, int index)
{
    int node = 0;
    while (!is_launch(plan, node) || index-- > 0)
        node++;
    return plan->executor.program.nodes[node].gpu_pass;
}

bfft_status bfft_plan_get_kernel_counts(const bfft_plan *plan, int index,
                                        bfft_kernel_counts *counts)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(counts);
    BFFT_REQUIRE_INDEX(index, bfft_plan_kernel_count(plan), "kernel");
    const bfft_gpu_pass *pass = find_launch(plan, index);
    return bfft_gpu_kernel_count(counts, &pass->kernel, &pass->launch, &pass->device->gpu.target,
                                 pass->plain->binary->registers);
}

bfft_status bfft_plan_get_kernel(const bfft_plan *plan, int index, bfft_kernel_info *info)
{
    BFFT_REQUIRE(plan);
    BFFT_REQUIRE(info);
    BFFT_REQUIRE_INDEX(index, bfft_plan_kernel_count(plan), "kernel");
    const bfft_gpu_pass *pass = find_launch(plan, index);
    const bfft_binary *binary = pass->plain->binary;
    *info = (bfft_kernel_info){pass->kernel.name, pass->kernel.threads, binary->registers,
                               binary->spill_bytes, pass->kernel.shared_bytes};
    return BFFT_OK;
}
