/* Plans that Python lends to compiled programs. A program may outlive a plan, so it holds a number
 * and never a pointer. */
#ifndef BFFT_FRAMEWORKS_LENT_PLANS_H
#define BFFT_FRAMEWORKS_LENT_PLANS_H

#include <brickfft/brickfft.h>

/* No number is given twice. */
BFFT_API bfft_status bfft_frameworks_lend(bfft_plan *plan, int64_t *number);
/* Waits until nobody has the plan borrowed. After that it may be destroyed. */
BFFT_API void bfft_frameworks_recall(int64_t number);

/* NULL if the plan has been recalled. Any other result must be given back. */
bfft_plan *bfft_borrow_plan(int64_t number);
void bfft_give_back_plan(int64_t number);

#endif
