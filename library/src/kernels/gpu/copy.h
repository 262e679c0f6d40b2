/* The kernel of a pass that transforms nothing. */
#ifndef BFFT_KERNELS_GPU_COPY_H
#define BFFT_KERNELS_GPU_COPY_H

#include "kernels/gpu/writer.h"

#define BFFT_COPY_THREADS 256
#define BFFT_COPY_DEPTH 4 /* the elements that one thread moves */

/* An element's number is read as digits, each of which adds to one coordinate. */
typedef struct bfft_digit {
    int dim;
    int64_t extent;
    int weight;
} bfft_digit;

typedef struct bfft_copy_order {
    int count;
    bfft_digit digits[BFFT_PASS_MAX_DIMS + 3];
    int64_t total; /* of the numbers, some of which may name no element */
} bfft_copy_order;

bfft_copy_order bfft_copy_order_of(const bfft_pass *pass);
/* Does on the host what the text does, and tells whether the number names an element. */
bool bfft_copy_locate(const bfft_pass *pass, const bfft_copy_order *order, int64_t number,
                      int64_t *coordinates);
bfft_status bfft_copy_write(bfft_writer *w, const bfft_copy_order *order);

#endif
