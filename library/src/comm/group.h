/* A group is the ranks of a plan, with the collectives by which they stay in step. libbrickfft_mpi
 * fills its table of functions, so the core library never links MPI. A NULL group is a single
 * process. */
#ifndef BFFT_COMM_GROUP_H
#define BFFT_COMM_GROUP_H

#include "base/status.h"
#include "comm/transport.h"

#include <stdatomic.h>

typedef struct bfft_group bfft_group;

/* The state of one wait for other ranks. It starts as zeros. */
typedef struct bfft_wait {
    double since, checked;
} bfft_wait;

/* Something that a plan leaves for the later plans on its communicator. It is released when the
 * communicator and all its plans are gone, or as MPI ends. */
typedef struct bfft_keepsake {
    uint64_t key;
    void (*release)(struct bfft_keepsake *keepsake);
    /* These belong to the keeper. */
    struct bfft_keepsake *next;
    const void *home;
} bfft_keepsake;

/* All but `check`, `destroy`, `watch`, `alarm`, and those about GPUs and keepsakes are collective.
 */
typedef struct bfft_group_api {
    /* Fails if no communication is possible, as after MPI_Finalize. */
    bfft_status (*check)(void);
    /* Makes a group of the same ranks, whose messages are apart from all others. */
    bfft_status (*duplicate)(const bfft_group *group, double timeout, bfft_group **copy);
    void (*destroy)(bfft_group *group);
    /* A loop that waits calls this in each iteration. `peer` is the rank that it waits for, or -1.
     * The call fails, and breaks the group, once another rank has given the alarm or the timeout
     * has passed. */
    bfft_status (*watch)(bfft_group *group, bfft_wait *wait, int peer);
    /* Breaks the group with this rank's last error, and so ends the waits of all others. */
    bfft_status (*alarm)(bfft_group *group, bfft_status status);
    /* Rank r gives counts[r] items, which lie at firsts[r] in `items` on all ranks. If both arrays
     * are NULL, each rank gives one item. */
    bfft_status (*allgather)(bfft_group *group, void *items, int item_bytes, const int *counts,
                             const int *firsts);
    bfft_status (*broadcast)(bfft_group *group, void *data, int bytes, int root);
    /* These find the least of the ranks' values. Only one reduction may be under way at a time. */
    bfft_status (*min_start)(bfft_group *group, int64_t value);
    bfft_status (*min_finish)(bfft_group *group, int64_t *least);
    /* Makes a call that blocks until all ranks have made it. If it fails on this rank while the
     * others stay in it, it is made once more to let them out. */
    bfft_status (*call_together)(bfft_group *group, bool (*call)(void *context), void *context);
    bool (*is_gpu_aware)(bfft_backend backend);
    /* Most GPU-aware MPIs serve only one GPU in a process. This is the first that is asked about.
     */
    bool (*serves_gpu)(const bfft_gpu *gpu);

    /* `keep` replaces the keepsake with the same key. If it fails, it releases the new one. */
    bfft_status (*keep)(bfft_group *group, bfft_keepsake *keepsake);
    bfft_keepsake *(*find_kept)(const bfft_group *group, uint64_t key);
    /* Makes a group of the same ranks for a keepsake, with no timeout. It does not keep the
     * communicator alive. All ranks call this, but none waits, and the status is the rank's own. */
    bfft_status (*open_annex)(const bfft_group *group, bfft_group **annex);

    /* Finds the lowest rank with which this one can share memory. */
    bfft_status (*find_node)(bfft_group *group, int *first_rank);
    const bfft_transport *const *transports; /* by number; NULL for those that need no MPI */
} bfft_group_api;

struct bfft_group {
    const bfft_group_api *api;
    int rank, size;
    atomic_int references;
    double timeout; /* of each wait, in seconds; 0 for none */
    /* A fault is a call that failed but worked the second time. The ranks are still in step, and
     * can agree on it. In a broken group they are not, and everything fails. */
    bool has_fault;
    bfft_status broken;
    bool stranded;     /* a send was left behind, so the memory that it reads must stay */
    char message[512]; /* of the fault, or of what broke the group */
};

/* libbrickfft_mpi calls this. The description takes over the caller's reference. */
BFFT_API void bfft_internal_desc_set_group(bfft_desc *desc, bfft_group *group);

bfft_group *bfft_group_retain(bfft_group *group);
void bfft_group_release(bfft_group *group);

static inline int bfft_group_rank(const bfft_group *group)
{
    return group ? group->rank : 0;
}

static inline int bfft_group_size(const bfft_group *group)
{
    return group ? group->size : 1;
}

static inline bfft_status bfft_group_health(const bfft_group *group)
{
    return group && group->broken != BFFT_OK ? BFFT_FAIL(group->broken, "%s", group->message)
                                             : BFFT_OK;
}

/* Succeeds once all ranks are destroying the plan. */
bfft_status bfft_group_take_leave(bfft_group *group);
/* If `status` is BFFT_OK and the group has a fault, this returns that fault and clears it. */
bfft_status bfft_group_take_fault(bfft_group *group, bfft_status status);
bfft_status bfft_group_allgather(bfft_group *group, void *items, int item_bytes, const int *counts,
                                 const int *firsts);
bfft_status bfft_group_most(bfft_group *group, int64_t value, int64_t *most);
/* The longest of the ranks' times. */
bfft_status bfft_group_longest(bfft_group *group, double seconds, double *longest);
/* Puts this rank's number before the message of a failure that only it may have. */
static inline bfft_status bfft_group_blame(const bfft_group *group, bfft_status status)
{
    if (status != BFFT_OK && group && group->broken == BFFT_OK)
        bfft_internal_set_error("rank %d: %s", group->rank, bfft_last_error());
    return status;
}
/* Gives every rank the status and the message of the lowest rank that failed, or has a fault. */
BFFT_API bfft_status bfft_internal_group_agree(bfft_group *group, bfft_status status);
/* Agreement never hides this rank's own failure; saying so lets static analysis see it. */
static inline bfft_status bfft_group_agree_with_own(bfft_group *group, bfft_status own)
{
    bfft_status agreed = bfft_internal_group_agree(group, own);
    return agreed != BFFT_OK ? agreed : own;
}
/* Agrees on a failure that only this rank may have, and names the rank in the message. */
static inline bfft_status bfft_group_agree_and_blame(bfft_group *group, bfft_status status)
{
    return bfft_internal_group_agree(group, bfft_group_blame(group, status));
}

/* These are an agreement in two halves, so that other work can go between them. They neither report
 * a fault nor clear it. */
bfft_status bfft_group_agree_start(bfft_group *group, bfft_status status);
bfft_status bfft_group_agree_finish(bfft_group *group, bfft_status status);

#endif
