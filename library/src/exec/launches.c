/* The passes of a launch are consecutive nodes. The last of them starts it, so the waits of all
 * come first. */
#include "exec/launches.h"

#include "base/arithmetic.h"

/* Slabs repeat a few kernels, so one with the same table is not far back, if there is any. */
#define EARLIER_LAUNCHES_SEEN 16

static bfft_launch find_launch(const bfft_graph *graph, int last)
{
    int first = last;
    while (first > 0 && graph->nodes[first - 1].joins_next)
        first--;
    bfft_launch launch = {.wishes.runs_once = graph->nodes[last].setup};
    for (int n = first; n <= last; n++)
        launch.passes[launch.count++] = &graph->nodes[n].pass;
    return launch;
}

static bfft_status place_table(const bfft_variant_request *requests, int number)
{
    bfft_gpu_pass *pass = requests[number].pass;
    for (int64_t i = bfft_max(0, number - EARLIER_LAUNCHES_SEEN); i < number; i++)
        if (bfft_gpu_pass_borrow_table(pass, requests[i].pass))
            return BFFT_OK;
    return bfft_gpu_pass_upload_table(pass);
}

/* The nodes are taken from the last to the first. The set-up kernels, which are the quickest to
 * compile, are then left for the end, when they keep all threads busy. */
bfft_status bfft_launches_prepare(bfft_program *program)
{
    const bfft_job *job = &program->job;
    bfft_variant_request *requests = NULL;
    int count = 0, *turns;
    BFFT_POOL_NEW(job->pool, turns, job->device_count);
    for (int n = job->graph->node_count - 1; n >= 0; n--) {
        const bfft_tree_node *node = &job->graph->nodes[n];
        if (node->kind != BFFT_NODE_PASS || node->joins_next ||
            !bfft_device_is_gpu(bfft_program_device(program, node->place)))
            continue;
        bfft_launch launch = find_launch(job->graph, n);
        launch.backwards = turns[node->place - job->graph->first_place]++ % 2;
        BFFT_TRY(bfft_gpu_pass_create(&program->nodes[n].gpu_pass, &launch,
                                      bfft_program_device(program, node->place), job->pool));
        BFFT_POOL_APPEND(job->pool, requests, count,
                         ((bfft_variant_request){.pass = program->nodes[n].gpu_pass}));
    }
    BFFT_TRY(bfft_variants_find(requests, count, job->options->cache_dir));
    for (int i = 0; requests && i < count; i++) {
        requests[i].pass->plain = requests[i].variant;
        BFFT_TRY(place_table(requests, i));
    }
    return BFFT_OK;
}
