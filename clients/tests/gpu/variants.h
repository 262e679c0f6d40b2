/* A plan reports only its kernels without callbacks. This looks inside it, which C++ cannot. */
#ifndef BFFT_TESTS_VARIANTS_H
#define BFFT_TESTS_VARIANTS_H

#include <brickfft/brickfft.h>

/* The most that a kernel with callbacks spills, or -1 if there is no such kernel. */
int64_t spill_bytes_with_callbacks(const bfft_plan *plan);

#endif
