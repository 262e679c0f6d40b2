#include "check/buffer.h"

#include "support/failure.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 1024, CANARY = 0xff };

bool buffer_create(buffer *b, const device *d, int64_t bytes, int64_t shift)
{
    *b = (buffer){.device = d, .lead = GUARD_BYTES + shift};
    b->total = b->lead + bytes + GUARD_BYTES;
    b->before = allocate((size_t)b->total, 1);
    b->after = allocate((size_t)b->total, 1);
    return device_alloc(d, &b->memory, b->total) && device_alloc(d, &b->staging, b->total);
}

void buffer_destroy(buffer *b)
{
    if (!b->device)
        return;
    device_free(b->device, b->memory);
    device_free(b->device, b->staging);
    free(b->before);
    free(b->after);
}

void buffer_clear(buffer *b)
{
    memset(b->before, CANARY, (size_t)b->total);
}

bool buffer_stage(const buffer *b)
{
    return device_upload(b->device, b->staging, b->before, b->total);
}

bool buffer_deliver(const buffer *b)
{
    return device_copy(b->device, b->memory, b->staging, b->total);
}

bool buffer_fetch(const buffer *b)
{
    return device_download(b->device, b->after, b->memory, b->total);
}

void buffer_excuse(buffer *b, int64_t offset, int64_t bytes)
{
    memcpy(b->before + b->lead + offset, b->after + b->lead + offset, (size_t)bytes);
}

bool buffer_is_intact(const buffer *b, const char *what, int index)
{
    if (memcmp(b->before, b->after, (size_t)b->total) == 0)
        return true;
    int64_t at = 0;
    while (b->before[at] == b->after[at])
        at++;
    return FAIL("byte %" PRId64 " of %s %d is 0x%02x, not 0x%02x", at - b->lead, what, index,
                (unsigned char)b->after[at], (unsigned char)b->before[at]);
}
