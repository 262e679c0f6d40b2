/* What the serial and the MPI parts of the FFTW peer share. */
#ifndef BENCH_PEERS_FFTW_H
#define BENCH_PEERS_FFTW_H

#include "peers/peer.h"

/* Values from fftw3.h. */
enum { FFTW_MEASURE = 0, FFTW_FORWARD = -1, FFTW_BACKWARD = 1 };

typedef struct fftw {
    const char *letter; /* that marks the precision in names: "f" or nothing */
    void *library;
    size_t wisdom_bytes; /* before planning */
    void *plan;
    void (*execute)(void *plan);
    void (*destroy_plan)(void *plan);
} fftw;

/* How the planning functions' names end. */
static inline const char *fftw_planner_name(bfft_kind kind)
{
    return (const char *[]){"dft", "dft", "dft_r2c", "dft_c2r", "r2r"}[kind];
}

/* The fftw_r2r_kind of each transformed axis. */
void fftw_list_kinds(const problem *p, int *kinds);
/* With --wisdom, the first goes just before planning and the second just after. fftw_wisdom.c */
bool fftw_recall_wisdom(contender *c, fftw *self);
bool fftw_keep_wisdom(contender *c, const fftw *self);
/* Lays out the arrays as FFTW-MPI wants them, and plans. Collective. */
bool fftw_plan_distributed(contender *c, fftw *self);

#endif
