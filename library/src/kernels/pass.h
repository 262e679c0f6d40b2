/* A pass is the one thing that kernels do, on any device: it loads lines through a view, applies a
 * short list of ops to them, and stores them through another view.
 *
 * Its index space has `ndim` dimensions, in no particular order, and every coordinate starts at 0.
 * A pass may be in place. A line is then stored only where that same line was loaded from, so a
 * kernel must load a whole line (or plane, if it transforms two dimensions) before it stores any of
 * it.
 */
#ifndef BFFT_KERNELS_PASS_H
#define BFFT_KERNELS_PASS_H

#include "kernels/kinds.h"
#include "problem/operand.h"

/* There are the user's axes, and one more dimension for each time that a long axis is factored. */
#define BFFT_PASS_MAX_DIMS BFFT_BOX_DIMS
#define BFFT_PASS_MAX_OPS 5

/* Positions [begin, end) of every line. Offsets and strides count elements as they are stored. */
typedef struct bfft_segment {
    int64_t begin, end;
    int buffer;                         /* index in the table of pointers given at run time */
    int64_t offset;                     /* of position `begin`, the other coordinates being 0 */
    int64_t stride[BFFT_PASS_MAX_DIMS]; /* may be negative */
    /* The parts of each value are multiplied by these on the way in or out. They are mostly 1, but
     * can conjugate the mirrored half of a spectrum, or keep values within half precision's range.
     * In a load, an `im_scale` of 0 clears that part, even if it is NaN. */
    double re_scale, im_scale;
    /* For callbacks: the index in the user's field of the element at `offset`, and what one step
     * along each dimension adds to index[view.axis_of[dimension]]; it may be negative. */
    int64_t index[BFFT_MAX_DIMS];
    int64_t index_step[BFFT_PASS_MAX_DIMS];
    bfft_storage format;
    int imaginary; /* if not 0, the buffer of the imaginary parts; a view has only one */
} bfft_segment;

/* A view with a lookup has only some of the pass's elements, side by side. Each element has entry
 * origin + the sum of weight[d] * coordinate[d] in a table of int32_t. That is -1 if the view lacks
 * the element. Otherwise, half of it takes the place of the element's position, in finding its
 * segment and its address and index there. If the entry is odd, a load doubles the value. Segments
 * have no stride along the other dimensions that have a weight. */
typedef struct bfft_lookup {
    bool present;
    int buffer;
    int64_t origin;
    int64_t weight[BFFT_PASS_MAX_DIMS];
} bfft_lookup;

/* Where the lines of a pass lie in memory. Each segment of a line may be in another buffer. */
typedef struct bfft_view {
    int dim; /* along which the segments lie */
    /* Memory holds reals. On the complex side of a line, they load with an imaginary part of 0,
     * and only real parts are stored. A copy has the same type in both views. */
    bool real;
    /* The segments are in order of position. Positions in none load as 0 and are not stored. A
     * load's only segment may be empty. A view that the pass does not use has no segment. */
    int segment_count;
    bfft_segment *segments;
    /* A callback may replace the accesses. All segments then lie in one brick of the user's. */
    bool callbacks;
    int axis_of[BFFT_PASS_MAX_DIMS];
    /* The load and the store may have one, except in a plane, a copy, a pass with a modulation, and
     * a meeting with no transform. */
    bfft_lookup lookup;
    bool adds; /* a copy adds to what it stores over; that has no callback and no scale */
} bfft_view;

typedef enum bfft_modulation_kind {
    BFFT_MODULATE_NONE,
    /* By exp(-2 pi i p x / period), or its conjugate if the pass's transform is backward. p is the
     * position in the line, the line's dimension has no weight in x, and 0 <= p x < period. */
    BFFT_MODULATE_TWIDDLE,
    /* By complex element x of `buffer`, which exists only at positions that a segment covers. */
    BFFT_MODULATE_TABLE
} bfft_modulation_kind;

/* A complex number for each value, which depends on x = origin + the sum of weight[d] *
 * coordinate[d]. */
typedef struct bfft_modulation {
    bfft_modulation_kind kind;
    int64_t origin;
    int64_t weight[BFFT_PASS_MAX_DIMS];
    int64_t period;
    int buffer;
} bfft_modulation;

typedef enum bfft_op_kind {
    BFFT_OP_NONE,
    /* Transforms every line along one dimension. */
    BFFT_OP_TRANSFORM,
    /* Multiplies by a twiddle or a table of the plan's own. */
    BFFT_OP_MODULATE,
    /* Multiplies by an operand's values, or hands the values to that operand's callback. */
    BFFT_OP_MULTIPLY,
    /* Hands all values along the coupled dimension to an operand's callback at once, as the public
     * header says. Without a callback it leaves them as they are. */
    BFFT_OP_MEET
} bfft_op_kind;

typedef struct bfft_op {
    bfft_op_kind kind;

    /* A transform has these. In a plane, the window is what is kept of the first transform's
     * results, or what there is of the second's inputs. The view that does not lie along this line
     * counts only the window's positions. */
    bfft_line line;
    bfft_window window;
    /* A meeting has the line of the coupled dimension. Between two transforms, the load has only
     * the first entries[0] positions along that, and the store the first entries[1]. Its operand's
     * view has the stride 0 there. */
    int64_t entries[BFFT_SIDE_COUNT];

    /* Any other op works on the positions of this view. For a modulation, that is the load, which
     * it follows, or the store, which it precedes. */
    bfft_side view;
    bfft_modulation modulation;
    bool real_values; /* a callback sees reals */
} bfft_op;

/* The lists of ops that kernels run are below, and bfft_pass_validate holds a pass to them.
 *
 *   a line        [modulate] transform [modulate]
 *   a plane       [twiddle] transform transform [twiddle]
 *   a round trip  transform multiply transform
 *   a meeting     transform meet transform, or meet alone
 *   pointwise     [modulate] [multiply] [modulate]
 *
 * A plane's transforms go along two dimensions, and its twiddle has no weight on either. In a round
 * trip or a meeting, the second is the inverse of the first, which may be of any kind but a copy.
 * The views of a meeting with no transform lie along the coupled dimension. A pointwise pass has
 * views along a dimension of extent 1.
 */
typedef struct bfft_pass {
    bfft_precision precision;
    int ndim;
    int64_t extent[BFFT_PASS_MAX_DIMS]; /* at least 1; along a transform, the line's length */
    /* The pass loads through views[BFFT_INPUT], stores through views[BFFT_OUTPUT], and reads a
     * further operand through that operand's view. The first two often lie in work memory. */
    bfft_view views[BFFT_OPERAND_COUNT];
    int op_count;
    bfft_op ops[BFFT_PASS_MAX_OPS];
    double scale; /* applied before the store */
} bfft_pass;

void bfft_pass_add_op(bfft_pass *pass, bfft_op op);
/* Whether one step along `outer` is the same as a whole run along `inner`, everywhere in the pass.
 * A callback needs both indices, so a view that allows one keeps them apart. */
bool bfft_pass_dims_adjoin(const bfft_pass *pass, int inner, int outer);
/* Drops the dimensions of extent 1, and merges those that lie end to end in all views. It does so
 * only where it can in all the passes, which thus keep the same dimensions. */
void bfft_passes_simplify(bfft_pass *const *passes, int count);
/* Asserts all that this file says of a pass. */
void bfft_pass_validate(const bfft_pass *pass);

/* Kernels work on lines, so they run a pointwise pass as lines of one point. This gives the pass
 * with those transforms put in. Any other pass comes back as it is. */
bfft_pass bfft_pass_as_lines(const bfft_pass *pass);

int bfft_pass_line_count(const bfft_pass *pass);
/* The transform with that number, counting from 0. */
const bfft_op *bfft_pass_transform(const bfft_pass *pass, int number);
/* The op that multiplies or meets, or NULL. */
const bfft_op *bfft_pass_middle(const bfft_pass *pass);
/* The op that meets, or NULL. */
const bfft_op *bfft_pass_meeting(const bfft_pass *pass);
bool bfft_pass_is_pointwise(const bfft_pass *pass);
/* The modulation next to a view. Its kind is BFFT_MODULATE_NONE if there is none. */
const bfft_modulation *bfft_pass_modulation(const bfft_pass *pass, bfft_side view);
/* How many positions a view's lines have. */
int64_t bfft_pass_positions(const bfft_pass *pass, bfft_side view);
/* How many lines a view has. Those that a lookup tells apart count as one. */
int64_t bfft_pass_view_lines(const bfft_pass *pass, bfft_side view);
/* How many bytes the pass loads or stores through a view. */
int64_t bfft_pass_view_bytes(const bfft_pass *pass, bfft_side role);

static inline const bfft_line *bfft_pass_first_line(const bfft_pass *pass)
{
    return &bfft_pass_transform(pass, 0)->line;
}

static inline const bfft_line *bfft_pass_last_line(const bfft_pass *pass)
{
    return &bfft_pass_transform(pass, bfft_pass_line_count(pass) - 1)->line;
}

static inline bool bfft_pass_is_plane(const bfft_pass *pass)
{
    return pass->views[BFFT_INPUT].dim != pass->views[BFFT_OUTPUT].dim;
}

static inline bool bfft_segment_is_native(const bfft_segment *segment)
{
    return segment->format == BFFT_STORAGE_NATIVE && !segment->imaginary;
}

static inline int64_t bfft_segment_bytes(const bfft_segment *segment, bfft_precision precision,
                                         bool real)
{
    return bfft_stored_bytes(precision, segment->format, real || segment->imaginary);
}

#endif
