#include "sphere.h"

#include "support/failure.h"
#include "team.h"

#include <stdlib.h>
#include <string.h>

bool sphere_holds(const problem *p, const int64_t *mode)
{
    int64_t square = 0;
    for (int axis = 0; axis < p->ndim; axis++)
        square += problem_transforms(p, axis) ? mode[axis] * mode[axis] : 0;
    return 4 * square <= p->solver.sphere * p->solver.sphere;
}

/* Of a conjugate pair, the mode that is listed has its first index that is not 0 positive, reading
 * from the halved axis and then from the last axis down. */
static bool is_listed(const problem *p, const int64_t *mode)
{
    const int halved = problem_halved_axis(p);
    int64_t leading = halved < 0 ? 1 : mode[halved];
    for (int axis = p->ndim - 1; axis >= 0 && leading == 0; axis--)
        leading = mode[axis];
    return leading >= 0 && sphere_holds(p, mode);
}

static int least_loaded(const int64_t *loads, int count)
{
    int least = 0;
    for (int i = 1; i < count; i++)
        least = loads[i] < loads[least] ? i : least;
    return least;
}

/* Returns the number of modes that go to one part, and writes them unless `indices` is NULL. */
static int64_t deal(int64_t *indices, const problem *p, int part, int parts)
{
    const int64_t radius = p->solver.sphere / 2;
    int axes[BFFT_MAX_DIMS] = {0}, width = 0;
    bfft_brick sticks = {0};
    for (int axis = 0; axis < p->ndim; axis++) {
        const bool across = problem_transforms(p, axis) && width > 0;
        sticks.lower[axis] = across ? -radius : 0;
        sticks.upper[axis] = across ? radius + 1 : 1;
        if (problem_transforms(p, axis))
            axes[width++] = axis;
    }
    int64_t *loads = allocate((size_t)parts, sizeof *loads), mode[BFFT_MAX_DIMS];
    memcpy(mode, sticks.lower, sizeof mode);
    do {
        const int owner = least_loaded(loads, parts);
        for (mode[axes[0]] = -radius; mode[axes[0]] <= radius; mode[axes[0]]++) {
            if (!is_listed(p, mode))
                continue;
            for (int i = 0; indices && owner == part && i < width; i++)
                *indices++ = mode[axes[i]];
            loads[owner]++;
        }
        mode[axes[0]] = 0;
    } while (brick_next(&sticks, p->ndim, mode));
    const int64_t count = loads[part];
    free(loads);
    return count;
}

bfft_list sphere_list(const problem *p, int list, int lists)
{
    const int part = team_rank() * lists + list, parts = team_size() * lists;
    bfft_list made = {.count = deal(NULL, p, part, parts)};
    for (int axis = 0; axis < p->ndim; axis++)
        made.width += problem_transforms(p, axis);
    int64_t *indices = allocate((size_t)(made.count * made.width + 1), sizeof *indices);
    deal(indices, p, part, parts);
    made.indices = indices;
    return made;
}

void sphere_free(const bfft_list *list)
{
    free((void *)list->indices);
}

void sphere_mode(int64_t *mode, const problem *p, const bfft_list *list, const int64_t *index)
{
    int64_t position = 0;
    for (int axis = 0; axis < p->ndim; axis++)
        position += problem_transforms(p, axis) ? index[axis] : 0;
    const int64_t *listed = list->indices + position * list->width;
    for (int axis = 0; axis < p->ndim; axis++)
        mode[axis] = problem_transforms(p, axis) ? *listed++ : index[axis];
}
