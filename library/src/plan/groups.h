/* A large batch goes through the route in groups, which share their work memory. */
#ifndef BFFT_PLAN_GROUPS_H
#define BFFT_PLAN_GROUPS_H

#include "plan/route/route.h"

/* Each cell's range of the axis is cut into `count` parts, and group g has part g of every cell. */
typedef struct bfft_groups {
    int axis;
    int count; /* 1 if the batch goes through at once */
} bfft_groups;

/* Finds the most groups that pay and that the user's bricks allow. All ranks get the same. */
bfft_status bfft_groups_choose(bfft_builder *b, const bfft_field *source, const bfft_field *target,
                               bfft_groups *groups);
/* Gives up the groups if the route's splits cut their axis in another way than the bricks do. */
bfft_status bfft_groups_confirm(bfft_builder *b, const bfft_field *source, const bfft_route *route,
                                bfft_groups *groups);
/* Whether this rank's graph, made without groups, would gain from them. */
bool bfft_groups_would_help(const bfft_builder *b);
/* The chunks of each link in a group. */
int bfft_groups_chunks(const bfft_builder *b, const bfft_groups *groups);

/* These narrow their last argument to one group, and leave what it pointed at alone. */
bfft_status bfft_groups_clip_field(bfft_builder *b, const bfft_groups *groups, int group,
                                   bfft_field *field);
bfft_status bfft_groups_clip_split(bfft_builder *b, const bfft_groups *groups, int group,
                                   bfft_split *split);
bfft_status bfft_groups_clip_route(bfft_builder *b, const bfft_groups *groups, int group,
                                   bfft_route *route);

#endif
