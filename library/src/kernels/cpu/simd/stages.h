/* The butterfly loops. Each is written once, and inlined for every radix. */
#ifndef BFFT_KERNELS_CPU_SIMD_STAGES_H
#define BFFT_KERNELS_CPU_SIMD_STAGES_H

#include "kernels/cpu/simd/legs.h"

/* A private copy of the prefetch list's state, which can stay in registers. */
typedef struct lookahead {
    const char *base;
    const ptrdiff_t *next, *end;
    int64_t burst;
} lookahead;

BFFT_INLINE lookahead start_lookahead(const bfft_cpu_prefetch *prefetch, int64_t points)
{
    return (lookahead){prefetch->base, prefetch->next, prefetch->end,
                       (prefetch->rate * points + 63) >> 6};
}

BFFT_INLINE void look_ahead(lookahead *ahead)
{
    for (int64_t k = ahead->burst; ahead->next < ahead->end && k > 0; k -= BFFT_PREFETCH_GROUP) {
        UNROLLED
        for (int line = 0; line < BFFT_PREFETCH_GROUP; line++)
            __builtin_prefetch(ahead->base + *ahead->next++, 0, 2);
    }
}

/* Stops the compiler from keeping every multiple of a stride, for which it has no registers. */
BFFT_INLINE int64_t opaque(int64_t stride)
{
    __asm__ volatile("" : "+r"(stride));
    return stride;
}

BFFT_INLINE void first_stage(int radix, butterfly_fn butterfly, const bfft_cpu_stage *stage,
                             const bfft_cpu_blocks *blocks, lookahead *ahead)
{
    const int32_t *slots = stage->slots;
    int64_t length = stage->length;
    for (int64_t b = 0; b < blocks->count; b++) {
        char *work = blocks->work + b * blocks->pitch;
        for (int64_t j = 0; j < length; j += radix) {
            look_ahead(ahead);
            butterfly(&(legs){.work = work + slots[j], .leg = POINT_BYTES}, read_work, write_work);
        }
    }
}

/* The offsets of the rows come in the order in which they are read. */
BFFT_INLINE void first_stage_from_rows(int radix, butterfly_fn butterfly,
                                       const bfft_cpu_stage *stage, const bfft_cpu_blocks *blocks,
                                       const bfft_cpu_rows *rows, lookahead *ahead)
{
    const bfft_cpu_blocks to = *blocks;
    legs at = {.leg = POINT_BYTES, .offsets = rows->offsets};
    int64_t count = stage->length / radix, step = rows->step;
    for (int64_t j = 0; j < count; j++, at.offsets += radix) {
        at.row = rows->base;
        at.work = to.work + stage->input_slots[j];
        for (int64_t b = 0; b < to.count; b++, at.row += step, at.work += to.pitch) {
            look_ahead(ahead);
            butterfly(&at, read_row, write_work);
        }
    }
}

BFFT_INLINE void later_stage(int radix, butterfly_fn butterfly, const bfft_cpu_stage *stage,
                             const bfft_cpu_blocks *blocks, lookahead *ahead)
{
    const bfft_cpu_stage s = *stage;
    legs at = {.leg = s.leg, .scale = (bfft_real)s.scale};
    for (int64_t group = 0; group < s.length; group += s.span * radix) {
        char *work = blocks->work + s.slots[group];
        at.twiddles = s.twiddles;
        for (int64_t j = 0; j < s.span; j++, at.twiddles += (ptrdiff_t)2 * (radix - 1)) {
            at.work = work + s.slots[j];
            look_ahead(ahead);
            at.leg = opaque(at.leg);
            butterfly(&at, read_twiddled, write_work);
        }
    }
}

/* The offsets of the rows come in the order in which they are written. */
BFFT_INLINE void last_stage_to_rows(int radix, butterfly_fn butterfly, leg_reader read,
                                    leg_writer write, const bfft_cpu_stage *stage,
                                    const bfft_cpu_blocks *blocks, const bfft_cpu_rows *rows,
                                    lookahead *ahead)
{
    const bfft_cpu_stage s = *stage;
    const bfft_cpu_blocks from = *blocks;
    int64_t step = rows->step;
    legs at = {.leg = s.leg,
               .offsets = rows->offsets,
               .twiddles = s.twiddles,
               .scale = (bfft_real)s.scale};
    for (int64_t j = 0; j < s.span; j++) {
        at.row = rows->base;
        at.work = from.work + s.slots[j];
        for (int64_t b = 0; b < from.count; b++, at.row += step, at.work += from.pitch) {
            look_ahead(ahead);
            at.leg = opaque(at.leg);
            butterfly(&at, read, write);
        }
        at.offsets += radix;
        at.twiddles += (ptrdiff_t)2 * (radix - 1);
    }
}

/* Lanes become positions, and the results of the butterfly become lanes. */
BFFT_INLINE void store_turned(const point *results, char *work, const int32_t *slots)
{
    char *to[LANES];
    bfft_lane re[LANES], im[LANES];
    UNROLLED
    for (int l = 0; l < LANES; l++) {
        to[l] = work + slots[LINE_OF_LANE(l)];
        re[l] = results[LINE_OF_LANE(l)].re;
        im[l] = results[LINE_OF_LANE(l)].im;
    }
    store_transposed(to, 0, re);
    store_transposed(to, VECTOR_BYTES, im);
}

BFFT_INLINE void fold_stage(int radix, butterfly_fn butterfly, const bfft_cpu_stage *stage,
                            const bfft_cpu_blocks *blocks, const bfft_cpu_rows *rows,
                            lookahead *ahead)
{
    const bfft_cpu_stage s = *stage;
    for (int64_t line = 0; line < blocks->count; line++) {
        point results[BFFT_CPU_MAX_LANES];
        legs at = {.offsets = rows->offsets, .twiddles = s.twiddles, .results = results};
        char *from = rows->base + line * rows->step, *work = blocks->work + line * blocks->pitch;
        for (int64_t j = 0; j < s.span; j += LANES) {
            int64_t first = j + LANES <= s.span ? j : s.span - LANES;
            at.row = from + first * 2 * REAL_BYTES;
            look_ahead(ahead);
            butterfly(&at, read_row, keep_twiddled);
            UNROLLED
            for (int64_t b = 0; b < radix / LANES; b++)
                store_turned(results + b * LANES, work + b * s.leg, s.input_slots + first);
            at.twiddles += (ptrdiff_t)2 * LANES * (radix - 1);
        }
    }
}

#define DEFINE_STAGE(name, r, loop, ...)                                                           \
    static inline void name##r(const bfft_cpu_stage *stage, const bfft_cpu_blocks *blocks,         \
                               const bfft_cpu_rows *rows, bfft_cpu_prefetch *prefetch)             \
    {                                                                                              \
        (void)rows;                                                                                \
        lookahead ahead = start_lookahead(prefetch, r);                                            \
        loop(r, bfft_dft##r, __VA_ARGS__, &ahead);                                                 \
        prefetch->next = ahead.next;                                                               \
    }

/* Only those that the entries name are compiled. */
#define DEFINE_STAGES(r)                                                                           \
    DEFINE_STAGE(first, r, first_stage, stage, blocks)                                             \
    DEFINE_STAGE(later, r, later_stage, stage, blocks)                                             \
    DEFINE_STAGE(from_rows, r, first_stage_from_rows, stage, blocks, rows)                         \
    DEFINE_STAGE(to_rows, r, last_stage_to_rows, read_twiddled, write_row, stage, blocks, rows)    \
    DEFINE_STAGE(streamed, r, last_stage_to_rows, read_twiddled, stream_row, stage, blocks, rows)  \
    DEFINE_STAGE(only, r, last_stage_to_rows, read_work, write_row, stage, blocks, rows)           \
    DEFINE_STAGE(fold, r, fold_stage, stage, blocks, rows)

BFFT_EACH_SMALL_RADIX(DEFINE_STAGES)
BFFT_EACH_LARGE_RADIX(DEFINE_STAGES)

/* Streaming pays only if each store completes a cache line. */
#define SMALL_RADIX_ENTRY(r)                                                                       \
    [r] = {.first = first##r,                                                                      \
           .first_from_rows = from_rows##r,                                                        \
           .later = later##r,                                                                      \
           .last_to_rows = to_rows##r,                                                             \
           .last_streamed = POINT_BYTES >= BFFT_CACHE_LINE ? streamed##r : NULL,                   \
           .only_to_rows = (r) >= LANES && (r) % 4 == 0 ? only##r : NULL,                          \
           .fold = (r) % LANES == 0 ? fold##r : NULL},
#define LARGE_RADIX_ENTRY(r) [r] = {.first = first##r, .later = later##r},

#endif
