/* Failing with a message, and passing a failure up. */
#ifndef BFFT_BASE_STATUS_H
#define BFFT_BASE_STATUS_H

#include <brickfft/brickfft.h>

/* Room for a compiler's log. Longer messages are cut. */
#define BFFT_MESSAGE_BYTES 4096

/* Sets this thread's message. An argument may be bfft_last_error(). Exported for libbrickfft_mpi.
 */
BFFT_API void bfft_internal_set_error(const char *format, ...)
    __attribute__((format(printf, 1, 2)));

/* A macro, so that static analysis sees which status comes back. */
#define BFFT_FAIL(status, ...) (bfft_internal_set_error(__VA_ARGS__), (status))
#define BFFT_OUT_OF_MEMORY() BFFT_FAIL(BFFT_ERR_MEMORY, "out of host memory in %s", __func__)

#define BFFT_TRY(call)                                                                             \
    do {                                                                                           \
        bfft_status try_status = (call);                                                           \
        if (try_status != BFFT_OK)                                                                 \
            return try_status;                                                                     \
    } while (0)

#endif
