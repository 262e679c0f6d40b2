/* Telling all ranks which of them list which modes. */
#ifndef BFFT_SETUP_MODES_H
#define BFFT_SETUP_MODES_H

#include "setup/plan.h"

/* The plan's problem has the bricks of all ranks, and this rank's lists. This gives it the stick
 * axis and the runs of all ranks. It does nothing if no side has lists. */
bfft_status bfft_setup_gather_modes(bfft_plan *plan, bfft_pool *scratch);

#endif
