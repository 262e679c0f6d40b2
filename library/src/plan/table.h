/* A table through which passes look up the elements of a packed field. */
#ifndef BFFT_PLAN_TABLE_H
#define BFFT_PLAN_TABLE_H

#include "plan/builder.h"

typedef struct bfft_table {
    bfft_lookup lookup; /* in the field's coordinates, and without its buffer */
    int64_t count;
    int32_t *entries;
    int *buffers; /* its copy on each of this rank's places, or -1 */
} bfft_table;

/* Makes a table for `box`, which has the positions of `dim` for each line along `line_dim`. That
 * may be -1. The caller fills in the entries, which start as absent. */
bfft_status bfft_table_make(bfft_builder *b, const bfft_box *box, int dim, int line_dim,
                            bfft_table **table);
/* The lookup of a pass on `place` whose coordinates start at the lower corner of `part`. */
bfft_status bfft_table_look_up(bfft_builder *b, const bfft_table *table, int place,
                               const bfft_box *part, bfft_lookup *lookup);

#endif
