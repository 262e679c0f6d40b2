/* The builder is the state of one run of the planner. All parts grow the graph through it. */
#ifndef BFFT_PLAN_BUILDER_H
#define BFFT_PLAN_BUILDER_H

#include "base/arithmetic.h"
#include "base/pool.h"
#include "base/status.h"
#include "plan/graph.h"
#include "plan/request.h"

_Static_assert(BFFT_BOX_DIMS == BFFT_PASS_MAX_DIMS, "a pass has the dimensions of a box");

/* The table that Bluestein's algorithm multiplies by, for the lines of one place. */
typedef struct bfft_kernel_spectrum {
    int place, buffer;
    int64_t length;
    bool backward;
} bfft_kernel_spectrum;

typedef struct bfft_builder {
    const bfft_problem *problem;
    const bfft_request *request;
    bfft_graph *graph;
    bfft_pool *kept;    /* for the graph */
    bfft_pool *scratch; /* for all else */

    /* The places that take part in the middle of the transform. */
    int active_count;
    int *active_places;

    int chunk_count; /* of a link between ranks */

    bool setup; /* new nodes are set-up nodes */
    /* Above 0, the builder is working within one cell, and other ranks know nothing of what it
     * does. */
    int cell_depth;
    bool in_slab;         /* that cell is a slab */
    int first_open_phase; /* a new node joins a phase of its name from this one on */
    /* Each value that the first group gave that, so that later groups join the same phases. */
    int opening_count, next_opening;
    int *openings;
    /* A store to the output could overwrite input that another line has yet to load. */
    bool loads_first;
    /* The piece of a multiplier that a pass has read last. The next most often reads the one after.
     */
    int last_middle_piece;
    /* Those that have been made so far. */
    int spectrum_count;
    bfft_kernel_spectrum *spectra;
} bfft_builder;

static inline bool bfft_is_local(const bfft_builder *b, int place)
{
    return bfft_graph_is_local(b->graph, place);
}

static inline const bfft_rules *bfft_rules_of(const bfft_builder *b, int place)
{
    return bfft_rules_under(b->request->abilities[place].rules, b->request->passes);
}

static inline const bfft_limits *bfft_limits_of(const bfft_builder *b, int place)
{
    return &b->request->abilities[place].limits;
}

/* Starts a graph that has this rank's input and output bricks, and nothing else. */
bfft_status bfft_builder_start(bfft_builder *b, bfft_graph *graph, const bfft_problem *problem,
                               const bfft_request *request, bfft_pool *kept, bfft_pool *scratch);
/* Numbers the buffers of this rank's bricks of an operand. All such calls come before any region.
 */
bfft_status bfft_user_buffers_add(bfft_builder *b, bfft_side operand, bool imaginary);
/* Takes `bytes` more of the region *buffer, which is made if it is -1. While set-up nodes are
 * added, a region of work memory goes into their arena. */
bfft_status bfft_region_extend(bfft_builder *b, bfft_buffer_kind kind, int place, int64_t bytes,
                               int *buffer, int64_t *offset);
bfft_status bfft_node_use(bfft_builder *b, bfft_tree_node *node, int buffer);
bfft_status bfft_node_add(bfft_builder *b, const bfft_tree_node *node, const char *phase);
/* Keeps the next nodes out of the phases so far, even those with their name. */
bfft_status bfft_phases_open(bfft_builder *b);
/* Starts another group. */
void bfft_phases_rewind(bfft_builder *b);
/* Makes the nodes from `first` on run at once. */
void bfft_nodes_join(bfft_builder *b, int first, int count);
/* Adds a line to the plan's description, on what was decided and why. */
bfft_status bfft_choice_add(bfft_builder *b, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds numbers to the hash that the ranks compare. Within a cell it does nothing, since no other
 * rank depends on what is decided there. */
void bfft_decision_note(bfft_builder *b, const int64_t *values, int count);
#define BFFT_DECISION_NOTE(b, ...)                                                                 \
    bfft_decision_note(b, (const int64_t[]){__VA_ARGS__},                                          \
                       BFFT_COUNT_OF(((const int64_t[]){__VA_ARGS__})))

#endif
