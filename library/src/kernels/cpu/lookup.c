/* Loads and stores through a view that has a lookup. Where all lines of a tile share their entries,
 * a round or a move accesses the rows itself. Otherwise the elements go through the staging array,
 * in runs of those that lie side by side. */
#include "kernels/cpu/region.h"

#include "base/arithmetic.h"

#include <string.h>

/* The lines that come next mostly lie next in the list, in whichever order it is. */
#define LIST_BYTES_AHEAD (16 * BFFT_CACHE_LINE)

static const int32_t *first_entry(const bfft_cpu_transfer *transfer, const int64_t *at)
{
    const bfft_cpu_side *side = &transfer->port->side;
    const bfft_lookup *lookup = &side->view->lookup;
    const int32_t *table = transfer->memory->buffers[lookup->buffer];
    return table + lookup->origin + bfft_cpu_dot(lookup->weight, at, side->ndim);
}

static bool holds(const bfft_segment *segment, int64_t position)
{
    return position >= segment->begin && position < segment->end;
}

/* NULL if the position is in none. */
static const bfft_segment *search_segments(const bfft_view *view, int64_t position)
{
    int low = 0, high = view->segment_count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (position < view->segments[middle].end)
            high = middle;
        else
            low = middle + 1;
    }
    return holds(&view->segments[low], position) ? &view->segments[low] : NULL;
}

/* Finds elements in the buffers. Those that follow one another are mostly in the same segment. */
typedef struct finder {
    const bfft_cpu_transfer *transfer;
    const int64_t *at; /* of a line */
    const bfft_segment *segment;
    int64_t begin, end;
    int64_t offset, step; /* in bytes: of position 0 on the line, and from one to the next */
    char *buffer;
} finder;

static bool enter_segment(finder *f, int64_t position)
{
    const bfft_cpu_side *side = &f->transfer->port->side;
    const bfft_segment *segment = search_segments(side->view, position);
    if (!segment)
        return false;
    int64_t bytes = bfft_segment_bytes(segment, side->precision, side->view->real);
    f->segment = segment;
    f->begin = segment->begin;
    f->end = segment->end;
    f->step = segment->stride[side->line_dim] * bytes;
    f->offset = (segment->offset + bfft_cpu_dot(segment->stride, f->at, side->ndim)) * bytes -
                segment->begin * f->step;
    f->buffer = f->transfer->memory->buffers[segment->buffer];
    return true;
}

/* Returns whether the view has the element. If so, the finder is in its segment. */
static inline bool find(finder *f, int32_t entry)
{
    int64_t position = entry / 2;
    return entry >= 0 &&
           ((position >= f->begin && position < f->end) || enter_segment(f, position));
}

static inline char *address_of(const finder *f, int32_t entry)
{
    return f->buffer + (f->offset + (uint32_t)entry / 2 * f->step);
}

/* Returns the first element from k on that is present, or `count`. Absent ones come in long runs.
 */
static inline int64_t skip_absent(const int32_t *entries, int64_t weight, int64_t k, int64_t count)
{
    if (k >= count || entries[k * weight] >= 0)
        return k;
    while (weight == 1 && k + 4 <= count &&
           (entries[k] & entries[k + 1] & entries[k + 2] & entries[k + 3]) < 0)
        k += 4;
    while (k < count && entries[k * weight] < 0)
        k++;
    return k;
}

/* Fills the table of offsets from the void row. Returns false if some row must be doubled. */
static bool list_rows(const bfft_cpu_transfer *transfer, const int64_t *at, ptrdiff_t *offsets)
{
    const bfft_cpu_port *port = transfer->port;
    const int32_t *entries = first_entry(transfer, at);
    int64_t weight = port->side.view->lookup.weight[port->side.line_dim];
    uintptr_t void_row = (uintptr_t)(transfer->scratch + port->void_at);
    int64_t count = port->count;
    finder f = {.transfer = transfer, .at = at};
    memset(offsets, 0, (size_t)count * sizeof *offsets);
    for (int64_t p = 0; (p = skip_absent(entries, weight, p, count)) < count; p++) {
        int32_t entry = entries[p * weight];
        if (!find(&f, entry))
            continue;
        if (entry % 2 && !port->side.store)
            return false;
        offsets[port->row_order[p]] = (ptrdiff_t)((uintptr_t)address_of(&f, entry) - void_row);
    }
    return true;
}

bool bfft_cpu_look_up_rows(bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                           bfft_cpu_rows *rows)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_cpu_port *port = transfer->port;
    transfer->has_looked_up_rows = false;
    if (!port->row_order || !port->rows || !port->plain_lookup || transfer->callback || tile->loose)
        return false;
    /* The void row moves along with the others, so a table serves as many lines as that is long. */
    ptrdiff_t *offsets = (ptrdiff_t *)(transfer->scratch + port->offsets_at);
    int64_t line = tile->at[0][sweep->lane_dim];
    if (!transfer->offsets_valid || line + tile->lines > transfer->listed_line + port->void_lines) {
        transfer->offsets_valid = list_rows(transfer, tile->at[0], offsets);
        transfer->listed_line = line;
    }
    *rows = (bfft_cpu_rows){transfer->scratch + port->void_at +
                                (line - transfer->listed_line) * port->side.element_bytes,
                            offsets, 2 * sweep->kernels->vector_bytes};
    transfer->has_looked_up_rows = transfer->offsets_valid;
    return transfer->offsets_valid;
}

/* How many entries from the first on are side by side in the finder's segment. */
static int64_t count_run(const finder *f, const int32_t *entries, int64_t weight, int64_t count)
{
    int64_t length = 1, most = bfft_min(count, f->end - entries[0] / 2);
    while (length < most && entries[length * weight] == entries[0] + 2 * length)
        length++;
    return length;
}

bool bfft_cpu_move_listed_rows(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                               bfft_cpu_blocks blocks)
{
    const bfft_cpu_port *port = transfer->port;
    if (!port->rows || !port->plain_lookup || transfer->callback || tile->loose)
        return false;
    const int32_t *entries = first_entry(transfer, tile->at[0]);
    int64_t weight = port->side.view->lookup.weight[port->side.line_dim];
    finder f = {.transfer = transfer, .at = tile->at[0]};
    for (int64_t p = 0, end = 1; p < port->count; p = end++) {
        int32_t entry = entries[p * weight];
        if (!find(&f, entry)) {
            while (end < port->count && entries[end * weight] < 0)
                end++;
            if (!port->side.store)
                bfft_cpu_clear_positions(transfer, blocks, p, end);
            continue;
        }
        if (entry % 2 && !port->side.store)
            return false;
        end = p + count_run(&f, entries + p * weight, weight, port->count - p);
        bfft_cpu_region run = {.begin = p,
                               .end = end,
                               .origin = address_of(&f, entry),
                               .step = f.segment->stride[port->side.line_dim],
                               .line_step = 1,
                               .real = port->side.view->real,
                               .element_bytes = port->side.element_bytes};
        bfft_cpu_move_region(transfer, tile, &run, blocks, port->slots, port->side.store);
    }
    return true;
}

static void scale_values(const bfft_cpu_side *side, const bfft_segment *segment, double factor,
                         char *values, int64_t count)
{
    const double scales[] = {factor * segment->re_scale, factor * segment->im_scale};
    int64_t parts = side->view->real ? 1 : 2;
    for (int64_t part = 0; part < parts; part++) {
        double scale = scales[part];
        bool clears = part == 1 && scale == 0;
        for (int64_t k = part; k < count * parts && scale != 1; k += parts) {
            if (side->precision == BFFT_F64)
                ((double *)values)[k] = clears ? 0 : ((double *)values)[k] * scale;
            else
                ((float *)values)[k] = clears ? 0 : ((float *)values)[k] * (float)scale;
        }
    }
}

/* Moves a run whose first element has that entry. */
static void exchange_run(const finder *f, int32_t entry, int along, int64_t length, char *values)
{
    const bfft_cpu_transfer *transfer = f->transfer;
    const bfft_cpu_side *side = &transfer->port->side;
    const bfft_segment *segment = f->segment;
    if (side->store)
        scale_values(side, segment, 1, values, length);
    if (!transfer->callback && bfft_segment_is_native(segment) && segment->stride[along] == 1) {
        char *stored = address_of(f, entry);
        memcpy(side->store ? stored : values, side->store ? values : stored,
               (size_t)(length * side->element_bytes));
    } else {
        bfft_cpu_coordinates at;
        memcpy(at, f->at, sizeof at);
        at[side->line_dim] = entry / 2 - segment->begin;
        (transfer->callback ? bfft_cpu_call_back : bfft_cpu_convert_runs)(
            side, transfer->memory, segment, at,
            (bfft_cpu_runs){along, along, length, 1, 0, transfer->prefetch}, values);
    }
    if (!side->store)
        scale_values(side, segment, 1 + entry % 2, values, length);
}

/* Entries are `weight` apart in the table, and their values are dense. */
static void exchange_in_runs(finder *f, const int32_t *entries, int64_t weight, int64_t count,
                             char *values)
{
    const bfft_cpu_side *side = &f->transfer->port->side;
    for (int64_t k = 0, length = 1; k < count; k += length) {
        int32_t entry = entries[k * weight];
        length = 1;
        if (!find(f, entry))
            continue;
        length = count_run(f, entries + k * weight, weight, count - k);
        exchange_run(f, entry, side->line_dim, length, values + k * side->element_bytes);
    }
}

/* The same for elements that need only be copied. Their order in the list then does not matter. */
static inline __attribute__((always_inline)) void copy_elements(finder *f, const int32_t *entries,
                                                                int64_t weight, int64_t count,
                                                                char *values, size_t bytes,
                                                                bool store)
{
    for (int64_t k = 0; (k = skip_absent(entries, weight, k, count)) < count;) {
        int32_t entry = entries[k * weight];
        if (!find(f, entry)) {
            k++;
            continue;
        }
        if (entry % 2) {
            exchange_run(f, entry, f->transfer->port->side.line_dim, 1,
                         values + (size_t)k++ * bytes);
            continue;
        }
        char *first = address_of(f, (int32_t)(2 * f->begin));
        uint32_t least = 2 * (uint32_t)f->begin, length = (uint32_t)(f->end - f->begin);
        for (int64_t step = f->step; k < count; k++) {
            /* Rotating halves it, and puts it out of range if it is negative or odd. */
            uint32_t twice = (uint32_t)entries[k * weight] - least,
                     inside = twice >> 1 | twice << 31;
            if (inside >= length)
                break;
            char *stored = first + inside * step, *value = values + (size_t)k * bytes;
            __builtin_prefetch(stored + LIST_BYTES_AHEAD);
            memcpy(store ? stored : value, store ? value : stored, bytes);
        }
    }
}

static void exchange_elements(finder *f, const int32_t *entries, int64_t weight, int64_t count,
                              char *values)
{
    const bfft_cpu_transfer *transfer = f->transfer;
    const bfft_cpu_side *side = &transfer->port->side;
    if (!transfer->port->plain_lookup || transfer->callback || side->view->real)
        exchange_in_runs(f, entries, weight, count, values);
    else if (side->precision == BFFT_F64 && side->store)
        copy_elements(f, entries, weight, count, values, 2 * sizeof(double), true);
    else if (side->precision == BFFT_F64)
        copy_elements(f, entries, weight, count, values, 2 * sizeof(double), false);
    else if (side->store)
        copy_elements(f, entries, weight, count, values, 2 * sizeof(float), true);
    else
        copy_elements(f, entries, weight, count, values, 2 * sizeof(float), false);
}

static void exchange_rows(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          const bfft_cpu_region *staged)
{
    const bfft_cpu_port *port = transfer->port;
    const int64_t *weights = port->side.view->lookup.weight;
    int lane_dim = transfer->sweep->lane_dim;
    int64_t bytes = staged->element_bytes;
    const int32_t *entries = first_entry(transfer, tile->at[0]);
    finder f = {.transfer = transfer, .at = tile->at[0]};
    for (int64_t p = 0; p < port->count; p++, entries += weights[port->side.line_dim]) {
        char *row = staged->origin + p * staged->step * bytes;
        bool whole = weights[lane_dim] == 0 && find(&f, *entries);
        if (whole)
            exchange_run(&f, *entries, lane_dim, tile->lines, row);
        else if (!port->side.store)
            memset(row, 0, (size_t)(tile->lines * bytes));
        /* Only lines of one point are staged as rows although their entries differ. */
        if (weights[lane_dim] != 0)
            exchange_elements(&f, entries, weights[lane_dim], tile->lines, row);
    }
}

void bfft_cpu_exchange_listed(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                              bfft_cpu_staging layout, const bfft_cpu_region *staged)
{
    if (layout == BFFT_STAGED_ROWS) {
        exchange_rows(transfer, tile, staged);
        return;
    }
    const bfft_cpu_port *port = transfer->port;
    int64_t pitch = staged->line_step * staged->element_bytes;
    if (!port->side.store)
        memset(staged->origin, 0, (size_t)(tile->lines * pitch));
    const int64_t *weights = port->side.view->lookup.weight;
    int lane_dim = transfer->sweep->lane_dim;
    bfft_cpu_coordinates at;
    memcpy(at, tile->at[0], sizeof at);
    finder f = {.transfer = transfer, .at = at};
    const int32_t *entries = first_entry(transfer, at);
    for (int64_t k = 0; k < tile->lines; k++, at[lane_dim]++) {
        /* Lines that have entries of their own share their segments' offsets, and so a finder. */
        if (tile->loose || weights[lane_dim] == 0)
            f = (finder){.transfer = transfer, .at = tile->loose ? tile->at[k] : at};
        exchange_elements(
            &f, tile->loose ? first_entry(transfer, f.at) : entries + k * weights[lane_dim],
            weights[port->side.line_dim], port->count, staged->origin + k * pitch);
    }
}

const char **bfft_cpu_list_looked_up_rows(const bfft_cpu_transfer *transfer,
                                          const bfft_cpu_tile *tile, const char **list)
{
    const bfft_cpu_port *port = transfer->port;
    const int32_t *entries = first_entry(transfer, tile->at[0]);
    int64_t weight = port->side.view->lookup.weight[port->side.line_dim];
    finder f = {.transfer = transfer, .at = tile->at[0]};
    for (int64_t p = 0; (p = skip_absent(entries, weight, p, port->count)) < port->count; p++) {
        if (!find(&f, entries[p * weight]))
            continue;
        const char *row = address_of(&f, entries[p * weight]) + BFFT_CACHE_LINE - 1;
        for (int64_t k = 0; k < tile->lines * port->stored_bytes; k += BFFT_PREFETCH_BYTES)
            *list++ = row + k;
    }
    return list;
}
