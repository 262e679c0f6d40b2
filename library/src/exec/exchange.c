/* Exchange nodes. Between GPUs of one vendor, streams and events order everything. The host waits
 * only where it, MPI or another vendor's runtime has to see the data. */
#include "base/arithmetic.h"
#include "exec/executor.h"

/* What an exchange still has to do at a site. */
enum { MARK_READY = 1, MARK_COPIED = 2, MARK_HOST_WAITS = 4 };

typedef struct transfer_ends {
    bfft_site *from, *to; /* NULL on another rank */
    bool from_gpu, to_gpu;
    bool same_vendor;
    bfft_site *stager; /* whose pinned memory the bytes pass through, if any */
} transfer_ends;

static transfer_ends ends_of(const bfft_executor *executor, const bfft_transfer *t)
{
    transfer_ends ends = {0};
    if (bfft_graph_is_local(executor->graph, t->from_place))
        ends.from = bfft_executor_site(executor, t->from_place);
    if (bfft_graph_is_local(executor->graph, t->to_place))
        ends.to = bfft_executor_site(executor, t->to_place);
    ends.from_gpu = ends.from && bfft_site_is_gpu(ends.from);
    ends.to_gpu = ends.to && bfft_site_is_gpu(ends.to);
    ends.same_vendor =
        ends.from_gpu && ends.to_gpu && ends.from->device.backend == ends.to->device.backend;
    if (ends.from_gpu &&
        (!ends.to ||
         (ends.to_gpu && (!ends.same_vendor || executor->options->peer == BFFT_PEER_STAGED))))
        ends.stager = ends.from;
    if (ends.to_gpu && !ends.from)
        ends.stager = ends.to;
    return ends;
}

bfft_status bfft_exchange_prepare(bfft_executor *executor, int node)
{
    const bfft_tree_node *exchange = &executor->graph->nodes[node];
    bfft_node_state *state = &executor->nodes[node];
    int64_t *staged;
    BFFT_POOL_NEW(executor->pool, staged, executor->site_count);
    BFFT_POOL_NEW(executor->pool, state->staging_offsets, exchange->transfer_count);
    BFFT_POOL_NEW(executor->pool, state->messages, exchange->transfer_count);
    for (int i = 0; i < exchange->transfer_count; i++) {
        const bfft_transfer *t = &exchange->transfers[i];
        transfer_ends ends = ends_of(executor, t);
        if (ends.stager) {
            int64_t *used = &staged[ends.stager - executor->sites];
            state->staging_offsets[i] = *used;
            *used += t->bytes;
            ends.stager->staging_bytes = bfft_max(ends.stager->staging_bytes, *used);
        }
        if (!ends.from || !ends.to) {
            int peer = executor->problem->places[ends.to ? t->from_place : t->to_place].rank;
            state->messages[state->message_count++] =
                (bfft_message){peer, !ends.to, NULL, t->bytes};
        }
    }
    if (state->message_count == 0)
        return BFFT_OK;
    return bfft_executor_transport(executor)->create(&state->channel, executor->group,
                                                     state->messages, state->message_count);
}

/* One transfer, with its addresses for this execution. */
typedef struct move {
    transfer_ends ends;
    char *from, *to, *staging;
    int64_t bytes;
} move;

static move move_of(const bfft_executor *executor, int node, int index)
{
    const bfft_transfer *t = &executor->graph->nodes[node].transfers[index];
    move m = {.ends = ends_of(executor, t), .bytes = t->bytes};
    if (t->from_buffer >= 0)
        m.from = (char *)executor->pointers[t->from_buffer] + t->from_offset;
    if (t->to_buffer >= 0)
        m.to = (char *)executor->pointers[t->to_buffer] + t->to_offset;
    if (m.ends.stager)
        m.staging = (char *)m.ends.stager->staging + executor->nodes[node].staging_offsets[index];
    return m;
}

static void mark(bfft_executor *executor, const bfft_site *site, int marks)
{
    executor->exchange_marks[site - executor->sites] |= (unsigned char)marks;
}

static bfft_status act_on_marks(bfft_executor *executor)
{
    for (int i = 0; i < executor->site_count; i++) {
        const bfft_site *site = &executor->sites[i];
        int marks = executor->exchange_marks[i];
        executor->exchange_marks[i] = 0;
        if (marks & MARK_READY)
            BFFT_SITE_TRY(site, event_record, site->ready, site->stream);
        if (marks & MARK_COPIED)
            BFFT_SITE_TRY(site, event_record, site->copied, site->stream);
        if (marks & MARK_HOST_WAITS)
            BFFT_SITE_TRY(site, stream_synchronize, site->stream);
    }
    return BFFT_OK;
}

static bfft_status leave_source(bfft_executor *executor, const move *m)
{
    const bfft_site *from = m->ends.from;
    /* An earlier upload may still be reading the staging memory that MPI is about to fill. */
    if (!from && m->ends.stager)
        mark(executor, m->ends.stager, MARK_HOST_WAITS);
    if (!from || !m->ends.from_gpu)
        return BFFT_OK;
    if (m->ends.stager || !m->ends.to_gpu)
        BFFT_SITE_TRY(from, copy, m->ends.stager ? m->staging : m->to, m->from, m->bytes,
                      BFFT_COPY_TO_HOST, from->stream);
    mark(executor, from, m->ends.same_vendor ? MARK_READY : MARK_HOST_WAITS);
    return BFFT_OK;
}

static bfft_status reach_target(bfft_executor *executor, const move *m)
{
    const bfft_site *from = m->ends.from, *to = m->ends.to;
    if (!from || !to || !m->ends.to_gpu)
        return BFFT_OK;
    if (m->ends.same_vendor)
        BFFT_SITE_TRY(to, stream_wait, to->stream, from->ready);
    if (m->bytes == 0)
        return BFFT_OK;
    if (m->ends.same_vendor && !m->ends.stager)
        BFFT_SITE_TRY(to, copy_peer, m->to, &to->gpu, m->from, &from->gpu, m->bytes, to->stream);
    else
        BFFT_SITE_TRY(to, copy, m->to, m->ends.stager ? m->staging : m->from, m->bytes,
                      BFFT_COPY_TO_GPU, to->stream);
    mark(executor, to, m->ends.same_vendor ? MARK_COPIED : MARK_HOST_WAITS);
    return BFFT_OK;
}

/* The source must not reuse its memory while the target's stream is still copying from it. */
static bfft_status release_source(bfft_executor *executor, const move *m)
{
    (void)executor;
    if (m->ends.same_vendor && m->bytes)
        BFFT_SITE_TRY(m->ends.from, stream_wait, m->ends.from->stream, m->ends.to->copied);
    return BFFT_OK;
}

bfft_status bfft_exchange_start(bfft_executor *executor, int node)
{
    static bfft_status (*const rounds[])(bfft_executor *, const move *) = {
        leave_source, reach_target, release_source};
    int count = executor->graph->nodes[node].transfer_count;
    bfft_node_state *state = &executor->nodes[node];
    /* Exchanges share the staging memory. */
    BFFT_TRY(bfft_exchange_finish(executor));
    for (int round = 0; round < BFFT_COUNT_OF(rounds); round++) {
        for (int i = 0; i < count; i++) {
            move m = move_of(executor, node, i);
            BFFT_TRY(rounds[round](executor, &m));
        }
        BFFT_TRY(act_on_marks(executor));
    }
    if (!state->channel)
        return BFFT_OK;
    for (int i = 0, message = 0; i < count; i++) {
        move m = move_of(executor, node, i);
        if (!m.ends.from || !m.ends.to)
            state->messages[message++].data = m.ends.stager ? m.staging : m.ends.to ? m.to : m.from;
    }
    BFFT_TRY(bfft_executor_transport(executor)->start(state->channel));
    executor->in_flight = node;
    return BFFT_OK;
}

bfft_status bfft_exchange_finish(bfft_executor *executor)
{
    int node = executor->in_flight;
    if (node < 0)
        return BFFT_OK;
    executor->in_flight = -1;
    BFFT_TRY(bfft_executor_transport(executor)->finish(executor->nodes[node].channel));
    for (int i = 0; i < executor->graph->nodes[node].transfer_count; i++) {
        move m = move_of(executor, node, i);
        if (!m.ends.from && m.ends.stager)
            BFFT_SITE_TRY(m.ends.stager, copy, m.to, m.staging, m.bytes, BFFT_COPY_TO_GPU,
                          m.ends.stager->stream);
    }
    return BFFT_OK;
}
