/* A kernel's key names its compiler, which takes longer to load than a plan does to make. So the
 * cache has a memo of the compiler that each environment has led to. */
#ifndef BFFT_DEVICE_CACHE_MEMO_H
#define BFFT_DEVICE_CACHE_MEMO_H

#include "device/backend.h"

/* False if there is no memo, or a file of the compiler has changed since it was written. */
bool bfft_memo_read(const char *folder, const bfft_compiler *compiler, const bfft_compile_job *job,
                    char text[BFFT_IDENTITY_BYTES]);
/* Does its best, and leaves a memo that is right as it is. */
void bfft_memo_write(const char *folder, const bfft_compiler *compiler, const bfft_compile_job *job,
                     const bfft_identity *identity);

#endif
