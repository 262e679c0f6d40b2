/* What the CPU's kernels tell the planner. Most of it follows from the caches and the vectors. */
#include "base/arithmetic.h"
#include "kernels/cpu/direct/dfts.h"
#include "kernels/cpu/trig_method.h"

bfft_limits bfft_cpu_limits(bfft_isa isa, bfft_precision precision)
{
    const bfft_cpu_kernels *kernels = bfft_cpu_kernels_for(isa, precision);
    bfft_cpu_caches sizes = bfft_cpu_cache_sizes();
    /* A core can keep this much while data streams past it: its own cache, or some of the outer
     * one. */
    int64_t kept = bfft_max(sizes.level2, sizes.outer / 4);
    int64_t element = bfft_element_bytes(precision, false);
    bool has_direct = bfft_cpu_direct_kernels_for(isa, precision);
    return (bfft_limits){
        .max_length = 2 * kept / element,
        .max_strided_length = kept / BFFT_CPU_ROW_BYTES,
        .max_factor_length = kept / BFFT_CPU_ROW_BYTES,
        /* The long form of a cosine or sine takes more sweeps than a DFT's, so a block is quicker
           even when it lies in the outer cache. */
        .max_trig_length = sizes.outer / (2 * kernels->vector_bytes),
        /* Bluestein takes two blocks of twice the length, but the alternative is four passes. */
        .max_rough_length = kept / (4 * kernels->vector_bytes),
        /* A group's fields then stay in the outer cache from one pass to the next. */
        .group_bytes = sizes.outer,
        /* The outer cache holds a slab and its results. */
        .slab_bytes = sizes.outer / 2,
        .min_fold_radix = bfft_min(kernels->lanes, 8),
        .max_unfolded_length = kept / (4 * kernels->vector_bytes),
        .min_lines = kernels->lanes,
        .min_factored_length = 512,
        .max_direct_length = has_direct ? sizes.level1 / element : 0,
        .max_direct_strided_points = has_direct ? BFFT_CPU_LARGEST_TILE(sizes) / element : 0,
        /* A plane in the outer cache still saves a sweep through memory. Its rows are padded. */
        .max_plane_bytes = bfft_max(kept, sizes.plane) / 8 * 9,
        /* One that spans short rows as well gains only in the core's own cache. */
        .max_deep_plane_bytes = kept / 2,
        /* Up to this measured size, the outer cache holds such lines from their prefetch to their
           store. */
        .max_aliased_bytes = 16 * sizes.outer,
    };
}

/* Whether one contiguous line fills the vectors by itself; see fold.h. A rough line is padded to a
 * length that does. */
static bool can_fold(const bfft_limits *limits, const bfft_line *dft)
{
    for (int64_t radix = limits->min_fold_radix; radix <= BFFT_CPU_MAX_SMALL_RADIX; radix++)
        if (bfft_line_complex_length(dft) % radix == 0)
            return true;
    return bfft_length_is_rough(dft->length);
}

/* Factoring a few lines makes many, which fill the lanes. The long form of a round trip takes
 * several more sweeps, and so is not worth it. */
static bool has_too_few_lines(const bfft_limits *limits, const bfft_line_query *query)
{
    return !query->round_trip && query->lines < limits->min_lines &&
           query->line.length >= limits->min_factored_length &&
           bfft_limits_first_factor(limits, &query->line) > 0;
}

static bool suits_direct_kernels(const bfft_limits *limits, const bfft_line_query *query)
{
    int64_t length = bfft_line_complex_length(&query->line);
    /* Two strided lines fill so few lanes that they gain only in the first cache. */
    int64_t most = query->lines > 2 ? limits->max_direct_strided_points : limits->max_direct_length;
    bool fits = length <= (query->contiguous ? limits->max_direct_length : most / query->lines);
    return query->plain && query->lines < limits->min_lines && fits &&
           bfft_cpu_has_rounds(query->line.length);
}

static bool takes_trig_line(const bfft_limits *limits, const bfft_line_query *query)
{
    bfft_cpu_trig trig = bfft_cpu_trig_describe(&query->line, query->real);
    int64_t length = trig.dft.length;
    /* Bluestein's convolution takes two arrays of twice the length. */
    int64_t points = bfft_length_is_rough(length) ? 4 * length : length;
    /* A few strided lines are gathered, and then folded too. */
    bool few = query->lines < limits->min_lines;
    if ((query->contiguous || few) && !query->round_trip && can_fold(limits, &trig.dft))
        return points <= limits->max_length;
    return points <= (few ? limits->max_unfolded_length : limits->max_trig_length);
}

static bool takes_line(const bfft_limits *limits, const bfft_line_query *query)
{
    if (bfft_line_is_trig(&query->line))
        return takes_trig_line(limits, query);
    if (suits_direct_kernels(limits, query))
        return true;
    if (query->contiguous && !query->round_trip && can_fold(limits, &query->line)) {
        /* Bluestein's convolution has twice the length, and only a plain line is sure to be folded.
         */
        if (query->plain && bfft_length_is_rough(query->line.length))
            return bfft_line_complex_length(&query->line) <= limits->max_length / 2;
        return bfft_limits_admit(limits, &query->line, true);
    }
    if (!bfft_limits_admit(limits, &query->line, query->contiguous))
        return false;
    /* With a line in each lane, the cache must hold that many lines. */
    bool outgrows_cache =
        query->contiguous && bfft_line_complex_length(&query->line) > limits->max_unfolded_length;
    return !outgrows_cache && !has_too_few_lines(limits, query);
}

/* A plane must stay in the cache between its transforms, with the whole of its rows in memory. */
static bool takes_plane(const bfft_limits *limits, const bfft_plane_query *query)
{
    int64_t most =
        query->depth > 1 ? limits->max_deep_plane_bytes / query->depth : limits->max_plane_bytes;
    return query->bytes <= most && bfft_limits_admit(limits, &query->first, false) &&
           bfft_limits_admit(limits, &query->second, false);
}

/* All entries of a line must stay in the cache while they meet, and those of the strided lines that
 * share its cache lines too. */
static bool takes_meeting(const bfft_limits *limits, const bfft_meeting_query *query)
{
    const bfft_line_query *around = query->around;
    if (!around)
        return true;
    int64_t position_bytes = around->contiguous ? query->element_bytes : BFFT_CACHE_LINE;
    return query->coupled.length <=
           limits->max_plane_bytes / position_bytes / bfft_line_output_count(&around->line);
}

static int64_t slab_bytes(const bfft_limits *limits)
{
    return limits->slab_bytes;
}

static bool shuns_brick(const bfft_limits *limits, const bfft_rest_query *query)
{
    /* What lies between the elements, such as a vector field's other components, would move too. */
    if (query->element_stride > 1)
        return true;
    /* A user who transforms in place shows that memory matters, so more aliasing is put up with. */
    int64_t limit = limits->max_aliased_bytes * (query->in_place ? 4 : 1);
    int64_t power_of_two = query->line_step_bytes & -query->line_step_bytes;
    return power_of_two > limit / query->line_length;
}

/* Rows start on cache lines, and no stride is a multiple of a large power of two, which would put
 * all the rows of a tile in the same few cache sets. Short rows are left alone, since padding is
 * sent too. */
static int64_t pad_stride(int64_t stride, int64_t element_bytes, int ndim)
{
    (void)ndim;
    int64_t bytes = stride * element_bytes;
    if (bytes < 16 * BFFT_CACHE_LINE)
        return stride;
    bytes = bfft_round_up(bytes, BFFT_CACHE_LINE);
    if (bytes % (8 * BFFT_CACHE_LINE) == 0)
        bytes += BFFT_CACHE_LINE;
    return bytes / element_bytes;
}

const bfft_rules bfft_cpu_rules = {
    .takes_line = takes_line,
    .takes_plane = takes_plane,
    .takes_meeting = takes_meeting,
    .slab_bytes = slab_bytes,
    /* Planes serve other passes, but a meeting has no plane. */
    .slabs_surround_meetings = true,
    .shuns_brick = shuns_brick,
    .pass_seconds = bfft_nominal_pass_seconds,
    .pad_stride = pad_stride,
    .prefers_planes = true,
    /* With the line's dimension second, each plane of tiles is read in sequence. */
    .faster_than_line = 1,
    .least_row_bytes = BFFT_CPU_ROW_BYTES,
    /* With the lines end to end, a tile reads its part of the multiplier in one piece. */
    .faster_than_middle_line = 0,
    /* Strided lines are prefetched and streamed, which a callback cannot do for itself. */
    .stores_back_rows = true,
    .rests_in_planar = true,
    .pairs_any_reals = true,
};
