/* Finding the first setting on which a rank differs from rank 0. */
#include "setup/compare.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <stdio.h>

/* Lengths are far below 2^53, so a double holds any of the values. */
static bfft_status expect_same(const char *what, int axis, double first, double other, int rank)
{
    if (first == other)
        return BFFT_OK;
    char of_axis[32] = "";
    if (axis >= 0)
        snprintf(of_axis, sizeof of_axis, " of axis %d", axis);
    return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                     "ranks disagree on %s%s: rank 0 has %.17g, and rank %d has %.17g", what,
                     of_axis, first, rank, other);
}

static bfft_status compare_options(const bfft_rank_facts *first, const bfft_rank_facts *other,
                                   int rank)
{
#define COMPARE(option)                                                                            \
    {                                                                                              \
#option, first->option == other->option                                                    \
    }
    const struct {
        const char *name;
        bool same;
    } options[] = {COMPARE(exchange),    COMPARE(chunks),      COMPARE(memory),
                   COMPARE(share_ranks), COMPARE(gpu_aware),   COMPARE(effort),
                   COMPARE(tuning_ms),   COMPARE(tuning_file), COMPARE(passes)};
#undef COMPARE
    for (int i = 0; i < BFFT_COUNT_OF(options); i++)
        if (!options[i].same)
            return BFFT_FAIL(
                BFFT_ERR_ARGUMENT,
                "ranks disagree on the option %s: rank %d has another value than rank 0",
                options[i].name, rank);
    return BFFT_OK;
}

static bfft_status compare_ghosts(const bfft_ghosts *a, const bfft_ghosts *b, bfft_side side,
                                  int axis, int rank)
{
    static const char *const names[][3] = {
        {"the input's ghosts before the box", "the input's ghosts after the box",
         "the wrapping of the input's ghosts"},
        {"the output's ghosts before the box", "the output's ghosts after the box",
         "the wrapping of the output's ghosts"}};
    BFFT_TRY(expect_same(names[side][0], axis, (double)a->before, (double)b->before, rank));
    BFFT_TRY(expect_same(names[side][1], axis, (double)a->after, (double)b->after, rank));
    return expect_same(names[side][2], axis, a->wraps, b->wraps, rank);
}

static bfft_status compare_side(const bfft_transform *a, const bfft_transform *b, bfft_side side,
                                int rank)
{
    static const char *const names[][6] = {
        {"the input extent", "the input grid", "the input layout (a bfft_layout)",
         "the input format (a bfft_format)", "whether the input is planar",
         "the input's whole-axis setting"},
        {"the output extent", "the output grid", "the output layout (a bfft_layout)",
         "the output format (a bfft_format)", "whether the output is planar",
         "the output's whole-axis setting"}};
    const char *const *name = names[side];
    bfft_box first = bfft_transform_side_box(a, side), other = bfft_transform_side_box(b, side);
    for (int axis = 0; axis < a->ndim; axis++) {
        BFFT_TRY(
            expect_same(name[0], axis, (double)first.upper[axis], (double)other.upper[axis], rank));
        BFFT_TRY(expect_same(name[1], axis, a->grids[side][axis], b->grids[side][axis], rank));
        BFFT_TRY(expect_same(name[5], axis, a->whole_axes[side] >> axis & 1,
                             b->whole_axes[side] >> axis & 1, rank));
        BFFT_TRY(compare_ghosts(&a->ghosts[side][axis], &b->ghosts[side][axis], side, axis, rank));
    }
    BFFT_TRY(expect_same(name[2], -1, a->layouts[side], b->layouts[side], rank));
    BFFT_TRY(expect_same(name[3], -1, BFFT_FORMAT_NATIVE + a->formats[side],
                         BFFT_FORMAT_NATIVE + b->formats[side], rank));
    return expect_same(name[4], -1, a->planar[side], b->planar[side], rank);
}

bfft_status bfft_setup_compare_facts(const bfft_rank_facts *first, const bfft_rank_facts *other,
                                     int rank)
{
    const bfft_transform *a = &first->transform, *b = &other->transform;
    if (a->kind != b->kind)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "ranks disagree on the kind: rank 0 has %s, and rank %d has %s",
                         bfft_kind_name(a->kind), rank, bfft_kind_name(b->kind));
    BFFT_TRY(
        expect_same("the precision, in bits", -1, 32 << a->precision, 32 << b->precision, rank));
    BFFT_TRY(expect_same("the number of axes", -1, a->ndim, b->ndim, rank));
    for (int axis = 0; axis < a->ndim; axis++) {
        BFFT_TRY(expect_same("the length", axis, (double)a->lengths[axis], (double)b->lengths[axis],
                             rank));
        BFFT_TRY(expect_same("the kind (a bfft_axis)", axis, a->axes[axis], b->axes[axis], rank));
        BFFT_TRY(expect_same("the shared multiplier", axis, a->shared_axes >> axis & 1,
                             b->shared_axes >> axis & 1, rank));
    }
    BFFT_TRY(expect_same("the halved axis", -1, bfft_transform_halved_axis(a),
                         bfft_transform_halved_axis(b), rank));
    BFFT_TRY(
        expect_same("the multiplier (a bfft_multiplier)", -1, a->multiplier, b->multiplier, rank));
    BFFT_TRY(expect_same("the exchange format (a bfft_format)", -1,
                         BFFT_FORMAT_NATIVE + a->exchange_format,
                         BFFT_FORMAT_NATIVE + b->exchange_format, rank));
    BFFT_TRY(expect_same("the scale", -1, a->scale, b->scale, rank));
    BFFT_TRY(expect_same("the flags", -1, a->flags, b->flags, rank));
    BFFT_TRY(compare_side(a, b, BFFT_INPUT, rank));
    BFFT_TRY(compare_side(a, b, BFFT_OUTPUT, rank));
    BFFT_TRY(expect_same("whether option check is local", -1, first->check, other->check, rank));
    BFFT_TRY(compare_options(first, other, rank));
    return expect_same("whether option compile_for is set", -1, first->compiles_only,
                       other->compiles_only, rank);
}
