/* What all ranks choose together, by estimate or by measurement. */
#ifndef BFFT_SETUP_CHOICES_H
#define BFFT_SETUP_CHOICES_H

#include "base/options.h"
#include "kernels/rules.h"

typedef struct bfft_choices {
    int exchange; /* the number of a transport */
    int chunks;
    bool pencils;
    bfft_passes passes;
} bfft_choices;

/* The passes that a plan has unless it is measured. */
static inline bfft_passes bfft_options_passes(const bfft_options *options)
{
    return options->passes ? (bfft_passes)(options->passes - 1) : BFFT_PASSES_LINES;
}

#endif
