/* Writes the middle of a meeting. The tile passes through shared memory there anyway, so it is laid
 * out with the entries of each position side by side, and the callback works on them in place. A
 * line of thousands of entries then needs no more registers than a vector of three. */
#include "kernels/gpu/meeting.h"

#include "kernels/gpu/loops.h"

/* Declares `at`, which points at position p of a leg's line l. */
static void write_entry_address(bfft_writer *w, const bfft_schedule *s, int leg)
{
    bfft_loop_write_unit(&w->functions, s, leg);
    BFFT_FUNCTIONS(w, "    bfft_entry *const at = bfft_slot(tile, u, %s;\n",
                   s->problem.meeting.alone ? "0) + p" : "p) + across");
}

void bfft_meeting_write_functions(bfft_writer *w, const bfft_schedule *s, int k)
{
    const bfft_meeting *meeting = &s->problem.meeting;
    const bfft_shared_layout *layout = &s->rounds[k].layout;
    bool real = s->problem.real_middle;
    BFFT_FUNCTIONS(w,
                   "typedef %s bfft_entry;\n"
                   "BFFT_INLINE bfft_entry *bfft_slot(bfft_element *tile, int u, int p)\n"
                   "{\n"
                   "    return (bfft_entry *)tile + u * %d + p * %d;\n"
                   "}\n"
                   "BFFT_INLINE void bfft_bring(bfft_element *tile, int l, int p, bfft_complex v)\n"
                   "{\n",
                   real ? "bfft_real" : "bfft_complex", layout->line_pitch, layout->pitch);
    write_entry_address(w, s, 0);
    BFFT_FUNCTIONS(w, "    BFFT_SHARED(at) = %s;\n", real ? "v.re" : "v");
    if (meeting->parts == 2)
        BFFT_FUNCTIONS(w, "    BFFT_SHARED(at + %d) = v.im;\n", meeting->entries);
    BFFT_FUNCTIONS(w, "}\n"
                      "BFFT_INLINE bfft_complex bfft_met(bfft_element *tile, int l, int p)\n"
                      "{\n");
    write_entry_address(w, s, 1);
    if (meeting->parts == 2)
        BFFT_FUNCTIONS(w, "    return bfft_make(BFFT_SHARED(at), BFFT_SHARED(at + %d));\n",
                       meeting->entries);
    else
        BFFT_FUNCTIONS(w, "    return %s;\n",
                       real ? "bfft_make(BFFT_SHARED(at), 0)" : "BFFT_SHARED(at)");
    BFFT_FUNCTIONS(w, "}\n");
}

/* The loops stay loops, so that the callback is compiled only once. */
void bfft_meeting_write_calls(bfft_writer *w, const bfft_schedule *s)
{
    const bfft_meeting *meeting = &s->problem.meeting;
    bfft_round round = bfft_meeting_round(s);
    int inner = round.lines_first ? round.lines : round.items;
    BFFT_BODY(w,
              "    BFFT_ROLLED for (int n = 0; n < %d; n++) {\n"
              "        BFFT_IN_STEP();\n"
              "        const unsigned slot = thread + n / %d * %d, part = n %% %d;\n"
              "        if (slot >= %d)\n"
              "            continue;\n"
              "        const int %c = slot %% %d, %c = slot / %d;\n"
              "        bfft_entry *const entries = bfft_slot(tile, u, p) + part * %d;\n",
              round.iterations * meeting->parts, meeting->parts, s->shape.threads, meeting->parts,
              round.lines * round.items, round.lines_first ? 'u' : 'p', inner,
              round.lines_first ? 'p' : 'u', inner, meeting->entries);
    if (bfft_meeting_missing_entries(&s->problem))
        BFFT_BODY(w,
                  "        const bfft_entry zero = {0};\n"
                  "        for (int e = %d; e < %d; e++)\n"
                  "            BFFT_SHARED(entries + e) = zero;\n",
                  s->problem.legs[0].breadth, meeting->entries);
    BFFT_BODY(w,
              "        bfft_coordinates c = {0};\n"
              "        if (!bfft_locate(a, block * %d + u, &c))\n"
              "            continue;\n"
              "        bfft_enter2(a, &c);\n"
              "        bfft_meet(a, &c, p * %d + (int)part, entries);\n"
              "    }\n",
              s->shape.units, meeting->parts);
}
