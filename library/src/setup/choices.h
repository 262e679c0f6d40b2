/* What all ranks choose together, by estimate or by measurement. */
#ifndef BFFT_SETUP_CHOICES_H
#define BFFT_SETUP_CHOICES_H

#include "kernels/rules.h"

typedef struct bfft_choices {
    int exchange; /* the number of a transport */
    int chunks;
    bool pencils;
    bfft_passes passes;
} bfft_choices;

#endif
