/* Opens a GPU, and manages its memory, through its vendor's table of functions. All vendors'
 * entries share this code. Under the option compile_for there is no real GPU, and only its target
 * is looked up. */
#include "device/gpu_device.h"

#include "base/arithmetic.h"

#include <string.h>
#include <strings.h>

bfft_status bfft_vendor_check_built(const bfft_gpu_vendor *vendor)
{
    if (!vendor->parts)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "this build of BrickFFT has no %s back end; configure with -DBFFT_%s=ON",
                         vendor->title, vendor->title);
    return BFFT_OK;
}

bfft_status bfft_vendor_open_driver(const bfft_gpu_vendor *vendor, const bfft_gpu_api **api)
{
    BFFT_TRY(bfft_vendor_check_built(vendor));
    BFFT_TRY(vendor->parts->open_driver());
    int count = 0;
    BFFT_TRY(vendor->parts->api->device_count(&count));
    if (count < 1)
        return BFFT_FAIL(BFFT_ERR_DEVICE, "there is no %s device", vendor->title);
    *api = vendor->parts->api;
    return BFFT_OK;
}

bool bfft_vendor_find_target(const bfft_gpu_vendor *vendor, const char *architecture,
                             bfft_gpu_target *target)
{
    for (int i = 0; i < vendor->target_count; i++) {
        if (strcasecmp(vendor->targets[i].architecture, architecture) == 0) {
            *target = vendor->targets[i];
            return true;
        }
    }
    return false;
}

static bfft_status open_gpu(bfft_open_device *device, int virtual_devices)
{
    const bfft_gpu_api *api;
    int count, index = device->device.index;
    BFFT_TRY(bfft_vendor_open_driver(device->backend->vendor, &api));
    BFFT_TRY(api->device_count(&count));
    int visible = virtual_devices && count ? virtual_devices : count;
    if (index < 0 || index >= visible)
        return BFFT_FAIL(BFFT_ERR_DEVICE, "there is no device %s: this process sees %d",
                         device->name.text, visible);
    bfft_gpu gpu = {0};
    BFFT_TRY(api->open(&gpu, index % count));
    /* A GPU that is not in the table is most like the newest that is. */
    const bfft_gpu_vendor *vendor = device->backend->vendor;
    bfft_gpu_target known = vendor->targets[vendor->target_count - 1];
    if (!bfft_vendor_find_target(vendor, gpu.target.architecture, &known))
        known.multiprocessor.shared_kib =
            (int)bfft_max(known.multiprocessor.shared_kib,
                          (gpu.target.shared_bytes + known.multiprocessor.reserved_bytes) / 1024);
    gpu.target.multiprocessor = known.multiprocessor;
    device->gpu = gpu;
    return BFFT_OK;
}

bfft_status bfft_gpu_device_open(bfft_open_device *device, const bfft_device_settings *settings)
{
    if (!settings->compile_for[0])
        BFFT_TRY(open_gpu(device, settings->virtual_devices));
    else if (!bfft_vendor_find_target(device->backend->vendor, settings->compile_for,
                                      &device->gpu.target))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "option compile_for is %s, which is not a target of %s",
                         settings->compile_for, device->name.text);
    device->limits = bfft_gpu_limits(&device->gpu.target, settings->precision);
    int64_t shared_kib = device->gpu.target.shared_bytes / 1024;
    int64_t class_kib = shared_kib >= 160 ? 128 : shared_kib >= 64 ? 64 : 32;
    device->fingerprint = (bfft_fingerprint){
        {bfft_min(1024 * class_kib / bfft_element_bytes(settings->precision, false), 8192), 0, 0}};
    return BFFT_OK;
}

bfft_status bfft_gpu_device_alloc(const bfft_open_device *device, void **memory, int64_t bytes)
{
    if (device->gpu.api)
        BFFT_GPU_TRY(device, alloc, memory, bytes);
    return BFFT_OK;
}

void bfft_gpu_device_free(const bfft_open_device *device, void *memory)
{
    BFFT_GPU_RELEASE(device, free, memory);
}

bfft_status bfft_gpu_device_upload(const bfft_open_device *device, void *to, const void *from,
                                   int64_t bytes)
{
    if (to) {
        BFFT_GPU_TRY(device, copy, to, from, bytes, BFFT_COPY_TO_GPU, NULL);
        BFFT_GPU_TRY(device, stream_synchronize, NULL);
    }
    return BFFT_OK;
}
