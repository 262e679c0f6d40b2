/* Callbacks that multiply each element by a power of two, and count their visits.
 *
 * The power depends on the element's index, on the callback's code and on its data, so that a
 * mix-up of any of them shows in the result. The data is an array of int: the brick's tag, then a
 * count for each offset.
 */
#ifndef CHECK_CALLBACKS_H
#define CHECK_CALLBACKS_H

#include "check/scenario.h"

typedef struct callback {
    const scenario *scenario;
    bfft_side side;
    int brick;
    int *data; /* on the brick's device */
} callback;

/* Some bricks of a side with the flag go without. */
bool callback_is_wanted(const scenario *s, bfft_side side, int brick);
int callback_tag(const callback *c);
double callback_factor(const callback *c, const int64_t *index);
/* `c` must live until the last execution. */
bool callback_set(bfft_exec *exec, callback *c, bfft_backend backend);

#endif
