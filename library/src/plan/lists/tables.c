/* The first step's tables need the order of a list, so only its rank has one. Those of the later
 * steps follow from the runs, and are the same everywhere. */
#include "plan/lists/tables.h"

bfft_status bfft_stick_table_make(bfft_builder *b, const bfft_sticks *sticks, const bfft_cell *cell,
                                  bfft_table **table)
{
    const bfft_list_axes *axes = &sticks->axes;
    return bfft_table_make(b, &cell->box, axes->axes[0], axes->count > 1 ? axes->axes[1] : -1,
                           table);
}

/* In the planes 0 and n / 2 of the halved axis, C2R keeps only the real part of what the other axes
 * give. So twice a mode there has the same effect as the mode and its conjugate. */
static bool stands_for_conjugate(const bfft_builder *b, const bfft_sticks *sticks, int64_t key)
{
    const bfft_transform *transform = &b->problem->transform;
    const bfft_list_axes *axes = &sticks->axes;
    if (transform->kind != BFFT_C2R || sticks->side != BFFT_INPUT)
        return false;
    int64_t conjugate = 0, weight = 1;
    for (int k = 0; k < axes->count; weight *= axes->extents[k++]) {
        int64_t index = key / weight % axes->extents[k], n = transform->lengths[axes->axes[k]];
        if (k == axes->count - 1 && 2 * index % n != 0)
            return false;
        conjugate +=
            weight * (transform->axes[axes->axes[k]] == BFFT_AXIS_DFT ? (n - index) % n : index);
    }
    return !bfft_listing_find(&b->problem->operands[BFFT_INPUT].listing, axes, conjugate);
}

int32_t bfft_mode_entry(const bfft_builder *b, const bfft_sticks *sticks, int64_t key,
                        int64_t index)
{
    return (int32_t)(2 * index + stands_for_conjugate(b, sticks, key));
}

bfft_piece bfft_list_piece(const bfft_builder *b, const bfft_sticks *sticks, int list,
                           const bfft_box *box, const bfft_table *table)
{
    const bfft_transform *transform = &b->problem->transform;
    bfft_piece piece = bfft_piece_of_side(b, sticks->side, list);
    int counting = bfft_list_brick_axis(transform);
    piece.packed = (bfft_packed){table, 0, piece.box.upper[counting], piece.stride[counting]};
    piece.box = *box;
    for (int k = 0; k < sticks->axes.count; k++)
        piece.stride[sticks->axes.axes[k]] = piece.index_step[sticks->axes.axes[k]] = 0;
    return piece;
}

static void fill_stick_table(const bfft_builder *b, const bfft_sticks *sticks, int cell,
                             int32_t *entries)
{
    const bfft_list *list = &b->problem->operands[sticks->side].listing.lists[sticks->lists[cell]];
    int64_t length = sticks->axes.extents[0],
            first = bfft_cell_first_slot(sticks, &sticks->split.cells[cell]);
    for (int64_t i = 0; i < list->count; i++) {
        int64_t key = bfft_list_key(&sticks->axes, list, i);
        entries[(bfft_stick_slot(sticks, key / length) - first) * length + key % length] =
            bfft_mode_entry(b, sticks, key, i);
    }
}

bfft_status bfft_field_of_sticks(bfft_builder *b, const bfft_sticks *sticks, bfft_field *field)
{
    *field = (bfft_field){.shape = sticks->shape};
    for (int i = 0; i < sticks->split.count; i++) {
        const bfft_cell *cell = &sticks->split.cells[i];
        bfft_table *table = NULL;
        if (bfft_is_local(b, cell->place)) {
            BFFT_TRY(bfft_stick_table_make(b, sticks, cell, &table));
            fill_stick_table(b, sticks, i, table->entries);
        }
        bfft_piece piece = bfft_list_piece(b, sticks, sticks->lists[i], &cell->box, table);
        BFFT_TRY(bfft_pieces_add(b, &field->pieces, &piece));
    }
    return BFFT_OK;
}

static void fill_step_table(const bfft_sticks *sticks, int k, int32_t *entries)
{
    int64_t length = sticks->axes.extents[k], line = 0;
    for (int64_t i = 0; i < sticks->line_counts[k - 1]; i++) {
        int64_t number = sticks->lines[k - 1][i];
        line += sticks->lines[k][line] != number / length;
        entries[line * length + number % length] = (int32_t)(2 * (k == 1 ? sticks->slots[i] : i));
    }
}

bfft_status bfft_packing_make(bfft_builder *b, const bfft_sticks *sticks, int k,
                              const bfft_packing **made)
{
    const bfft_list_axes *axes = &sticks->axes;
    bfft_packing *packing;
    BFFT_POOL_NEW(b->scratch, packing, 1);
    *packing = (bfft_packing){.extent = sticks->line_counts[k - 1],
                              .line_dim = k + 1 < axes->count ? axes->axes[k + 1] : -1,
                              .line_count = sticks->line_counts[k]};
    *made = packing;
    bfft_box box = bfft_box_with_range(&sticks->shape.box, axes->axes[k], 0, axes->extents[k]);
    if (packing->line_dim >= 0)
        box.upper[packing->line_dim] = packing->line_count;
    bfft_table *table;
    BFFT_TRY(bfft_table_make(b, &box, axes->axes[k], packing->line_dim, &table));
    fill_step_table(sticks, k, table->entries);
    packing->table = table;
    return BFFT_OK;
}
