/* Options, from calls and from the environment. */
#ifndef BFFT_BASE_OPTIONS_H
#define BFFT_BASE_OPTIONS_H

#include <brickfft/brickfft.h>

#define BFFT_MAX_THREADS 4096
#define BFFT_OPTION_PATH_BYTES 1024

/* The value of an option with named values is the position in its list. */
enum { BFFT_OPTION_AUTO = 0 };
enum { BFFT_CHECK_ALL, BFFT_CHECK_LOCAL };
enum { BFFT_PEER_AUTO, BFFT_PEER_COPY, BFFT_PEER_STAGED };

/* Zero-initialised, it holds the defaults. */
typedef struct bfft_options {
    unsigned given; /* a bit for each option that a call has set */
    int threads;
    int isa; /* one more than the bfft_isa */
    int check;
    int exchange;
    int effort;
    int log;
    int timing;
    int peer;
    int virtual_devices;
    char compile_for[32];
    char cache_dir[BFFT_OPTION_PATH_BYTES];
} bfft_options;

/* Changes nothing on failure. */
bfft_status bfft_options_set(bfft_options *options, const char *name, const char *value);
/* Takes each option that no call has set from BFFT_<NAME>, if that is there and not empty. */
bfft_status bfft_options_read_environment(bfft_options *options);

#endif
