/* A place gets its copy of a table, in constant memory, when one of its passes first needs it. */
#include "plan/table.h"

#include <string.h>

bfft_status bfft_table_make(bfft_builder *b, const bfft_box *box, int dim, int line_dim,
                            bfft_table **table)
{
    bfft_table *made;
    BFFT_POOL_NEW(b->scratch, made, 1);
    made->count = bfft_box_extent(box, dim);
    made->lookup = (bfft_lookup){.present = true, .origin = -box->lower[dim]};
    made->lookup.weight[dim] = 1;
    if (line_dim >= 0) {
        made->lookup.weight[line_dim] = made->count;
        made->lookup.origin -= box->lower[line_dim] * made->count;
        made->count *= bfft_box_extent(box, line_dim);
    }
    BFFT_POOL_NEW(b->kept, made->entries, made->count);
    BFFT_POOL_NEW(b->scratch, made->buffers, b->graph->place_count);
    memset(made->entries, -1, (size_t)made->count * sizeof *made->entries);
    memset(made->buffers, -1, (size_t)b->graph->place_count * sizeof *made->buffers);
    *table = made;
    return BFFT_OK;
}

bfft_status bfft_table_look_up(bfft_builder *b, const bfft_table *table, int place,
                               const bfft_box *part, bfft_lookup *lookup)
{
    int *buffer = &table->buffers[place - b->graph->first_place];
    if (*buffer < 0) {
        int64_t offset;
        BFFT_TRY(bfft_region_extend(b, BFFT_BUFFER_CONSTANT, place,
                                    table->count * (int64_t)sizeof *table->entries, buffer,
                                    &offset));
        BFFT_POOL_APPEND(b->kept, b->graph->uploads, b->graph->upload_count,
                         ((bfft_upload){*buffer, table->entries}));
    }
    *lookup = table->lookup;
    lookup->buffer = *buffer;
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        lookup->origin += lookup->weight[d] * part->lower[d];
    return BFFT_OK;
}
