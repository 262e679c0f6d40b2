#include "chirp.h"

#include "support/failure.h"

#include <math.h>
#include <stdlib.h>

static phasor half_turns(int64_t numerator, int64_t denominator)
{
    const long double angle = acosl(-1) * (long double)numerator / (long double)denominator;
    return (phasor){cosl(angle), sinl(angle)};
}

void chirp_create(chirp *c, int64_t length)
{
    *c = (chirp){.length = length};
    while ((int64_t)1 << (2 * c->fine_bits) < 2 * length)
        c->fine_bits++;
    const int64_t count = (int64_t)1 << c->fine_bits;
    c->coarse = allocate((size_t)count, sizeof *c->coarse);
    c->fine = allocate((size_t)count, sizeof *c->fine);
    for (int64_t i = 0; i < count; i++) {
        c->coarse[i] = half_turns(i * count, length);
        c->fine[i] = half_turns(i, length);
    }
    c->gauss_sum = phasor_times((phasor){sqrtl((long double)length), 0},
                                half_turns(length - length % 2, 4 * length));
}

void chirp_destroy(chirp *c)
{
    free(c->coarse);
    free(c->fine);
}

/* exp(i pi a b / n) */
static phasor root(const chirp *c, int64_t a, int64_t b)
{
    const int64_t order = 2 * c->length;
    int64_t power = (int64_t)(__extension__(__int128) a * b % order);
    power += power < 0 ? order : 0;
    const int64_t coarse = power >> c->fine_bits;
    return phasor_times(c->coarse[coarse], c->fine[power - (coarse << c->fine_bits)]);
}

phasor chirp_probe(const chirp *c, int64_t shift, int64_t k)
{
    return root(c, k, k + c->length % 2 + 2 * shift);
}

phasor chirp_probe_transformed(const chirp *c, int64_t shift, int sign, int64_t j)
{
    const int64_t m = shift + sign * j;
    return phasor_times(c->gauss_sum, root(c, -m, m + c->length % 2));
}
