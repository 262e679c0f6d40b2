/* What each rank tells the others first, and checking that they all mean the same transform. */
#ifndef BFFT_SETUP_COMPARE_H
#define BFFT_SETUP_COMPARE_H

#include "problem/transform.h"
#include "threads/cores.h"

/* The lists that are gathered next. Each rank's limits come with its places. */
enum { BFFT_LIST_INPUT, BFFT_LIST_OUTPUT, BFFT_LIST_PLACES, BFFT_LIST_ENTRIES, BFFT_LIST_COUNT };

typedef struct bfft_rank_facts {
    bfft_transform transform;
    int64_t exchange;
    int check, compiles_only, chunks, memory, passes, share_ranks, gpu_aware, effort;
    int tuning_ms, tuning_file;
    bool mpi_is_gpu_aware, mpi_serves_its_gpus;
    int counts[BFFT_LIST_COUNT];
    int mode_lists[2]; /* how many of a side's bricks stand for lists of modes */
    bfft_cores cores;
} bfft_rank_facts;

bfft_status bfft_setup_compare_facts(const bfft_rank_facts *first, const bfft_rank_facts *other,
                                     int rank);

#endif
