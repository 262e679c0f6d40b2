/* A program is one rank's graph, made ready to run: its kernels, its tables, and the sizes of all
 * that an execution needs. Executions only read it. What they change is in a run state (state.h).
 */
#ifndef BFFT_EXEC_PROGRAM_H
#define BFFT_EXEC_PROGRAM_H

#include "base/checks.h"
#include "comm/group.h"
#include "device/markers.h"
#include "exec/gpu_pass.h"
#include "exec/transfer.h"

_Static_assert(BFFT_DEVICE_ALIGNMENT % BFFT_REGION_ALIGNMENT == 0, "an arena starts a region");

/* A node has one of these three parts, unless it is launched with the next. */
typedef struct bfft_program_node {
    bfft_cpu_pass *cpu_pass;
    bfft_gpu_pass *gpu_pass;
    bfft_transfers transfers;
} bfft_program_node;

/* What the checks need to know of a buffer of the user's. */
typedef struct bfft_user_buffer {
    /* The brick's elements reach this many bytes below its pointer, and this many from there on.
     * Both are 0 for an empty brick. */
    int64_t below, above;
    int64_t alignment;
    bool dense; /* its elements fill all those bytes */
} bfft_user_buffer;

/* Most programs have an input and an output on the CPU, and no other buffer of the user's. A few
 * comparisons then show that a call's two pointers are right. */
typedef struct bfft_plain_rule {
    bool applies;
    uintptr_t misaligned; /* the bits that must be clear in both */
    /* The output may lie from `nearest` to `nearest + range` bytes above the input, modulo 2^64. */
    uintptr_t nearest, range;
} bfft_plain_rule;

/* The rule must apply. */
static inline bool bfft_plain_rule_accepts(const bfft_plain_rule *rule, const void *in,
                                           const void *out)
{
    uintptr_t from = (uintptr_t)in, to = (uintptr_t)out;
    if (BFFT_RARELY(!from) || BFFT_RARELY(!to) || BFFT_RARELY((from | to) & rule->misaligned))
        return false;
    return !BFFT_RARELY(to - from - rule->nearest > rule->range);
}

typedef struct bfft_device_memory {
    void *tables; /* the arena BFFT_BUFFER_CONSTANT */
    void *setup;  /* the arena BFFT_BUFFER_SETUP, which is freed once the tables are filled */
    bfft_staging_bytes staging;
    /* The bytes of work memory that the user brings. It is 0 where the transport must own that
     * memory. */
    int64_t users_work_bytes;
    bool transport_has_work;
} bfft_device_memory;

typedef struct bfft_program {
    /* The owner sets these before bfft_program_prepare. */
    bfft_job job;
    const bfft_transport *transport; /* NULL if there is nothing for one to do */
    bool gpu_aware;                  /* the transport gets GPU memory as it is */
    bfft_isa isa;
    int threads;

    bfft_program_node *nodes;
    bfft_user_buffer *user_buffers;
    bfft_device_memory *memory; /* for each device */
    void **pointers;       /* for each buffer; only those in the program's own arenas are set */
    int64_t scratch_bytes; /* of the CPU's kernels */
    const bfft_markers *markers;
    /* It is all passes on the CPU of the only rank. So it cannot fail, and has nothing to wait for.
     */
    bool host_only;
    /* This many nodes at the start leave no trace that a user sees. They run while the ranks agree
     * on their arguments. */
    int harmless_count;
    bfft_plain_rule plain;
    /* If running these passes is all that a plain call has to do, this lists them, up to a NULL.
     * There is at least one. */
    const bfft_cpu_pass **bare_passes;
} bfft_program;

/* This is local. Whether or not it succeeds, bfft_program_free undoes it. */
bfft_status bfft_program_prepare(bfft_program *program);
/* With `stranded`, MPI may still use the set-up memory, so that is left. */
void bfft_program_free(bfft_program *program, bool stranded);
void bfft_program_free_setup_memory(bfft_program *program);

/* How far a brick's buffer must reach. In place, that is enough for both sides. */
bfft_user_buffer bfft_program_reach(const bfft_program *program, bfft_side operand, int brick);
/* Gives the number of a device among this rank's, or -1 if the plan has nothing there. */
int bfft_job_find_device(const bfft_job *job, bfft_device device);
/* Sets the pointers of all the regions of one arena. */
void bfft_arena_point(const bfft_graph *graph, int device, bfft_buffer_kind arena, void *memory,
                      void **pointers);

static inline const bfft_open_device *bfft_program_device(const bfft_program *program, int place)
{
    return &program->job.devices[place - program->job.graph->first_place];
}

#endif
