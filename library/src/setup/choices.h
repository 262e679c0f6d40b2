/* What all ranks choose together, by estimate or by measurement. */
#ifndef BFFT_SETUP_CHOICES_H
#define BFFT_SETUP_CHOICES_H

#include "base/options.h"

#include <stdbool.h>

typedef struct bfft_choices {
    bfft_exchange exchange;
    int chunks;
    bool pencils;
} bfft_choices;

#endif
