/* Chooses how many parts a box gets along each dimension. The number of parts has few divisors, so
 * this file tries every way to write it as a product, and keeps the cheapest grid. */
#include "geometry/grid.h"

#include "base/arithmetic.h"
#include "base/assertions.h"

#include <math.h>

typedef struct search {
    const bfft_box *box;
    bfft_grid_goal goal;
    bfft_grid grid, best;
    double best_cost;
} search;

static double surface_cost(const search *s)
{
    double used = 1, surface = 0;
    for (int d = 0; d < BFFT_BOX_DIMS; d++) {
        int64_t extent = bfft_box_extent(s->box, d);
        int64_t parts = bfft_min(s->grid.parts[d], extent);
        used *= (double)parts;
        surface += (double)(parts - 1) / (double)extent;
    }
    /* The surface stays below the number of dimensions, so one more used part outweighs it. */
    return surface - used * BFFT_BOX_DIMS;
}

static double balance_cost(const search *s)
{
    double largest = 1, penalty = 1;
    int rank = 0;
    for (int d = 0; d < BFFT_BOX_DIMS; d++) {
        int64_t extent = bfft_box_extent(s->box, d);
        largest *= (double)bfft_ceil_div(extent, s->grid.parts[d]);
        /* Each cut dimension multiplies the messages, and a late one shortens the rows. */
        if (s->grid.parts[d] > 1)
            penalty += 0.15 + 0.05 * rank;
        rank += extent > 1;
    }
    return largest * penalty;
}

static void try_grids(search *s, bfft_dims open, int count)
{
    if (count == 1) {
        double cost = s->goal == BFFT_GRID_BALANCE ? balance_cost(s) : surface_cost(s);
        if (cost + 1e-15 * fabs(cost) < s->best_cost) {
            s->best = s->grid;
            s->best_cost = cost;
        }
        return;
    }
    int dim = __builtin_ctz(open);
    open &= ~bfft_dim(dim);
    /* The most parts are tried first, so that a tie goes to the grid that cuts early dimensions. */
    for (int rest = 1; rest <= (open ? count : 1); rest++) {
        if (count % rest == 0) {
            s->grid.parts[dim] = count / rest;
            try_grids(s, open, rest);
        }
    }
    s->grid.parts[dim] = 1;
}

bfft_grid bfft_grid_choose(const bfft_box *box, bfft_dims allowed, int count, bfft_grid_goal goal)
{
    BFFT_ASSERT(allowed != 0);
    search s = {.box = box, .goal = goal, .best_cost = INFINITY};
    bfft_dims useful = 0;
    for (int d = 0; d < BFFT_BOX_DIMS; d++) {
        s.grid.parts[d] = 1;
        if (bfft_box_extent(box, d) > 1)
            useful |= allowed & bfft_dim(d);
    }
    try_grids(&s, useful ? useful : bfft_dim(__builtin_ctz(allowed)), count);
    return s.best;
}

static int64_t part_start(int64_t extent, int64_t parts, int64_t index)
{
    return extent / parts * index + extent % parts * index / parts;
}

bfft_box bfft_grid_part(const bfft_grid *grid, const bfft_box *box, int index)
{
    bfft_box part = *box;
    for (int d = BFFT_BOX_DIMS - 1; d >= 0; d--) {
        int parts = grid->parts[d];
        if (parts == 1)
            continue;
        int64_t extent = bfft_box_extent(box, d);
        part.lower[d] = box->lower[d] + part_start(extent, parts, index % parts);
        part.upper[d] = box->lower[d] + part_start(extent, parts, index % parts + 1);
        index /= parts;
    }
    return part;
}
