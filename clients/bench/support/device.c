#include "support/device.h"

#include "support/failure.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STREAM_NON_BLOCKING = 1, ALIGNMENT = 256 };

bool device_open(device *d, bfft_device id)
{
    *d = (device){.id = id, .name = "CPU"};
    if (id.backend == BFFT_CPU)
        return true;
    if (!driver_get(&d->driver, id.backend))
        return false;
    const gpu_driver *driver = d->driver;
    return DRIVER_CALL(driver, get_gpu, &d->gpu, id.index % driver->gpu_count) &&
           DRIVER_CALL(driver, get_name, d->name, (int)sizeof d->name, d->gpu) &&
           (id.backend != BFFT_CUDA ||
            DRIVER_CALL(driver, cuda_context_retain, &d->context, d->gpu)) &&
           device_select(d) && DRIVER_CALL(driver, stream_create, &d->stream, STREAM_NON_BLOCKING);
}

void device_close(device *d)
{
    if (d->stream && device_select(d))
        d->driver->stream_destroy(d->stream);
    if (d->context) {
        d->driver->cuda_context_set(NULL);
        d->driver->cuda_context_release(d->gpu);
    }
    *d = (device){0};
}

bool device_select(const device *d)
{
    if (d->id.backend == BFFT_CUDA)
        return DRIVER_CALL(d->driver, cuda_context_set, d->context);
    if (d->id.backend == BFFT_HIP)
        return DRIVER_CALL(d->driver, hip_set_gpu, d->id.index % d->driver->gpu_count);
    return true;
}

bool device_alloc(const device *d, void **memory, int64_t bytes)
{
    const size_t size = bytes > 0 ? (size_t)bytes : 1;
    *memory = NULL;
    if (d->driver)
        return device_select(d) && DRIVER_CALL(d->driver, alloc, memory, size);
    return posix_memalign(memory, ALIGNMENT, size) == 0 ||
           FAIL("cannot allocate %" PRId64 " bytes", bytes);
}

void device_free(const device *d, void *memory)
{
    if (!d->driver)
        free(memory);
    else if (memory && device_select(d))
        d->driver->release(memory);
}

static bool transfer(const device *d, driver_copy copy, void *to, const void *from, int64_t bytes)
{
    if (bytes == 0)
        return true;
    if (copy)
        return device_select(d) &&
               driver_succeeded(d->driver, copy(to, from, (size_t)bytes, d->stream), "copy");
    memcpy(to, from, (size_t)bytes);
    return true;
}

bool device_upload(const device *d, void *to, const void *from, int64_t bytes)
{
    return transfer(d, d->driver ? d->driver->upload : NULL, to, from, bytes) && device_wait(d);
}

bool device_download(const device *d, void *to, const void *from, int64_t bytes)
{
    return transfer(d, d->driver ? d->driver->download : NULL, to, from, bytes) && device_wait(d);
}

bool device_copy(const device *d, void *to, const void *from, int64_t bytes)
{
    return transfer(d, d->driver ? d->driver->copy : NULL, to, from, bytes);
}

bool device_wait(const device *d)
{
    return !d->driver ||
           (device_select(d) && DRIVER_CALL(d->driver, stream_synchronize, d->stream));
}
