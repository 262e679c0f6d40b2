/* Passes share tables through a cache, so those are listed first, and each counts once. */
#include "exec/footprint.h"

static bfft_status count_cpu_passes(const bfft_program *program, bfft_pool *scratch, int64_t *bytes)
{
    bfft_cpu_table_tally tally = {.pool = scratch};
    for (int n = 0; n < program->job.graph->node_count; n++)
        if (program->nodes[n].cpu_pass)
            BFFT_TRY(bfft_cpu_pass_count_bytes(program->nodes[n].cpu_pass, &tally, bytes));
    *bytes += bfft_cpu_table_tally_bytes(&tally);
    return BFFT_OK;
}

static bfft_status count_host(const bfft_program *program, int64_t *bytes)
{
    *bytes += program->job.pool->bytes + program->scratch_bytes;
    for (int i = 0; i < program->job.device_count; i++)
        *bytes += program->memory[i].staging.parts[0] + program->memory[i].staging.parts[1];
    for (int n = 0; n < program->job.graph->node_count; n++)
        if (program->nodes[n].gpu_pass)
            *bytes += program->nodes[n].gpu_pass->kernel.table_bytes;
    bfft_pool scratch = {0};
    bfft_status status = count_cpu_passes(program, &scratch, bytes);
    bfft_pool_free(&scratch);
    return status;
}

static int64_t count_device(const bfft_program *program, int device)
{
    const bfft_job *job = &program->job;
    const int64_t *arenas = job->graph->arenas[device].bytes;
    int64_t bytes = arenas[BFFT_BUFFER_WORK] - program->memory[device].users_work_bytes +
                    arenas[BFFT_BUFFER_CONSTANT];
    for (int n = 0; n < job->graph->node_count; n++) {
        const bfft_gpu_pass *pass = program->nodes[n].gpu_pass;
        if (pass && pass->owns_table && pass->device == &job->devices[device])
            bytes += pass->kernel.table_bytes;
    }
    return bytes;
}

bfft_status bfft_program_count_bytes(const bfft_program *program, bfft_device device,
                                     int64_t *bytes)
{
    int index = bfft_job_find_device(&program->job, device);
    *bytes = index < 0 ? 0 : count_device(program, index);
    return device.backend == BFFT_CPU ? count_host(program, bytes) : BFFT_OK;
}
