/* The lines of bfft_describe_system about a vendor's GPUs and compiler, or why they are missing. */
#include "device/report.h"

#include "device/gpu_device.h"
#include "device/registry.h"

#include <inttypes.h>
#include <string.h>

static void report_gpu(bfft_text *text, const bfft_gpu_api *api, int index)
{
    bfft_gpu gpu;
    bfft_text_add(text, "  device %d: ", index);
    if (api->open(&gpu, index) != BFFT_OK) {
        bfft_text_add(text, "%s\n", bfft_last_error());
        return;
    }
    char bus[64];
    bfft_text_add(text, "%s, %s, %" PRId64 " KiB of shared memory a block, bus %s%s\n", gpu.name,
                  gpu.target.architecture, gpu.target.shared_bytes / 1024,
                  api->get_bus_id(&gpu, bus, sizeof bus) == BFFT_OK ? bus : "unknown",
                  gpu.reaches_host_memory ? ", reaches the host's memory" : "");
    api->close(&gpu);
}

static void report_compiler(bfft_text *text, const bfft_gpu_vendor *vendor)
{
    bfft_gpu_target target;
    bfft_compile_job job = {.target = &target};
    bfft_identity found;
    const char *identity = found.text;
    if (bfft_vendor_find_target(vendor, vendor->common_target, &target) &&
        vendor->parts->compiler->identify(&job, &found) == BFFT_OK) {
        /* Lines of a prologue may lie between the name and the options. */
        const char *last_line = strrchr(identity, '\n');
        int name = (int)strcspn(identity, " ");
        bfft_text_add(text, "  compiler: %.*s%s\n", name, identity,
                      last_line ? last_line + 1 : identity + name);
    } else {
        bfft_text_add(text, "  compiler: none: %s\n", bfft_last_error());
    }
}

bool bfft_gpu_report(bfft_text *text, bfft_backend backend)
{
    const bfft_gpu_vendor *vendor = bfft_backend_find(backend)->vendor;
    if (!vendor)
        return false;
    bfft_text_add(text, "%s: ", vendor->title);
    if (bfft_vendor_check_built(vendor) != BFFT_OK) {
        bfft_text_add(text, "no: %s\n", bfft_last_error());
        return false;
    }
    bfft_text_add(text, "built for version %s\n", vendor->parts->version);
    const bfft_gpu_api *api;
    int count = 0;
    if (bfft_gpu_api_get(&api, backend) != BFFT_OK || api->device_count(&count) != BFFT_OK)
        bfft_text_add(text, "  devices: none: %s\n", bfft_last_error());
    for (int index = 0; index < count; index++)
        report_gpu(text, api, index);
    report_compiler(text, vendor);
    return true;
}
