/* A memo is stored as a kernel is, in a folder of its own. Its key is all that steers the search
 * for the compiler. It is only used to look for kernels: before any is compiled, the compiler
 * itself is asked. */
#include "device/cache/memo.h"

#include "base/arithmetic.h"
#include "base/text.h"
#include "device/cache/cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct memo {
    uint64_t stamp; /* of the files as they were */
    char text[BFFT_IDENTITY_BYTES];
    char files[BFFT_IDENTITY_FILES][PATH_MAX];
} memo;

static uint64_t add_stamp(uint64_t stamp, const char *path)
{
    struct stat facts = {0};
    stamp = bfft_hash_word(stamp, stat(path, &facts) == 0);
    stamp = bfft_hash_word(stamp, (uint64_t)facts.st_size);
    return bfft_hash_word(stamp, (uint64_t)facts.st_mtime);
}

static uint64_t stamp_of(const memo *m)
{
    uint64_t stamp = BFFT_HASH_SEED;
    for (int i = 0; i < BFFT_IDENTITY_FILES; i++)
        stamp = add_stamp(stamp, m->files[i]);
    return stamp;
}

typedef struct location {
    bfft_text folder, search;
    bfft_cache_key key;
} location;

static void add_variable(bfft_text *text, const char *name)
{
    const char *value = getenv(name);
    bfft_text_add(text, "%s=%s\n", name, value ? value : "");
}

static bool locate(location *at, const char *folder, const bfft_compiler *compiler,
                   const bfft_compile_job *job)
{
    const bfft_library *library = compiler->library;
    *at = (location){0};
    bfft_text_add(&at->folder, "%s/compilers", folder);
    bfft_text_add(&at->search, "%s %s %s %d\n", bfft_version(), library->files[0],
                  library->toolkit ? library->toolkit : "", bfft_job_has_ltoir(job));
    /* The loader's own list changes whenever a library is installed for the whole system. */
    bfft_text_add(&at->search, "%" PRIx64 "\n", add_stamp(BFFT_HASH_SEED, "/etc/ld.so.cache"));
    add_variable(&at->search, "LD_LIBRARY_PATH");
    for (const char *const *name = library->variables; *name; name++)
        add_variable(&at->search, *name);
    if (!*folder || at->folder.failed || at->search.failed)
        return false;
    at->key.bytes = (bfft_bytes){at->search.data, at->search.length};
    at->key.hash = bfft_hash(BFFT_HASH_SEED, at->search.data, at->search.length);
    return true;
}

static void forget(location *at)
{
    bfft_text_free(&at->folder);
    bfft_text_free(&at->search);
}

static bool is_current(const bfft_bytes *stored)
{
    const memo *m = stored->data;
    if (stored->size != sizeof *m || m->text[sizeof m->text - 1])
        return false;
    for (int i = 0; i < BFFT_IDENTITY_FILES; i++)
        if (m->files[i][PATH_MAX - 1])
            return false;
    return m->stamp == stamp_of(m);
}

bool bfft_memo_read(const char *folder, const bfft_compiler *compiler, const bfft_compile_job *job,
                    char text[BFFT_IDENTITY_BYTES])
{
    location at;
    bfft_binary stored = {0};
    bool found = locate(&at, folder, compiler, job) &&
                 bfft_disk_cache_read(at.folder.data, &at.key, &stored) &&
                 is_current(&stored.image);
    if (found)
        memcpy(text, ((const memo *)stored.image.data)->text, BFFT_IDENTITY_BYTES);
    free((void *)stored.image.data);
    forget(&at);
    return found;
}

void bfft_memo_write(const char *folder, const bfft_compiler *compiler, const bfft_compile_job *job,
                     const bfft_identity *identity)
{
    char known[BFFT_IDENTITY_BYTES];
    if (bfft_memo_read(folder, compiler, job, known) && strcmp(known, identity->text) == 0)
        return;
    location at;
    memo *m = calloc(1, sizeof *m);
    if (locate(&at, folder, compiler, job) && m) {
        snprintf(m->text, sizeof m->text, "%s", identity->text);
        for (int i = 0; i < identity->file_count; i++)
            snprintf(m->files[i], PATH_MAX, "%s", identity->files[i]);
        m->stamp = stamp_of(m);
        bfft_disk_cache_write(at.folder.data, &at.key, &(bfft_binary){.image = {m, sizeof *m}});
    }
    forget(&at);
    free(m);
}
