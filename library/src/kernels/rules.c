/* The parts of the rules that all back ends share. */
#include "kernels/rules.h"

#include "base/arithmetic.h"
#include "kernels/trig.h"

#include <math.h>

#define FLOPS 200e9
#define MEMORY_BYTES_PER_SECOND 100e9
#define START_SECONDS 5e-6

const char *bfft_passes_name(bfft_passes passes)
{
    static const char *const names[] = {"lines", "cached", "fewest"};
    return names[passes];
}

bool bfft_limits_admit(const bfft_limits *limits, const bfft_line *line, bool contiguous)
{
    int64_t length = line->length,
            longest = contiguous ? limits->max_length : limits->max_strided_length;
    int64_t longest_rough = limits->max_rough_length;
    if (bfft_line_is_trig(line)) {
        length = bfft_trig_dft_length(line, false);
        longest = bfft_min(longest, limits->max_trig_length);
        longest_rough = bfft_min(longest_rough, limits->max_trig_length / 2);
    }
    return length <= longest && (length <= longest_rough || !bfft_length_is_rough(length));
}

/* The fewest factors that fit are best, and among those, factors of about equal size. */
int64_t bfft_limits_first_factor(const bfft_limits *limits, const bfft_line *line)
{
    int64_t n = line->length, longest = limits->max_factor_length;
    bool real = bfft_line_is_real(line);
    double factors = fmax(2, ceil(log2((double)n) / log2((double)longest) - 1e-9));
    double ideal = log2((double)n) / factors, best_cost = INFINITY;
    int64_t best = 0;
    /* Divisors come in rising order: those up to the square root, and then their partners. */
    int64_t root = bfft_min((int64_t)sqrt((double)n), longest);
    for (int64_t i = 2; i < 2 * root; i++) {
        int64_t divisor = i <= root ? i : 2 * root + 1 - i, n1 = i <= root ? i : n / divisor;
        if (n % divisor || n1 > longest ||
            (n1 > limits->max_rough_length && bfft_length_is_rough(n1)))
            continue;
        /* An odd real line costs as much as a complex one. An even one may be twice as long. */
        double cost = fabs(log2((double)n1) - ideal - (real ? 0.49 : 0)) + (real && n1 % 2 ? 1 : 0);
        if (cost < best_cost - 1e-9) {
            best = n1;
            best_cost = cost;
        }
    }
    return best;
}

void bfft_limits_share_factors(bfft_limits *limits, const bfft_limits *other)
{
    limits->max_factor_length = bfft_min(limits->max_factor_length, other->max_factor_length);
    limits->max_rough_length = bfft_min(limits->max_rough_length, other->max_rough_length);
}

/* A pass is bound by its arithmetic or by memory. The model counts each dimension's transform once,
 * also in a round trip. */
double bfft_nominal_pass_seconds(const bfft_pass *pass)
{
    double points = 1, operations = 0;
    for (int d = 0; d < pass->ndim; d++)
        points *= (double)pass->extent[d];
    for (const bfft_op *op = pass->ops;
         op < pass->ops + pass->op_count && op != bfft_pass_middle(pass); op++)
        if (op->kind == BFFT_OP_TRANSFORM && op->line.kind != BFFT_LINE_COPY)
            operations += 5 * log2((double)op->line.length);
    double bytes = 2 * (double)bfft_element_bytes(pass->precision, false);
    return START_SECONDS + points * fmax(operations / FLOPS, bytes / MEMORY_BYTES_PER_SECOND);
}
