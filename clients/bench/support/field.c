#include "support/field.h"

#include <stddef.h>

const char *const kind_names[] = {"c2c", "c2c-backward", "r2c", "c2r", "r2r", NULL};
const char *const precision_names[] = {"f32", "f64", NULL};
const char *const layout_names[] = {"same",    "slabs",      "pencils",         "blocks",
                                    "fastest", "replicated", "fastest-c-order", NULL};
const char *const backend_names[] = {"cpu", "cuda", "hip", NULL};
const char *const format_names[] = {"native", "f32", "f16", "bf16", NULL};
const char *const multiplier_names[] = {"real", "complex", NULL};
const char *const axis_names[] = {"dft",  "batch", "dct1", "dct2", "dct3",    "dct4",
                                  "dst1", "dst2",  "dst3", "dst4", "coupled", NULL};

int reals_per_element(bfft_kind kind, bfft_side side)
{
    return kind == BFFT_R2R || kind == (side == BFFT_INPUT ? BFFT_R2C : BFFT_C2R) ? 1 : 2;
}

bool is_half_spectrum(bfft_kind kind, bfft_side side)
{
    return kind == (side == BFFT_INPUT ? BFFT_C2R : BFFT_R2C);
}

int64_t brick_span(const bfft_brick *brick, int ndim)
{
    int64_t span = 1;
    for (int axis = 0; axis < ndim; axis++) {
        if (brick->upper[axis] <= brick->lower[axis])
            return 0;
        span += (brick->upper[axis] - brick->lower[axis] - 1) * brick->stride[axis];
    }
    return span;
}

int64_t brick_offset(const bfft_brick *brick, int ndim, const int64_t *index)
{
    int64_t offset = 0;
    for (int axis = 0; axis < ndim; axis++)
        offset += (index[axis] - brick->lower[axis]) * brick->stride[axis];
    return offset;
}

bool brick_next(const bfft_brick *brick, int ndim, int64_t *index)
{
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (++index[axis] < brick->upper[axis])
            return true;
        index[axis] = brick->lower[axis];
    }
    return false;
}
