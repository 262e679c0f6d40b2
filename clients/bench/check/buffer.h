/* Device memory between guard bands, with what it held before and after an execution. */
#ifndef CHECK_BUFFER_H
#define CHECK_BUFFER_H

#include "support/device.h"

typedef struct buffer {
    const device *device; /* NULL if there is no buffer */
    int64_t lead, total;  /* bytes before the start, and in all */
    void *memory, *staging;
    char *before, *after;
} buffer;

/* The start is `shift` bytes past a multiple of 256. */
bool buffer_create(buffer *b, const device *d, int64_t bytes, int64_t shift);
void buffer_destroy(buffer *b);

static inline void *buffer_start(const buffer *b)
{
    return (char *)b->memory + b->lead;
}

/* Fills `before` with canaries, which read as NaN. */
void buffer_clear(buffer *b);
/* Sends `before`. The last step is only queued on the stream, so whatever runs next must be
 * ordered after it. */
bool buffer_stage(const buffer *b);
bool buffer_deliver(const buffer *b);
/* Fetches `after`, through the stream. */
bool buffer_fetch(const buffer *b);
/* Allows these bytes, counted from the start, to have changed. */
void buffer_excuse(buffer *b, int64_t offset, int64_t bytes);
/* Fails if any other has. */
bool buffer_is_intact(const buffer *b, const char *what, int index);

#endif
