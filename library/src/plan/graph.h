/* One rank's plan: a graph of passes and exchanges over symbolic buffers. */
#ifndef BFFT_PLAN_GRAPH_H
#define BFFT_PLAN_GRAPH_H

#include "base/text.h"
#include "kernels/pass.h"
#include "problem/problem.h"

/* The first three kinds are arenas: each place has one allocation of each, cut into regions. */
typedef enum bfft_buffer_kind {
    BFFT_BUFFER_WORK,
    BFFT_BUFFER_CONSTANT, /* tables, which live as long as the plan */
    BFFT_BUFFER_SETUP,    /* work memory of the set-up nodes */
    BFFT_BUFFER_PEER,     /* a region of another rank, into which this rank stores */
    BFFT_BUFFER_USER      /* a brick of an operand, or its imaginary parts */
} bfft_buffer_kind;

#define BFFT_ARENA_COUNT 3
#define BFFT_REGION_ALIGNMENT 256

typedef struct bfft_buffer {
    bfft_buffer_kind kind;
    int place;
    int64_t bytes;             /* of a region */
    int64_t offset;            /* of a region, in its arena */
    int first_node, last_node; /* that use it; -1 if none does */
    bool in_slab;              /* it holds a slab between two passes, and so stays in the cache */
    /* A buffer of the user's has these. */
    bfft_side operand;
    int brick;
    bool imaginary;
} bfft_buffer;

/* Bytes that move between two places, at least one of them on this rank. The buffer of a place on
 * another rank is -1, or the PEER buffer that stands for it. With no bytes it is a signal: later
 * work at `to` waits for earlier work at `from`. Transfers between two ranks are in the same order
 * on both. */
typedef struct bfft_transfer {
    int from_place, to_place;
    int from_buffer, to_buffer;
    int64_t from_offset, to_offset;
    int64_t bytes;
} bfft_transfer;

/* Marks a node that first reads or last writes a brick's elements, which is where its callback
 * runs. */
typedef struct bfft_brick_use {
    bool present;
    int brick; /* among this rank's bricks of that operand */
} bfft_brick_use;

typedef enum bfft_node_kind { BFFT_NODE_PASS, BFFT_NODE_EXCHANGE } bfft_node_kind;

typedef struct bfft_tree_node {
    bfft_node_kind kind;
    bool setup; /* runs once, when the plan is made, to fill tables */
    int phase;  /* -1 in a set-up node */

    int place;
    bfft_pass pass;
    bfft_brick_use uses[BFFT_OPERAND_COUNT];
    bool joins_next; /* it runs at once with the next node, which has the same ops and dimensions */

    /* The id of an exchange is the same on all ranks that take part, and rises from node to node.
     * It is -1 if no other rank can take part. */
    int exchange_id;
    int chunk;
    int transfer_count;
    bfft_transfer *transfers;

    int buffer_count;
    int *buffers; /* all that it uses */
    /* The passes of one place run in order. Beyond that, a node waits for these earlier ones. */
    int wait_count;
    int *waits;
} bfft_tree_node;

/* Fills a region, as a dense array in C order, with exp(-pi i x^2 / length) or its conjugate,
 * where x = origin + the sum of weight[d] * coordinate[d]. If `linear`, x is not squared. */
typedef struct bfft_chirp_fill {
    int buffer;
    int ndim;
    int64_t extent[BFFT_BOX_DIMS], weight[BFFT_BOX_DIMS];
    int64_t origin, length;
    bool conjugate, linear;
} bfft_chirp_fill;

/* Fills a region with a table that the planner has made. */
typedef struct bfft_upload {
    int buffer;
    const void *bytes;
} bfft_upload;

typedef struct bfft_phase {
    char name[48];
} bfft_phase;

typedef struct bfft_arenas {
    int64_t bytes[BFFT_ARENA_COUNT];
} bfft_arenas;

/* This rank's share of an operand. The buffers of its bricks have consecutive numbers, and so do
 * those of their imaginary parts. */
typedef struct bfft_local_operand {
    int brick_count;
    bfft_placed_brick *bricks;
    int first_buffer, first_imaginary;
} bfft_local_operand;

typedef struct bfft_graph {
    int first_place, place_count; /* this rank's share of the problem's places */
    bfft_local_operand operands[BFFT_OPERAND_COUNT];

    int user_buffer_count; /* they come before the regions */
    int buffer_count;
    bfft_buffer *buffers;
    bfft_arenas *arenas; /* for each of this rank's places */
    int node_count;
    bfft_tree_node *nodes; /* in an order in which they can run */
    /* These two are the same on all ranks. */
    int exchange_id_count;
    bool has_setup_exchanges;
    int fill_count;
    bfft_chirp_fill *fills;
    int upload_count;
    bfft_upload *uploads;
    int group_count; /* in which the batch goes through; each does a part of every phase */
    int phase_count;
    bfft_phase *phases;
    int choice_count;
    char **choices;         /* what the builder decided, and why */
    uint64_t decision_hash; /* of what all ranks must decide alike */
} bfft_graph;

static inline int bfft_graph_brick_buffer(const bfft_graph *graph, bfft_side operand, int brick)
{
    return graph->operands[operand].first_buffer + brick;
}

static inline bool bfft_graph_is_local(const bfft_graph *graph, int place)
{
    return place >= graph->first_place && place < graph->first_place + graph->place_count;
}

/* Adds the part of bfft_plan_describe's text that tells of the graph. */
void bfft_graph_describe(const bfft_graph *graph, const bfft_problem *problem, bfft_text *text);

#endif
