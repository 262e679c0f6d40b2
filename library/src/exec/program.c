/* Making a program from a graph: measuring the user's buffers, preparing each node, and filling the
 * tables that need no transform. */
#include "exec/program.h"

#include "base/arithmetic.h"
#include "device/backend.h"
#include "exec/launches.h"
#include "kernels/roots.h"
#include "problem/bricks.h"

#include <stdlib.h>

int bfft_job_find_device(const bfft_job *job, bfft_device device)
{
    for (int i = 0; i < job->device_count; i++)
        if (bfft_device_equal(job->devices[i].device, device))
            return i;
    return -1;
}

void bfft_arena_point(const bfft_graph *graph, int device, bfft_buffer_kind arena, void *memory,
                      void **pointers)
{
    for (int i = graph->user_buffer_count; i < graph->buffer_count; i++)
        if (graph->buffers[i].kind == arena &&
            graph->buffers[i].place == graph->first_place + device)
            pointers[i] = memory ? (char *)memory + graph->buffers[i].offset : NULL;
}

/* A GPU moves whole elements at once, and in place those of both sides. */
static int64_t find_alignment(const bfft_program *program, const bfft_buffer *buffer)
{
    const bfft_operand *operands = program->job.problem->operands,
                       *operand = &operands[buffer->operand];
    if (!bfft_device_is_gpu(bfft_program_device(program, buffer->place)))
        return operand->real_bytes;
    return operand->in_place
               ? bfft_max(operands[BFFT_INPUT].element_bytes, operands[BFFT_OUTPUT].element_bytes)
               : operand->element_bytes;
}

static bfft_status measure_user_buffers(bfft_program *program)
{
    const bfft_graph *graph = program->job.graph;
    const bfft_transform *transform = &program->job.problem->transform;
    int ndim = transform->ndim, culprit;
    BFFT_POOL_NEW(program->job.pool, program->user_buffers, graph->user_buffer_count);
    for (int i = 0; i < graph->user_buffer_count; i++) {
        const bfft_buffer *buffer = &graph->buffers[i];
        bfft_brick held =
            bfft_brick_with_ghosts(transform, buffer->operand,
                                   &graph->operands[buffer->operand].bricks[buffer->brick].brick);
        const bfft_brick *brick = &held;
        bfft_box box = bfft_brick_box(brick, ndim);
        int64_t bytes = program->job.problem->operands[buffer->operand].element_bytes;
        int64_t span = bfft_brick_span(brick, ndim), below = bfft_brick_reach_below(brick, ndim);
        program->user_buffers[i] = (bfft_user_buffer){
            below * bytes, (span - below) * bytes, find_alignment(program, buffer),
            span == bfft_box_volume(&box) && bfft_brick_strides_nest(brick, ndim, &culprit)};
    }
    return BFFT_OK;
}

bfft_user_buffer bfft_program_reach(const bfft_program *program, bfft_side operand, int brick)
{
    const bfft_graph *graph = program->job.graph;
    bfft_user_buffer reach = program->user_buffers[bfft_graph_brick_buffer(graph, operand, brick)];
    if (program->job.problem->operands[operand].in_place) {
        const bfft_user_buffer *other =
            &program->user_buffers[bfft_graph_brick_buffer(graph, (bfft_side)!operand, brick)];
        reach.below = bfft_max(reach.below, other->below);
        reach.above = bfft_max(reach.above, other->above);
    }
    return reach;
}

/* Other ranks, or the transport itself, must know where some work memory lies before any execution.
 */
static void assign_work_memory(const bfft_program *program, int device, bfft_device_memory *memory)
{
    const bfft_job *job = &program->job;
    const bfft_transport *transport = program->transport;
    bool on_gpu = bfft_device_is_gpu(&job->devices[device]);
    bool stored_into = job->request->shares_memory && job->graph->exchange_id_count &&
                       job->problem->places[job->graph->first_place + device].domain;
    bool fixed = stored_into || (transport && transport->fixed_memory && !on_gpu);
    memory->transport_has_work = stored_into && !on_gpu;
    if ((job->problem->transform.flags & BFFT_USER_WORK) && !fixed)
        memory->users_work_bytes = job->graph->arenas[device].bytes[BFFT_BUFFER_WORK];
}

static bfft_status prepare_devices(bfft_program *program)
{
    const bfft_job *job = &program->job;
    for (int i = 0; i < job->device_count; i++) {
        const bfft_open_device *device = &job->devices[i];
        const int64_t *bytes = job->graph->arenas[i].bytes;
        bfft_device_memory *memory = &program->memory[i];
        assign_work_memory(program, i, memory);
        BFFT_TRY(bfft_device_alloc(device, &memory->tables, bytes[BFFT_BUFFER_CONSTANT]));
        BFFT_TRY(bfft_device_alloc(device, &memory->setup, bytes[BFFT_BUFFER_SETUP]));
        bfft_arena_point(job->graph, i, BFFT_BUFFER_CONSTANT, memory->tables, program->pointers);
        bfft_arena_point(job->graph, i, BFFT_BUFFER_SETUP, memory->setup, program->pointers);
        if (bfft_device_is_gpu(device) && device->backend->vendor->find_markers)
            program->markers = device->backend->vendor->find_markers();
    }
    return BFFT_OK;
}

typedef int64_t view_bytes[BFFT_OPERAND_COUNT];

/* The passes of a phase each do a part of one field. */
static void add_up_phases(view_bytes *phases, const bfft_graph *graph)
{
    for (int i = 0; i < graph->node_count; i++) {
        const bfft_tree_node *node = &graph->nodes[i];
        if (node->kind == BFFT_NODE_PASS && !node->setup)
            for (bfft_side role = 0; role < BFFT_OPERAND_COUNT; role++)
                phases[node->phase][role] += bfft_pass_view_bytes(&node->pass, role);
    }
}

/* How many bytes are accessed through each view of a pass before any of them comes round again. */
static void find_field_bytes(const bfft_graph *graph, const bfft_tree_node *node,
                             const view_bytes phase, view_bytes bytes)
{
    for (bfft_side role = 0; role < BFFT_OPERAND_COUNT; role++) {
        const bfft_view *view = &node->pass.views[role];
        const bfft_buffer *buffer =
            view->segment_count > 0 ? &graph->buffers[view->segments->buffer] : NULL;
        if (node->setup || !buffer || buffer->in_slab)
            bytes[role] = bfft_pass_view_bytes(&node->pass, role);
        else if (buffer->kind == BFFT_BUFFER_WORK || buffer->kind == BFFT_BUFFER_PEER)
            bytes[role] = phase[role] / graph->group_count; /* the groups share it */
        else
            bytes[role] = phase[role];
    }
}

static bfft_status prepare_nodes(bfft_program *program)
{
    const bfft_job *job = &program->job;
    bfft_staging_bytes *staging;
    view_bytes *phases;
    BFFT_POOL_NEW(job->pool, staging, job->device_count);
    BFFT_POOL_NEW(job->pool, phases, job->graph->phase_count);
    add_up_phases(phases, job->graph);
    for (int n = 0; n < job->graph->node_count; n++) {
        const bfft_tree_node *node = &job->graph->nodes[n];
        bfft_program_node *prepared = &program->nodes[n];
        if (node->kind == BFFT_NODE_EXCHANGE) {
            BFFT_TRY(bfft_transfers_prepare(&prepared->transfers, job, node, program->gpu_aware,
                                            staging));
        } else if (!bfft_device_is_gpu(bfft_program_device(program, node->place))) {
            view_bytes field_bytes;
            find_field_bytes(job->graph, node, phases[node->setup ? 0 : node->phase], field_bytes);
            BFFT_TRY(bfft_cpu_pass_create(&prepared->cpu_pass, &node->pass, field_bytes,
                                          program->isa, program->threads));
            program->scratch_bytes =
                bfft_max(program->scratch_bytes, bfft_cpu_pass_scratch_bytes(prepared->cpu_pass));
        }
    }
    for (int i = 0; i < job->device_count; i++)
        program->memory[i].staging = staging[i];
    return bfft_launches_prepare(program);
}

static bfft_status compute_chirp(void *values, int64_t count, const bfft_chirp_fill *fill,
                                 bfft_precision precision)
{
    /* A linear phase must be exact on the axes. */
    bfft_root_tables roots;
    BFFT_TRY(bfft_root_tables_make(&roots, 2 * fill->length, fill->linear ? 0 : count));
    for (int64_t i = 0; i < count; i++) {
        int64_t x = fill->origin, rest = i;
        for (int d = fill->ndim - 1; d >= 0; rest /= fill->extent[d--])
            x += rest % fill->extent[d] * fill->weight[d];
        bfft_root value =
            bfft_root_tables_at(&roots, fill->linear ? x : bfft_chirp_exponent(x, fill->length));
        value.im = fill->conjugate ? -value.im : value.im;
        bfft_root_store(values, precision, i, value);
    }
    bfft_root_tables_free(&roots);
    return BFFT_OK;
}

static bfft_status fill_chirp(const bfft_program *program, const bfft_chirp_fill *fill)
{
    if (!program->pointers[fill->buffer])
        return BFFT_OK;
    bfft_precision precision = program->job.problem->transform.precision;
    int64_t count = 1;
    for (int d = 0; d < fill->ndim; d++)
        count *= fill->extent[d];
    int64_t bytes = count * bfft_element_bytes(precision, false);
    void *values = malloc((size_t)bytes);
    bfft_status status =
        values ? compute_chirp(values, count, fill, precision) : BFFT_OUT_OF_MEMORY();
    const bfft_open_device *device =
        bfft_program_device(program, program->job.graph->buffers[fill->buffer].place);
    if (status == BFFT_OK)
        status = device->backend->upload(device, program->pointers[fill->buffer], values, bytes);
    free(values);
    return status;
}

static bfft_status upload_table(const bfft_program *program, const bfft_upload *upload)
{
    const bfft_buffer *table = &program->job.graph->buffers[upload->buffer];
    const bfft_open_device *device = bfft_program_device(program, table->place);
    void *memory = program->pointers[upload->buffer];
    return memory ? device->backend->upload(device, memory, upload->bytes, table->bytes) : BFFT_OK;
}

static bool is_harmless(const bfft_graph *graph, const bfft_tree_node *node)
{
    if (node->setup)
        return true;
    if (node->kind == BFFT_NODE_EXCHANGE)
        return false;
    for (bfft_side view = 0; view < BFFT_OPERAND_COUNT; view++)
        if (node->pass.views[view].callbacks)
            return false;
    const bfft_view *store = &node->pass.views[BFFT_OUTPUT];
    for (int i = 0; i < store->segment_count; i++)
        if (graph->buffers[store->segments[i].buffer].kind != BFFT_BUFFER_WORK)
            return false;
    return true;
}

static bfft_plain_rule find_plain_rule(const bfft_program *program)
{
    const bfft_job *job = &program->job;
    if (job->device_count != 1 || bfft_device_is_gpu(job->devices) ||
        program->memory->users_work_bytes || job->options->compile_for[0] ||
        job->graph->user_buffer_count != BFFT_SIDE_COUNT ||
        job->graph->operands[BFFT_INPUT].brick_count != 1 ||
        job->graph->operands[BFFT_OUTPUT].brick_count != 1)
        return (bfft_plain_rule){0};
    const bfft_user_buffer *in = &program->user_buffers[BFFT_INPUT],
                           *out = &program->user_buffers[BFFT_OUTPUT];
    bfft_plain_rule rule = {.applies = true,
                            .misaligned = (uintptr_t)bfft_max(in->alignment, out->alignment) - 1};
    if (!(job->problem->transform.flags & BFFT_IN_PLACE)) {
        rule.nearest = (uintptr_t)bfft_max(in->above + out->below, 1);
        rule.range = -(uintptr_t)bfft_max(out->above + in->below, 1) - rule.nearest;
    }
    return rule;
}

static bfft_status list_bare_passes(bfft_program *program)
{
    const bfft_job *job = &program->job;
    /* With a communicator, even of one rank, a call must find out whether MPI is running. */
    if (!program->plain.applies || !program->host_only || job->group ||
        job->options->timing != BFFT_TIMING_OFF ||
        (job->problem->transform.flags & (BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS)))
        return BFFT_OK;
    program->bare_passes = bfft_pool_alloc(job->pool, job->graph->node_count + 1, sizeof(void *));
    if (!program->bare_passes)
        return BFFT_OUT_OF_MEMORY();
    for (int n = 0, count = 0; n < job->graph->node_count; n++)
        if (!job->graph->nodes[n].setup)
            program->bare_passes[count++] = program->nodes[n].cpu_pass;
    if (!program->bare_passes[0])
        program->bare_passes = NULL;
    return BFFT_OK;
}

bfft_status bfft_program_prepare(bfft_program *program)
{
    const bfft_job *job = &program->job;
    const bfft_graph *graph = job->graph;
    BFFT_POOL_NEW(job->pool, program->nodes, graph->node_count);
    BFFT_POOL_NEW(job->pool, program->memory, job->device_count);
    BFFT_POOL_NEW(job->pool, program->pointers, graph->buffer_count);
    BFFT_TRY(measure_user_buffers(program));
    BFFT_TRY(prepare_devices(program));
    BFFT_TRY(prepare_nodes(program));
    for (int i = 0; i < graph->fill_count; i++)
        BFFT_TRY(fill_chirp(program, &graph->fills[i]));
    for (int i = 0; i < graph->upload_count; i++)
        BFFT_TRY(upload_table(program, &graph->uploads[i]));

    program->host_only = job->problem->place_count == 1 && !bfft_device_is_gpu(job->devices);
    while (program->harmless_count < graph->node_count &&
           is_harmless(graph, &graph->nodes[program->harmless_count]))
        program->harmless_count++;
    program->plain = find_plain_rule(program);
    return list_bare_passes(program);
}

void bfft_program_free_setup_memory(bfft_program *program)
{
    for (int i = 0; program->memory && i < program->job.device_count; i++) {
        bfft_device_free(&program->job.devices[i], program->memory[i].setup);
        program->memory[i].setup = NULL;
    }
}

void bfft_program_free(bfft_program *program, bool stranded)
{
    for (int n = 0; program->nodes && n < program->job.graph->node_count; n++) {
        bfft_cpu_pass_destroy(program->nodes[n].cpu_pass);
        bfft_gpu_pass_destroy(program->nodes[n].gpu_pass);
    }
    if (!stranded)
        bfft_program_free_setup_memory(program);
    for (int i = 0; program->memory && i < program->job.device_count; i++)
        bfft_device_free(&program->job.devices[i], program->memory[i].tables);
}
