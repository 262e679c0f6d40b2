#include "contender.h"

#include "pool.h"
#include "support/numbers.h"

#include <string.h>

/* After one for each side. */
enum { SLOT_TABLE = 3, SLOT_SHARED, SLOTS_PER_BRICK };

enum { PAGE = 4096, SMALL_ARRAY = 1 << 20 };

static int slot_of(const contender *c, int brick, int use)
{
    return ((int)c->role * MAX_DEVICES + brick) * SLOTS_PER_BRICK + use;
}

int64_t array_place(const array *a, const problem *p, bfft_side side, int64_t offset, int part)
{
    if (problem_is_planar(p, side))
        return offset + part * a->imaginary_at / problem_real_bytes(p, side);
    return offset * problem_parts(p, side) + part;
}

static int64_t spanned_bytes(const problem *p, const array *a, bfft_side side)
{
    return brick_span(&a->brick, p->ndim) * problem_real_bytes(p, side) *
           (problem_is_planar(p, side) ? 1 : problem_parts(p, side));
}

static int64_t needed_bytes(const problem *p, const array *a, bfft_side side)
{
    const int64_t bytes = spanned_bytes(p, a, side);
    return bytes > a->capacity ? bytes : a->capacity;
}

static bool allocate_array(contender *c, bfft_side side, int brick)
{
    const problem *p = c->problem;
    array *a = &c->arrays[side][brick];
    const bfft_side other = p->in_place && side != BFFT_MULTIPLIER ? (bfft_side)!side : side;
    int64_t bytes = needed_bytes(p, a, side);
    if (needed_bytes(p, &c->arrays[other][brick], other) > bytes)
        bytes = needed_bytes(p, &c->arrays[other][brick], other);
    a->imaginary_at = problem_is_planar(p, side) && bytes ? (bytes / 256 + 1) * 256 : 0;
    a->bytes = a->imaginary_at + spanned_bytes(p, a, side);
    if (problem_is_planar(p, side) || problem_is_planar(p, other))
        bytes = 2 * bytes + 256;
    if (!pool_device(&a->device, a->brick.device))
        return false;

    const int use = side == BFFT_MULTIPLIER ? (int)side
                    : p->in_place           ? BFFT_INPUT
                    : c->shares[side]       ? SLOT_SHARED
                                            : (int)side;
    const int64_t shift = c->role == ROLE_BRICKFFT ? p->misalignment : 0;
    /* A load can stall on a store to the same place in another page, which shows in a small
     * transform. So every contender's small input starts a page, and its output the middle of one.
     */
    const bool placed = !a->device->driver && side != BFFT_MULTIPLIER && bytes < SMALL_ARRAY;
    if (!pool_get(&a->data, a->device, slot_of(c, c->first_slot + brick, use),
                  bytes + c->spare_bytes + shift + (placed ? PAGE : 0),
                  side == BFFT_MULTIPLIER ? POOL_TABLE : POOL_ANYTHING, p->precision))
        return false;
    const uintptr_t place = use == BFFT_OUTPUT ? PAGE / 2 : 0;
    a->data = (char *)a->data + (placed ? (place - (uintptr_t)a->data) % PAGE : 0) + shift;
    return !p->callbacks || side != BFFT_INPUT ||
           pool_get(&a->table, a->device,
                    slot_of(c, brick, c->shares[side] ? BFFT_MULTIPLIER : SLOT_TABLE),
                    brick_span(&a->brick, p->ndim) * real_bytes(p->precision), POOL_TABLE,
                    p->precision);
}

bool contender_allocate(contender *c)
{
    for (int side = BFFT_INPUT; side <= BFFT_MULTIPLIER; side++)
        for (int brick = 0; brick < c->count[side]; brick++)
            if (!allocate_array(c, (bfft_side)side, brick))
                return false;
    return true;
}

/* Below a megabyte, starting threads costs more than they save. */
static void copy_with_threads(char *to, const char *from, int64_t bytes, int threads)
{
    if (threads == 1 || bytes < 1 << 20) {
        memcpy(to, from, (size_t)bytes);
        return;
    }
#pragma omp parallel for num_threads(threads)
    for (int part = 0; part < threads; part++) {
        const int64_t begin = bytes * part / threads, end = bytes * (part + 1) / threads;
        memcpy(to + begin, from + begin, (size_t)(end - begin));
    }
}

bool contender_refill(contender *c)
{
    for (int brick = 0; brick < c->count[BFFT_INPUT]; brick++) {
        const array *a = &c->arrays[BFFT_INPUT][brick];
        void *source;
        const int64_t size = problem_real_bytes(c->problem, BFFT_INPUT);
        if (!pool_get(&source, a->device,
                      POOL_SLOT_RANDOM - (size != real_bytes(c->problem->precision)), a->bytes + 2,
                      size == 2 ? POOL_SHORTS : POOL_RANDOM, size == 8 ? BFFT_F64 : BFFT_F32))
            return false;
        if (!a->device->driver)
            copy_with_threads(a->data, source, a->bytes, c->threads);
        else if (!device_copy(a->device, a->data, source, a->bytes))
            return false;
    }
    return true;
}

void contender_clear(contender *c)
{
    for (int brick = 0; brick < c->count[BFFT_INPUT]; brick++)
        memset(c->arrays[BFFT_INPUT][brick].data, 0, (size_t)c->arrays[BFFT_INPUT][brick].bytes);
}

void contender_destroy(contender *c)
{
    if (c->destroy)
        c->destroy(c);
    c->destroy = NULL;
    c->state = NULL;
}
