/* Chooses how a tile is padded in shared memory between two rounds. No one formula suits all
 * radices, so this file replays a sample of both rounds' accesses on each candidate layout, and
 * counts the bank conflicts. */
#include "base/arithmetic.h"
#include "base/assertions.h"
#include "kernels/gpu/indices.h"

#include <math.h>

/* All banks together serve this many bytes in one cycle. */
#define ROW_BYTES 128
/* The pattern of accesses repeats, so the first items are a fair sample. Only an item's first value
 * is sampled, since its others just shift the pattern. */
#define SAMPLE_ITEMS 256

/* A bfft_spot in fewer bytes, since the samples lie on a stack that may be small. */
typedef struct sample {
    int32_t position;
    int16_t line; /* -1 where a thread reads nothing */
    uint16_t entry;
} sample;

typedef struct access {
    int count;
    sample spots[SAMPLE_ITEMS];
    double weight; /* how many such accesses the round makes */
} access;

typedef enum access_kind { WRITE, READ, MIRRORED_READ, MEETING } access_kind;

typedef struct search {
    int at_once; /* the threads that one cycle serves, unless their elements share banks */
    int access_count;
    access accesses[MEETING + 1];
    bfft_shared_layout best;
} search;

static bfft_spot find_spot(const bfft_schedule *schedule, const bfft_round *round, access_kind kind,
                           int item)
{
    bfft_spot spot = bfft_round_item(round, item);
    if (kind == MEETING)
        return spot;
    spot.position = bfft_round_position(round, kind == WRITE, spot.position, 0);
    if (kind == WRITE)
        return bfft_spot_of_result(schedule, round, spot);
    if (!bfft_spot_find_source(schedule, round, kind == MIRRORED_READ, &spot))
        return (bfft_spot){.line = -1};
    return spot;
}

static void sample_access(search *s, const bfft_schedule *schedule, const bfft_round *round,
                          access_kind kind)
{
    int items = round->lines * round->items;
    access *a = &s->accesses[s->access_count++];
    a->count = (int)bfft_min(SAMPLE_ITEMS, items);
    a->weight = (double)round->width * items / a->count;
    for (int t = 0; t < a->count; t++) {
        bfft_spot spot = find_spot(schedule, round, kind, t);
        BFFT_ASSERT(spot.line <= INT16_MAX && spot.entry >= 0 && spot.entry <= UINT16_MAX);
        a->spots[t] = (sample){spot.position, (int16_t)spot.line, (uint16_t)spot.entry};
    }
}

/* Keeps the layout if it takes fewer cycles than the best so far. In a tie it wins if it is
 * smaller, and has no gaps between groups of lines. */
static void try_layout(search *s, bfft_shared_layout layout)
{
    bool wins_a_tie = layout.elements < s->best.elements && !layout.line_period;
    double extra = 0, best_extra = s->best.cycles - s->best.least_cycles;
    if (best_extra == 0 && !wins_a_tie)
        return;
    for (const access *a = s->accesses; a && a < s->accesses + s->access_count; a++) {
        for (int first = 0; first < a->count; first += s->at_once) {
            int uses[ROW_BYTES / 4] = {0}, most = 1;
            for (int t = first; t < first + s->at_once && t < a->count; t++) {
                bfft_spot spot = {a->spots[t].line, a->spots[t].position, a->spots[t].entry};
                int bank = bfft_layout_element(&layout, spot) & (s->at_once - 1);
                if (spot.line >= 0)
                    most = (int)bfft_max(most, ++uses[bank]);
            }
            layout.least_cycles += a->weight;
            layout.cycles += a->weight * most;
            extra = layout.cycles - layout.least_cycles;
            if (extra > best_extra + 0.5)
                return;
        }
    }
    if (extra < best_extra - 0.5 || wins_a_tie)
        s->best = layout;
}

static bfft_shared_layout make_layout(int lines, int count, int period, int pad, int spare,
                                      bool interleaved)
{
    int padded = count + (count - 1) / period * pad;
    bfft_shared_layout layout = {.period = period, .pad = pad};
    layout.line_pitch = interleaved ? 1 : padded + spare;
    layout.pitch = interleaved ? lines + spare : 1;
    layout.elements = interleaved ? padded * layout.pitch : lines * layout.line_pitch;
    return layout;
}

/* Slots of one unit lie side by side, or those of one position. Both pitches may have room to
 * spare. */
static void try_meeting_layouts(search *s, const bfft_schedule *schedule, int64_t max_elements)
{
    const bfft_tile_problem *problem = &schedule->problem;
    int units = schedule->shape.units, slots = problem->meeting.slots;
    int width = problem->meeting.parts * problem->meeting.entries, dense = units * slots * width;
    /* A callback probably reads each entry that comes in, and writes each that goes out. */
    bfft_round round = bfft_meeting_round(schedule);
    round.width =
        problem->meeting.alone ? 2 * width : problem->legs[0].breadth + problem->legs[1].breadth;
    sample_access(s, schedule, &round, MEETING);
    int64_t room = bfft_min(max_elements, dense + dense / 2 + 16 * s->at_once);
    for (int i = 0; i < 2 * 4 * s->at_once; i++) {
        bool interleaved = i % 2;
        int inner = width + i / 2 / s->at_once;
        int outer = inner * (interleaved ? units : slots) + i / 2 % s->at_once;
        bfft_shared_layout layout = {.period = 1,
                                     .line_pitch = interleaved ? inner : outer,
                                     .pitch = interleaved ? outer : inner,
                                     .elements = outer * (interleaved ? slots : units)};
        if (i == 0 || layout.elements <= room)
            try_layout(s, layout);
    }
}

static void try_line_layouts(search *s, const bfft_round *writer, const bfft_round *reader,
                             int64_t max_elements)
{
    int at_once = s->at_once, lines = writer->lines;
    int count = writer->out_count, period = writer->out_span * writer->width;
    int pads = writer->butterfly && !reader->mirrors && period < count ? at_once : 1;
    bfft_shared_layout dense = make_layout(lines, count, period, 0, 0, false);
    int64_t room = bfft_min(max_elements, dense.elements + dense.elements / 4 + 16 * at_once);
    try_layout(s, dense);
    for (int i = 1; i < 2 * pads * at_once; i++) {
        bfft_shared_layout layout =
            make_layout(lines, count, period, i / 2 / at_once, i / 2 % at_once, i % 2);
        if (layout.elements <= room)
            try_layout(s, layout);
    }
    /* A gap after every few lines serves both threads that walk the tile in order, and threads that
     * take a line each. */
    for (int line_period = 2; line_period < lines && line_period <= at_once; line_period *= 2) {
        bfft_shared_layout layout = dense;
        layout.line_period = line_period;
        layout.elements += lines / line_period;
        if (layout.elements <= room)
            try_layout(s, layout);
    }
}

bfft_shared_layout bfft_shared_layout_choose(const bfft_schedule *schedule,
                                             const bfft_round *writer, const bfft_round *reader,
                                             int64_t max_bytes)
{
    int element_bytes = bfft_handover_element_bytes(schedule, writer);
    search s = {.at_once = (int)bfft_max(1, ROW_BYTES / element_bytes),
                .best = {.cycles = INFINITY}};
    sample_access(&s, schedule, writer, WRITE);
    sample_access(&s, schedule, reader, READ);
    if (reader->mirrors)
        sample_access(&s, schedule, reader, MIRRORED_READ);
    if (writer->meets)
        try_meeting_layouts(&s, schedule, max_bytes / element_bytes);
    else
        try_line_layouts(&s, writer, reader, max_bytes / element_bytes);
    return s.best;
}
