/* Splitting a field over places. A split that follows another keeps to its rows or columns where
 * the balance allows, since each rank then exchanges with only a few others. */
#include "plan/split.h"

#include "geometry/grid.h"

#include <stdlib.h>
#include <string.h>

bool bfft_split_has_whole(const bfft_split *split, int dim, int64_t extent)
{
    for (int i = 0; i < split->count; i++)
        if (bfft_box_extent(&split->cells[i].box, dim) != extent)
            return false;
    return true;
}

bool bfft_split_equal(const bfft_split *a, const bfft_split *b)
{
    for (int i = 0; a->count == b->count && i < a->count; i++)
        if (a->cells[i].place != b->cells[i].place ||
            !bfft_box_equal(&a->cells[i].box, &b->cells[i].box))
            return false;
    return a->count == b->count;
}

void bfft_split_note(bfft_builder *b, const bfft_split *split, int ndim)
{
    for (int i = 0; i < split->count; i++) {
        bfft_decision_note(b, split->cells[i].box.lower, ndim);
        bfft_decision_note(b, split->cells[i].box.upper, ndim);
        BFFT_DECISION_NOTE(b, split->cells[i].place);
    }
}

bfft_status bfft_split_of_cell(bfft_builder *b, bfft_cell cell, bfft_split *split)
{
    split->count = 1;
    BFFT_POOL_NEW(b->scratch, split->cells, 1);
    split->cells[0] = cell;
    return BFFT_OK;
}

bfft_status bfft_split_load(bfft_builder *b, const bfft_split *split, int64_t *load)
{
    int64_t *loads;
    BFFT_POOL_NEW(b->scratch, loads, b->problem->place_count);
    *load = 0;
    for (int i = 0; i < split->count; i++) {
        loads[split->cells[i].place] += bfft_box_volume(&split->cells[i].box);
        *load = bfft_max(*load, loads[split->cells[i].place]);
    }
    return BFFT_OK;
}

bfft_status bfft_split_most_cells(bfft_builder *b, const bfft_split *split, int *most)
{
    int *counts;
    BFFT_POOL_NEW(b->scratch, counts, b->problem->place_count);
    *most = 0;
    for (int i = 0; i < split->count; i++)
        *most = (int)bfft_max(*most, ++counts[split->cells[i].place]);
    return BFFT_OK;
}

bfft_status bfft_split_resize(bfft_builder *b, const bfft_split *split, int dim, int64_t extent,
                              bfft_split *resized)
{
    bfft_cell *cells;
    BFFT_POOL_NEW(b->scratch, cells, split->count);
    for (int i = 0; i < split->count; i++) {
        cells[i] = split->cells[i];
        cells[i].box = bfft_box_with_range(&cells[i].box, dim, 0, extent);
    }
    *resized = (bfft_split){split->count, cells};
    return BFFT_OK;
}

/* All that one place has of a split. */
typedef struct holding {
    bfft_box bounds;
    int64_t volume;
    int bundle; /* one too high, or 0 until it has one */
} holding;

bfft_status bfft_split_bundle(bfft_builder *b, const bfft_split *split, bfft_split *bundles,
                              int **bundle_of)
{
    holding *holdings;
    BFFT_POOL_NEW(b->scratch, holdings, b->problem->place_count);
    for (const bfft_cell *cell = split->cells; cell < split->cells + split->count; cell++) {
        holding *held = &holdings[cell->place];
        if (held->volume == 0)
            held->bounds = cell->box;
        bfft_box_enclose(&held->bounds, &cell->box);
        held->volume += bfft_box_volume(&cell->box);
    }
    *bundles = (bfft_split){0};
    BFFT_POOL_NEW(b->scratch, *bundle_of, split->count);
    for (int i = 0; i < split->count; i++) {
        bfft_cell cell = split->cells[i];
        holding *held = &holdings[cell.place];
        bool is_box = held->volume == bfft_box_volume(&held->bounds);
        if (!is_box || !held->bundle) {
            cell.box = is_box ? held->bounds : cell.box;
            BFFT_POOL_APPEND(b->scratch, bundles->cells, bundles->count, cell);
            held->bundle = bundles->count;
        }
        (*bundle_of)[i] = held->bundle - 1;
    }
    return BFFT_OK;
}

bool bfft_feeds_all_places(const bfft_builder *b, const bfft_box *box, bfft_dims whole)
{
    int64_t lines = bfft_box_volume_without(box, whole);
    return lines >= b->active_count && 2 * bfft_round_up(lines, b->active_count) <= 3 * lines;
}

bfft_dims bfft_dims_to_keep(const bfft_builder *b, const bfft_box *box, bfft_dims whole,
                            bfft_dims wished)
{
    bfft_dims kept = 0;
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        if ((wished & bfft_dim(d)) && bfft_feeds_all_places(b, box, whole | kept | bfft_dim(d)))
            kept |= bfft_dim(d);
    return kept;
}

/* Appends a cell for each of `places`; the split has room. */
static void add_cells(bfft_split *split, const bfft_box *box, bfft_dims whole, const int *places,
                      int count)
{
    bfft_dims allowed = (bfft_dim(BFFT_BOX_DIMS) - 1) & ~whole;
    bfft_grid grid = bfft_grid_choose(box, allowed, count, BFFT_GRID_BALANCE);
    for (int i = 0; i < count; i++) {
        bfft_box part = bfft_grid_part(&grid, box, i);
        if (!bfft_box_is_empty(&part))
            split->cells[split->count++] = (bfft_cell){.box = part, .place = places[i]};
    }
}

bfft_status bfft_split_evenly(bfft_builder *b, const bfft_box *box, bfft_dims whole,
                              bfft_split *split)
{
    split->count = 0;
    BFFT_POOL_NEW(b->scratch, split->cells, b->active_count);
    add_cells(split, box, whole, b->active_places, b->active_count);
    return BFFT_OK;
}

/* A cell, stretched along the dimensions that are to become whole. */
typedef struct column {
    bfft_box box;
    int place;
    int64_t volume; /* of the cell */
} column;

static int compare_columns(const void *left, const void *right)
{
    const column *a = left, *b = right;
    int order = memcmp(&a->box, &b->box, sizeof a->box);
    return order ? order : a->place - b->place;
}

/* Shares out each column among the places that hold it. The count is 0 if cells form no columns.
 * `uncut` includes `whole`. */
static bfft_status split_columns(bfft_builder *b, const bfft_split *previous, const bfft_box *box,
                                 bfft_dims whole, bfft_dims uncut, bfft_split *split)
{
    column *columns;
    int *places;
    BFFT_POOL_NEW(b->scratch, columns, previous->count);
    BFFT_POOL_NEW(b->scratch, places, previous->count);
    BFFT_POOL_NEW(b->scratch, split->cells, previous->count);
    for (int i = 0; i < previous->count; i++) {
        const bfft_cell *cell = &previous->cells[i];
        columns[i] = (column){cell->box, cell->place, bfft_box_volume(&cell->box)};
        for (int d = 0; d < BFFT_BOX_DIMS; d++)
            if (whole & bfft_dim(d))
                columns[i].box = bfft_box_with_range(&columns[i].box, d, 0, box->upper[d]);
    }
    qsort(columns, (size_t)previous->count, sizeof *columns, compare_columns);

    split->count = 0;
    for (int i = 0; i < previous->count;) {
        const bfft_box *shared = &columns[i].box;
        int64_t volume = 0;
        int count = 0;
        for (; i < previous->count && bfft_box_equal(&columns[i].box, shared); i++) {
            volume += columns[i].volume;
            if (count == 0 || places[count - 1] != columns[i].place)
                places[count++] = columns[i].place;
        }
        if (volume != bfft_box_volume(shared)) {
            split->count = 0;
            break;
        }
        add_cells(split, shared, uncut, places, count);
    }
    return BFFT_OK;
}

bfft_status bfft_split_after(bfft_builder *b, const bfft_split *previous, const bfft_box *box,
                             bfft_dims whole, bfft_dims later, bfft_split *split)
{
    int64_t even_load, column_load;
    BFFT_TRY(bfft_split_evenly(b, box, whole, split));
    BFFT_TRY(bfft_split_load(b, split, &even_load));
    /* Each further cut of a later axis widens the exchange that makes it whole. */
    const bfft_dims wishes[] = {whole | later, whole};
    for (int i = later ? 0 : 1; i < BFFT_COUNT_OF(wishes) && b->active_count > 1; i++) {
        bfft_split columns;
        BFFT_TRY(split_columns(b, previous, box, whole, wishes[i], &columns));
        BFFT_TRY(bfft_split_load(b, &columns, &column_load));
        /* Talking only within a column is worth some imbalance. */
        if (columns.count && 2 * column_load <= 3 * even_load) {
            *split = columns;
            break;
        }
    }
    return BFFT_OK;
}
