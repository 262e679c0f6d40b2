/* One transform to measure, and the settings that hold for a whole run. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "support/field.h"
#include "support/numbers.h"

#define LONGEST ((int64_t)1 << 48)

enum { MAX_DEVICES = 64, MAX_OPTIONS = 32, MAX_PEERS = 3, MAX_ROUNDS = 1000, MAX_SWEEP = 16 };

/* What goes beyond a plain DFT; all zeros for none. Its lists leave out the axis of --batch. */
typedef struct solver {
    bfft_axis axes[BFFT_MAX_DIMS];
    int halved; /* one too high */
    bfft_multiplier convolve;
    int64_t extents[2][BFFT_MAX_DIMS];
    storage formats[2], exchange_format;
    int planar[2];
    bool shared;                   /* one multiplier serves all entries of the batch axes */
    int64_t sphere;                /* the diameter of the modes that a spectrum lists */
    int64_t ghosts[BFFT_MAX_DIMS]; /* above each box in real space */
} solver;

typedef struct problem {
    bfft_kind kind;
    bfft_precision precision;
    int ndim;
    int first; /* the first transformed axis: 1 if axis 0 is a batch, else 0 */
    int64_t lengths[BFFT_MAX_DIMS];
    bfft_layout layouts[2];      /* by side */
    int grids[2][BFFT_MAX_DIMS]; /* with BLOCKS, the parts of each axis; or zeros */
    bool in_place;
    bool callbacks;
    int64_t halo, misalignment; /* of BrickFFT's arrays, and not the peer's */
    int threads;                /* 0 leaves it to the library */
    solver solver;
} problem;

typedef struct option {
    char name[64];
    const char *value;
} option;

/* One option of the library, with the values to try. */
typedef struct sweep {
    char name[64];
    int count;
    char values[MAX_SWEEP][32];
} sweep;

typedef struct settings {
    problem problem; /* with a suite, only what narrows it */
    const char *suite;
    const char *only;
    bool kind_given, precision_given;
    int device_count;
    bfft_device devices[MAX_DEVICES];
    int option_count;
    option options[MAX_OPTIONS];
    sweep sweep;
    const char *trace;
    int peer_count;
    const struct peer *peers[MAX_PEERS];
    const char *wisdom; /* the folder that keeps FFTW's plans, or NULL */
    const char *compile_for;
    int rounds;
    bool verify, describe, json, help, info;
    /* Only the cluster check sets these. */
    bool user_work, without_streams;
} settings;

/* Puts a batch axis in front, unless `batch` is 1. There must be room for it. */
void problem_add_batch(problem *p, int64_t batch);
int64_t problem_batch(const problem *p);
/* Of one transform. */
double problem_points(const problem *p);
/* By the usual count: 5 N log2 N, and half of that for real data. */
double problem_flops(const problem *p);
bool problem_has_solver_flags(const problem *p);
bfft_axis problem_axis(const problem *p, int axis);
bool problem_transforms(const problem *p, int axis);
/* Both are -1 for none. */
int problem_halved_axis(const problem *p);
int problem_coupled_axis(const problem *p);
bool problem_starts_from_modes(const problem *p);
bool problem_is_listed(const problem *p, bfft_side side);
bool problem_has_ghosts(const problem *p);
int64_t problem_ghosts(const problem *p, bfft_side side, int axis);
/* Widens a box that is not empty to its ghosts. */
void problem_add_ghosts(const problem *p, bfft_side side, bfft_brick *brick);
bool problem_is_spectrum(const problem *p, bfft_side side);
/* A convolution does so where its results would overflow. */
bool problem_normalizes(const problem *p);
int64_t problem_extent(const problem *p, bfft_side side, int axis);
/* 1 for a real side, 2 for a complex one. */
int problem_parts(const problem *p, bfft_side side);
storage problem_format(const problem *p, bfft_side side);
bool problem_is_planar(const problem *p, bfft_side side);
/* Of one part. */
int64_t problem_real_bytes(const problem *p, bfft_side side);
/* The whole side in C order. `padded` gives a real side the rows of its half spectrum. */
bfft_brick problem_dense_brick(const problem *p, bfft_side side, bool padded);

typedef struct problem_name {
    char text[512];
} problem_name;

/* Such as "slabs" or "2x3x1". */
problem_name name_layout(const problem *p, bfft_side side);
/* Such as "r2c f32 4096 batch 8192 in-place". */
problem_name name_problem(const problem *p);

#endif
