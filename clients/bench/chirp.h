/* Sequences whose DFT is known exactly, at any length.
 *
 * With p = n mod 2, the chirp c(k) = exp(i pi k (k + p) / n) has period n and modulus 1, and
 *
 *     sum over k of c(k) exp(2 pi i m k / n) = sqrt(n) exp(i pi (n - p) / 4n) conj(c(m)).
 *
 * The probe with shift s is c(k) exp(2 pi i s k / n). The n probes are orthogonal.
 */
#ifndef BENCH_CHIRP_H
#define BENCH_CHIRP_H

#include <stdint.h>

typedef struct phasor {
    long double re, im;
} phasor;

static inline phasor phasor_times(phasor a, phasor b)
{
    return (phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

typedef struct chirp {
    int64_t length;
    int fine_bits;
    phasor *coarse, *fine; /* their products are the roots of unity of order 2n */
    phasor gauss_sum;
} chirp;

void chirp_create(chirp *c, int64_t length);
void chirp_destroy(chirp *c);

/* Entry k of a probe; k may be negative. */
phasor chirp_probe(const chirp *c, int64_t shift, int64_t k);
/* Entry j of that probe's DFT, whose exponent has the given sign. */
phasor chirp_probe_transformed(const chirp *c, int64_t shift, int sign, int64_t j);

#endif
