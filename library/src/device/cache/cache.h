/* Compiled kernels, kept in memory and on disk. Both compare the whole key, never just its hash. */
#ifndef BFFT_DEVICE_CACHE_CACHE_H
#define BFFT_DEVICE_CACHE_CACHE_H

#include "device/compile.h"

#include <stdbool.h>

typedef struct bfft_cache_key {
    bfft_bytes bytes; /* all that shapes the binary */
    uint64_t hash;    /* of those bytes */
    uint64_t folder;  /* a hash of the disk cache's path, so that each folder asked for is filled */
} bfft_cache_key;

bool bfft_cache_key_equal(const bfft_cache_key *a, const bfft_cache_key *b);

/* These two return a reference, which bfft_binary_release gives back, or NULL. */
const bfft_binary *bfft_memory_cache_find(const bfft_cache_key *key);
/* Copies the key and the image. Fails only if memory runs out. */
const bfft_binary *bfft_memory_cache_add(const bfft_cache_key *key, const bfft_binary *binary);
void bfft_binary_retain(const bfft_binary *binary);

/* Writes `chosen`, or else the default folder; an empty string if there is neither. */
void bfft_disk_cache_folder(char *folder, size_t room, const char *chosen);
/* False for a file that is missing or damaged. After true, the caller frees the image. */
bool bfft_disk_cache_read(const char *folder, const bfft_cache_key *key, bfft_binary *binary);
/* Does its best: a kernel that cannot be saved is compiled again next time. */
void bfft_disk_cache_write(const char *folder, const bfft_cache_key *key,
                           const bfft_binary *binary);
/* Makes the folders that lead to a file. It changes the path only for the while. */
void bfft_make_folders_to(char *path);

/* False if another process of this node is compiling the kernel. After true, drop the claim. */
bool bfft_claim_take(const char *folder, const bfft_cache_key *key);
void bfft_claim_drop(const char *folder, const bfft_cache_key *key);
/* Returns once that process has finished, or died, or has taken too long. */
void bfft_claim_await(const char *folder, const bfft_cache_key *key);

#endif
