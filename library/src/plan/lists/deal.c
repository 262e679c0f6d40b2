/* Every rank numbers all runs alike, so the two ends of a block agree on its order without any
 * message about it. */
#include "plan/lists/deal.h"

#include "plan/lists/tables.h"
#include "plan/lower/chain.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct dealt_run {
    int64_t hand, list, run;
    int64_t slot;
} dealt_run;

/* Where a run's modes are among the new numbers, and the table of its part of its list. */
typedef struct run_place {
    int64_t first;
    const bfft_table *table;
} run_place;

typedef struct dealer {
    bfft_builder *b;
    const bfft_sticks *sticks;
    const bfft_operand *operand;
    int dim;
    bfft_box numbers; /* with the stick axis yet to be set */
    dealt_run *order;
    run_place *places;    /* by run */
    int64_t *hand_starts; /* in `order` */
} dealer;

static int compare_dealt(const void *left, const void *right)
{
    const dealt_run *a = left, *b = right;
    int64_t order = a->hand != b->hand   ? a->hand - b->hand
                    : a->list != b->list ? a->list - b->list
                                         : a->run - b->run;
    return (order > 0) - (order < 0);
}

/* With only one stick, all cells get the same modes, for their own entries of the batch. */
static int hand_of_cell(const bfft_sticks *sticks, int cell)
{
    return sticks->axes.count > 1 ? cell : 0;
}

static bfft_status sort_runs(dealer *d)
{
    const bfft_listing *listing = &d->operand->listing;
    const bfft_split *split = &d->sticks->split;
    BFFT_POOL_NEW(d->b->scratch, d->order, listing->run_count);
    BFFT_POOL_NEW(d->b->scratch, d->places, listing->run_count);
    BFFT_POOL_NEW(d->b->scratch, d->hand_starts, split->count + 1);
    for (int64_t i = 0, slot = 0, hand = 0; i < listing->run_count; i++) {
        slot += i > 0 && listing->runs[i].stick != listing->runs[i - 1].stick;
        hand += slot == bfft_cell_end_slot(d->sticks, &split->cells[hand]);
        d->order[i] = (dealt_run){hand, listing->runs[i].brick, i, slot};
        d->hand_starts[hand + 1] = i + 1;
    }
    qsort(d->order, (size_t)listing->run_count, sizeof *d->order, compare_dealt);
    return BFFT_OK;
}

/* Each list gets a piece for each hand that it gives modes to. */
static bfft_status number_modes(const dealer *d, bfft_field *lists)
{
    const bfft_listing *listing = &d->operand->listing;
    int64_t next = 0;
    for (int64_t i = 0, end; i < listing->run_count; i = end) {
        const dealt_run *first = &d->order[i];
        int64_t lower = next;
        for (end = i; end < listing->run_count && d->order[end].hand == first->hand &&
                      d->order[end].list == first->list;
             end++) {
            const bfft_run *run = &listing->runs[d->order[end].run];
            d->places[d->order[end].run].first = next;
            next += run->end - run->begin;
        }
        bfft_box box = bfft_box_with_range(&d->numbers, d->dim, lower, next);
        int place = d->operand->bricks.items[first->list].place;
        bfft_table *table = NULL;
        if (bfft_is_local(d->b, place))
            BFFT_TRY(bfft_table_make(d->b, &box, d->dim, -1, &table));
        for (int64_t k = i; k < end; k++)
            d->places[d->order[k].run].table = table;
        bfft_piece piece = bfft_list_piece(d->b, d->sticks, (int)first->list, &box, table);
        BFFT_TRY(bfft_pieces_add(d->b, &lists->pieces, &piece));
    }
    lists->shape.box = bfft_box_with_range(&d->numbers, d->dim, 0, next);
    return BFFT_OK;
}

static void fill_list_tables(const dealer *d, int number)
{
    const bfft_listing *listing = &d->operand->listing;
    const bfft_list_axes *axes = &d->sticks->axes;
    for (int64_t i = 0; i < listing->lists[number].count; i++) {
        int64_t key = bfft_list_key(axes, &listing->lists[number], i);
        const bfft_run *run = bfft_listing_find(listing, axes, key);
        const run_place *at = &d->places[run - listing->runs];
        at->table
            ->entries[at->table->lookup.origin + at->first + key % axes->extents[0] - run->begin] =
            bfft_mode_entry(d->b, d->sticks, key, i);
    }
}

static bfft_status make_hand(const dealer *d, int index, bfft_cell *hand, bfft_table **table)
{
    const bfft_cell *cell = &d->sticks->split.cells[index];
    const bfft_run *runs = d->operand->listing.runs;
    const int64_t *starts = &d->hand_starts[hand_of_cell(d->sticks, index)];
    const dealt_run *first = &d->order[starts[0]], *last = &d->order[starts[1] - 1];
    int64_t lower = d->places[first->run].first,
            upper = d->places[last->run].first + runs[last->run].end - runs[last->run].begin;
    if (upper - lower > BFFT_MAX_LISTED)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "a device would get more than %" PRId64 " of the %s's modes",
                         BFFT_MAX_LISTED, d->operand->name);
    *hand =
        (bfft_cell){.box = bfft_box_with_range(d->sticks->axes.count > 1 ? &d->numbers : &cell->box,
                                               d->dim, lower, upper),
                    .place = cell->place};
    if (!bfft_is_local(d->b, cell->place))
        return BFFT_OK;
    BFFT_TRY(bfft_stick_table_make(d->b, d->sticks, cell, table));
    for (const dealt_run *dealt = first; dealt <= last; dealt++) {
        int32_t *stick = (*table)->entries + (dealt->slot - bfft_cell_first_slot(d->sticks, cell)) *
                                                 d->sticks->axes.extents[0];
        int64_t number = d->places[dealt->run].first - lower;
        for (int64_t position = runs[dealt->run].begin; position < runs[dealt->run].end; position++)
            stick[position] = (int32_t)(2 * number++);
    }
    return BFFT_OK;
}

bfft_status bfft_deal_plan(bfft_builder *b, const bfft_sticks *sticks, bfft_deal *deal,
                           bfft_field *lists)
{
    dealer d = {.b = b,
                .sticks = sticks,
                .operand = &b->problem->operands[sticks->side],
                .dim = sticks->axes.axes[0],
                .numbers = sticks->shape.box};
    if (sticks->axes.count > 1)
        d.numbers.upper[sticks->axes.axes[1]] = 1;
    *lists = (bfft_field){.shape = sticks->shape};
    BFFT_TRY(sort_runs(&d));
    BFFT_TRY(number_modes(&d, lists));
    for (int i = 0; i < d.operand->bricks.count; i++)
        if (bfft_is_local(b, d.operand->bricks.items[i].place))
            fill_list_tables(&d, i);

    *deal = (bfft_deal){.sticks = sticks, .hands = {.count = sticks->split.count}};
    BFFT_POOL_NEW(b->scratch, deal->hands.cells, sticks->split.count);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression) */
    BFFT_POOL_NEW(b->scratch, deal->tables, sticks->split.count);
    for (int i = 0; i < sticks->split.count; i++)
        BFFT_TRY(make_hand(&d, i, &deal->hands.cells[i], &deal->tables[i]));
    return bfft_choice_add(b,
                           "the %s's modes take an exchange of their own, because a line along "
                           "axis %d is in several lists",
                           d.operand->name, d.dim);
}

bfft_status bfft_deal_allocate(bfft_builder *b, const bfft_deal *deal, const bfft_shape *shape,
                               bfft_field *hands, bfft_field *seen)
{
    const bfft_sticks *sticks = deal->sticks;
    int dim = sticks->axes.axes[0];
    BFFT_TRY(bfft_field_allocate(b, shape, &deal->hands, BFFT_BUFFER_WORK, -1, hands));
    *seen = (bfft_field){.shape = sticks->shape};
    for (int i = 0; i < hands->pieces.count; i++) {
        bfft_piece piece = hands->pieces.items[i];
        piece.packed =
            (bfft_packed){deal->tables[i], 0, bfft_box_extent(&piece.box, dim), piece.stride[dim]};
        piece.stride[dim] = 0;
        piece.writable = false;
        const bfft_box *whole = &sticks->split.cells[i].box;
        for (int k = 0; k < sticks->axes.count; k++) {
            int axis = sticks->axes.axes[k];
            piece.box =
                bfft_box_with_range(&piece.box, axis, whole->lower[axis], whole->upper[axis]);
        }
        BFFT_TRY(bfft_pieces_add(b, &seen->pieces, &piece));
    }
    return BFFT_OK;
}

bfft_status bfft_deal_add(bfft_builder *b, const bfft_deal *deal, const bfft_field *lists,
                          const bfft_field *hands)
{
    bfft_stage *copy;
    BFFT_POOL_NEW(b->scratch, copy, 1);
    copy->steps[copy->step_count++] = bfft_copy_step();
    BFFT_TRY(bfft_field_split(b, lists, &copy->split));
    return deal->sticks->side == BFFT_INPUT ? bfft_chain_add(b, lists, copy, 1, hands)
                                            : bfft_chain_add(b, hands, copy, 1, lists);
}
