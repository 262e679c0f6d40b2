/* Something that is timed: BrickFFT, a peer, or a plain copy. Each describes its arrays as bricks,
 * so that one piece of code fills, times and verifies them all. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "problem.h"
#include "support/device.h"

enum { BUILD_TEXT = 1024 };

typedef struct array {
    bfft_brick brick; /* with its ghosts */
    int64_t capacity; /* the bytes needed, if that is more than the brick spans */

    /* Set by contender_allocate. */
    const device *device;
    int64_t bytes;        /* that the brick spans, with its imaginary parts if planar */
    int64_t imaginary_at; /* on a planar side, the bytes before those */
    void *data;
    void *table; /* with callbacks, for an input: a real for each offset */
} array;

/* The peers of --compare have the roles from ROLE_PEER on, in their order. */
typedef enum contender_role {
    ROLE_BRICKFFT,
    ROLE_PEER,
    ROLE_COPY = ROLE_PEER + MAX_PEERS,
    ROLE_COUNT
} contender_role;

typedef struct contender {
    contender_role role;
    const struct peer *peer; /* NULL for BrickFFT and the copy */
    const settings *settings;
    const problem *problem;
    int threads;
    char name[128];
    char build[BUILD_TEXT]; /* which file a peer was loaded from, and what code it runs */
    double plan_seconds;
    bool from_wisdom; /* FFTW knew the plan already */
    bool unsupported; /* the library declined to plan */
    bool overwrites_input;
    int count[3]; /* by side */
    array arrays[3][MAX_DEVICES];
    /* For half of a convolution: whether this side is the array that it shares with the other half.
     */
    bool shares[2];
    /* For one of several transforms of a contender: its arrays count as if this many bricks
     * came before them, and have room behind them. */
    int first_slot;
    int64_t spare_bytes;

    void *state;
    /* One execution; on a GPU it returns early. */
    bool (*run)(struct contender *c);
    void (*destroy)(struct contender *c);
} contender;

/* Where one part of an element lies, counted in reals. */
int64_t array_place(const array *a, const problem *p, bfft_side side, int64_t offset, int part);
/* Gives each array its memory. */
bool contender_allocate(contender *c);
/* Copies random data into the inputs. */
bool contender_refill(contender *c);
/* Sets the inputs, which must be on the CPU, to zero. */
void contender_clear(contender *c);
/* Frees the state. Accepts a contender that is all zeros, or half made. */
void contender_destroy(contender *c);

#endif
