/* All that the bench does with one problem, and all that it learns. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "timing.h"

typedef struct phase {
    char *name;
    double seconds;
} phase;

typedef struct contender_result {
    char name[128];
    char build[BUILD_TEXT];
    bool planned; /* false for a peer that sat out */
    bool from_wisdom;
    double plan_seconds;
    timing time;
    double error;
} contender_result;

typedef struct result {
    problem problem;
    char *failure;     /* NULL unless the case could not be run */
    bool unsupported;  /* that failure was BFFT_ERR_UNSUPPORTED */
    const char *swept; /* in a sweep, the option's value */
    bool checked;      /* --verify was asked, and can check this problem */
    bool verified;     /* the error is within the tolerance */
    char device_name[128];
    contender_result of[ROLE_COUNT];
    int best_peer;                   /* the role of the fastest peer */
    double replan_seconds;           /* the best time to plan again; 0 if that was not tried */
    int64_t array_bytes, work_bytes; /* on the rank that has the most */
    /* The rest is rank 0's. */
    char *description;
    int kernel_count, phase_count;
    bfft_kernel_info *kernels;
    bfft_kernel_counts *counts; /* of each kernel, with --compile-for */
    phase *phases;
} result;

/* Collective. */
void measure(result *r, const settings *s, const problem *p);
/* Whether the case ran, and passed --verify if it was checked. */
bool result_is_good(const result *r);
/* The fastest peer's best time over BrickFFT's. */
double result_ratio(const result *r);
/* BrickFFT's best time over that of a copy. */
double result_copies(const result *r);
double result_gflops(const result *r);
void result_destroy(result *r);

#endif
