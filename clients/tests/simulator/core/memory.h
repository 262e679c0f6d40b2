/* An operation's way to memory. */
#ifndef BFFT_SIMULATOR_MEMORY_H
#define BFFT_SIMULATOR_MEMORY_H

#include "core/stream.h"

/* `name` is for messages. Only kernels need peer access. */
void sim_access_begin(const sim_operation *operation, const char *name, bool is_kernel);
/* Makes the bytes reachable. A fault unless they lie in one allocation that the operation may use,
 * and every earlier access that conflicts is ordered before it. */
void sim_access(const void *address, size_t bytes, bool write);
/* Hides device memory from the host again. */
void sim_access_end(void);

#endif
