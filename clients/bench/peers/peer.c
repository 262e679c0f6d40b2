#include "peers/peer.h"

#include "support/failure.h"
#include "team.h"

bool peer_create(contender *c, const settings *s)
{
    const problem *p = c->problem;
    if (p->kind == BFFT_R2R)
        return FAIL("--compare does not cover r2r");
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        c->count[side] = 1;
        c->arrays[side][0].brick = problem_dense_brick(p, side, p->in_place);
        c->arrays[side][0].brick.device = s->devices[0];
    }
    c->overwrites_input =
        p->in_place || p->callbacks || (p->kind == BFFT_C2R && s->peer->c2r_destroys_input);
    return team_agree(s->peer->create(c));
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

int64_t peer_local_batch(const contender *c)
{
    const bfft_brick *brick = &c->arrays[BFFT_INPUT][0].brick;
    return c->problem->first ? brick->upper[0] - brick->lower[0] : 1;
}
