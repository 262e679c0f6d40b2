/* Cutting a region at the faces of a set of boxes, in about n log n steps. */
#ifndef BFFT_GEOMETRY_PARTITION_H
#define BFFT_GEOMETRY_PARTITION_H

#include "geometry/box.h"

#include <brickfft/brickfft.h>

/* `members` lists, in rising order, the boxes that overlap `part`. There may be none. */
typedef bfft_status (*bfft_part_visitor)(void *context, const bfft_box *part, const int *members,
                                         int count);

/* Visits disjoint parts that make up `region`. A box that overlaps a part covers it in every
 * dimension but the `uncut` ones. Stops at the first visit that fails. */
bfft_status bfft_partition(const bfft_box *region, bfft_dims uncut, const bfft_box *boxes,
                           int count, bfft_part_visitor visit, void *context);

#endif
