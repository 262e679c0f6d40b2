#ifndef BFFT_BASE_CLOCK_H
#define BFFT_BASE_CLOCK_H

#include <time.h>

/* Since some moment in the past. It never runs backwards. */
static inline double bfft_clock_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
