#include "problem/problem.h"

#include "base/arithmetic.h"

int64_t bfft_problem_share_bytes(const bfft_problem *problem, int places)
{
    int64_t bytes = 0;
    const bfft_transform *transform = &problem->transform;
    for (bfft_side operand = 0; operand < BFFT_OPERAND_COUNT; operand++) {
        if (!problem->operands[operand].present)
            continue;
        bfft_box field = bfft_transform_side_box(transform, operand);
        bool real = bfft_transform_side_is_real(transform, operand);
        bytes = bfft_max(bytes, bfft_box_volume(&field) / places *
                                    bfft_element_bytes(transform->precision, real));
    }
    return bytes;
}
