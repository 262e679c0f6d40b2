/* The transport "nccl", among GPUs that are all distinct and of one vendor. */
#ifndef BFFT_COMM_NCCL_H
#define BFFT_COMM_NCCL_H

#include "comm/group.h"
#include "device/gpu.h"

typedef struct bfft_nccl_site {
    const bfft_gpu *gpu;
    void *const *stream; /* where each execution puts the stream of its passes */
    void *users_comm;    /* the user's own ncclComm_t, or NULL */
} bfft_nccl_site;

/* A place is a site of any rank. Those of rank r are numbered from firsts[r] on. */
typedef struct bfft_nccl_job {
    bfft_group *group;
    const int *counts, *firsts;
    int place_count;
    const bfft_nccl_site *sites; /* of this rank */
} bfft_nccl_job;

/* Both are collective, and give every rank the same status. */

/* The job outlives the network, which must be closed after a failure too, unless it is NULL. */
bfft_status bfft_nccl_open(void **opened, const bfft_nccl_job *job);
/* Connects the pairs of the channels made so far, which NCCL would leave to the first execution. */
bfft_status bfft_nccl_warm_up(void *state);

/* Its `create` is local, and takes messages between the sites of one rank too. */
extern const bfft_transport bfft_transport_nccl;

#endif
