/* The libraries that BrickFFT is compared with. Each is opened at run time. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "contender.h"

typedef struct peer {
    const char *name;
    bfft_backend backend;
    bool c2r_destroys_input;
    /* Collective. `c` comes with its problem and threads, and the device in both first bricks. */
    bool (*create)(contender *c);
} peer;

extern const peer fftw_peer, mkl_peer, cufft_peer;

bool peer_create(contender *c, const settings *s);

/* For a peer that cannot split a transform: dense arrays, with this rank's share of the batch. */
bool peer_allocate_local(contender *c);
int64_t peer_local_batch(const contender *c);

#endif
