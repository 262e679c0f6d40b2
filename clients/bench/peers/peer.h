/* The libraries that BrickFFT is compared with. Each is opened at run time. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "contender.h"

typedef struct peer {
    const char *name;
    bfft_backend backend;
    bool c2r_destroys_input;
    /* Whether the peer has this transform. If not, the failure says so. */
    bool (*covers)(const problem *p);
    /* Collective. `c` comes with its problem and threads, and the device in both first bricks. */
    bool (*create)(contender *c);
} peer;

extern const peer fftw_peer, mkl_peer, cufft_peer, spfft_peer;
/* BrickFFT itself, with a loop of its own for each multiply. */
extern const peer plain_peer;

/* What a peer does in place of a problem: whole arrays in the plan's precision. Only SpFFT keeps
 * a list of modes. */
problem peer_problem(const peer *other, const problem *p);
/* If not, the failure says so. */
bool peer_covers(const peer *other, const problem *p);
bool peers_destroy_c2r_input(const settings *s);
/* For a problem that the contender's peer covers. Collective. */
bool peer_create(contender *c);
/* Forward, a multiply by a table, and backward, each by the peer. steps.c */
bool peer_create_convolution(contender *c);
/* A convolution with ghosts or a coupled axis, which the bench adds to the peer's transforms. */
bool peer_needs_mesh(const problem *p);
/* mesh.c */
bool peer_covers_mesh(const peer *other, const problem *p);
bool peer_create_mesh(contender *c);

/* A problem's axes in C order, sorted into those that are transformed and those of batches. */
typedef struct peer_axes {
    int rank, batch_rank;
    int transformed[BFFT_MAX_DIMS], batches[BFFT_MAX_DIMS];
} peer_axes;

peer_axes peer_sort_axes(const problem *p);
/* Whether the transformed axes are all DFTs with the last one halved, or all cosines and sines,
 * and --axes names at most `most_batch_axes` batches among them. */
bool peer_has_usual_axes(const problem *p, int most_batch_axes);

/* For a peer that cannot split a transform: dense arrays, with this rank's share of the batch. */
bool peer_allocate_local(contender *c);
int64_t peer_local_batch(const contender *c);
/* This rank's part of a batch axis. */
int64_t peer_local_extent(const contender *c, int axis);

#endif
