/* What the serial and the MPI parts of the FFTW peer share. */
#ifndef BENCH_PEERS_FFTW_H
#define BENCH_PEERS_FFTW_H

#include "peers/peer.h"

/* Values from fftw3.h. */
enum { FFTW_MEASURE = 0, FFTW_FORWARD = -1, FFTW_BACKWARD = 1 };

typedef struct fftw {
    const char *letter; /* that marks the precision in names: "f" or nothing */
    void *plan;
    void (*execute)(void *plan);
    void (*destroy_plan)(void *plan);
} fftw;

/* Lays out the arrays as FFTW-MPI wants them, and plans. Collective. */
bool fftw_plan_distributed(contender *c, fftw *self);

#endif
