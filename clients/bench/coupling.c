#include "coupling.h"

#include "support/failure.h"
#include "support/wide.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct coupling {
    int64_t inputs, outputs, classes;
    int parts; /* of a value in the middle */
} coupling;

static coupling coupling_of(const problem *p)
{
    const int axis = problem_coupled_axis(p);
    coupling c = {problem_extent(p, BFFT_INPUT, axis), problem_extent(p, BFFT_OUTPUT, axis), 0,
                  reals_per_element(p->kind, BFFT_OUTPUT)};
    c.classes = c.inputs < c.outputs ? c.inputs : c.outputs;
    return c;
}

double coupling_weight(const problem *p, int64_t output, int64_t input)
{
    return (output - input) % coupling_of(p).classes ? 0 : 1 / (double)(output + 1);
}

/* The outputs are written from the last down, so that each sum is read before it is replaced. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define DEFINE_COUPLE(name, real, parts)                                                           \
    WIDE static void name(const bfft_span *span, void *values, void *user)                         \
    {                                                                                              \
        const coupling c = coupling_of(user);                                                      \
        const real *table = (const real *)span->buffer + span->offset;                             \
        const int64_t count = span->count, stride = span->stride, row = count * (parts);           \
        for (int64_t e = c.classes; e < c.inputs; e++) {                                           \
            real *sum = (real *)values + e % c.classes * row, *term = (real *)values + e * row;    \
            _Pragma("omp simd") for (int64_t i = 0; i < row; i++) sum[i] += term[i];               \
        }                                                                                          \
        for (int64_t e = c.outputs - 1; e >= 0; e--) {                                             \
            real *sum = (real *)values + e % c.classes * row, *to = (real *)values + e * row;      \
            const real weight = 1 / (real)(e + 1);                                                 \
            _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                \
            {                                                                                      \
                const real first = sum[i * (parts)], last = sum[i * (parts) + (parts)-1];          \
                const real factor = weight * table[i * stride];                                    \
                to[i * (parts)] = first * factor;                                                  \
                to[i * (parts) + (parts)-1] = last * factor;                                       \
            }                                                                                      \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_COUPLE(couple_real_f32, float, 1)
DEFINE_COUPLE(couple_real_f64, double, 1)
DEFINE_COUPLE(couple_complex_f32, float, 2)
DEFINE_COUPLE(couple_complex_f64, double, 2)

static bool set_source(bfft_exec *exec, coupling c, int brick)
{
    char source[1024];
    snprintf(
        source, sizeof source,
        "void bfft_multiply(const bfft_span *span, void *values, void *user)\n"
        "{\n"
        "    const int inputs = %" PRId64 ", outputs = %" PRId64 ", classes = %" PRId64
        ", parts = %d;\n"
        "    const bfft_real factor = ((const bfft_real *)span->buffer)[span->offset];\n"
        "    bfft_real *v = (bfft_real *)values;\n"
        "    for (int i = classes * parts; i < inputs * parts; i++)\n"
        "        v[i %% (classes * parts)] += v[i];\n"
        "    for (int i = outputs * parts - 1; i >= 0; i--)\n"
        "        v[i] = v[i %% (classes * parts)] * factor * ((bfft_real)1 / (i / parts + 1));\n"
        "}\n",
        c.inputs, c.outputs, c.classes, c.parts);
    return succeeded(bfft_exec_set_multiply_source(exec, brick, source, NULL));
}

bool coupling_set(bfft_exec *exec, const problem *p, int brick, bfft_device place)
{
    static const bfft_multiply_fn callbacks[2][2] = {{couple_real_f32, couple_complex_f32},
                                                     {couple_real_f64, couple_complex_f64}};
    const coupling c = coupling_of(p);
    if (place.backend != BFFT_CPU)
        return set_source(exec, c, brick);
    return succeeded(
        bfft_exec_set_multiply(exec, brick, callbacks[p->precision][c.parts - 1], (void *)p));
}
