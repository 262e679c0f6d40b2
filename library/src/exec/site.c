#include "exec/site.h"

#include "base/arithmetic.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES (INT64_C(2) << 20)

static bfft_status open_for_compiling(bfft_site *site, const char *architecture)
{
    BFFT_TRY(bfft_gpu_target_find(&site->gpu.target, architecture));
    if (site->gpu.target.backend != site->device.backend)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "option compile_for is %s, which is not a target of %s",
                         architecture, bfft_device_name_of(site->device).text);
    return BFFT_OK;
}

bfft_status bfft_site_open(bfft_site *site, bfft_device device, const bfft_options *options)
{
    *site = (bfft_site){.device = device};
    if (!bfft_site_is_gpu(site))
        return BFFT_OK;
    if (options->compile_for[0])
        return open_for_compiling(site, options->compile_for);

    const bfft_gpu_api *api;
    int count;
    BFFT_TRY(bfft_gpu_api_get(&api, device.backend));
    BFFT_TRY(api->device_count(&count));
    int visible = options->virtual_devices && count ? options->virtual_devices : count;
    if (device.index < 0 || device.index >= visible)
        return BFFT_FAIL(BFFT_ERR_DEVICE, "there is no device %s: this process sees %d",
                         bfft_device_name_of(device).text, visible);
    bfft_gpu gpu = {0};
    BFFT_TRY(api->open(&gpu, device.index % count));
    site->gpu = gpu;
    BFFT_SITE_TRY(site, event_create, &site->ready);
    BFFT_SITE_TRY(site, event_create, &site->copied);
    BFFT_SITE_TRY(site, event_create, &site->finished);
    return BFFT_OK;
}

void bfft_site_empty(bfft_site *site)
{
    for (int arena = 0; arena < BFFT_ARENA_COUNT; arena++) {
        bfft_site_free(site, site->arenas[arena]);
        site->arenas[arena] = NULL;
    }
    BFFT_SITE_RELEASE(site, host_free, site->staging);
    site->staging = NULL;
    site->staging_bytes[0] = site->staging_bytes[1] = 0;
}

void bfft_site_close(bfft_site *site)
{
    BFFT_SITE_RELEASE(site, event_destroy, site->finished);
    BFFT_SITE_RELEASE(site, event_destroy, site->copied);
    BFFT_SITE_RELEASE(site, event_destroy, site->ready);
    if (site->gpu.api)
        site->gpu.api->close(&site->gpu);
}

bfft_status bfft_site_identify(const bfft_site *site, uint64_t *identity)
{
    char host[256] = "", bus[32] = "";
    gethostname(host, sizeof host - 1);
    BFFT_TRY(site->gpu.api->get_bus_id(&site->gpu, bus, sizeof bus - 1));
    *identity = bfft_hash(bfft_hash(BFFT_HASH_SEED, host, strlen(host) + 1), bus, strlen(bus));
    return BFFT_OK;
}

bfft_status bfft_site_reach(const bfft_site *site, const bfft_site *peer, bool *direct)
{
    *direct = false;
    if (site->gpu.api && site->gpu.api == peer->gpu.api)
        BFFT_SITE_TRY(site, enable_peer, &site->gpu, &peer->gpu, direct);
    return BFFT_OK;
}

static bfft_status alloc_on_host(void **memory, int64_t bytes)
{
    /* Strided passes touch a page for each row, and small pages would overflow the TLB. */
    bool huge = bytes >= HUGE_PAGE_BYTES;
    int64_t alignment = huge ? HUGE_PAGE_BYTES : BFFT_REGION_ALIGNMENT;
    size_t size = (size_t)bfft_round_up(bytes, alignment);
    *memory = aligned_alloc((size_t)alignment, size);
    if (!*memory)
        return BFFT_FAIL(BFFT_ERR_MEMORY, "cannot allocate %" PRId64 " bytes of host memory",
                         bytes);
#ifdef MADV_HUGEPAGE
    if (huge)
        madvise(*memory, size, MADV_HUGEPAGE);
#endif
    return BFFT_OK;
}

bfft_status bfft_site_alloc(const bfft_site *site, void **memory, int64_t bytes)
{
    *memory = NULL;
    if (bytes && !bfft_site_is_gpu(site))
        return alloc_on_host(memory, bytes);
    if (bytes && site->gpu.api)
        BFFT_SITE_TRY(site, alloc, memory, bytes);
    return BFFT_OK;
}

void bfft_site_free(const bfft_site *site, void *memory)
{
    if (!bfft_site_is_gpu(site))
        free(memory);
    else if (memory)
        BFFT_SITE_RELEASE(site, free, memory);
}

bfft_status bfft_site_upload(const bfft_site *site, void *to, const void *from, int64_t bytes)
{
    if (!bfft_site_is_gpu(site)) {
        memcpy(to, from, (size_t)bytes);
    } else if (to) {
        BFFT_SITE_TRY(site, copy, to, from, bytes, BFFT_COPY_TO_GPU, NULL);
        BFFT_SITE_TRY(site, stream_synchronize, NULL);
    }
    return BFFT_OK;
}
