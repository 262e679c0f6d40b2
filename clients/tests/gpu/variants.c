#include "variants.h"

#include "base/arithmetic.h"
#include "setup/plan.h"

int64_t spill_bytes_with_callbacks(const bfft_plan *plan)
{
    int64_t most = -1;
    for (int node = 0; node < plan->graph.node_count; node++) {
        const bfft_gpu_pass *pass = plan->executor.program.nodes[node].gpu_pass;
        for (const bfft_variant *v = pass ? pass->variants : NULL; v; v = v->next)
            if (v != pass->plain)
                most = bfft_max(most, v->binary->spill_bytes);
    }
    return most;
}
