#include "peers/peer.h"

#include "support/failure.h"
#include "team.h"

#include <string.h>

problem peer_problem(const peer *other, const problem *p)
{
    problem whole = *p;
    whole.solver = (solver){.halved = p->solver.halved, .convolve = p->solver.convolve};
    memcpy(whole.solver.axes, p->solver.axes, sizeof p->solver.axes);
    memcpy(whole.solver.ghosts, p->solver.ghosts, sizeof p->solver.ghosts);
    whole.halo = 0;
    if (other == &spfft_peer) {
        whole.solver.sphere = p->solver.sphere;
        whole.solver.shared = p->solver.shared;
    }
    const int coupled = problem_coupled_axis(p);
    for (bfft_side side = BFFT_INPUT; coupled >= 0 && side <= BFFT_OUTPUT; side++) {
        int64_t extents[BFFT_MAX_DIMS] = {0};
        for (int axis = p->first; axis < p->ndim; axis++)
            extents[axis - p->first] = problem_extent(axis == coupled ? p : &whole, side, axis);
        memcpy(whole.solver.extents[side], extents, sizeof extents);
    }
    return whole;
}

bool peer_needs_mesh(const problem *p)
{
    return problem_has_ghosts(p) || problem_coupled_axis(p) >= 0;
}

bool peer_covers(const peer *other, const problem *p)
{
    return peer_needs_mesh(p) ? peer_covers_mesh(other, p) : other->covers(p);
}

bool peers_destroy_c2r_input(const settings *s)
{
    for (int i = 0; i < s->peer_count; i++)
        if (s->peers[i]->c2r_destroys_input)
            return true;
    return false;
}

peer_axes peer_sort_axes(const problem *p)
{
    peer_axes axes = {0};
    for (int axis = 0; axis < p->ndim; axis++)
        if (problem_axis(p, axis) == BFFT_AXIS_BATCH)
            axes.batches[axes.batch_rank++] = axis;
        else
            axes.transformed[axes.rank++] = axis;
    return axes;
}

bool peer_has_usual_axes(const problem *p, int most_batch_axes)
{
    const peer_axes axes = peer_sort_axes(p);
    for (int i = 0; i < axes.rank; i++)
        if ((problem_axis(p, axes.transformed[i]) == BFFT_AXIS_DFT) == (p->kind == BFFT_R2R))
            return false;
    /* A peer's real array in place has its padding on the last axis. */
    const int halved = problem_halved_axis(p);
    if (p->in_place && halved >= 0 && halved != p->ndim - 1)
        return false;
    return axes.rank > 0 && axes.batch_rank - p->first <= most_batch_axes && !p->solver.halved;
}

bool peer_create(contender *c)
{
    const problem *p = c->problem;
    const settings *s = c->settings;
    if (peer_needs_mesh(p))
        return peer_create_mesh(c);
    if (p->solver.sphere)
        return team_agree(c->peer->create(c));
    if (p->solver.convolve)
        return peer_create_convolution(c);
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        c->count[side] = 1;
        c->arrays[side][0].brick = problem_dense_brick(p, side, p->in_place);
        c->arrays[side][0].brick.device = s->devices[0];
    }
    c->overwrites_input =
        p->in_place || p->callbacks || (p->kind == BFFT_C2R && peers_destroy_c2r_input(s));
    return team_agree(c->peer->create(c));
}

bool peer_allocate_local(contender *c)
{
    const int64_t batch = problem_batch(c->problem);
    if (batch < team_size())
        return FAIL("%s cannot split one transform: give it one rank, or a batch of at least %d",
                    c->name, team_size());
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT && c->problem->first; side++) {
        bfft_brick *brick = &c->arrays[side][0].brick;
        brick->lower[0] = batch * team_rank() / team_size();
        brick->upper[0] = batch * (team_rank() + 1) / team_size();
    }
    return contender_allocate(c);
}

int64_t peer_local_extent(const contender *c, int axis)
{
    const bfft_brick *brick = &c->arrays[BFFT_INPUT][0].brick;
    return brick->upper[axis] - brick->lower[axis];
}

int64_t peer_local_batch(const contender *c)
{
    return c->problem->first ? peer_local_extent(c, 0) : 1;
}
