/* A graph as text, for bfft_plan_describe and BFFT_LOG=plan. */
#include "base/arithmetic.h"
#include "plan/graph.h"

#include <inttypes.h>

static void describe_problem(const bfft_problem *problem, bfft_text *text)
{
    const bfft_transform *transform = &problem->transform;
    bfft_text_add(text, "%s, %s, ", bfft_kind_name(transform->kind),
                  transform->precision == BFFT_F64 ? "f64" : "f32");
    for (int axis = 0; axis < transform->ndim; axis++) {
        bfft_line line = bfft_transform_line(transform, axis);
        bfft_text_add(text, "%s%" PRId64, axis ? " x " : "", line.length);
        if (transform->axes[axis] != BFFT_AXIS_DFT)
            bfft_text_add(text, " (%s)",
                          line.kind == BFFT_LINE_COPY ? "batch" : bfft_line_facts(&line)->name);
    }
    if (bfft_transform_is_round_trip(transform))
        bfft_text_add(text, ", and back");
    bfft_text_add(text, ", %s; rank %d of %d\n",
                  transform->flags & BFFT_IN_PLACE ? "in place" : "out of place", problem->rank,
                  problem->rank_count);
}

static void describe_bricks(const bfft_graph *graph, const bfft_problem *problem, bfft_side side,
                            bfft_text *text)
{
    const bfft_local_operand *local = &graph->operands[side];
    for (int i = 0; i < local->brick_count; i++) {
        const bfft_brick *brick = &local->bricks[i].brick;
        bfft_text_add(text, "  %s brick %d on %s: ", bfft_side_name(side), i,
                      problem->places[local->bricks[i].place].name.text);
        for (int axis = 0; axis < problem->transform.ndim; axis++)
            bfft_text_add(text, "%s[%" PRId64 ", %" PRId64 ")", axis ? " x " : "",
                          brick->lower[axis], brick->upper[axis]);
        for (int axis = 0; axis < problem->transform.ndim; axis++)
            bfft_text_add(text, "%s %" PRId64, axis ? "" : ", strides", brick->stride[axis]);
        bfft_text_add(text, "\n");
    }
}

static void describe_view(const bfft_graph *graph, const bfft_pass *pass, bfft_side side,
                          bfft_text *text)
{
    const bfft_view *view = &pass->views[side];
    if (view->segments[0].end == 0) {
        bfft_text_add(text, "zeros");
        return;
    }
    static const char *const formats[] = {"", " as f32", " as f16", " as bf16"};
    static const char *const kinds[] = {"work", "table", "set-up", "peer"};
    for (int i = 0; i < view->segment_count; i++) {
        int index = view->segments[i].buffer;
        bool repeated = false;
        for (int k = 0; k < i && !repeated; k++)
            repeated = view->segments[k].buffer == index;
        if (repeated)
            continue;
        const bfft_buffer *buffer = &graph->buffers[index];
        bool users = buffer->kind == BFFT_BUFFER_USER;
        bfft_text_add(text, "%s%s %d%s", i ? " + " : "",
                      users ? bfft_side_name(buffer->operand) : kinds[buffer->kind],
                      users ? buffer->brick : index - graph->user_buffer_count,
                      formats[view->segments[i].format]);
    }
    if (view->segment_count > 1)
        bfft_text_add(text, " in %d segments", view->segment_count);
    if (view->lookup.present)
        bfft_text_add(text, " (listed)");
    if (view->adds)
        bfft_text_add(text, " (added)");
    bfft_modulation_kind modulation = bfft_pass_modulation(pass, side)->kind;
    if (modulation != BFFT_MODULATE_NONE)
        bfft_text_add(text, " (%s)",
                      modulation == BFFT_MODULATE_TWIDDLE ? "twiddled" : "times a table");
}

static void describe_pass(const bfft_graph *graph, const bfft_problem *problem,
                          const bfft_tree_node *node, bfft_text *text)
{
    bfft_pass lines = bfft_pass_as_lines(&node->pass);
    const bfft_pass *pass = &lines;
    int64_t count = 1;
    for (int d = 0; d < pass->ndim; d++)
        count *= pass->extent[d];
    bfft_text_add(text, "pass on %s", problem->places[node->place].name.text);
    int line_count = bfft_pass_is_plane(pass) ? 2 : bfft_pass_line_count(pass) > 0;
    for (int i = 0; i < line_count; i++) {
        const bfft_line *line = &bfft_pass_transform(pass, i)->line;
        bfft_text_add(text, "%s %s %" PRId64, i ? " and" : ",", bfft_line_facts(line)->name,
                      line->length);
        count /= line->length;
    }
    const bfft_op *meeting = bfft_pass_meeting(pass);
    if (meeting) {
        bfft_text_add(text, ", meeting of %" PRId64 " in and %" PRId64 " out",
                      meeting->entries[BFFT_INPUT], meeting->entries[BFFT_OUTPUT]);
        count /= meeting->line.length;
    }
    if (bfft_pass_middle(pass) && line_count)
        bfft_text_add(text, " and back");
    bfft_text_add(text, ", %" PRId64 " times, from ", count);
    describe_view(graph, pass, BFFT_INPUT, text);
    bfft_text_add(text, " to ");
    describe_view(graph, pass, BFFT_OUTPUT, text);
    for (bfft_side operand = 0; operand < BFFT_OPERAND_COUNT; operand++)
        if (node->uses[operand].present)
            bfft_text_add(text, "; %s op of brick %d", bfft_callback_name(operand),
                          node->uses[operand].brick);
}

static void describe_exchange(const bfft_graph *graph, const bfft_tree_node *node, bfft_text *text)
{
    static const char *const ways[] = {"signals", "receives", "sends", "local copies"};
    int counts[4] = {0};
    int64_t bytes[4] = {0};
    for (int i = 0; i < node->transfer_count; i++) {
        const bfft_transfer *t = &node->transfers[i];
        int way = t->bytes ? 2 * bfft_graph_is_local(graph, t->from_place) +
                                 bfft_graph_is_local(graph, t->to_place)
                           : 0;
        counts[way]++;
        bytes[way] += t->bytes;
    }
    bfft_text_add(text, "exchange");
    for (int way = 0; way < BFFT_COUNT_OF(ways); way++) {
        if (counts[way])
            bfft_text_add(text, ", %s: %d", ways[way], counts[way]);
        if (bytes[way])
            bfft_text_add(text, " (%" PRId64 " bytes)", bytes[way]);
    }
}

void bfft_graph_describe(const bfft_graph *graph, const bfft_problem *problem, bfft_text *text)
{
    describe_problem(problem, text);
    for (bfft_side operand = 0; operand < BFFT_OPERAND_COUNT; operand++)
        describe_bricks(graph, problem, operand, text);
    for (int n = 0; n < graph->node_count; n++) {
        const bfft_tree_node *node = &graph->nodes[n];
        bfft_text_add(text, "  node %d: ", n);
        if (node->kind == BFFT_NODE_PASS)
            describe_pass(graph, problem, node, text);
        else
            describe_exchange(graph, node, text);
        for (int i = 0; i < node->wait_count; i++)
            bfft_text_add(text, "%s %d", i ? "," : "; waits for", node->waits[i]);
        bfft_text_add(text, "%s%s\n", node->joins_next ? "; launched with the next" : "",
                      node->setup ? "; once, at planning" : "");
    }
    for (int i = 0; i < graph->place_count; i++)
        bfft_text_add(text, "  memory on %s: %" PRId64 " bytes of work, %" PRId64 " of tables\n",
                      problem->places[graph->first_place + i].name.text,
                      graph->arenas[i].bytes[BFFT_BUFFER_WORK],
                      graph->arenas[i].bytes[BFFT_BUFFER_CONSTANT]);
    for (int i = 0; i < graph->choice_count; i++)
        bfft_text_add(text, "  choice: %s\n", graph->choices[i]);
}
