// What the design says of every graph, checked without data, and so at any size.
#include "internal/job.h"

#include <algorithm>
#include <stdexcept>

namespace
{

void demand(bool holds, const char *rule)
{
    if (!holds)
        throw std::runtime_error(std::string("broken rule: ") + rule);
}

// The extents of what one segment of a view covers.
Shape segment_extents(const bfft_pass &pass, bfft_side side, const bfft_segment &segment)
{
    Shape extents(pass.extent, pass.extent + pass.ndim);
    if (bfft_pass_is_plane(&pass)) {
        const bfft_op &op = *bfft_pass_transform(&pass, side == BFFT_INPUT ? 1 : 0);
        const bfft_line &other = op.line;
        extents[other.dim] = op.window.count != 0 ? op.window.count
                             : side == BFFT_INPUT ? bfft_line_input_count(&other)
                                                  : bfft_line_output_count(&other);
    }
    const bfft_op *meeting = bfft_pass_meeting(&pass);
    if (meeting != nullptr && side != BFFT_MULTIPLIER)
        extents[meeting->line.dim] = meeting->entries[side];
    extents[pass.views[side].dim] = segment.end - segment.begin;
    return extents;
}

// With the ghosts that stand for something.
int64_t touched_elements(const Problem &problem, bfft_side side, bfft_brick brick)
{
    if (side != BFFT_MULTIPLIER)
        brick = problem.held_box(side, brick);
    for (int axis = 0; axis < problem.ndim() && problem.has_ghosts(side); axis++)
        if (!problem.sides[side].ghosts[axis].wraps) {
            brick.lower[axis] = std::max<int64_t>(brick.lower[axis], 0);
            brick.upper[axis] = std::min(brick.upper[axis], problem.extents(side)[axis]);
        }
    return element_count(brick, problem.ndim());
}

class RankRules
{
public:
    RankRules(const Job &job, int rank)
        : job_(job), graph_(job.graphs[rank]), rank_(rank), reached_(graph_.user_buffer_count)
    {
    }

    void verify()
    {
        demand(graph_.decision_hash == job_.graphs[0].decision_hash, "ranks decide alike");
        demand(graph_.exchange_id_count == job_.graphs[0].exchange_id_count,
               "ranks number the exchanges alike");
        for (int index = 0; index < graph_.node_count; index++) {
            const bfft_tree_node &node = graph_.nodes[index];
            for (int i = 0; i < node.wait_count; i++)
                demand(node.waits[i] < index, "a node waits only for earlier ones");
            for (int later = index + 1; graph_.nodes[later - 1].joins_next; later++)
                verify_joined(node, graph_.nodes[later]);
            if (node.kind == BFFT_NODE_EXCHANGE)
                verify_exchange(node);
            else
                for (const bfft_side side : all_sides)
                    if (side != BFFT_MULTIPLIER || node.uses[side].present)
                        verify_view(node, side);
        }
        for (const bfft_side side : all_sides)
            for (int brick = 0; brick < graph_.operands[side].brick_count; brick++)
                demand(reached_[bfft_graph_brick_buffer(&graph_, side, brick)] ==
                           touched_elements(job_.problem, side, job_.brick_of(rank_, side, brick)) *
                               (job_.problem.is_real(side) ? 1 : 2),
                       "the ops of a brick cover as many elements as it has");
    }

private:
    void verify_exchange(const bfft_tree_node &node) const
    {
        demand(!node.uses[0].present && !node.uses[1].present, "an exchange has no op");
        for (const bfft_transfer *t = node.transfers; t < node.transfers + node.transfer_count; t++)
            for (const auto &[buffer, offset] : {std::pair(t->from_buffer, t->from_offset),
                                                 std::pair(t->to_buffer, t->to_offset)}) {
                if (buffer < 0)
                    continue;
                demand(graph_.buffers[buffer].kind != BFFT_BUFFER_USER,
                       "an exchange never reaches user memory");
                demand(offset >= 0 && offset + t->bytes <= graph_.buffers[buffer].bytes,
                       "a transfer stays inside its region");
            }
    }

    bool share_bytes(int first, int second) const
    {
        if (first < 0 || second < 0)
            return false;
        const bfft_buffer &a = graph_.buffers[first];
        const bfft_buffer &b = graph_.buffers[second];
        if (a.kind == BFFT_BUFFER_PEER)
            return first == second;
        return a.kind == b.kind && a.place == b.place && a.offset < b.offset + b.bytes &&
               b.offset < a.offset + a.bytes;
    }

    void verify_joined(const bfft_tree_node &a, const bfft_tree_node &b) const
    {
        demand(b.kind == BFFT_NODE_PASS && a.place == b.place && a.pass.ndim == b.pass.ndim,
               "joined passes are alike");
        for (const int *one = a.buffers; one < a.buffers + a.buffer_count; one++)
            for (const int *other = b.buffers; other < b.buffers + b.buffer_count; other++)
                demand(*one == *other || !share_bytes(*one, *other),
                       "the regions of joined passes share no bytes");
    }

    // Messages may still be under way when the pass starts, unless it waits for them.
    void verify_waits(const bfft_tree_node &pass, int buffer) const
    {
        const int *const end = pass.waits + pass.wait_count;
        int followers = 0;
        for (auto index = static_cast<int>(&pass - graph_.nodes) - 1;
             index >= 0 && followers < exchanges_until_done; index--) {
            const bfft_tree_node &earlier = graph_.nodes[index];
            followers += job_.is_between_ranks(earlier) ? 1 : 0;
            for (int i = 0; i < earlier.transfer_count && earlier.setup == pass.setup; i++)
                if (share_bytes(buffer, earlier.transfers[i].from_buffer) ||
                    share_bytes(buffer, earlier.transfers[i].to_buffer))
                    demand(std::find<const int *>(pass.waits, end, index) != end,
                           "a pass waits for the exchanges that use its memory");
        }
    }

    void verify_view(const bfft_tree_node &node, bfft_side side)
    {
        const bfft_view &view = node.pass.views[side];
        const bfft_brick_use op = node.uses[side];
        const int op_buffer = op.present ? bfft_graph_brick_buffer(&graph_, side, op.brick) : -1;
        demand(view.callbacks == (op.present && has_callbacks(side)), "only ops call back");
        demand(!op.present || (!node.setup && graph_.buffers[op_buffer].place == node.place),
               "an op runs on its brick's device");
        demand(!(op.present && side == BFFT_INPUT && is_in_place() &&
                 (has_callbacks(BFFT_INPUT) || has_callbacks(BFFT_OUTPUT)) &&
                 reached_[bfft_graph_brick_buffer(&graph_, BFFT_OUTPUT, op.brick)] > 0),
               "in place, all loads from a brick precede its stores");
        const Shape found = view.lookup.present ? look_up(node.pass, side) : Shape();
        for (const bfft_segment *s = view.segments; s < view.segments + view.segment_count; s++) {
            Shape extents = segment_extents(node.pass, side, *s);
            for (int dim = 0; dim < node.pass.ndim && view.lookup.present; dim++)
                if (dim != view.dim && view.lookup.weight[dim] != 0) {
                    demand(s->stride[dim] == 0 || extents[dim] == 1,
                           "what a lookup tells apart has no stride");
                    extents[dim] = 1;
                }
            if (product(extents) == 0)
                continue;
            const int64_t elements = view.lookup.present ? product(extents) / extents[view.dim] *
                                                               found[s - view.segments]
                                                         : product(extents);
            verify_bounds(*s, extents, bfft_segment_bytes(s, node.pass.precision, view.real));
            if (s == view.segments || s->buffer != s[-1].buffer)
                verify_waits(node, s->buffer);
            if (s->buffer == op_buffer)
                reached_[op_buffer] += elements * (view.real ? 1 : 2);
            else
                demand(!view.callbacks && may_be_scratch(graph_.buffers[s->buffer]),
                       "user memory is reached only through ops, unless it may be scratch");
        }
    }

    const int32_t *table_in(int buffer) const
    {
        const bfft_upload *const end = graph_.uploads + graph_.upload_count;
        const bfft_upload *upload = std::find_if<const bfft_upload *>(
            graph_.uploads, end, [&](const bfft_upload &each) { return each.buffer == buffer; });
        demand(upload != end && graph_.buffers[buffer].kind == BFFT_BUFFER_CONSTANT,
               "a lookup's table is uploaded, and kept");
        return static_cast<const int32_t *>(upload->bytes);
    }

    // For each segment, how many of the table's entries that the pass reads lead into it.
    Shape look_up(const bfft_pass &pass, bfft_side side) const
    {
        const bfft_view &view = pass.views[side];
        const int32_t *table = table_in(view.lookup.buffer);
        const int64_t size = graph_.buffers[view.lookup.buffer].bytes / 4;
        Shape extents(pass.ndim, 1);
        for (int dim = 0; dim < pass.ndim; dim++)
            extents[dim] = view.lookup.weight[dim] != 0 ? pass.extent[dim] : 1;
        extents[view.dim] = bfft_pass_positions(&pass, side);
        Shape found(view.segment_count);
        const bfft_segment *const end = view.segments + view.segment_count;
        for (int64_t i = 0, count = product(extents); i < count; i++) {
            int64_t at = view.lookup.origin;
            for (int64_t dim = 0, rest = i; dim < pass.ndim; rest /= extents[dim++])
                at += view.lookup.weight[dim] * (rest % extents[dim]);
            demand(at >= 0 && at < size, "a lookup stays inside its table");
            if (table[at] == -1)
                continue;
            const int64_t position = table[at] / 2;
            const bfft_segment *segment = std::partition_point<const bfft_segment *>(
                view.segments, end, [&](const bfft_segment &s) { return s.end <= position; });
            demand(table[at] >= 0, "an entry of a lookup is a position or -1");
            if (segment != end && segment->begin <= position)
                found[segment - view.segments]++;
        }
        return found;
    }

    void verify_bounds(const bfft_segment &segment, const Shape &extents, int64_t unit) const
    {
        int64_t lowest = segment.offset;
        int64_t highest = segment.offset;
        for (size_t d = 0; d < extents.size(); d++)
            (segment.stride[d] < 0 ? lowest : highest) += segment.stride[d] * (extents[d] - 1);
        const bfft_buffer &buffer = graph_.buffers[segment.buffer];
        Room room = {0, buffer.bytes};
        if (buffer.kind == BFFT_BUFFER_USER)
            room = job_.problem.room(buffer.operand,
                                     job_.brick_of(rank_, buffer.operand, buffer.brick));
        demand(lowest * unit >= -room.below && (highest + 1) * unit <= room.above,
               "a segment stays inside its buffer");
    }

    bool is_in_place() const
    {
        return (job_.problem.flags & BFFT_IN_PLACE) != 0;
    }

    bool has_callbacks(bfft_side side) const
    {
        return side == BFFT_MULTIPLIER || job_.problem.callbacks(side) != Callbacks::none;
    }

    bool may_be_scratch(const bfft_buffer &buffer) const
    {
        if (buffer.kind != BFFT_BUFFER_USER)
            return true;
        if (buffer.operand == BFFT_INPUT)
            return !has_callbacks(BFFT_INPUT) &&
                   (job_.problem.flags & (BFFT_IN_PLACE | BFFT_DESTROY_INPUT)) != 0;
        return buffer.operand == BFFT_OUTPUT && !has_callbacks(BFFT_OUTPUT);
    }

    const Job &job_;
    const bfft_graph &graph_;
    int rank_;
    Shape reached_; // reals, through ops, by brick buffer
};

} // namespace

void verify_structure(const Job &job)
{
    for (size_t rank = 0; rank < job.graphs.size(); rank++)
        RankRules(job, static_cast<int>(rank)).verify();
    for (const bool setup : {true, false})
        job.walk(
            setup, [](int /*rank*/, const bfft_tree_node & /*node*/) {},
            [](const bfft_transfer & /*sent*/, const bfft_transfer & /*got*/) {});
}
