/* Memory and a stream on the CPU or on a GPU, behind one set of calls. */
#ifndef SUPPORT_DEVICE_H
#define SUPPORT_DEVICE_H

#include "support/driver.h"

typedef struct device {
    bfft_device id;
    char name[128];
    const gpu_driver *driver; /* NULL for the CPU */
    int gpu;
    void *context;
    void *stream; /* does not synchronise with the default stream */
} device;

static inline bool same_device(bfft_device a, bfft_device b)
{
    return a.backend == b.backend && a.index == b.index;
}

/* Indices wrap around the real GPUs, as under the option "virtual_devices". */
bool device_open(device *d, bfft_device id);
/* Accepts a device that is all zeros, or that failed to open. */
void device_close(device *d);
/* Makes a GPU this thread's current one. All that follows does so itself. */
bool device_select(const device *d);

/* Aligned to 256 bytes. */
bool device_alloc(const device *d, void **memory, int64_t bytes);
void device_free(const device *d, void *memory);

/* These two go through the stream, and wait. */
bool device_upload(const device *d, void *to, const void *from, int64_t bytes);
bool device_download(const device *d, void *to, const void *from, int64_t bytes);
/* Within the device; on a GPU it returns early. */
bool device_copy(const device *d, void *to, const void *from, int64_t bytes);
bool device_wait(const device *d);

#endif
