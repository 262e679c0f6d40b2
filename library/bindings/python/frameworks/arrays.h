/* Transforms of whole arrays on a framework's stream, with plans that are kept between calls. */
#ifndef BFFT_FRAMEWORKS_ARRAYS_H
#define BFFT_FRAMEWORKS_ARRAYS_H

#include <brickfft/brickfft.h>

/* The output is dense, in C order. There may be more than BFFT_MAX_DIMS axes, if batch axes that
 * are neighbours can be joined. */
typedef struct bfft_array_transform {
    bfft_kind kind;
    bfft_precision precision;
    bfft_device device;
    int64_t rank;
    int64_t halved_axis;    /* or -1 */
    const int64_t *lengths; /* of the real side, if there is one */
    const int64_t *axes;    /* each a bfft_axis */
    const int64_t *strides; /* of the input, in elements; NULL if it is dense */
    double scale;
} bfft_array_transform;

/* On a GPU it returns once the work is on the stream. */
BFFT_API bfft_status bfft_frameworks_transform(const bfft_array_transform *transform,
                                               const void *in, void *out, void *stream);
BFFT_API void bfft_frameworks_clear_cache(void);

#endif
