/* Setting options, from calls and from the environment. */
#ifndef BFFT_SETUP_OPTIONS_H
#define BFFT_SETUP_OPTIONS_H

#include "base/options.h"

#include <stdbool.h>

/* It changes nothing on failure. */
bfft_status bfft_options_set(bfft_options *options, const char *name, const char *value);
/* Whether or not it succeeds, `copy` must be freed. */
bfft_status bfft_options_copy(bfft_options *copy, const bfft_options *options);
void bfft_options_free(bfft_options *options);
/* Takes each option that no call has set from BFFT_<NAME>, if that is there and not empty. */
bfft_status bfft_options_read_environment(bfft_options *options);
bool bfft_options_are_in_environment(void);
/* Gives the timeout with the environment's say, whatever else is wrong there. It leaves the
 * thread's message alone. */
int bfft_options_timeout_ms(const bfft_options *options);

#endif
