/* What the GPU's kernels tell the planner. A whole line or plane must fit in one block's tile, so
 * the limits on lengths follow from the size of shared memory. */
#include "base/arithmetic.h"
#include "kernels/gpu/kernel.h"
#include "kernels/gpu/schedule.h"
#include "kernels/trig.h"

/* The butterfly of a larger prime needs more registers than a thread has beside a large tile. */
#define LARGEST_PRIME_OF_LARGE_TILES 13

bfft_limits bfft_gpu_limits(const bfft_gpu_target *target, bfft_precision precision)
{
    int64_t value_bytes = bfft_element_bytes(precision, false),
            tile_bytes = bfft_max_tile_bytes(target);
    int64_t longest = bfft_min(tile_bytes / value_bytes, 8192);
    return (bfft_limits){
        .max_length = longest,
        /* Enough lines of a tile must lie side by side to fill a sector of memory. */
        .max_strided_length = bfft_min(tile_bytes / BFFT_SECTOR_BYTES, longest),
        /* The mixes of a cosine or sine line need the whole tile in shared memory. */
        .max_trig_length = longest / 2,
        /* Lengths just past a power of two are common, so their tiles may be a little larger. */
        .max_rough_length = longest / 2 + longest / 32,
        /* Three passes over wide tiles are faster than two over tiles that are one sector wide. */
        .max_factor_length = bfft_min(tile_bytes / 64, longest),
        /* A group this large fills the GPU, and dwarfs the cost of its launches. */
        .group_bytes = INT64_C(256) << 20,
        .max_tile_points = tile_bytes / value_bytes,
        /* The cache must hold a slab, its results, and what streams past them. */
        .slab_bytes = target->cache_bytes / 3};
}

static bool is_simple_dft(const bfft_line *line)
{
    int64_t rest = line->length;
    for (int64_t prime = 2; prime <= LARGEST_PRIME_OF_LARGE_TILES; prime++)
        while (rest % prime == 0)
            rest /= prime;
    return rest == 1 && !bfft_line_is_trig(line) && bfft_line_complex_length(line) > 1;
}

/* The points that a line's tile has. Bluestein's algorithm pads a rough line to twice its length.
 */
static int64_t padded_points(const bfft_line *line)
{
    return bfft_line_complex_length(line) * (bfft_length_is_rough(line->length) ? 2 : 1);
}

/* A contiguous DFT may fill a block by itself. In a real round trip, the two mirrors need many of
 * the registers. */
static bool takes_line(const bfft_limits *limits, const bfft_line_query *query)
{
    const bfft_line *line = &query->line;
    int64_t room = limits->max_tile_points / (query->round_trip && bfft_line_is_real(line) ? 2 : 1);
    return bfft_limits_admit(limits, line, query->contiguous) ||
           (query->contiguous && !bfft_line_is_trig(line) && padded_points(line) <= room);
}

/* A packed real line has one more mode than it has complex points. */
static int64_t points_held(const bfft_line *line)
{
    int64_t length = bfft_line_complex_length(line);
    return length + (length != line->length);
}

/* Reals can only enter a plane or leave it. Planes that lie side by side in memory must go together
 * to fill a sector. */
static bool takes_plane(const bfft_limits *limits, const bfft_plane_query *query)
{
    const bfft_line *first = &query->first, *second = &query->second;
    int64_t planes =
        bfft_min(query->depth, bfft_ceil_div(limits->max_tile_points, limits->max_strided_length));
    int64_t room = limits->max_tile_points / planes;
    room += bfft_line_is_real(first) || bfft_line_is_real(second) ? room / 32 : 0;
    return is_simple_dft(first) && is_simple_dft(second) && first->kind != BFFT_LINE_C2R &&
           second->kind != BFFT_LINE_R2C && points_held(first) <= room / points_held(second);
}

/* The most points that a line has in any round. Bluestein's algorithm may pad twice the length by
 * another quarter. */
static int64_t most_points(const bfft_line *line)
{
    int64_t points = bfft_line_is_trig(line)
                         ? bfft_max(bfft_trig_dft_length(line, false), line->length)
                         : points_held(line);
    int64_t length = bfft_line_is_trig(line) ? bfft_trig_dft_length(line, false)
                                             : bfft_line_complex_length(line);
    return bfft_length_is_rough(length) ? 5 * length / 2 : points;
}

/* A block holds the lines of all entries, and mirrors and mixes take half of the registers. Strided
 * lines may use only half of each sector, since that still moves less than three passes would. */
static bool takes_meeting(const bfft_limits *limits, const bfft_meeting_query *query)
{
    int64_t tile_bytes = limits->max_strided_length * BFFT_SECTOR_BYTES;
    if (!query->around)
        return query->coupled.length <= tile_bytes / query->element_bytes;
    const bfft_line *line = &query->around->line;
    int64_t room =
        limits->max_tile_points / (bfft_line_is_real(line) || bfft_line_is_trig(line) ? 2 : 1);
    if (!query->around->contiguous)
        room = bfft_min(room, 2 * limits->max_strided_length);
    return query->coupled.length <= room / most_points(line);
}

static int64_t slab_bytes(const bfft_limits *limits)
{
    return limits->slab_bytes;
}

/* The long rows of a matrix are padded, so that strided tiles start on sectors. */
static int64_t pad_stride(int64_t stride, int64_t element_bytes, int ndim)
{
    return ndim == 2 && stride >= 256 ? bfft_round_up(stride, 128 / element_bytes) : stride;
}

/* A tile passes through shared memory anyway, so it transposes freely. */
#define COMMON_RULES                                                                               \
    .takes_line = takes_line, .takes_meeting = takes_meeting,                                      \
    .count_joined = bfft_launch_count_joined, .pass_seconds = bfft_nominal_pass_seconds,           \
    .pad_stride = pad_stride, .faster_than_line = BFFT_PASS_MAX_DIMS,                              \
    .faster_than_middle_line = BFFT_PASS_MAX_DIMS, .transposes_freely = true

static const bfft_rules cached_rules = {COMMON_RULES, .slab_bytes = slab_bytes};
static const bfft_rules fewest_rules = {COMMON_RULES, .slab_bytes = slab_bytes, .shares_axes = true,
                                        .takes_plane = takes_plane};

/* Large tiles leave a multiprocessor one block, and slabs take many launches. No GPU has shown yet
 * that either wins, so they are only candidates. */
const bfft_rules bfft_gpu_rules = {
    COMMON_RULES,
    .candidates = {[BFFT_PASSES_CACHED] = &cached_rules, [BFFT_PASSES_FEWEST] = &fewest_rules}};
