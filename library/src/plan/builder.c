/* Growing a graph: its buffers, its nodes, and the record of what was decided. */
#include "plan/builder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MIN_ACTIVE_PLACES 32
#define MIN_PLACE_ELEMENTS 1024

bfft_status bfft_user_buffers_add(bfft_builder *b, bfft_side operand, bool imaginary)
{
    bfft_graph *graph = b->graph;
    bfft_local_operand *local = &graph->operands[operand];
    *(imaginary ? &local->first_imaginary : &local->first_buffer) = graph->buffer_count;
    for (int i = 0; i < local->brick_count; i++) {
        bfft_buffer buffer = {.kind = BFFT_BUFFER_USER,
                              .place = local->bricks[i].place,
                              .first_node = -1,
                              .last_node = -1,
                              .operand = operand,
                              .brick = i,
                              .imaginary = imaginary};
        BFFT_POOL_APPEND(b->kept, graph->buffers, graph->buffer_count, buffer);
    }
    graph->user_buffer_count = graph->buffer_count;
    return BFFT_OK;
}

static void find_local_bricks(bfft_builder *b, bfft_side side)
{
    const bfft_brick_list *list = &b->problem->operands[side].bricks;
    bfft_local_operand *local = &b->graph->operands[side];
    for (int i = 0; i < list->count; i++)
        if (bfft_is_local(b, list->items[i].place) && local->brick_count++ == 0)
            local->bricks = &list->items[i];
}

/* A place works if it has a brick, even an empty one, or is about to get one. */
static bfft_status find_active_places(bfft_builder *b)
{
    const bfft_problem *problem = b->problem;
    bool *works;
    BFFT_POOL_NEW(b->scratch, works, problem->place_count);
    for (int side = 0; side < 2; side++) {
        const bfft_brick_list *list = &problem->operands[side].bricks;
        for (int i = 0; i < (list->count ? list->count : problem->entry_count); i++)
            works[list->count ? list->items[i].place : problem->entry_places[i]] = true;
    }
    BFFT_POOL_NEW(b->scratch, b->active_places, problem->place_count);
    for (int place = 0; place < problem->place_count; place++)
        if (works[place])
            b->active_places[b->active_count++] = place;

    /* A small field on many places is all latency, so only some take part, evenly spaced. */
    bfft_box field = bfft_transform_side_box(&problem->transform, BFFT_OUTPUT);
    bfft_box input = bfft_transform_side_box(&problem->transform, BFFT_INPUT);
    if (bfft_box_volume(&input) > 2 * bfft_box_volume(&field))
        field = input;
    int64_t wanted = bfft_max(MIN_ACTIVE_PLACES, bfft_box_volume(&field) / MIN_PLACE_ELEMENTS);
    if (2 * wanted <= b->active_count) {
        for (int64_t i = 0; i < wanted; i++)
            b->active_places[i] = b->active_places[i * b->active_count / wanted];
        b->active_count = (int)wanted;
    }
    for (int i = 0; i < b->active_count; i++)
        BFFT_DECISION_NOTE(b, b->active_places[i]);
    return BFFT_OK;
}

bfft_status bfft_builder_start(bfft_builder *b, bfft_graph *graph, const bfft_problem *problem,
                               const bfft_request *request, bfft_pool *kept, bfft_pool *scratch)
{
    *b = (bfft_builder){
        .problem = problem, .request = request, .graph = graph, .kept = kept, .scratch = scratch};
    *graph = (bfft_graph){.decision_hash = BFFT_HASH_SEED};
    for (int place = 0; place < problem->place_count; place++)
        if (problem->places[place].rank == problem->rank && graph->place_count++ == 0)
            graph->first_place = place;
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        find_local_bricks(b, side);
        BFFT_TRY(bfft_user_buffers_add(b, side, false));
    }
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
        if (problem->operands[side].planar)
            BFFT_TRY(bfft_user_buffers_add(b, side, true));
    return find_active_places(b);
}

bfft_status bfft_region_extend(bfft_builder *b, bfft_buffer_kind kind, int place, int64_t bytes,
                               int *buffer, int64_t *offset)
{
    bfft_graph *graph = b->graph;
    if (*buffer < 0) {
        bfft_buffer region = {.kind =
                                  kind == BFFT_BUFFER_WORK && b->setup ? BFFT_BUFFER_SETUP : kind,
                              .place = place,
                              .first_node = -1,
                              .last_node = -1};
        *buffer = graph->buffer_count;
        BFFT_POOL_APPEND(b->kept, graph->buffers, graph->buffer_count, region);
    }
    *offset = graph->buffers[*buffer].bytes;
    graph->buffers[*buffer].bytes += bytes;
    return BFFT_OK;
}

bfft_status bfft_node_use(bfft_builder *b, bfft_tree_node *node, int buffer)
{
    for (int i = 0; i < node->buffer_count; i++)
        if (node->buffers[i] == buffer)
            return BFFT_OK;
    BFFT_POOL_APPEND(b->kept, node->buffers, node->buffer_count, buffer);
    return BFFT_OK;
}

bfft_status bfft_node_add(bfft_builder *b, const bfft_tree_node *node, const char *phase)
{
    bfft_graph *graph = b->graph;
    int phase_index = b->first_open_phase;
    while (phase_index < graph->phase_count && strcmp(graph->phases[phase_index].name, phase) != 0)
        phase_index++;
    if (!b->setup && phase_index == graph->phase_count) {
        bfft_phase next = {{0}};
        memcpy(next.name, phase, strnlen(phase, sizeof next.name - 1));
        BFFT_POOL_APPEND(b->kept, graph->phases, graph->phase_count, next);
    }
    int index = graph->node_count;
    BFFT_POOL_APPEND(b->kept, graph->nodes, graph->node_count, *node);
    graph->nodes[index].setup = b->setup;
    graph->nodes[index].phase = b->setup ? -1 : phase_index;
    for (int i = 0; i < node->buffer_count; i++) {
        bfft_buffer *buffer = &graph->buffers[node->buffers[i]];
        if (buffer->first_node < 0)
            buffer->first_node = index;
        buffer->last_node = index;
    }
    return BFFT_OK;
}

bfft_status bfft_phases_open(bfft_builder *b)
{
    if (b->next_opening == b->opening_count)
        BFFT_POOL_APPEND(b->scratch, b->openings, b->opening_count, b->graph->phase_count);
    b->first_open_phase = b->openings[b->next_opening++];
    return BFFT_OK;
}

void bfft_phases_rewind(bfft_builder *b)
{
    b->next_opening = 0;
}

/* What any of them uses is in use throughout, and so shares no bytes with what another uses. */
void bfft_nodes_join(bfft_builder *b, int first, int count)
{
    int last = first + count - 1;
    for (int n = first; n <= last; n++) {
        bfft_tree_node *node = &b->graph->nodes[n];
        node->joins_next = n < last;
        for (int i = 0; i < node->buffer_count; i++) {
            bfft_buffer *buffer = &b->graph->buffers[node->buffers[i]];
            buffer->first_node = (int)bfft_min(buffer->first_node, first);
            buffer->last_node = (int)bfft_max(buffer->last_node, last);
        }
    }
}

bfft_status bfft_choice_add(bfft_builder *b, const char *format, ...)
{
    bfft_graph *graph = b->graph;
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Cells of one stage tend to choose alike. */
    for (int i = 0; i < graph->choice_count; i++)
        if (strcmp(graph->choices[i], line) == 0)
            return BFFT_OK;
    size_t bytes = strlen(line) + 1;
    char *choice;
    BFFT_POOL_NEW(b->kept, choice, (int64_t)bytes);
    memcpy(choice, line, bytes);
    BFFT_POOL_APPEND(b->kept, graph->choices, graph->choice_count, choice);
    return BFFT_OK;
}

void bfft_decision_note(bfft_builder *b, const int64_t *values, int count)
{
    uint64_t *hash = &b->graph->decision_hash;
    for (int i = 0; i < count && b->cell_depth == 0 && b->problem->rank_count > 1; i++)
        *hash = bfft_hash_word(*hash, (uint64_t)values[i]);
}
