/* A field is a split with memory behind it: the user's bricks, or regions that the planner lays
 * out. Its pieces can be clipped, shifted, reversed and scaled, so that a pass sees the same memory
 * in another way and no copy is needed. */
#ifndef BFFT_PLAN_FIELD_H
#define BFFT_PLAN_FIELD_H

#include "plan/split.h"
#include "plan/table.h"

/* The memory of a packed piece has only some elements of its box, which a lookup finds. It has the
 * positions [begin, end), `stride` apart. The piece has no stride where the lookup has a weight. */
typedef struct bfft_packed {
    const bfft_table *table; /* NULL if the piece is not packed, or not local */
    int64_t begin, end, stride;
} bfft_packed;

/* A box and its memory. Only the box and the place are known of a piece on another rank. */
typedef struct bfft_piece {
    bfft_box box;
    int place;
    int buffer;
    int64_t offset; /* of the box's lower corner */
    int64_t stride[BFFT_BOX_DIMS];
    double re_scale, im_scale;
    bfft_storage format;
    int imaginary; /* the buffer of the imaginary parts, or 0 */
    bool user;     /* reaching it is the first load or last store of user data */
    bool writable; /* it may hold intermediate values */
    bool adds;     /* a copy into it adds to what it holds */
    bfft_role role;
    bfft_packed packed;
    /* What each dimension adds to the user's index: at the lower corner, and with each step. */
    int64_t index_at[BFFT_BOX_DIMS], index_step[BFFT_BOX_DIMS];
} bfft_piece;

typedef struct bfft_pieces {
    int count;
    bfft_piece *items;
} bfft_pieces;

/* What all ranks know of a field's index space. */
typedef struct bfft_shape {
    int ndim;
    bfft_box box;
    bool real;
    bfft_storage format;        /* of library memory that is laid out for it */
    int order[BFFT_BOX_DIMS];   /* the dimensions as stored, the slowest first */
    int axis_of[BFFT_BOX_DIMS]; /* the user's axis that each is part of */
} bfft_shape;

/* The pieces are disjoint and not empty. Where there is none, the field is 0. */
typedef struct bfft_field {
    bfft_shape shape;
    bfft_pieces pieces;
} bfft_field;

static inline int64_t bfft_shape_element_bytes(const bfft_builder *b, const bfft_shape *shape)
{
    return bfft_stored_bytes(b->problem->transform.precision, shape->format, shape->real);
}

bfft_status bfft_pieces_add(bfft_builder *b, bfft_pieces *pieces, const bfft_piece *piece);
/* Adds the part of a piece that lies in [lower, upper) of `dim`, if there is one. */
bfft_status bfft_pieces_add_range(bfft_builder *b, bfft_pieces *pieces, const bfft_piece *piece,
                                  int dim, int64_t lower, int64_t upper);
/* Adds the part of each of `more` that lies in `box`. */
bfft_status bfft_pieces_add_within(bfft_builder *b, bfft_pieces *pieces, const bfft_pieces *more,
                                   const bfft_box *box);

/* Whether each of them has all `extent` positions of `dim`. */
bool bfft_pieces_span(const bfft_pieces *pieces, int dim, int64_t extent);

bool bfft_pieces_are_packed(const bfft_pieces *pieces);

bfft_piece bfft_piece_clip(const bfft_piece *piece, const bfft_box *box);
/* Sees the coordinate c of a piece as `sum` - c. */
void bfft_piece_reverse(bfft_piece *piece, int dim, int64_t sum);
int bfft_piece_fastest_dim(const bfft_piece *piece);
/* The product of the extents of the dimensions that are faster than both of these. */
int64_t bfft_piece_depth(const bfft_piece *piece, int dim, int other_dim);
/* Whether one pass may load `from` and store `to` when both start at one address. */
bool bfft_pieces_match_in_place(const bfft_piece *from, bool from_real, const bfft_piece *to,
                                bool to_real);
/* Lays out library memory that `place` will read along `line_dim`, which is -1 if unknown. Sets all
 * but the buffer and the offset, and returns the bytes that the piece needs. */
int64_t bfft_piece_lay_out(const bfft_builder *b, const bfft_shape *shape, const bfft_box *box,
                           int place, int line_dim, bfft_piece *piece);

/* The box of brick `index` of all ranks, without its ghosts. */
bfft_piece bfft_piece_of_side(const bfft_builder *b, bfft_side side, int index);
bfft_status bfft_field_of_side(bfft_builder *b, bfft_side side, bfft_field *field);
/* Gives an operand of the middle of a round trip a dense brick for each cell. */
bfft_status bfft_middle_field_add(bfft_builder *b, bfft_side operand, const bfft_shape *shape,
                                  const bfft_split *split, int line_dim, const bfft_field **added);
bfft_status bfft_field_allocate(bfft_builder *b, const bfft_shape *shape, const bfft_split *split,
                                bfft_buffer_kind kind, int line_dim, bfft_field *field);
/* Gives complex work memory for each of the model's pieces. */
bfft_status bfft_field_allocate_like(bfft_builder *b, const bfft_field *model, bfft_field *field);
bfft_status bfft_field_split(bfft_builder *b, const bfft_field *field, bfft_split *split);

#endif
