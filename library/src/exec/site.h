/* A site is one of this process's devices, open for one plan. */
#ifndef BFFT_EXEC_SITE_H
#define BFFT_EXEC_SITE_H

#include "base/options.h"
#include "base/status.h"
#include "device/gpu.h"
#include "plan/graph.h"

typedef struct bfft_site {
    bfft_device device;
    bfft_gpu gpu; /* its table is NULL for the CPU, and for a GPU that is only compiled for */
    void *users_nccl_comm;
    void *arenas[BFFT_ARENA_COUNT];
    /* Pinned, in two parts, which chunks use in turn. */
    void *staging;
    int64_t staging_bytes[2];

    void *ready, *copied; /* events of the current exchange */
    void *finished;       /* event at the end of the last execution */
    bool pending;         /* `finished` may not have happened yet */
    void *stream;         /* of the current execution */
    bool capturing;
} bfft_site;

static inline bool bfft_site_is_gpu(const bfft_site *site)
{
    return site->device.backend != BFFT_CPU;
}

/* After a failure too, the site must be closed. */
bfft_status bfft_site_open(bfft_site *site, bfft_device device, const bfft_options *options);
void bfft_site_close(bfft_site *site);
/* Frees the arenas and the staging memory. */
void bfft_site_empty(bfft_site *site);
/* Of an open GPU: a number that is the same in every process that uses it. */
bfft_status bfft_site_identify(const bfft_site *site, uint64_t *identity);
/* Whether kernels of `site` can store into the library's memory on `peer`. */
bfft_status bfft_site_reach(const bfft_site *site, const bfft_site *peer, bool *direct);

/* Aligned to BFFT_REGION_ALIGNMENT. No bytes, or a site that is only compiled for, gives NULL. */
bfft_status bfft_site_alloc(const bfft_site *site, void **memory, int64_t bytes);
void bfft_site_free(const bfft_site *site, void *memory);
/* Returns once the bytes are there. */
bfft_status bfft_site_upload(const bfft_site *site, void *to, const void *from, int64_t bytes);

/* Sets `status` to the result of one function of the GPU's table, with that GPU current. */
#define BFFT_SITE_CALL(status, site, function, ...)                                                \
    do {                                                                                           \
        int saved_device;                                                                          \
        (status) = (site)->gpu.api->enter(&(site)->gpu, &saved_device);                            \
        if ((status) == BFFT_OK) {                                                                 \
            (status) = (site)->gpu.api->function(__VA_ARGS__);                                     \
            (site)->gpu.api->leave(saved_device);                                                  \
        }                                                                                          \
    } while (0)

#define BFFT_SITE_TRY(site, function, ...)                                                         \
    do {                                                                                           \
        bfft_status site_status;                                                                   \
        BFFT_SITE_CALL(site_status, site, function, __VA_ARGS__);                                  \
        if (site_status != BFFT_OK)                                                                \
            return site_status;                                                                    \
    } while (0)

/* For the functions of the table that free something. A handle knows its GPU, so they are tried
 * even if that cannot be made current. */
#define BFFT_SITE_RELEASE(site, function, thing)                                                   \
    do {                                                                                           \
        int saved_device;                                                                          \
        if (!(site)->gpu.api)                                                                      \
            break;                                                                                 \
        bool entered = (site)->gpu.api->enter(&(site)->gpu, &saved_device) == BFFT_OK;             \
        (site)->gpu.api->function(thing);                                                          \
        if (entered)                                                                               \
            (site)->gpu.api->leave(saved_device);                                                  \
    } while (0)

#endif
