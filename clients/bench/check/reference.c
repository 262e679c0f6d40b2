#include "check/reference.h"

#include "support/failure.h"
#include "support/numbers.h"

#include <stdlib.h>

static int64_t count_reals(const reference *r, const scenario *s, bfft_side side)
{
    return brick_span(&r->whole[side], s->ndim) * reals_per_element(s->kind, side);
}

bool reference_create(reference *r, const scenario *s)
{
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        r->whole[side] = scenario_whole_side(s, side);
        r->values[side] = allocate((size_t)count_reals(r, s, side), sizeof(double));
    }
    bfft_desc *desc = NULL;
    const bool ok = scenario_describe_transform(&desc, s, BFFT_F64) &&
                    succeeded(bfft_desc_set_flags(desc, s->flags & BFFT_NORMALIZE)) &&
                    succeeded(bfft_plan_create(&r->plan, desc));
    bfft_desc_destroy(desc);
    return ok;
}

bool reference_compute(reference *r, const scenario *s, int round)
{
    const uint64_t first = random_bits(s->seed) + ((uint64_t)round << 40);
    const int64_t count = count_reals(r, s, BFFT_INPUT);
    for (int64_t i = 0; i < count; i++) {
        const double value = random_real(first + (uint64_t)i);
        r->values[BFFT_INPUT][i] = s->precision == BFFT_F32 ? (float)value : value;
    }
    return succeeded(bfft_execute(r->plan, r->values[BFFT_INPUT], r->values[BFFT_OUTPUT], NULL));
}

void reference_destroy(reference *r)
{
    bfft_plan_destroy(r->plan);
    free(r->values[BFFT_INPUT]);
    free(r->values[BFFT_OUTPUT]);
}
