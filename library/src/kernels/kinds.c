/* The table of the kinds of line, and the way from a user's axis to a row of it. A new kind is one
 * more row, and the code that asks about kinds need not change. */
#include "kernels/kinds.h"

#include "base/assertions.h"

#define KIND(kind, name, axis, inverse, takes, gives, ...)                                         \
    [BFFT_LINE_##kind] = {name,                                                                    \
                          BFFT_AXIS_##axis,                                                        \
                          BFFT_LINE_##inverse,                                                     \
                          BFFT_VALUES_##takes,                                                     \
                          BFFT_VALUES_##gives,                                                     \
                          __VA_ARGS__}

/* clang-format off */
const bfft_kind_facts bfft_line_kinds[BFFT_LINE_KIND_COUNT] = {
    /*   kind      name        axis   inverse   takes    gives    backward logical  trig */
    KIND(COPY,     "copy",     BATCH, COPY,     ANY,     ANY,     false,   1,  0,   0, false),
    KIND(FORWARD,  "forward",  DFT,   BACKWARD, COMPLEX, COMPLEX, false,   1,  0,   0, false),
    KIND(BACKWARD, "backward", DFT,   FORWARD,  COMPLEX, COMPLEX, true,    1,  0,   0, false),
    KIND(R2C,      "r2c",      DFT,   C2R,      REAL,    HALF,    false,   1,  0,   0, false),
    KIND(C2R,      "c2r",      DFT,   R2C,      HALF,    REAL,    true,    1,  0,   0, false),
    KIND(DCT1,     "dct1",     DCT1,  DCT1,     ANY,     ANY,     false,   2, -1,   1, false),
    KIND(DCT2,     "dct2",     DCT2,  DCT3,     ANY,     ANY,     false,   2,  0,   2, false),
    KIND(DCT3,     "dct3",     DCT3,  DCT2,     ANY,     ANY,     false,   2,  0,   3, false),
    KIND(DCT4,     "dct4",     DCT4,  DCT4,     ANY,     ANY,     false,   2,  0,   4, false),
    KIND(DST1,     "dst1",     DST1,  DST1,     ANY,     ANY,     false,   2,  1,   1, true),
    KIND(DST2,     "dst2",     DST2,  DST3,     ANY,     ANY,     false,   2,  0,   2, true),
    KIND(DST3,     "dst3",     DST3,  DST2,     ANY,     ANY,     false,   2,  0,   3, true),
    KIND(DST4,     "dst4",     DST4,  DST4,     ANY,     ANY,     false,   2,  0,   4, true),
    KIND(COUPLED,  "coupled",  COUPLED, COUPLED, ANY,    ANY,     false,   1,  0,   0, false),
};
/* clang-format on */

bfft_line bfft_transform_line(const bfft_transform *transform, int axis)
{
    bfft_line line = {BFFT_LINE_COPY, axis, transform->lengths[axis]};
    if (transform->axes[axis] == BFFT_AXIS_DFT) {
        line.kind =
            axis == bfft_transform_halved_axis(transform) ? BFFT_LINE_R2C : BFFT_LINE_FORWARD;
        return bfft_transform_is_backward(transform) ? bfft_line_inverse(&line) : line;
    }
    for (int kind = 0; kind < BFFT_LINE_KIND_COUNT; kind++)
        if (bfft_line_kinds[kind].axis == transform->axes[axis])
            line.kind = (bfft_line_kind)kind;
    BFFT_ASSERT(bfft_line_facts(&line)->axis == transform->axes[axis]);
    return line;
}
