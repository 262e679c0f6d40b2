#include "core/counters.h"

#include "core/state.h"

#include <stdio.h>
#include <stdlib.h>

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4, SITES = 1 << 16 };

typedef struct note {
    /* Notes with equal `access` are served together: the site, step, visit and group. */
    uint64_t access;
    uintptr_t address;
    unsigned bytes;
    sim_access_kind kind;
} note;

typedef struct tally {
    int64_t least; /* bytes asked for, or cycles with no conflict */
    int64_t spent;
} tally;

static note *notes;
static size_t note_count;
static size_t note_room;
static size_t step_start;
static uint16_t step;
static uint32_t visits[SITES];
static tally tallies[SIM_ACCESS_KINDS];
static sim_efficiency worst;

void sim_counters_note(sim_access_kind kind, unsigned site, int lane, uintptr_t address,
                       unsigned bytes)
{
    /* A cycle serves one word from each bank, so wide accesses go by half or quarter warps. */
    unsigned words = (bytes + BANK_BYTES - 1) / BANK_BYTES;
    uint64_t group = kind == SIM_SHARED ? (unsigned)lane * words / BANKS : 0;
    uint64_t access =
        (uint64_t)site << 48 | (uint64_t)step << 32 | (uint64_t)visits[site]++ << 8 | group;
    SIM_GROW(notes, note_count, note_room);
    notes[note_count++] = (note){access, address, bytes, kind};
}

void sim_counters_next_step(void)
{
    for (; step_start < note_count; step_start++)
        visits[notes[step_start].access >> 48] = 0;
    step++;
}

void sim_counters_end_thread(void)
{
    sim_counters_next_step();
    step = 0;
}

static int compare_notes(const void *left, const void *right)
{
    const note *a = left;
    const note *b = right;
    if (a->access != b->access)
        return a->access < b->access ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

/* Both take one access, in order of address. Threads that share an address are served at once. */
static void count_sectors(tally *total, const note *first, const note *end)
{
    uintptr_t next_byte = 0;
    uintptr_t next_sector = 0;
    for (const note *item = first; item < end; item++) {
        uintptr_t past = item->address + item->bytes;
        uintptr_t sector = item->address / SECTOR_BYTES;
        uintptr_t past_sector = (past + SECTOR_BYTES - 1) / SECTOR_BYTES;
        total->least += (int64_t)(past - (item->address > next_byte ? item->address : next_byte));
        total->spent +=
            SECTOR_BYTES * (int64_t)(past_sector - (sector > next_sector ? sector : next_sector));
        next_byte = past;
        next_sector = past_sector;
    }
}

static void count_banks(tally *total, const note *first, const note *end)
{
    int load[BANKS] = {0};
    int cycles = 0;
    uintptr_t word = 0;
    for (const note *item = first; item < end; item++) {
        if (word < item->address / BANK_BYTES)
            word = item->address / BANK_BYTES;
        for (; word * BANK_BYTES < item->address + item->bytes; word++) {
            if (++load[word % BANKS] > cycles)
                cycles++;
        }
    }
    total->least++;
    total->spent += cycles;
}

void sim_counters_end_warp(void)
{
    if (note_count == 0)
        return;
    qsort(notes, note_count, sizeof *notes, compare_notes);
    for (const note *first = notes, *end = notes; first < notes + note_count; first = end) {
        while (end < notes + note_count && end->access == first->access)
            end++;
        (first->kind == SIM_SHARED ? count_banks : count_sectors)(&tallies[first->kind], first,
                                                                  end);
    }
    note_count = step_start = 0;
}

static double take_share(sim_access_kind kind)
{
    tally total = tallies[kind];
    tallies[kind] = (tally){0};
    return total.spent > 0 ? (double)total.least / (double)total.spent : 1;
}

void sim_counters_end_launch(const char *name, unsigned blocks, unsigned threads)
{
    double loads = take_share(SIM_LOAD);
    double stores = take_share(SIM_STORE);
    double conflicts = 1 / take_share(SIM_SHARED);
    if (sim_setting.print_counts)
        fprintf(stderr,
                "GPU simulator: %s, %u blocks of %u: sector use %.3f loading, %.3f storing; "
                "bank conflicts %.3f\n",
                name, blocks, threads, loads, stores, conflicts);
    worst.launches++;
    if (loads < worst.load_sector_use)
        worst.load_sector_use = loads;
    if (stores < worst.store_sector_use)
        worst.store_sector_use = stores;
    if (conflicts > worst.bank_conflicts)
        worst.bank_conflicts = conflicts;
}

void sim_measure_start(int blocks)
{
    worst = (sim_efficiency){0, 1, 1, 1};
    sim_setting.measuring = true;
    sim_setting.sampled_blocks = blocks;
}

sim_efficiency sim_measure_stop(void)
{
    sim_setting.measuring = false;
    sim_setting.sampled_blocks = 0;
    return worst;
}
