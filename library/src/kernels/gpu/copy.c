/* Writes the kernel of a pass that transforms nothing, and only moves or scales elements. It needs
 * no shared memory: each thread moves a few elements, which are numbered so that loads and stores
 * both use whole sectors. */
#include "kernels/gpu/copy.h"

#include "base/arithmetic.h"
#include "base/status.h"

static int fastest_dim(const bfft_pass *pass, const bfft_view *view, unsigned taken)
{
    const int64_t *stride = view->segments[0].stride;
    int best = -1;
    for (int d = 0; d < pass->ndim; d++)
        if (!(taken & 1U << d) && pass->extent[d] > 1 &&
            (best < 0 || bfft_abs(stride[d]) < bfft_abs(stride[best])))
            best = d;
    return best;
}

/* Elements are numbered as they are stored. If loads would then be scattered, a warp takes a patch
 * of 8 by 4, and a block one of 32 by 32, so that both sides move whole sectors. */
static int choose_digits(const bfft_pass *pass, bfft_digit *digits)
{
    int count = 0, row = fastest_dim(pass, &pass->views[BFFT_OUTPUT], 0),
        column = fastest_dim(pass, &pass->views[BFFT_INPUT], 0);
    unsigned taken = 0;
    if (row >= 0 && column >= 0 && row != column && pass->extent[row] >= 16 &&
        pass->extent[column] >= 16) {
        digits[count++] = (bfft_digit){row, 8, 1};
        digits[count++] = (bfft_digit){column, 32, 1};
        digits[count++] = (bfft_digit){row, 4, 8};
        digits[count++] = (bfft_digit){row, bfft_ceil_div(pass->extent[row], 32), 32};
        digits[count++] = (bfft_digit){column, bfft_ceil_div(pass->extent[column], 32), 32};
        taken = 1U << row | 1U << column;
    }
    for (int dim; (dim = fastest_dim(pass, &pass->views[BFFT_OUTPUT], taken)) >= 0;
         taken |= 1U << dim)
        digits[count++] = (bfft_digit){dim, pass->extent[dim], 1};
    return count;
}

bfft_copy_order bfft_copy_order_of(const bfft_pass *pass)
{
    bfft_copy_order order = {.total = 1};
    order.count = choose_digits(pass, order.digits);
    for (int i = 0; i < order.count; i++)
        order.total *= order.digits[i].extent;
    return order;
}

bool bfft_copy_locate(const bfft_pass *pass, const bfft_copy_order *order, int64_t number,
                      int64_t *coordinates)
{
    bool inside = number < order->total;
    for (int d = 0; d < pass->ndim; d++)
        coordinates[d] = 0;
    for (const bfft_digit *digit = order->digits; digit < order->digits + order->count; digit++) {
        coordinates[digit->dim] += number % digit->extent * digit->weight;
        number /= digit->extent;
        inside &= coordinates[digit->dim] < pass->extent[digit->dim];
    }
    return inside;
}

static void write_locator(bfft_writer *w, const bfft_digit *digits, int count, int64_t total)
{
    const bfft_pass *pass = w->pass;
    bfft_writer_add_integer(w, "total", 0, total);
    BFFT_FUNCTIONS(
        w,
        "BFFT_INLINE int bfft_locate(const bfft_pass *a, bfft_index e, bfft_coordinates *c, bfft_index *p)\n"
        "{\n"
        "    bfft_index digit, x[%d] = {0};\n"
        "    int inside = e < (bfft_index)a->total0;\n",
        pass->ndim);
    for (int i = 0; i < count; i++) {
        if (i + 1 < count)
            bfft_writer_add_division(w, &w->functions, i, digits[i].extent, "e", "digit");
        BFFT_FUNCTIONS(w, "    x[%d] += %s * %d;\n", digits[i].dim, i + 1 < count ? "digit" : "e",
                       digits[i].weight);
    }
    for (int i = 0; i < count; i++) {
        if (digits[i].weight == 32) {
            bfft_writer_add_integer(w, "limit", i, pass->extent[digits[i].dim]);
            BFFT_FUNCTIONS(w, "    inside &= x[%d] < (bfft_index)a->limit%d;\n", digits[i].dim, i);
        }
    }
    for (int i = 0; i < w->dim_count; i++)
        BFFT_FUNCTIONS(w, "    c->x%d = x[%d];\n", i, w->dims[i]);
    BFFT_FUNCTIONS(w,
                   "    *p = x[%d];\n"
                   "    return inside;\n"
                   "}\n",
                   pass->views[BFFT_INPUT].dim);
}

bfft_status bfft_copy_write(bfft_writer *w, const bfft_copy_order *order)
{
    BFFT_TRY(bfft_access_write(w));
    write_locator(w, order->digits, order->count, order->total);
    BFFT_BODY(w, "    bfft_complex v[%d];\n", BFFT_COPY_DEPTH);
    /* All loads come first, so that they are in flight together. */
    for (int side = 0; side < 2; side++)
        BFFT_BODY(w,
                  "    BFFT_UNROLL for (int i = 0; i < %d; i++) {\n"
                  "        bfft_coordinates c;\n"
                  "        bfft_index p;\n"
                  "        if (bfft_locate(a, (block * %d + i) * %d + (int)thread, &c, &p)) {\n"
                  "            bfft_enter%d(a, &c);\n"
                  "            %s;\n"
                  "        }\n"
                  "    }\n",
                  BFFT_COPY_DEPTH, BFFT_COPY_DEPTH, BFFT_COPY_THREADS, side,
                  side ? "bfft_write(a, &c, p, v[i])" : "v[i] = bfft_read(a, &c, p)");
    return BFFT_OK;
}
