/* The cost model: what a choice would take, from its graph and assumed speeds. */
#ifndef BFFT_SETUP_FORECAST_H
#define BFFT_SETUP_FORECAST_H

#include "setup/plan.h"

#define BFFT_MESSAGE_SECONDS 2e-6

/* Each is the most over all ranks. */
typedef struct bfft_forecast {
    double seconds;
    int64_t bytes;        /* of one place's work memory and pinned staging */
    int64_t peers;        /* that one exchange sends to */
    int64_t sends;        /* in all exchanges */
    uint64_t passes_hash; /* of this rank alone; it tells graphs with other passes apart */
} bfft_forecast;

/* Collective. */
bfft_status bfft_forecast_make(bfft_forecast *forecast, const bfft_plan *plan,
                               bfft_choices choices);

#endif
