/* The separate kernel that does a callback's work for cuFFT, compiled by NVRTC. */
#ifndef BENCH_PEERS_CUDA_MULTIPLY_H
#define BENCH_PEERS_CUDA_MULTIPLY_H

#include "contender.h"

typedef struct cuda_multiply {
    void *module, *function;
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
    int (*unload)(void *module);
} cuda_multiply;

/* For the contender's one input array, whose GPU is current. */
bool cuda_multiply_create(cuda_multiply *kernel, const contender *c);
bool cuda_multiply_run(const cuda_multiply *kernel, const contender *c);
void cuda_multiply_destroy(cuda_multiply *kernel);

#endif
