/* Finds where a round reads its inputs, through a mirror or a mix, and through the turn of a plane
 * or a meeting. */
#include "kernels/gpu/indices.h"

#include "kernels/trig.h"

bfft_window_gap bfft_plane_gap(const bfft_schedule *s, int leg)
{
    const bfft_line *line = &s->problem.legs[leg].line;
    int positions = (int)(leg ? bfft_line_input_count(line) : bfft_line_output_count(line));
    int kept = s->problem.legs[!leg].breadth;
    return (bfft_window_gap){kept - (int)s->problem.legs[leg].window.tail, positions - kept};
}

static bool turn(const bfft_schedule *s, bfft_spot *spot)
{
    bfft_window_gap results = bfft_plane_gap(s, 0), inputs = bfft_plane_gap(s, 1);
    int unit = bfft_line_unit(s, 1, spot->line), across = bfft_line_in_unit(s, 1, spot->line);
    int p = spot->position, line = p < inputs.head ? p : p - inputs.gap;
    const bfft_leg *first = s->problem.legs;
    *spot = (bfft_spot){first->deep ? line * s->shape.units + unit : unit * first->breadth + line,
                        across < results.head ? across : across + results.gap, 0};
    return p < inputs.head || line >= inputs.head;
}

static int mirror(const bfft_leg *leg, const bfft_round *reader, int p, int term)
{
    if (leg->mixes)
        return (int)(reader->butterfly ? bfft_trig_before : bfft_trig_after)(&leg->line, false, p)
            .from[term];
    int position = term ? leg->length - p : p;
    return leg->line.kind == BFFT_LINE_R2C ? position % leg->length : position;
}

static bfft_spot in_meeting(const bfft_schedule *s, int leg, bfft_spot spot)
{
    if (s->problem.meeting.alone)
        return (bfft_spot){spot.line, 0, spot.position};
    return (bfft_spot){bfft_line_unit(s, leg, spot.line), spot.position,
                       bfft_line_in_unit(s, leg, spot.line)};
}

bfft_spot bfft_spot_of_result(const bfft_schedule *s, const bfft_round *writer, bfft_spot spot)
{
    return writer->meets ? in_meeting(s, writer->leg, spot) : spot;
}

bool bfft_spot_find_source(const bfft_schedule *s, const bfft_round *reader, int term,
                           bfft_spot *spot)
{
    const bfft_leg *leg = bfft_mirrored_leg(s, reader);
    bool mirrors_first = reader->mirrors && leg == &s->problem.legs[reader->leg];
    if (mirrors_first)
        spot->position = mirror(leg, reader, spot->position, term);
    if (reader->turns && !turn(s, spot))
        return false;
    if (reader->mirrors && !mirrors_first)
        spot->position = mirror(leg, reader, spot->position, term);
    if (reader[-1].meets)
        *spot = in_meeting(s, reader->leg, *spot);
    return true;
}
