/* A root of unity is the product of two from short tables, since a product is far quicker than a
 * sine. Those tables are products too, of the roots whose powers are powers of two. */
#include "kernels/cpu/tables.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/cpu/kernels.h"

#include <stdlib.h>

/* With this many coarse steps, the fine ones add at most about a tenth of a rounding's error. */
#define LEAST_COARSE_STEPS 64

/* Sets roots[k] to the root with the power k * step. */
static void fill_powers(bfft_root *roots, int64_t count, int64_t step, int64_t period)
{
    roots[0] = (bfft_root){1, 0};
    for (int64_t done = 1; done < count; done *= 2) {
        bfft_root seed = bfft_root_of_unity(done * step, period);
        for (int64_t k = 0; k < done && done + k < count; k++)
            roots[done + k] = bfft_root_multiply(seed, roots[k]);
    }
}

bfft_status bfft_cpu_exact_roots_init(bfft_cpu_exact_roots *roots, bfft_pool *pool, int64_t period,
                                      bool backward)
{
    int shift = 0;
    while (period >> (2 * shift) > 1)
        shift++;
    int64_t sign = backward ? -1 : 1;
    int64_t fine_count = INT64_C(1) << shift, coarse_count = (period >> shift) + 1;
    roots->shift = shift;
    BFFT_POOL_NEW(pool, roots->fine, fine_count);
    BFFT_POOL_NEW(pool, roots->coarse, coarse_count);
    fill_powers(roots->fine, fine_count, sign, period);
    fill_powers(roots->coarse, coarse_count, sign * fine_count, period);
    return BFFT_OK;
}

bfft_status bfft_cpu_twiddles_init(bfft_cpu_twiddles *twiddles, bfft_pool *pool, int64_t period,
                                   bool backward)
{
    bfft_cpu_exact_roots exact;
    BFFT_TRY(bfft_cpu_exact_roots_init(&exact, pool, period, backward));
    int64_t fine_count = INT64_C(1) << exact.shift, coarse_count = (period >> exact.shift) + 1;
    *twiddles = (bfft_cpu_twiddles){.period = period, .shift = exact.shift};
    BFFT_POOL_NEW(pool, twiddles->fine, fine_count);
    BFFT_POOL_NEW(pool, twiddles->coarse, coarse_count);
    for (int64_t k = 0; k < fine_count; k++)
        twiddles->fine[k] =
            (bfft_cpu_complex){(double)(exact.fine[k].re - 1), (double)exact.fine[k].im};
    for (int64_t k = 0; k < coarse_count; k++)
        twiddles->coarse[k] =
            (bfft_cpu_complex){(double)exact.coarse[k].re, (double)exact.coarse[k].im};
    return BFFT_OK;
}

static inline bfft_cpu_coarse_step step_of(long double re, long double im)
{
    double high_re = (double)re, high_im = (double)im;
    return (bfft_cpu_coarse_step){
        {high_re, high_im}, {(double)(re - high_re), (double)(im - high_im)}, {-high_im, high_re}};
}

/* As fill_powers, with a scale. On x86 a long double is several times as slow to store and load as
 * the two doubles that hold it exactly. */
static void fill_steps(bfft_cpu_coarse_step *steps, int64_t count, int64_t step, int64_t period,
                       long double scale)
{
    steps[0] = step_of(scale, 0);
    for (int64_t done = 1; done < count; done *= 2) {
        bfft_root seed = bfft_root_of_unity(done * step, period);
        for (int64_t k = 0; k < done && done + k < count; k++) {
            bfft_root root = bfft_root_multiply(
                seed, (bfft_root){(long double)steps[k].value[0] + steps[k].error[0],
                                  (long double)steps[k].value[1] + steps[k].error[1]});
            steps[done + k] = step_of(root.re, root.im);
        }
    }
}

bfft_status bfft_cpu_circle_init(bfft_cpu_circle *circle, int64_t period, bool backward,
                                 long double scale)
{
    int shift = 0;
    while (period >> (2 * shift) > 1 && period >> (shift + 1) >= LEAST_COARSE_STEPS)
        shift++;
    int64_t fine_count = INT64_C(1) << shift, coarse_count = ((period - 1) >> shift) + 1;
    int64_t sign = backward ? -1 : 1, room = bfft_max(coarse_count, fine_count);
    circle->shift = shift;
    circle->coarse =
        malloc((size_t)room * sizeof *circle->coarse + (size_t)fine_count * sizeof *circle->fine);
    if (!circle->coarse)
        return BFFT_OUT_OF_MEMORY();
    circle->fine = (bfft_cpu_fine_step *)(circle->coarse + room);
    fill_steps(circle->coarse, fine_count, sign, period, 1);
    for (int64_t k = 0; k < fine_count; k++) {
        const bfft_cpu_coarse_step *exact = &circle->coarse[k];
        double re = (exact->value[0] - 1) + exact->error[0], im = exact->value[1];
        circle->fine[k] = (bfft_cpu_fine_step){{re, re}, {im, im}};
    }
    fill_steps(circle->coarse, coarse_count, sign * fine_count, period, scale);
    return BFFT_OK;
}

void bfft_cpu_circle_free(bfft_cpu_circle *circle)
{
    free(circle->coarse);
}

bfft_status bfft_cpu_new_table(void **table, const bfft_cpu_context *context, int64_t count)
{
    char *bytes = NULL;
    BFFT_POOL_NEW(context->pool, bytes,
                  count * bfft_element_bytes(context->precision, false) + BFFT_CACHE_LINE);
    *table = bytes + -(uintptr_t)bytes % BFFT_CACHE_LINE;
    return BFFT_OK;
}

/* The powers of a root, from `power` on. The step to the next grows by `growth` each time. */
typedef struct progression {
    const bfft_cpu_context *context;
    int64_t period, count, power, growth;
    double scale;
    bool split;
} progression;

static int64_t room_of(const progression *p)
{
    return p->split ? bfft_round_up(p->count, p->context->kernels->lanes) : p->count;
}

static bfft_status fill_progression(void *table, const void *arguments)
{
    const progression p = *(const progression *)arguments;
    bfft_precision precision = p.context->precision;
    bfft_cpu_circle circle;
    BFFT_TRY(bfft_cpu_circle_init(&circle, p.period, false, p.scale));
    for (int64_t k = 0, power = p.power; k < p.count; k++) {
        bfft_cpu_circle_store(table, precision, k, circle, power);
        power += 1 + k * p.growth;
        power -= power >= p.period ? p.period : 0;
    }
    bfft_cpu_circle_free(&circle);
    if (p.split)
        p.context->kernels->dense.split_table(table, room_of(&p));
    return BFFT_OK;
}

static bfft_status get_progression(const void **table, const progression *p)
{
    bfft_cpu_table_key key = {
        {p->period, p->count, p->power, p->growth, bfft_cpu_table_word(p->scale), p->split}};
    return bfft_cpu_table_get(table, p->context, key,
                              room_of(p) * bfft_element_bytes(p->context->precision, false),
                              fill_progression, p);
}

bfft_status bfft_cpu_get_chirp(const void **table, const bfft_cpu_context *context, int64_t n,
                               double scale, bool split)
{
    return get_progression(table, &(progression){context, 2 * n, n, 0, 2, scale, split});
}

bfft_status bfft_cpu_get_pair_roots(const void **table, const bfft_cpu_context *context,
                                    const bfft_line *line, bool split)
{
    int64_t last = line->length / 4;
    int64_t count = split ? bfft_round_up(last, context->kernels->lanes) : last + 1;
    return get_progression(table, &(progression){context, line->length, count, split, 0,
                                                 line->kind == BFFT_LINE_R2C ? 0.5 : 1, split});
}

static bfft_status make_progression(void **table, int64_t room, const progression *p)
{
    BFFT_TRY(bfft_cpu_new_table(table, p->context, room));
    return fill_progression(*table, p);
}

bfft_status bfft_cpu_make_chirp(void **table, const bfft_cpu_context *context, int64_t n,
                                int64_t count, double scale)
{
    return make_progression(table, count, &(progression){context, 2 * n, n, 0, 2, scale, false});
}

bfft_status bfft_cpu_make_pair_roots(void **table, const bfft_cpu_context *context,
                                     const bfft_line *line, int64_t first, int64_t count)
{
    return make_progression(table, count,
                            &(progression){context, line->length, count, first, 0,
                                           line->kind == BFFT_LINE_R2C ? 0.5 : 1, false});
}
