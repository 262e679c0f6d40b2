/* The values of the options. They are parsed in setup/options.c. */
#ifndef BFFT_BASE_OPTIONS_H
#define BFFT_BASE_OPTIONS_H

#include <brickfft/brickfft.h>

#define BFFT_MAX_THREADS 4096
#define BFFT_MAX_CHUNKS 24
#define BFFT_OPTION_PATH_BYTES 1024

/* The value of an option with named values is the position in its list. */
enum { BFFT_OPTION_AUTO = 0 };
enum { BFFT_CHECK_ALL, BFFT_CHECK_LOCAL };
enum { BFFT_TIMING_OFF, BFFT_TIMING_ON, BFFT_TIMING_TRACE };
enum { BFFT_PEER_AUTO, BFFT_PEER_COPY, BFFT_PEER_STAGED };

enum { BFFT_AWARE_AUTO, BFFT_AWARE_OFF, BFFT_AWARE_ON };
enum { BFFT_EFFORT_ESTIMATE, BFFT_EFFORT_MEASURE };

/* A list of transports has a hexadecimal digit for each one's number, the first being the lowest.
 * It ends with "auto", which is 0, or with BFFT_LIST_END. */
#define BFFT_LIST_BITS 4
#define BFFT_LIST_END 15

/* Zero-initialised, it holds the defaults. */
typedef struct bfft_options {
    unsigned given; /* a bit for each option that a call has set */
    int threads;
    int concurrent;
    int isa; /* one more than the bfft_isa */
    int check;
    int chunks;
    int64_t exchange; /* a list of transports */
    int memory;
    int passes; /* one more than the bfft_passes */
    int share_ranks;
    int gpu_aware;
    int effort;
    int tuning_ms;
    int timeout; /* in milliseconds */
    int log;
    int timing;
    int peer;
    int virtual_devices;
    int unused; /* it takes the place of padding, so that options can be compared as bytes */
    char compile_for[32];
    char *cache_dir, *tuning_file; /* on the heap, or NULL */
} bfft_options;

#endif
