/* Placing regions in their arenas, and finding what each node waits for. Regions whose lifetimes do
 * not meet share bytes, and the largest are placed first. A node then waits for the earlier
 * exchanges with which it shares any bytes. */
#include "plan/memory.h"

#include <stdlib.h>

/* All groups use the same bytes, so their waits would grow as the square of their number. But an
 * execution has only two exchanges in flight, and one that this many have followed is long done. */
#define REMEMBERED_EXCHANGES 64

static bool is_region(const bfft_buffer *buffer)
{
    return buffer->kind < BFFT_ARENA_COUNT;
}

static bool same_arena(const bfft_buffer *a, const bfft_buffer *b)
{
    return a->kind == b->kind && a->place == b->place;
}

static bool live_together(const bfft_buffer *a, const bfft_buffer *b)
{
    /* Tables are filled before any node runs, so only work memory is reused. */
    return a->kind != BFFT_BUFFER_WORK ||
           (a->first_node <= b->last_node && b->first_node <= a->last_node);
}

static bool share_bytes(const bfft_buffer *a, const bfft_buffer *b)
{
    return same_arena(a, b) && a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
}

typedef struct entry {
    int64_t bytes;
    int buffer;
} entry;

static int compare_largest_first(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : a->buffer - b->buffer;
}

/* Gives a region the lowest offset that is free, and inserts it in `placed`, which is sorted by
 * offset. */
static void place_region(bfft_graph *graph, int index, int *placed, int count)
{
    bfft_buffer *region = &graph->buffers[index];
    for (int i = 0; i < count; i++) {
        const bfft_buffer *other = &graph->buffers[placed[i]];
        if (live_together(region, other) && share_bytes(region, other))
            region->offset = bfft_round_up(other->offset + other->bytes, BFFT_REGION_ALIGNMENT);
    }
    for (; count > 0 && graph->buffers[placed[count - 1]].offset > region->offset; count--)
        placed[count] = placed[count - 1];
    placed[count] = index;

    int64_t *arena = &graph->arenas[region->place - graph->first_place].bytes[region->kind];
    *arena = bfft_max(*arena, bfft_round_up(region->offset + region->bytes, BFFT_REGION_ALIGNMENT));
}

static bfft_status place_regions(bfft_builder *b)
{
    bfft_graph *graph = b->graph;
    entry *entries;
    int *placed, count = 0;
    BFFT_POOL_NEW(b->kept, graph->arenas, graph->place_count);
    BFFT_POOL_NEW(b->scratch, entries, graph->buffer_count);
    BFFT_POOL_NEW(b->scratch, placed, graph->buffer_count);
    for (int i = 0; i < graph->buffer_count; i++)
        if (is_region(&graph->buffers[i]))
            entries[count++] = (entry){graph->buffers[i].bytes, i};
    qsort(entries, (size_t)count, sizeof *entries, compare_largest_first);
    for (int i = 0; i < count; i++)
        place_region(graph, entries[i].buffer, placed, i);
    return BFFT_OK;
}

static bool nodes_share_memory(const bfft_graph *graph, const bfft_tree_node *a,
                               const bfft_tree_node *b)
{
    for (int i = 0; i < a->buffer_count; i++)
        for (int j = 0; j < b->buffer_count; j++)
            if (share_bytes(&graph->buffers[a->buffers[i]], &graph->buffers[b->buffers[j]]))
                return true;
    return false;
}

static bool leaves_rank(const bfft_graph *graph, const bfft_tree_node *exchange)
{
    for (int i = 0; i < exchange->transfer_count; i++)
        if (!bfft_graph_is_local(graph, exchange->transfers[i].from_place) ||
            !bfft_graph_is_local(graph, exchange->transfers[i].to_place))
            return !exchange->setup;
    return false;
}

/* Only exchanges order one place against another, so every wait has one at an end. */
static bfft_status find_waits(bfft_builder *b)
{
    bfft_graph *graph = b->graph;
    int *exchanges, *sent, exchange_count = 0, sent_count = 0;
    BFFT_POOL_NEW(b->scratch, exchanges, graph->node_count);
    BFFT_POOL_NEW(b->scratch, sent, graph->node_count);
    for (int n = 0; n < graph->node_count; n++) {
        bfft_tree_node *node = &graph->nodes[n];
        bool is_exchange = node->kind == BFFT_NODE_EXCHANGE;
        bool forgets =
            b->graph->group_count > 1 && sent_count > REMEMBERED_EXCHANGES && !node->setup;
        int first = forgets ? sent[sent_count - REMEMBERED_EXCHANGES] : 0;
        if (forgets && is_exchange)
            first = exchanges[first];
        for (int i = first; i < (is_exchange ? n : exchange_count); i++) {
            int earlier = is_exchange ? i : exchanges[i];
            if (graph->nodes[earlier].setup == node->setup &&
                nodes_share_memory(graph, node, &graph->nodes[earlier]))
                BFFT_POOL_APPEND(b->kept, node->waits, node->wait_count, earlier);
        }
        if (is_exchange && leaves_rank(graph, node))
            sent[sent_count++] = exchange_count;
        if (is_exchange)
            exchanges[exchange_count++] = n;
    }
    return BFFT_OK;
}

bfft_status bfft_memory_assign(bfft_builder *b)
{
    BFFT_TRY(place_regions(b));
    return find_waits(b);
}
