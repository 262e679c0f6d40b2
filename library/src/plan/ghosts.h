/* The ghosts of a side, as further pieces of its field. */
#ifndef BFFT_PLAN_GHOSTS_H
#define BFFT_PLAN_GHOSTS_H

#include "plan/route/route.h"

/* Adds a piece for each box of ghosts, at the indices that it stands for. Unless `route` is NULL,
 * its stage on that side may get cells for them too. Only a link or an allgather can take such a
 * field, since its pieces overlap. */
bfft_status bfft_ghosts_add(bfft_builder *b, bfft_side side, bfft_field *field, bfft_route *route);

#endif
