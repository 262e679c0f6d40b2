/* Choosing the transport without measuring. */
#ifndef BFFT_SETUP_CHOOSE_H
#define BFFT_SETUP_CHOOSE_H

#include "setup/plan.h"

/* This is collective. It finds the places' domains, if a transport may want them. */
bfft_status bfft_setup_survey(bfft_plan *plan);
/* This is collective. It attempts the transports that the options allow, until one serves. */
bfft_status bfft_setup_choose(bfft_plan *plan, bfft_passes passes);
/* Whether a measurement or a tuning file may pick this transport. */
bool bfft_setup_may_try(const bfft_plan *plan, int exchange);

#endif
