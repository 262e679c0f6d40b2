/* Chooses the method of a cosine or sine line, and works out its weights. A sine of type II or III
 * is the cosine with its spectrum reversed and the odd positions of its signal negated, so the two
 * have the same weights. */
#include "kernels/cpu/trig_method.h"

#include "base/arithmetic.h"
#include "base/status.h"

static bfft_cpu_reflection describe_reflection(const bfft_cpu_trig *trig)
{
    const bfft_cpu_trail nowhere = {-1, 0, 0};
    bool sine = bfft_trig_is_sine(&trig->line);
    int64_t n = trig->line.length, half = trig->dft.length;
    if (trig->method == BFFT_TRIG_EXTENDED && sine)
        return (bfft_cpu_reflection){half, NULL, {nowhere, {-1, -1, 1}}};
    if (trig->method == BFFT_TRIG_EXTENDED)
        return (bfft_cpu_reflection){half, NULL, {{0, 0, 1}, {half, 0, 0}}};
    /* Value k holds modes k and n - k. Mode n / 2, if there is one, goes with mode 0. */
    int64_t middle = n % 2 ? -1 : sine ? n / 2 - 1 : n / 2;
    if (sine)
        return (bfft_cpu_reflection){(n + 1) / 2, NULL, {{n - 1, n - 1, -1}, {middle, -1, 1}}};
    return (bfft_cpu_reflection){(n + 1) / 2, NULL, {{0, 0, 1}, {middle, n, -1}}};
}

bfft_cpu_trig bfft_cpu_trig_describe(const bfft_line *line, bool real)
{
    int type = bfft_trig_type(line);
    bool sine = bfft_trig_is_sine(line), odd = line->length % 2;
    bfft_cpu_trig trig = {.line = *line,
                          .dft = {BFFT_LINE_FORWARD, line->dim, line->length / 2},
                          .real = real,
                          .sign = sine ? -1 : 1};
    if (!real || (type == 4 && odd)) {
        trig.method = BFFT_TRIG_MIXED;
        trig.dft.length = bfft_trig_dft_length(line, false);
        return trig;
    }
    if (type == 4) {
        trig.method = BFFT_TRIG_CROSSED;
        trig.dft.kind = sine ? BFFT_LINE_FORWARD : BFFT_LINE_BACKWARD;
        return trig;
    }
    if (type == 1) {
        trig.method = BFFT_TRIG_EXTENDED;
        trig.dft.length = bfft_line_logical_length(line) / 2;
    } else {
        trig.method = type == 2 ? BFFT_TRIG_DEALT : BFFT_TRIG_UNDEALT;
        trig.dft = odd ? (bfft_line){BFFT_LINE_R2C, line->dim, line->length} : trig.dft;
        trig.dft = type == 3 ? bfft_line_inverse(&trig.dft) : trig.dft;
    }
    trig.reflection = describe_reflection(&trig);
    return trig;
}

typedef struct request {
    const bfft_cpu_trig *trig;
    const bfft_cpu_context *context;
    double scale;
    bool dense, after;
    /* While a table is filled, the powers of exp(2 pi i / period), times all real factors. */
    bfft_cpu_circle circle;
    int64_t period;
} request;

typedef struct weights {
    bfft_root own, other;
} weights;

static void store(void *table, const request *r, int64_t index, bfft_root value)
{
    bfft_root_store(table, r->context->precision, index,
                    (bfft_root){value.re * r->scale, value.im * r->scale});
}

/* Value 0 is its own partner, so its weights can be any linear map of its two parts. This is the
 * one that takes 1 to `one` and i to `i`. */
static weights linear_map(bfft_root one, bfft_root i)
{
    return (weights){{(one.re - i.im) / 2, (one.im + i.re) / 2},
                     {(one.re + i.im) / 2, (one.im - i.re) / 2}};
}

static weights first_weights(const bfft_cpu_trig *trig)
{
    const long double root2 = 1.414213562373095048801688724209698079L;
    if (trig->method == BFFT_TRIG_EXTENDED)
        return linear_map((bfft_root){1, 1}, (bfft_root){1, -1});
    if (bfft_line_is_real(&trig->dft))
        return (weights){.own = {trig->method == BFFT_TRIG_DEALT ? 2 : 1, 0}};
    return trig->method == BFFT_TRIG_DEALT
               ? linear_map((bfft_root){2, root2}, (bfft_root){2, -root2})
               : linear_map((bfft_root){1, 1}, (bfft_root){root2, -root2});
}

/* The lanes that pad a table may ask for powers beyond the first turn. */
static inline bfft_cpu_sum root_at(const request *r, int64_t power)
{
    while (power < 0)
        power += r->period;
    while (power >= r->period)
        power -= r->period;
    return bfft_cpu_circle_at(r->circle, power);
}

/* a + sign * i * b. The error of the first sum is recovered, so the result is rounded once. */
static inline bfft_cpu_pair plus_turned(bfft_cpu_sum a, double sign, bfft_cpu_sum b)
{
    bfft_cpu_pair large = {-sign * b.large[1], sign * b.large[0]},
                  small = {-sign * b.small[1], sign * b.small[0]};
    bfft_cpu_pair sum = a.large + large, taken = sum - a.large;
    bfft_cpu_pair error = (a.large - (sum - taken)) + (large - taken);
    return sum + (error + (a.small + small));
}

/* Let Z be the DFT of N reals in pairs, and r = exp(-2 pi i k / N). Then twice their spectrum at k
 * is (1 - i r) Z(k) + (1 + i r) conj Z(N / 2 - k). A reflection joins that, or its inverse, with
 * Makhoul's quarter of a step. An odd line has a real DFT, and so needs only the latter. */
static void store_weights(void *table, const request *r, int64_t k, int64_t own, int64_t other)
{
    const bfft_cpu_trig *trig = r->trig;
    bfft_precision precision = r->context->precision;
    if (k == 0) {
        weights first = first_weights(trig);
        store(table, r, own, first.own);
        store(table, r, other, first.other);
        return;
    }
    if (bfft_line_is_real(&trig->dft)) {
        bfft_cpu_sum root = root_at(r, k);
        bfft_cpu_pair_store(table, precision, own, root.large + root.small);
        return;
    }
    bool extended = trig->method == BFFT_TRIG_EXTENDED;
    int64_t shift = extended ? 0 : k, turn = extended ? k : 4 * k;
    bfft_cpu_sum a = root_at(r, shift), b = root_at(r, shift + turn);
    bfft_cpu_pair_store(table, precision, own, plus_turned(a, 1, b));
    if (trig->method == BFFT_TRIG_UNDEALT) {
        a = root_at(r, k - trig->reflection.count);
        b = root_at(r, k - trig->reflection.count + turn);
    }
    bfft_cpu_pair_store(table, precision, other, plus_turned(a, -1, b));
}

static int64_t reflection_entries(const request *r)
{
    int64_t count = r->trig->reflection.count, lanes = r->context->kernels->lanes;
    return r->dense ? lanes + 4 * bfft_round_up(count / 2, lanes) : 2 * count;
}

static void store_reflection(void *table, const request *r)
{
    int64_t count = r->trig->reflection.count, lanes = r->context->kernels->lanes;
    for (int64_t k = 0; k < (r->dense ? 1 : count); k++)
        store_weights(table, r, k, 2 * k, 2 * k + 1);
    for (int64_t first = 0; r->dense && first < count / 2; first += lanes) {
        for (int64_t j = first; j < first + lanes; j++) {
            int64_t index = lanes + 3 * first + j;
            store_weights(table, r, 1 + j, index, index + lanes);
            store_weights(table, r, count - 1 - j, index + 2 * lanes, index + 3 * lanes);
        }
    }
}

/* The cosine is the conjugate of the sine's sum, with its inputs turned by -i. */
static void store_twiddles(void *table, const request *r)
{
    bool sine = bfft_trig_is_sine(&r->trig->line);
    for (int64_t p = 0; p < r->trig->dft.length; p++) {
        bfft_cpu_sum sum = root_at(r, 4 * p + !r->after);
        bfft_cpu_pair root = sum.large + sum.small;
        if (sine)
            root[1] = -root[1];
        else if (!r->after)
            root = (bfft_cpu_pair){root[1], -root[0]};
        bfft_cpu_pair_store(table, r->context->precision, p, root);
    }
}

static int64_t twiddle_entries(const request *r)
{
    return bfft_round_up(r->trig->dft.length, r->context->kernels->lanes);
}

static double factor_of_roots(const request *r)
{
    if (r->trig->method == BFFT_TRIG_CROSSED)
        return r->after ? 2 : 1;
    if (r->trig->method == BFFT_TRIG_EXTENDED)
        return 0.5;
    return r->trig->method == BFFT_TRIG_DEALT && bfft_line_is_real(&r->trig->dft) ? 2 : 1;
}

static bfft_status fill_from_roots(void *table, const void *arguments)
{
    request r = *(const request *)arguments;
    bool crossed = r.trig->method == BFFT_TRIG_CROSSED;
    int64_t steps = crossed ? 4 : r.trig->method == BFFT_TRIG_EXTENDED ? 1 : 2;
    r.period = steps * bfft_line_logical_length(&r.trig->line);
    BFFT_TRY(bfft_cpu_circle_init(&r.circle, r.period, true, factor_of_roots(&r) * r.scale));
    (crossed ? store_twiddles : store_reflection)(table, &r);
    bfft_cpu_circle_free(&r.circle);
    if (r.dense)
        r.context->kernels->dense.split_table(table, crossed ? twiddle_entries(&r)
                                                             : reflection_entries(&r));
    return BFFT_OK;
}

static int64_t mix_count(const bfft_cpu_trig *trig, bool after)
{
    return after ? trig->line.length : trig->dft.length;
}

static bfft_mix mix_at(const bfft_cpu_trig *trig, bool after, int64_t p)
{
    return (after ? bfft_trig_after : bfft_trig_before)(&trig->line, false, p);
}

static bfft_status fill_mix_weights(void *table, const void *arguments)
{
    const request *r = arguments;
    for (int64_t p = 0; p < mix_count(r->trig, r->after); p++) {
        bfft_mix terms = mix_at(r->trig, r->after, p);
        store(table, r, 2 * p, terms.weights[0]);
        store(table, r, 2 * p + 1, terms.weights[1]);
    }
    return BFFT_OK;
}

static bfft_status get_table(const void **table, const request *r, int64_t entries,
                             bfft_status (*fill)(void *table, const void *arguments))
{
    const bfft_line *line = &r->trig->line;
    bfft_cpu_table_key key = {
        {line->kind, line->length, bfft_cpu_table_word(r->scale), r->dense, r->after}};
    return bfft_cpu_table_get(table, r->context, key,
                              entries * bfft_element_bytes(r->context->precision, false), fill, r);
}

bfft_status bfft_cpu_trig_get_weights(bfft_cpu_trig *trig, const bfft_cpu_context *context,
                                      double scale, bool dense)
{
    request r = {.trig = trig, .context = context, .scale = scale, .dense = dense};
    if (trig->reflection.count)
        return get_table(&trig->reflection.weights, &r, reflection_entries(&r), fill_from_roots);
    for (int after = 0; after < 2; after++) {
        bfft_cpu_mix *mix = &trig->mixes[after];
        r.after = after;
        r.scale = after ? scale : 1;
        mix->count = mix_count(trig, after);
        BFFT_TRY(trig->method == BFFT_TRIG_CROSSED
                     ? get_table(&trig->twiddles[after], &r, twiddle_entries(&r), fill_from_roots)
                     : get_table(&mix->weights, &r, 2 * mix->count, fill_mix_weights));
    }
    return BFFT_OK;
}

typedef struct slots_request {
    const bfft_cpu_trig *trig;
    bool after;
    int64_t pitch;
    const int32_t *slots;
} slots_request;

static bfft_status fill_mix_slots(void *table, const void *arguments)
{
    const slots_request *r = arguments;
    int32_t *slots = table;
    for (int64_t p = 0; p < mix_count(r->trig, r->after); p++) {
        bfft_mix terms = mix_at(r->trig, r->after, p);
        for (int k = 0; k < 2; k++)
            *slots++ = r->slots ? r->slots[terms.from[k]] : (int32_t)(terms.from[k] * r->pitch);
    }
    return BFFT_OK;
}

bfft_status bfft_cpu_trig_get_mix_slots(bfft_cpu_trig *trig, const bfft_cpu_context *context,
                                        int64_t pitch, const int32_t *result_slots)
{
    const slots_request requests[] = {
        {trig, false, pitch, NULL},
        {trig, true, bfft_element_bytes(context->precision, false), result_slots}};
    for (const slots_request *r = requests; r < requests + 2; r++) {
        const void *table;
        bfft_cpu_table_key key = {
            {trig->line.kind, trig->line.length, r->after, r->pitch, r->slots != NULL}};
        BFFT_TRY(bfft_cpu_table_get(&table, context, key,
                                    2 * mix_count(trig, r->after) * (int64_t)sizeof(int32_t),
                                    fill_mix_slots, r));
        trig->mixes[r->after].slots = table;
    }
    return BFFT_OK;
}
