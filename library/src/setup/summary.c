/* The text of bfft_plan_describe: the graph, and then the choices made around it. */
#include "setup/setup.h"

#include <inttypes.h>

const char *bfft_setup_isa_name(bfft_isa isa)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

static void describe_site(bfft_plan *plan, const bfft_site *site)
{
    const bfft_options *options = &plan->options;
    bfft_text *text = &plan->description;
    bfft_text_add(text, "  %s: ", bfft_device_name_of(site->device).text);
    if (bfft_site_is_gpu(site))

        bfft_text_add(text, "%s, %s, %" PRId64 " bytes of pinned staging\n",
                      site->gpu.api ? site->gpu.name : "only compiled for",
                      site->gpu.target.architecture,
                      site->staging_bytes[0] + site->staging_bytes[1]);
    else
        bfft_text_add(text, "isa %s (%s), threads %d (%s)\n",
                      bfft_setup_isa_name(plan->executor.isa),
                      options->isa ? "as asked" : "the widest here", plan->executor.threads,
                      options->threads ? "as asked" : "OpenMP's default, within this rank's cores");
}

bfft_status bfft_setup_describe(bfft_plan *plan)
{
    const bfft_executor *executor = &plan->executor;
    bfft_text *text = &plan->description;
    bfft_graph_describe(&plan->graph, &plan->problem, text);
    for (int i = 0; i < executor->site_count; i++)
        describe_site(plan, &executor->sites[i]);
    bool has_gpu = false;
    for (int i = 0; i < executor->site_count; i++)
        has_gpu |= bfft_site_is_gpu(&executor->sites[i]);
    if (has_gpu && executor->transport && !executor->transport->on_streams)
        bfft_text_add(text, "  MPI gets %s\n",
                      executor->gpu_aware ? "GPU memory, since it is GPU-aware"
                      : plan->gpu_aware ? "staged copies, since this transport takes no GPU memory"
                                        : "staged copies, since it is not GPU-aware on every rank");
    for (int n = 0; n < plan->graph.node_count; n++) {
        const bfft_node_state *state = &executor->nodes[n];
        if (state->variants)
            bfft_text_add(text,
                          "  kernel of node %d: %s, %" PRId64 " blocks of %d threads, %" PRId64
                          " registers, %" PRId64 " bytes of shared memory\n",
                          n, state->kernel.name, state->kernel.blocks, state->kernel.threads,
                          state->variants->binary->registers, state->kernel.shared_bytes);
    }
    if (plan->reasons.data && !plan->reasons.failed)
        bfft_text_add(text, "  transport: %s (%s)\n  chunks: %d\n",
                      bfft_exchange_name(plan->choices.exchange), plan->reasons.data,
                      plan->choices.chunks);
    return text->failed || plan->reasons.failed ? BFFT_OUT_OF_MEMORY() : BFFT_OK;
}
