/* The butterfly loops. Each is written once, and inlined for every radix. */
#ifndef BFFT_KERNELS_CPU_SIMD_STAGES_H
#define BFFT_KERNELS_CPU_SIMD_STAGES_H

#include "kernels/cpu/simd/vector.h"

typedef void (*butterfly_fn)(bfft_lane *re, bfft_lane *im);

/* A private copy of the prefetch list's state, which can stay in registers. */
typedef struct lookahead {
    const char **next, **end;
    int64_t burst;
} lookahead;

BFFT_INLINE lookahead start_lookahead(const bfft_cpu_prefetch *prefetch, int64_t points)
{
    return (lookahead){prefetch->next, prefetch->end, (prefetch->rate * points + 15) / 16};
}

BFFT_INLINE void look_ahead(lookahead *ahead)
{
    for (int64_t k = 0; k < ahead->burst && ahead->next < ahead->end; k++)
        __builtin_prefetch(*ahead->next++, 0, 2);
}

BFFT_INLINE void store_legs(int radix, char *at, int64_t leg, const bfft_lane *re,
                            const bfft_lane *im)
{
    UNROLLED
    for (int k = 0; k < radix; k++)
        store_point(at + k * leg, (point){re[k], im[k]});
}

BFFT_INLINE void first_stage(int radix, butterfly_fn butterfly, const bfft_cpu_stage *stage,
                             const bfft_cpu_blocks *blocks, bfft_cpu_prefetch *prefetch)
{
    lookahead ahead = start_lookahead(prefetch, radix);
    const int32_t *slots = stage->slots;
    int64_t length = stage->length;
    char *work = blocks->work;
    for (int64_t j = 0; j < length; j += radix) {
        bfft_lane re[BFFT_MAX_PRIME_RADIX], im[BFFT_MAX_PRIME_RADIX];
        char *at = work + slots[j];
        look_ahead(&ahead);
        UNROLLED
        for (int q = 0; q < radix; q++) {
            point value = load_point(at + 2 * VECTOR_BYTES * q);
            re[q] = value.re, im[q] = value.im;
        }
        butterfly(re, im);
        store_legs(radix, at, 2 * VECTOR_BYTES, re, im);
    }
    prefetch->next = ahead.next;
}

/* The offsets of the rows come in the order in which they are read. */
BFFT_INLINE void first_stage_from_rows(int radix, butterfly_fn butterfly,
                                       const bfft_cpu_stage *stage, const bfft_cpu_blocks *blocks,
                                       const bfft_cpu_rows *rows, bfft_cpu_prefetch *prefetch)
{
    lookahead ahead = start_lookahead(prefetch, radix);
    const bfft_cpu_blocks to = *blocks;
    const ptrdiff_t *offsets = rows->offsets;
    int64_t count = stage->length / radix;
    for (int64_t j = 0; j < count; j++, offsets += radix) {
        const char *from = rows->base;
        char *at = to.work + stage->input_slots[j];
        for (int64_t b = 0; b < to.count; b++, from += 2 * VECTOR_BYTES, at += to.pitch) {
            bfft_lane re[BFFT_MAX_PRIME_RADIX], im[BFFT_MAX_PRIME_RADIX];
            look_ahead(&ahead);
            UNROLLED
            for (int q = 0; q < radix; q++) {
                point value = split(load_point(from + offsets[q]));
                re[q] = value.re, im[q] = value.im;
            }
            butterfly(re, im);
            store_legs(radix, at, 2 * VECTOR_BYTES, re, im);
        }
    }
    prefetch->next = ahead.next;
}

BFFT_INLINE void load_twiddled(int radix, const char *at, int64_t leg, const bfft_real *twiddles,
                               bfft_real scale, bfft_lane *re, bfft_lane *im)
{
    point value = load_point(at);
    re[0] = value.re * scale, im[0] = value.im * scale;
    UNROLLED
    for (ptrdiff_t q = 1; q < radix; q++) {
        value = times_scalar(load_point(at + q * leg), twiddles + 2 * (q - 1));
        re[q] = value.re, im[q] = value.im;
    }
}

BFFT_INLINE void later_stage(int radix, butterfly_fn butterfly, const bfft_cpu_stage *stage,
                             const bfft_cpu_blocks *blocks, bfft_cpu_prefetch *prefetch)
{
    lookahead ahead = start_lookahead(prefetch, radix);
    const bfft_cpu_stage s = *stage;
    bfft_real scale = (bfft_real)s.scale;
    for (int64_t group = 0; group < s.length; group += s.span * radix) {
        const bfft_real *twiddles = s.twiddles;
        char *work = blocks->work + s.slots[group];
        for (int64_t j = 0; j < s.span; j++, twiddles += (ptrdiff_t)2 * (radix - 1)) {
            bfft_lane re[BFFT_MAX_PRIME_RADIX], im[BFFT_MAX_PRIME_RADIX];
            char *at = work + s.slots[j];
            look_ahead(&ahead);
            load_twiddled(radix, at, s.leg, twiddles, scale, re, im);
            butterfly(re, im);
            store_legs(radix, at, s.leg, re, im);
        }
    }
    prefetch->next = ahead.next;
}

/* The offsets of the rows come in the order in which they are written. */
BFFT_INLINE void last_stage_to_rows(int radix, butterfly_fn butterfly, bool streamed,
                                    const bfft_cpu_stage *stage, const bfft_cpu_blocks *blocks,
                                    const bfft_cpu_rows *rows, bfft_cpu_prefetch *prefetch)
{
    lookahead ahead = start_lookahead(prefetch, radix);
    const bfft_cpu_stage s = *stage;
    const bfft_cpu_blocks from = *blocks;
    const bfft_real *twiddles = s.twiddles;
    const ptrdiff_t *offsets = rows->offsets;
    bfft_real scale = (bfft_real)s.scale;
    for (int64_t j = 0; j < s.span; j++, offsets += radix, twiddles += (ptrdiff_t)2 * (radix - 1)) {
        const char *at = from.work + s.slots[j];
        char *to = rows->base;
        for (int64_t b = 0; b < from.count; b++, to += 2 * VECTOR_BYTES, at += from.pitch) {
            bfft_lane re[BFFT_MAX_PRIME_RADIX], im[BFFT_MAX_PRIME_RADIX];
            look_ahead(&ahead);
            load_twiddled(radix, at, s.leg, twiddles, scale, re, im);
            butterfly(re, im);
            UNROLLED
            for (int k = 0; k < radix; k++) {
                point pairs = interleave((point){re[k], im[k]});
                char *row = to + offsets[k];
                if (streamed) {
                    stream_vector(row, pairs.re);
                    stream_vector(row + VECTOR_BYTES, pairs.im);
                } else {
                    store_point(row, pairs);
                }
            }
        }
    }
    prefetch->next = ahead.next;
}

#define DEFINE_STAGE(name, call)                                                                   \
    static void name(const bfft_cpu_stage *stage, const bfft_cpu_blocks *blocks,                   \
                     const bfft_cpu_rows *rows, bfft_cpu_prefetch *prefetch)                       \
    {                                                                                              \
        (void)rows;                                                                                \
        call;                                                                                      \
    }

#define DEFINE_WORK_STAGES(r)                                                                      \
    DEFINE_STAGE(first##r, first_stage(r, bfft_dft##r, stage, blocks, prefetch))                   \
    DEFINE_STAGE(later##r, later_stage(r, bfft_dft##r, stage, blocks, prefetch))

#define DEFINE_ROW_STAGES(r)                                                                       \
    DEFINE_STAGE(from_rows##r,                                                                     \
                 first_stage_from_rows(r, bfft_dft##r, stage, blocks, rows, prefetch))             \
    DEFINE_STAGE(to_rows##r,                                                                       \
                 last_stage_to_rows(r, bfft_dft##r, false, stage, blocks, rows, prefetch))         \
    DEFINE_STAGE(streamed##r,                                                                      \
                 last_stage_to_rows(r, bfft_dft##r, true, stage, blocks, rows, prefetch))

BFFT_EACH_SMALL_RADIX(DEFINE_WORK_STAGES)
BFFT_EACH_SMALL_RADIX(DEFINE_ROW_STAGES)
BFFT_EACH_LARGE_RADIX(DEFINE_WORK_STAGES)

/* Streaming pays only if each store completes a cache line. */
#define SMALL_RADIX_ENTRY(r)                                                                       \
    [r] = {first##r, from_rows##r, later##r, to_rows##r,                                           \
           2 * VECTOR_BYTES >= BFFT_CACHE_LINE ? streamed##r : NULL},
#define LARGE_RADIX_ENTRY(r) [r] = {.first = first##r, .later = later##r},

#endif
