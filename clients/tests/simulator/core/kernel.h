/* Kernel text as host code. */
#ifndef BFFT_SIMULATOR_KERNEL_H
#define BFFT_SIMULATOR_KERNEL_H

#include "core/stream.h"

/* Stays loaded for the life of the process. */
typedef struct sim_kernel {
    void (*entry)(void *function, const void *arguments);
    void *function;
    const char *const *range; /* the start and end of its code and constants */
    int max_threads;
    int argument_bytes;
} sim_kernel;

/* Compiles the text unless the cache has it. A failure is a fault. */
sim_kernel sim_kernel_load(const char *text, const char *name);

typedef struct sim_grid {
    sim_kernel kernel;
    void *module;
    char name[96];
    unsigned blocks;
    unsigned threads;
    unsigned shared_bytes;
    alignas(max_align_t) char arguments[];
} sim_grid;

/* The operation's payload is a sim_grid. */
void sim_grid_run(const sim_operation *operation);

#endif
