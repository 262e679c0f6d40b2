/* A split says which place holds which box of a field, and nothing of how it is stored. */
#ifndef BFFT_PLAN_SPLIT_H
#define BFFT_PLAN_SPLIT_H

#include "plan/builder.h"

/* With ghosts, cells and pieces overlap. All is 0 for those that tile the field. */
typedef struct bfft_role {
    int layer;  /* numbers a box of ghosts that is transformed, as a cell of its own */
    bool ghost; /* the piece lies within the last one before it that is no ghost */
} bfft_role;

typedef struct bfft_cell {
    bfft_box box;
    int place;
    bfft_role role;
} bfft_cell;

/* No cell is empty. */
typedef struct bfft_split {
    int count;
    bfft_cell *cells;
} bfft_split;

/* Whether every cell spans all `extent` positions of `dim`. */
bool bfft_split_has_whole(const bfft_split *split, int dim, int64_t extent);
bool bfft_split_equal(const bfft_split *a, const bfft_split *b);
/* Adds the split to the decisions that the ranks compare. */
void bfft_split_note(bfft_builder *b, const bfft_split *split, int ndim);
/* Finds the most elements that one place holds. */
bfft_status bfft_split_load(bfft_builder *b, const bfft_split *split, int64_t *load);
/* Makes a split that has only one cell. */
bfft_status bfft_split_of_cell(bfft_builder *b, bfft_cell cell, bfft_split *split);
/* Makes a copy in which every cell spans [0, extent) of `dim`. */
bfft_status bfft_split_resize(bfft_builder *b, const bfft_split *split, int dim, int64_t extent,
                              bfft_split *resized);
/* Finds the most cells that one place has. */
bfft_status bfft_split_most_cells(bfft_builder *b, const bfft_split *split, int *most);
/* Bundling costs a copy where a cell could have reached a brick itself, so it takes this many cells
 * for each bundle. */
#define BFFT_CELLS_FOR_BUNDLING 8
/* Joins the cells of each place where together they are a box. (*bundle_of)[i] is the cell of
 * `bundles` that has cell i. */
bfft_status bfft_split_bundle(bfft_builder *b, const bfft_split *split, bfft_split *bundles,
                              int **bundle_of);
/* Whether all active places get a fair share of a box if those dimensions are uncut. */
bool bfft_feeds_all_places(const bfft_builder *b, const bfft_box *box, bfft_dims whole);
/* Those of the `wished` dimensions that can stay uncut too, while all active places are fed. */
bfft_dims bfft_dims_to_keep(const bfft_builder *b, const bfft_box *box, bfft_dims whole,
                            bfft_dims wished);
/* Splits a box evenly over the active places, and leaves the `whole` dimensions uncut. */
bfft_status bfft_split_evenly(bfft_builder *b, const bfft_box *box, bfft_dims whole,
                              bfft_split *split);
/* Does the same, but where it can, it keeps data in the rows or columns of `previous`, and cuts the
 * `later` dimensions no further. */
bfft_status bfft_split_after(bfft_builder *b, const bfft_split *previous, const bfft_box *box,
                             bfft_dims whole, bfft_dims later, bfft_split *split);

#endif
