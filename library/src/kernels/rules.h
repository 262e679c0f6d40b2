/* What the planner asks a back end: whether its kernels can run a pass, at what cost, and how they
 * want memory laid out. The planner holds no such knowledge itself, so tuning a kernel changes only
 * that back end's rules.c.
 *
 * Rules are pure functions of a device's limits. Each rank has the limits of all places, and so
 * lays out a block just as its receiver does. */
#ifndef BFFT_KERNELS_RULES_H
#define BFFT_KERNELS_RULES_H

#include "kernels/pass.h"

/* How many steps a pass may take. These are the values of the option passes, after "auto". */
typedef enum bfft_passes {
    BFFT_PASSES_LINES,
    BFFT_PASSES_CACHED,
    BFFT_PASSES_FEWEST,
    BFFT_PASSES_COUNT
} bfft_passes;

#define BFFT_MAX_JOINED_PASSES 8

/* The numbers behind one device's rules, for one precision. They are plain data, since ranks send
 * them to each other. Only rules read them. */
typedef struct bfft_limits {
    int64_t max_length;         /* of a line that is contiguous in memory; at least 64 */
    int64_t max_strided_length; /* of any other line; at least 64 */
    int64_t max_factor_length;  /* of the factors of a long line; at least 64 */
    int64_t max_trig_length;    /* of the DFT in a trig line; at least 64, and half that if rough */
    int64_t max_rough_length;   /* of a rough line that is not folded; at least 64 */

    int64_t group_bytes; /* of one place's share of a group of a batch */
    int64_t slab_bytes;

    int64_t max_tile_points; /* the complex numbers that one block of a GPU can hold */

    /* The rest are a CPU's. A contiguous line fills its vectors by itself if its complex length has
     * a factor from `min_fold_radix` to 16. Any other is at most `max_unfolded_length` long. */
    int64_t min_fold_radix, max_unfolded_length;
    /* Fewer unfolded lines than `min_lines` leave lanes idle, so they are factored if they have at
     * least `min_factored_length` points. */
    int64_t min_lines, min_factored_length;
    /* Direct kernels take plain lines of up to so many points, however few they are: one contiguous
     * line, or all of the lines if they are strided. Both are 0 without such kernels. */
    int64_t max_direct_length, max_direct_strided_points;
    int64_t max_plane_bytes; /* of the complex plane of a pass that transforms two dimensions */
    int64_t max_deep_plane_bytes; /* the same, if it must span a third, faster dimension too */
    /* Positions a large power of two apart share their cache sets. If a line's length times that
     * power exceeds this, a padded array is faster than the user's between passes. */
    int64_t max_aliased_bytes;
} bfft_limits;

/* A pass along one dimension that the planner has in mind. */
typedef struct bfft_line_query {
    bfft_line line;
    bool real;       /* its inputs are */
    bool round_trip; /* the inverse line follows in the same pass */
    bool contiguous; /* each line is so, where it is loaded and where it is stored */
    bool plain;      /* the pass has no callback, other format, window or modulation */
    int64_t lines;
} bfft_line_query;

/* A pass along two dimensions that the planner has in mind. */
typedef struct bfft_plane_query {
    bfft_line first, second;
    int64_t bytes; /* of one plane between the two transforms, as complex numbers */
    int64_t depth; /* the product of the dimensions that are faster than both where it would load */
} bfft_plane_query;

/* A meeting that the planner has in mind. */
typedef struct bfft_meeting_query {
    bfft_line coupled;
    int64_t element_bytes; /* of the values that meet */
    /* The lines that are transformed before it and after it, which takes_line has accepted. It is
     * NULL for a meeting alone. */
    const bfft_line_query *around;
} bfft_meeting_query;

/* A brick of the user's that could hold the data between two passes. */
typedef struct bfft_rest_query {
    int64_t element_stride;               /* along its fastest dimension */
    int64_t line_length, line_step_bytes; /* of the lines of the pass that would load from it */
    bool in_place;
} bfft_rest_query;

typedef struct bfft_rules {
    /* Whether one pass should transform these lines. If not they are long, and take several passes.
     */
    bool (*takes_line)(const bfft_limits *limits, const bfft_line_query *query);
    /* Whether one pass should transform both dimensions. It is NULL if that is never so. */
    bool (*takes_plane)(const bfft_limits *limits, const bfft_plane_query *query);
    /* Whether one pass should do that. A meeting that is refused even alone fails the plan. */
    bool (*takes_meeting)(const bfft_limits *limits, const bfft_meeting_query *query);
    /* How many of these passes, from the first on, can run at once. They do the same to different
     * lines of a cell. It is NULL if each runs alone. */
    int (*count_joined)(const bfft_pass *const *passes, int count);
    /* How large a slab may be, to stay in the cache from one pass to the next. It is NULL if cells
     * are not cut into slabs. */
    int64_t (*slab_bytes)(const bfft_limits *limits);
    /* Whether data between passes is better off in work memory. It is NULL if that is never so. */
    bool (*shuns_brick)(const bfft_limits *limits, const bfft_rest_query *query);
    /* The modelled time of a pass, which weighs slabs against pencils. */
    double (*pass_seconds)(const bfft_pass *pass);

    /* The stride to use in place of a dense one, in an array of `ndim` dimensions longer than 1. */
    int64_t (*pad_stride)(int64_t stride, int64_t element_bytes, int ndim);
    /* At most this many dimensions should be faster than that of the lines which are read next: in
     * work memory, and in an operand that the plan lays out for the middle of a round trip. */
    int faster_than_line, faster_than_middle_line;
    /* In work memory, more dimensions stay faster than the line until they make a row this long. */
    int64_t least_row_bytes;
    /* A pass may store in another order than it loads at no extra cost. */
    bool transposes_freely;
    /* A plane and a copy are quicker than two passes along lines. */
    bool prefers_planes;
    /* Slabs are only for the passes around a meeting. */
    bool slabs_surround_meetings;
    /* Three steps may go into two planes, each with a factor of the middle one. */
    bool shares_axes;
    /* Store callbacks are quick only along the rows of a brick. */
    bool stores_back_rows;
    /* A planar brick is as good as any to hold the data between two passes. */
    bool rests_in_planar;
    /* Two reals can be accessed as a complex number even where they are aligned only as reals. */
    bool pairs_any_reals;

    /* The rules that take the place of these under the option passes, where there are any. */
    const struct bfft_rules *candidates[BFFT_PASSES_COUNT];
} bfft_rules;

/* All that the planner knows of the kernels on one place. */
typedef struct bfft_abilities {
    const bfft_rules *rules;
    bfft_limits limits;
} bfft_abilities;

static inline const bfft_rules *bfft_rules_under(const bfft_rules *rules, bfft_passes passes)
{
    return rules->candidates[passes] ? rules->candidates[passes] : rules;
}

/* Such as "fewest". */
const char *bfft_passes_name(bfft_passes passes);
/* Whether a kernel can hold such a line at all. */
bool bfft_limits_admit(const bfft_limits *limits, const bfft_line *line, bool contiguous);
/* The first factor of a long line, or 0 if it has none that fits in a kernel. */
int64_t bfft_limits_first_factor(const bfft_limits *limits, const bfft_line *line);
/* Narrows `limits`, so that their factors suit another device too. */
void bfft_limits_share_factors(bfft_limits *limits, const bfft_limits *other);
/* The time of a pass on a nominal device. Only its proportion to the network's speed matters. */
double bfft_nominal_pass_seconds(const bfft_pass *pass);

#endif
