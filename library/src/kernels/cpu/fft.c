/* Factoring a length into rounds, and listing the twiddles and the slots that each round reads. */
#include "kernels/cpu/fft.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <stdatomic.h>

#define SHORT_LENGTH 64
#define MEMO_LENGTH_BITS 20
#define MEMO_COUNT 251

int64_t bfft_cpu_round_cost(int radix)
{
    static const int costs[BFFT_CPU_MAX_SMALL_RADIX + 1] = {
        0, 0, 53, 61, 60, 71, 80, 98, 86, 106, 92, 135, 100, 170, 126, 120, 116};

    return radix <= BFFT_CPU_MAX_SMALL_RADIX ? costs[radix] : 80 + 8 * radix;
}

/* No rounds cost less for this length, as no radix costs less than 27 for each bit of it. */
static int64_t least_cost(int64_t length)
{
    int bits = 63 - __builtin_clzll((uint64_t)length);
    /* Between two powers of two, the logarithm lies above the straight line. */
    return INT64_C(27) * (bits - 1) + (27 * length >> bits);
}

/* Bit r is set if the small radix r divides the length. Unrolled, this needs no division. */
static unsigned small_divisors(int64_t length)
{
    unsigned divisors = 0;
#pragma GCC unroll 16
    for (unsigned radix = 2; radix <= BFFT_CPU_MAX_SMALL_RADIX; radix++)
        divisors |= (unsigned)((uint64_t)length % radix == 0) << radix;
    return divisors;
}

/* What is left of a length without the factors that small radices take. */
static int64_t large_part(int64_t length)
{
#pragma GCC unroll 16
    for (int radix = 2; radix <= BFFT_CPU_MAX_SMALL_RADIX; radix++)
        while (length > 1 && length % radix == 0)
            length /= radix;
    return length;
}

/* Tries radices in falling order, so the largest comes first, where it needs no twiddles. */
static void search(int64_t rest, int largest, bfft_cpu_factors *current, bfft_cpu_factors *best)
{
    if (rest == 1) {
        *best = *current;
        return;
    }
    for (unsigned left = small_divisors(rest) & ((2U << largest) - 1); left;) {
        int radix = 31 - __builtin_clz(left);
        left ^= 1U << radix;
        int64_t cost = bfft_cpu_round_cost(radix), next = (uint32_t)rest / (uint32_t)radix;
        if (current->cost + cost + least_cost(next) >= best->cost)
            continue;
        current->radices[current->count++] = radix;
        current->cost += cost;
        search(next, radix, current, best);
        current->cost -= cost;
        current->count--;
    }
}

/* A plan weighs the same few lengths many times, so recent results are kept. Each is one word,
 * which needs no lock: the length, and above it four bits for each radix less 1. A length that
 * fits has at most 9 rounds. */
static uint64_t find_small_radices(uint32_t length)
{
    static _Atomic uint64_t memos[MEMO_COUNT];
    uint64_t memo = atomic_load_explicit(&memos[length % MEMO_COUNT], memory_order_relaxed);
    if (memo % (1U << MEMO_LENGTH_BITS) == length)
        return memo >> MEMO_LENGTH_BITS;
    bfft_cpu_factors current = {0}, best = {.cost = INT64_MAX};
    search(length, BFFT_CPU_MAX_SMALL_RADIX, &current, &best);
    uint64_t radices = 0;
    for (int s = best.count - 1; s >= 0; s--)
        radices = radices << 4 | (uint64_t)(best.radices[s] - 1);
    if (length >> MEMO_LENGTH_BITS == 0)
        atomic_store_explicit(&memos[length % MEMO_COUNT], radices << MEMO_LENGTH_BITS | length,
                              memory_order_relaxed);
    return radices;
}

static void add_round(bfft_cpu_factors *factors, int radix)
{
    factors->radices[factors->count++] = radix;
    factors->cost += bfft_cpu_round_cost(radix);
}

bfft_cpu_factors bfft_cpu_fft_factor(int64_t length)
{
    const bfft_cpu_factors none = {.cost = INT64_MAX};
    if (length > INT32_MAX)
        return none;
    /* Each large prime is a round of its own, the largest first. */
    bfft_cpu_factors factors = {0};
    uint32_t large = (uint32_t)large_part(length), small = (uint32_t)length / large;
    for (uint32_t prime = BFFT_CPU_MAX_SMALL_RADIX + 1; large > 1;) {
        prime = prime * prime > large ? large : prime;
        if (prime > BFFT_CPU_MAX_RADIX)
            return none;
        for (; large % prime == 0; large /= prime)
            add_round(&factors, (int)prime);
        prime += 2;
    }
    for (int i = 0, j = factors.count - 1; i < j; i++, j--) {
        int smaller = factors.radices[i];
        factors.radices[i] = factors.radices[j];
        factors.radices[j] = smaller;
    }
    for (uint64_t radices = find_small_radices(small); radices; radices >>= 4)
        add_round(&factors, (int)(radices % 16) + 1);
    return factors;
}

static int64_t search_length(int64_t minimum, int64_t lanes)
{
    /* The odd numbers below 256 that small radices take whole. */
    static const uint8_t odd_parts[] = {1,   3,   5,   7,   9,   11,  13,  15,  21,  25,
                                        27,  33,  35,  39,  45,  49,  55,  63,  65,  75,
                                        77,  81,  91,  99,  105, 117, 121, 125, 135, 143,
                                        147, 165, 169, 175, 189, 195, 225, 231, 243, 245};
    int64_t least = bfft_max(minimum, lanes * lanes);
    int64_t best = 0, best_cost = INT64_MAX;
    for (int i = 0; i < BFFT_COUNT_OF(odd_parts) && odd_parts[i] < 2 * minimum; i++) {
        int64_t length = odd_parts[i] * lanes;
        length <<=
            bfft_max(__builtin_clzll((uint64_t)length) - __builtin_clzll((uint64_t)least), 0);
        length <<= length < least;
        if (length * (least_cost(length) + bfft_cpu_round_cost(2)) >= best_cost)
            continue;
        int64_t cost = length * (bfft_cpu_fft_factor(length).cost + bfft_cpu_round_cost(2));
        if (cost < best_cost)
            best = length, best_cost = cost;
    }
    return best;
}

/* A line is weighed and then prepared, so the last answer is kept. It is one word, which needs no
 * lock: the question above, and the length below. */
static int64_t fast_length(int64_t minimum, const bfft_cpu_kernels *folding)
{
    static _Atomic uint64_t last;
    int64_t lanes = folding ? folding->lanes : 1;
    if (minimum >> MEMO_LENGTH_BITS)
        return search_length(minimum, lanes);
    uint64_t question = (uint64_t)(lanes << MEMO_LENGTH_BITS | minimum);
    uint64_t memo = atomic_load_explicit(&last, memory_order_relaxed);
    if (memo >> 32 != question) {
        memo = question << 32 | (uint64_t)search_length(minimum, lanes);
        atomic_store_explicit(&last, memo, memory_order_relaxed);
    }
    return (uint32_t)memo;
}

bfft_convolution bfft_cpu_convolution(const bfft_line *line, const bfft_cpu_kernels *folding)
{
    int64_t n = bfft_line_complex_length(line), outputs = bfft_min(n, bfft_line_output_count(line));
    return (bfft_convolution){
        .n = n, .inputs = n, .outputs = outputs, .m = fast_length(n + outputs - 1, folding)};
}

typedef struct round_request {
    const bfft_cpu_round *round;
    bfft_precision precision;
} round_request;

static bfft_status fill_twiddles(void *table, const void *arguments)
{
    const round_request r = *(const round_request *)arguments;
    int64_t span = r.round->span, radix = r.round->radix;
    bfft_cpu_circle circle;
    BFFT_TRY(bfft_cpu_circle_init(&circle, span * radix, false, r.round->scale));
    for (int64_t j = 0, index = 0; j < span; j++)
        for (int64_t q = 1; q < radix; q++)
            bfft_cpu_circle_store(table, r.precision, index++, circle, j * q);
    bfft_cpu_circle_free(&circle);
    return BFFT_OK;
}

static bfft_status make_twiddles(bfft_cpu_round *round, const bfft_cpu_context *context)
{
    bfft_cpu_table_key key = {{round->span, round->radix, bfft_cpu_table_word(round->scale)}};
    int64_t count = round->span * (round->radix - 1);
    return bfft_cpu_table_get(&round->twiddles, context, key,
                              count * bfft_element_bytes(context->precision, false), fill_twiddles,
                              &(round_request){round, context->precision});
}

static bfft_status fill_prime_roots(void *table, const void *arguments)
{
    const round_request r = *(const round_request *)arguments;
    int radix = r.round->radix, half = radix / 2, index = 0;
    bfft_cpu_circle circle;
    BFFT_TRY(bfft_cpu_circle_init(&circle, radix, false, 1));
    for (int first = 1; first <= half; first += BFFT_CPU_RESULTS_AT_ONCE)
        for (int j = 1; j <= half; j++)
            for (int k = first; k < first + BFFT_CPU_RESULTS_AT_ONCE; k++)
                bfft_cpu_circle_store(table, r.precision, index++, circle, j * k % radix);
    bfft_cpu_circle_free(&circle);
    return BFFT_OK;
}

static bfft_status make_prime_roots(bfft_cpu_round *round, const bfft_cpu_context *context)
{
    int64_t half = round->radix / 2, count = half * (half + BFFT_CPU_RESULTS_AT_ONCE);
    return bfft_cpu_table_get(&round->roots, context, (bfft_cpu_table_key){{round->radix}},
                              count * bfft_element_bytes(context->precision, false),
                              fill_prime_roots, &(round_request){round, context->precision});
}

/* The table has the forward slots, the backward slots, and those of the results. Results are in the
 * order of their digits, and inputs in the reverse order. */
static bfft_status fill_slots(void *table, const void *arguments)
{
    const bfft_cpu_fft *fft = arguments;
    int64_t inputs = 1, length = fft->length;
    int32_t *forward = table, *backward = forward + length, *results = backward + length;
    for (int s = 0; s < fft->round_count; s++) {
        const bfft_cpu_round *round = &fft->rounds[s];
        for (int64_t p = round->span, end = p * round->radix; p < end; p++)
            results[p] = (int32_t)(results[p - round->span] + round->leg);
        round = &fft->rounds[fft->round_count - 1 - s];
        for (int64_t p = inputs, end = p * round->radix; p < end; p++)
            forward[p] = (int32_t)(forward[p - inputs] + round->leg);
        inputs *= round->radix;
    }
    for (int64_t p = 1; p < length; p++)
        backward[p] = forward[length - p];
    results[length] = fft->spare_slot;
    return BFFT_OK;
}

static bfft_status assign_slots(bfft_cpu_fft *fft, const bfft_cpu_context *context)
{
    bfft_cpu_table_key key = {{fft->length, 0, fft->spare_slot}};
    for (int s = 0; s < fft->round_count; s++)
        key.words[1] =
            (int64_t)bfft_hash_word((uint64_t)key.words[1], (uint64_t)fft->rounds[s].radix);
    const void *table;
    BFFT_TRY(bfft_cpu_table_get(&table, context, key,
                                (3 * fft->length + 1) * (int64_t)sizeof(int32_t), fill_slots, fft));
    fft->forward_slots = table;
    fft->backward_slots = fft->forward_slots + fft->length;
    fft->slots = fft->backward_slots + fft->length;
    for (int s = 0; s < fft->round_count; s++) {
        fft->rounds[s].slots = fft->slots;
        fft->rounds[s].input_slots = fft->forward_slots;
    }
    return BFFT_OK;
}

bfft_status bfft_cpu_fft_init(bfft_cpu_fft *fft, const bfft_cpu_context *context, int64_t length,
                              double scale)
{
    int64_t point_bytes = 2 * context->kernels->vector_bytes;
    if (length > INT32_MAX / 4 / point_bytes)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "a line of %lld points is too long for one pass",
                         (long long)length);
    bfft_cpu_factors factors = bfft_cpu_fft_factor(length);
    *fft = (bfft_cpu_fft){.kernels = context->kernels,
                          .length = length,
                          .round_count = factors.count,
                          .unapplied_scale = factors.count > 1 ? 1 : scale};
    BFFT_POOL_NEW(context->pool, fft->rounds, factors.count);
    int64_t span = 1, leg = point_bytes;
    for (int s = 0; s < factors.count; s++) {
        fft->rounds[s] = (bfft_cpu_round){.radix = factors.radices[s],
                                          .length = length,
                                          .span = span,
                                          .leg = leg,
                                          .scale = s == factors.count - 1 ? scale : 1};
        if (s > 0 || factors.count == 1)
            BFFT_TRY(make_twiddles(&fft->rounds[s], context));
        if (factors.radices[s] > BFFT_CPU_MAX_SMALL_RADIX)
            BFFT_TRY(make_prime_roots(&fft->rounds[s], context));
        span *= factors.radices[s];
        leg *= factors.radices[s];
        /* Padding keeps the legs of a butterfly in different cache sets. */
        if (leg % (8 * BFFT_CACHE_LINE) == 0)
            leg += bfft_max(point_bytes, BFFT_CACHE_LINE);
    }
    fft->spare_slot = (int32_t)leg;
    fft->bytes = bfft_round_up(leg + point_bytes, BFFT_CACHE_LINE);
    return assign_slots(fft, context);
}

void bfft_cpu_fft_run_block(const bfft_cpu_fft *fft, char *work, int begin, int end,
                            bfft_cpu_prefetch *prefetch)
{
    bfft_cpu_blocks one = {work, 0, 1};
    for (int s = begin; s < end; s++) {
        const bfft_cpu_radix *radix = bfft_cpu_fft_radix(fft, s);
        (s == 0 ? radix->first : radix->later)(&fft->rounds[s], &one, NULL, prefetch);
    }
}

void bfft_cpu_fft_run_rounds(const bfft_cpu_fft *fft, const bfft_cpu_blocks *blocks,
                             const bfft_cpu_rows *from, int end, bfft_cpu_prefetch *prefetch)
{
    int begin = from ? 1 : 0;
    if (from)
        bfft_cpu_fft_radix(fft, 0)->first_from_rows(fft->rounds, blocks, from, prefetch);
    /* One block goes through all its rounds while it is in the cache, but short ones share a call.
     */
    if (begin == 0 && end > 0 && fft->length <= SHORT_LENGTH)
        bfft_cpu_fft_radix(fft, begin++)->first(fft->rounds, blocks, NULL, prefetch);
    for (int64_t b = 0; b < blocks->count && begin < end; b++)
        bfft_cpu_fft_run_block(fft, blocks->work + b * blocks->pitch, begin, end, prefetch);
}

void bfft_cpu_fft_finish_part(const bfft_cpu_fft *fft, const bfft_cpu_blocks *blocks, int64_t first,
                              int64_t count, const bfft_cpu_rows *to, bfft_cpu_prefetch *prefetch)
{
    bfft_cpu_round part = fft->rounds[fft->round_count - 1];
    part.span = count;
    part.slots += first;
    part.twiddles = (const char *)part.twiddles +
                    first * (part.radix - 1) * 2 * fft->kernels->vector_bytes / fft->kernels->lanes;
    fft->kernels->radices[part.radix].last_to_rows(&part, blocks, to, prefetch);
}

void bfft_cpu_fft_run(const bfft_cpu_fft *fft, const bfft_cpu_blocks *blocks,
                      const bfft_cpu_rows *from, const bfft_cpu_rows *to,
                      bfft_cpu_prefetch *prefetch)
{
    int end = to ? fft->round_count - 1 : fft->round_count;
    bfft_cpu_fft_run_rounds(fft, blocks, from, end, prefetch);
    if (to) {
        const bfft_cpu_radix *radix = bfft_cpu_fft_radix(fft, end);
        bfft_cpu_round_fn last = radix->last_to_rows;
        if (end == 0 && fft->unapplied_scale == 1 && radix->only_to_rows)
            last = radix->only_to_rows;
        last(&fft->rounds[end], blocks, to, prefetch);
    }
}
