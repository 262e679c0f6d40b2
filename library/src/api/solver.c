/* Entry points that describe what solvers need: padding, formats, ghosts and round trips. */
#include "base/checks.h"
#include "problem/desc.h"

#include <inttypes.h>

bfft_status bfft_desc_set_halved_axis(bfft_desc *desc, int axis)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_INDEX(axis, desc->transform.ndim, "axis");
    if (desc->transform.kind != BFFT_R2C && desc->transform.kind != BFFT_C2R)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "%s has no halved axis; only R2C and C2R do",
                         bfft_kind_name(desc->transform.kind));
    desc->transform.halved = axis + 1;
    return BFFT_OK;
}

bfft_status bfft_desc_set_extent(bfft_desc *desc, bfft_side side, int axis, int64_t extent)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_SIDE(side);
    BFFT_REQUIRE_INDEX(axis, desc->transform.ndim, "axis");
    if (extent < 1 || extent > desc->transform.lengths[axis])
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the %s extent of axis %d is %" PRId64
                         "; it must be from 1 to the length, %" PRId64,
                         bfft_side_name(side), axis, extent, desc->transform.lengths[axis]);
    desc->transform.extents[side][axis] = extent;
    return BFFT_OK;
}

static bfft_status set_format(const bfft_desc *desc, bfft_format format, bfft_storage *setting)
{
    bool single = desc->transform.precision == BFFT_F32;
    if (format > BFFT_FORMAT_F32 && !single)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "16-bit formats need a plan in single precision; one "
                                            "in double can use BFFT_FORMAT_F32");
    *setting = format == BFFT_FORMAT_F32 && single ? BFFT_STORAGE_NATIVE
                                                   : (bfft_storage)(format - BFFT_FORMAT_NATIVE);
    return BFFT_OK;
}

bfft_status bfft_desc_set_format(bfft_desc *desc, bfft_side side, bfft_format format)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_SIDE(side);
    BFFT_REQUIRE_ENUM(format, bfft_format, BFFT_FORMAT_NATIVE, BFFT_FORMAT_BF16);
    return set_format(desc, format, &desc->transform.formats[side]);
}

bfft_status bfft_desc_set_planar(bfft_desc *desc, bfft_side side, int planar)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_SIDE(side);
    desc->transform.planar[side] = planar != 0;
    return BFFT_OK;
}

bfft_status bfft_desc_set_exchange_format(bfft_desc *desc, bfft_format format)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_ENUM(format, bfft_format, BFFT_FORMAT_NATIVE, BFFT_FORMAT_BF16);
    return set_format(desc, format, &desc->transform.exchange_format);
}

bfft_status bfft_desc_set_convolution(bfft_desc *desc, bfft_multiplier multiplier)
{
    BFFT_REQUIRE(desc);
    if (multiplier != BFFT_MULTIPLIER_NONE)
        BFFT_REQUIRE_ENUM(multiplier, bfft_multiplier, BFFT_MULTIPLIER_REAL,
                          BFFT_MULTIPLIER_COMPLEX);
    bfft_kind kind = desc->transform.kind;
    if (multiplier == BFFT_MULTIPLIER_COMPLEX && kind == BFFT_R2R)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the spectrum of R2R is real, so use BFFT_MULTIPLIER_REAL");
    if (multiplier == BFFT_MULTIPLIER_COMPLEX && kind == BFFT_C2R)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "a round trip of C2R multiplies in real space, so use "
                         "BFFT_MULTIPLIER_REAL; a convolution of real fields is R2C");
    desc->transform.multiplier = multiplier;
    return BFFT_OK;
}

static void include_axis(bfft_dims *axes, int axis, int included)
{
    *axes = included ? *axes | bfft_dim(axis) : *axes & ~bfft_dim(axis);
}

bfft_status bfft_desc_set_shared_axis(bfft_desc *desc, int axis, int shared)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_INDEX(axis, desc->transform.ndim, "axis");
    include_axis(&desc->transform.shared_axes, axis, shared);
    return BFFT_OK;
}

bfft_status bfft_desc_set_whole_axis(bfft_desc *desc, bfft_side side, int axis, int whole)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_SIDE(side);
    BFFT_REQUIRE_INDEX(axis, desc->transform.ndim, "axis");
    include_axis(&desc->transform.whole_axes[side], axis, whole);
    return BFFT_OK;
}

bfft_status bfft_desc_set_ghosts(bfft_desc *desc, bfft_side side, int axis, int64_t before,
                                 int64_t after, int wraps)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_SIDE(side);
    BFFT_REQUIRE_INDEX(axis, desc->transform.ndim, "axis");
    if (before < 0 || after < 0)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the %s has %" PRId64 " ghosts before and %" PRId64
                         " after on axis %d; neither may be negative",
                         bfft_side_name(side), before, after, axis);
    if (wraps != 0 && wraps != 1)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "%s: wraps is %d; it must be 0 or 1", __func__, wraps);
    desc->transform.ghosts[side][axis] = (bfft_ghosts){before, after, wraps && (before || after)};
    return BFFT_OK;
}
