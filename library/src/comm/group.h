/* The ranks of a plan, and the transports between them. libbrickfft_mpi fills the tables; a NULL
 * group is a single process. */
#ifndef BFFT_COMM_GROUP_H
#define BFFT_COMM_GROUP_H

#include <brickfft/brickfft.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct bfft_group bfft_group;

/* Messages between two ranks match in the order in which they are listed. */
typedef struct bfft_message {
    int peer;
    bool send;
    void *data; /* host memory; set before each start */
    int64_t bytes;
} bfft_message;

/* A channel carries the messages of one exchange node, again and again. */
typedef struct bfft_transport {
    const char *name;
    /* `messages` outlives the channel. */
    bfft_status (*create)(void **channel, const bfft_group *group, const bfft_message *messages,
                          int count);
    void (*destroy)(void *channel);
    bfft_status (*start)(void *channel);
    bfft_status (*finish)(void *channel);
} bfft_transport;

/* All but `destroy` and `check` are collective. */
typedef struct bfft_group_api {
    /* Whether communication is possible at all. */
    bfft_status (*check)(void);
    /* A group of the same ranks whose messages are apart from all others. */
    bfft_status (*duplicate)(const bfft_group *group, bfft_group **copy);
    void (*destroy)(bfft_group *group);
    /* Rank r gives counts[r] items, which land at firsts[r]; with both NULL, one each. In place. */
    bfft_status (*allgather)(bfft_group *group, void *items, int item_bytes, const int *counts,
                             const int *firsts);
    bfft_status (*broadcast)(bfft_group *group, void *data, int bytes, int root);
    /* The least of the ranks' values. One reduction at a time. */
    bfft_status (*min_start)(bfft_group *group, int64_t value);
    bfft_status (*min_finish)(bfft_group *group, int64_t *least);
    const bfft_transport *p2p;
} bfft_group_api;

struct bfft_group {
    const bfft_group_api *api;
    int rank, size;
    atomic_int references;
};

/* Takes over the caller's reference. For libbrickfft_mpi. */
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

bfft_status bfft_group_allgather(bfft_group *group, void *items, int item_bytes, const int *counts,
                                 const int *firsts);
/* Puts this rank's number before the message of a failure that only it may have. */
bfft_status bfft_group_blame(const bfft_group *group, bfft_status status);
/* Gives every rank the status and the message of the lowest rank that failed. */
bfft_status bfft_group_agree(bfft_group *group, bfft_status status);
/* The same in two halves, with other work between them. */
bfft_status bfft_group_agree_start(bfft_group *group, bfft_status status);
bfft_status bfft_group_agree_finish(bfft_group *group, bfft_status status);

#endif
