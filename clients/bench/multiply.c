#include "multiply.h"

#include "support/numbers.h"
#include "support/wide.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define DEFINE_LOAD(name, real, parts)                                                             \
    WIDE static void name(const bfft_span *span, void *values, void *user)                         \
    {                                                                                              \
        const real *from = (const real *)span->buffer + span->offset * (parts);                    \
        const real *table = (const real *)user + span->offset;                                     \
        real *to = values;                                                                         \
        const int64_t count = span->count, stride = span->stride;                                  \
        if (stride == 1) {                                                                         \
            _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                \
            {                                                                                      \
                const real first = from[i * (parts)], last = from[i * (parts) + (parts)-1];        \
                const real factor = table[i];                                                      \
                to[i * (parts)] = first * factor;                                                  \
                to[i * (parts) + (parts)-1] = last * factor;                                       \
            }                                                                                      \
            return;                                                                                \
        }                                                                                          \
        for (int64_t i = 0; i < count; i++)                                                        \
            for (int part = 0; part < (parts); part++)                                             \
                to[i * (parts) + part] = from[i * stride * (parts) + part] * table[i * stride];    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_LOAD(load_real_f32, float, 1)
DEFINE_LOAD(load_real_f64, double, 1)
DEFINE_LOAD(load_complex_f32, float, 2)
DEFINE_LOAD(load_complex_f64, double, 2)

static bfft_load_fn callback_for(const problem *p, bfft_side side)
{
    if (reals_per_element(p->kind, side) == 1)
        return p->precision == BFFT_F32 ? load_real_f32 : load_real_f64;
    return p->precision == BFFT_F32 ? load_complex_f32 : load_complex_f64;
}

bfft_load_fn multiply_callback(const problem *p)
{
    return callback_for(p, BFFT_INPUT);
}

const char *multiply_source(const problem *p)
{
    if (reals_per_element(p->kind, BFFT_INPUT) == 1)
        return "void bfft_load(const bfft_span *span, void *values, void *user)\n"
               "{\n"
               "    const bfft_real factor = ((const bfft_real *)user)[span->offset];\n"
               "    const bfft_real value = ((const bfft_real *)span->buffer)[span->offset];\n"
               "    *(bfft_real *)values = value * factor;\n"
               "}\n";
    return "void bfft_load(const bfft_span *span, void *values, void *user)\n"
           "{\n"
           "    const bfft_real factor = ((const bfft_real *)user)[span->offset];\n"
           "    bfft_complex value = ((const bfft_complex *)span->buffer)[span->offset];\n"
           "    value.re *= factor;\n"
           "    value.im *= factor;\n"
           "    *(bfft_complex *)values = value;\n"
           "}\n";
}

void multiply_array(const contender *c, bfft_side side, void *data, void *table, int64_t count)
{
    const problem *p = c->problem;
    const int64_t size = reals_per_element(p->kind, side) * real_bytes(p->precision);
    const bfft_load_fn multiply = callback_for(p, side);
    const int parts = count < 1 << 15 ? 1 : c->threads;
#pragma omp parallel for num_threads(parts) if (parts > 1)
    for (int part = 0; part < parts; part++) {
        bfft_span span = {.buffer = data, .offset = count * part / parts, .stride = 1};
        span.count = count * (part + 1) / parts - span.offset;
        if (span.count > 0)
            multiply(&span, (char *)data + span.offset * size, table);
    }
}

void multiply_input(const contender *c)
{
    const array *a = &c->arrays[BFFT_INPUT][0];
    const int64_t size = problem_parts(c->problem, BFFT_INPUT) * real_bytes(c->problem->precision);
    multiply_array(c, BFFT_INPUT, a->data, a->table, a->bytes / size);
}
