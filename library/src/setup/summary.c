/* A description has the graph, and then the devices, the kernels and the transport, each with its
 * reason. */
#include "setup/summary.h"

#include "comm/registry.h"

#include <inttypes.h>

static void describe_device(const bfft_plan *plan, int index, bfft_text *text)
{
    const bfft_options *options = &plan->options;
    const bfft_open_device *device = &plan->devices[index];
    const int64_t *staging = plan->executor.program.memory[index].staging.parts;
    bfft_text_add(text, "  %s: ", device->name.text);
    if (bfft_device_is_gpu(device))
        bfft_text_add(text, "%s, %s, %" PRId64 " bytes of pinned staging\n",
                      device->gpu.api ? device->gpu.name : "only compiled for",
                      device->gpu.target.architecture, staging[0] + staging[1]);
    else
        bfft_text_add(text, "isa %s (%s), threads %d (%s)\n", bfft_isa_name(plan->isa),
                      options->isa ? "as asked" : "the widest here", plan->threads,
                      options->threads ? "as asked" : "this rank's share of its cores");
}

static bool has_gpu(const bfft_plan *plan)
{
    for (int i = 0; i < plan->device_count; i++)
        if (bfft_device_is_gpu(&plan->devices[i]))
            return true;
    return false;
}

static void describe_staging(const bfft_plan *plan, bfft_text *text)
{
    const bfft_program *program = &plan->executor.program;
    if (!has_gpu(plan) || !program->transport || program->transport->on_streams)
        return;
    if (program->gpu_aware)
        bfft_text_add(text, "  MPI gets GPU memory, since it is GPU-aware\n");
    else
        bfft_text_add(text, "  MPI gets staged copies, since %s\n",
                      plan->why_staged ? plan->why_staged : "this transport takes no GPU memory");
}

static void describe_plan(const bfft_plan *plan, bfft_text *text)
{
    bfft_graph_describe(&plan->graph, &plan->problem, text);
    for (int i = 0; i < plan->device_count; i++)
        describe_device(plan, i, text);
    describe_staging(plan, text);
    for (int n = 0; n < plan->graph.node_count; n++) {
        const bfft_gpu_pass *pass = plan->executor.program.nodes[n].gpu_pass;
        if (pass)
            bfft_text_add(text,
                          "  kernel of node %d: %s, %" PRId64 " blocks of %d threads, %" PRId64
                          " registers, %" PRId64 " bytes of shared memory\n",
                          n, pass->kernel.name, pass->kernel.blocks, pass->kernel.threads,
                          pass->plain->binary->registers, pass->kernel.shared_bytes);
    }
    bool alone = plan->problem.rank_count == 1 && !plan->executor.program.transport;
    if (has_gpu(plan))
        bfft_text_add(text, "  passes: %s%s%s\n", bfft_passes_name(plan->choices.passes),
                      alone && plan->reasons.data ? "; " : "",
                      alone && plan->reasons.data ? plan->reasons.data : "");
    if (plan->reasons.data && !(alone && has_gpu(plan)))
        bfft_text_add(text, "  transport: %s (%s)\n  chunks: %d\n",
                      bfft_transport_name(plan->choices.exchange), plan->reasons.data,
                      plan->choices.chunks);
    const bfft_executor *executor = &plan->executor;
    if (executor->state.network && executor->program.transport &&
        executor->program.transport->describe)
        executor->program.transport->describe(executor->state.network, text);
    if (plan->options.concurrent)
        bfft_text_add(text, "  concurrent: %s\n",
                      plan->executor.concurrent
                          ? "yes, each thread has its own work memory"
                          : "no, executions take turns, since the plan has a GPU or other ranks");
}

const char *bfft_setup_describe(bfft_plan *plan)
{
    char *written = atomic_load(&plan->description);
    if (written)
        return written;
    bfft_text text = {0};
    describe_plan(plan, &text);
    if (!text.failed && atomic_compare_exchange_strong(&plan->description, &written, text.data))
        return text.data;
    bfft_text_free(&text);
    return written ? written : "there is no memory left for the plan's description\n";
}
