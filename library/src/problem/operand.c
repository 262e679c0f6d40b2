#include "problem/operand.h"

void bfft_operands_describe(bfft_operand operands[BFFT_OPERAND_COUNT],
                            const bfft_transform *transform)
{
    unsigned flags = transform->flags;
    bool in_place = flags & BFFT_IN_PLACE,
         multiplies = transform->multiplier != BFFT_MULTIPLIER_NONE;
    const bfft_operand table[BFFT_OPERAND_COUNT] = {
        [BFFT_INPUT] = {.switched_on_by = "the flag BFFT_LOAD_CALLBACKS",
                        .present = true,
                        .callbacks = flags & BFFT_LOAD_CALLBACKS,
                        .written = (flags & BFFT_DESTROY_INPUT) && !in_place},
        [BFFT_OUTPUT] = {.switched_on_by = "the flag BFFT_STORE_CALLBACKS",
                         .present = true,
                         .callbacks = flags & BFFT_STORE_CALLBACKS,
                         .written = true},
        [BFFT_MULTIPLIER] = {.switched_on_by = "bfft_desc_set_convolution",
                             .present = multiplies,
                             .callbacks = multiplies,
                             .real = transform->multiplier == BFFT_MULTIPLIER_REAL}};

    for (bfft_side id = 0; id < BFFT_OPERAND_COUNT; id++) {
        bfft_operand operand = table[id];
        if (id < BFFT_SIDE_COUNT) {
            operand.in_place = in_place;
            operand.real = bfft_transform_side_is_real(transform, id);
            operand.planar = transform->planar[id];
            operand.format = transform->formats[id];
        }
        operand.name = bfft_side_name(id);
        operand.real_bytes = bfft_stored_bytes(transform->precision, operand.format, true);
        operand.element_bytes = operand.real_bytes * (operand.real || operand.planar ? 1 : 2);
        operand.bricks = operands[id].bricks;
        operand.listing = operands[id].listing;
        operands[id] = operand;
    }
}

const char *bfft_callback_name(bfft_side operand)
{
    static const char *const names[BFFT_OPERAND_COUNT] = {"load", "store", "multiply"};
    return names[operand];
}
