/* The modes of --sphere, dealt out as plane-wave codes do: in whole sticks along the first
 * transformed axis, each to the list that has the fewest modes so far. */
#ifndef BENCH_SPHERE_H
#define BENCH_SPHERE_H

#include "problem.h"

/* The list of one of this rank's `lists`. Its indices are signed, and sphere_free frees them. Of a
 * half spectrum it has one mode of each conjugate pair. */
bfft_list sphere_list(const problem *p, int list, int lists);
void sphere_free(const bfft_list *list);
/* The mode at `index` of the list's brick. Axes that are not transformed keep their indices. */
void sphere_mode(int64_t *mode, const problem *p, const bfft_list *list, const int64_t *index);
bool sphere_holds(const problem *p, const int64_t *mode);

#endif
