/* Vendors' libraries are opened at run time, so that one build runs where some of them are missing.
 */
#include "device/vendor.h"

#include "base/arithmetic.h"
#include "base/assertions.h"
#include "base/status.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void *open_file(const char *path)
{
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static void *open_in_toolkit(const char *toolkit, const char *file)
{
    static const char *const folders[] = {"lib64", "lib"};
    void *handle = NULL;
    for (int i = 0; toolkit && *toolkit && !handle && i < BFFT_COUNT_OF(folders); i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s/%s", toolkit, folders[i], file) < PATH_MAX)
            handle = open_file(path);
    }
    return handle;
}

static bfft_status find_library(const bfft_library *library, void **handle)
{
    char reason[512] = "";
    for (const char *const *file = library->files; *file; file++) {
        *handle = open_file(*file);
        if (!*handle && !*reason)
            snprintf(reason, sizeof reason, "%s", dlerror());
        for (const char *const *name = library->variables; !*handle && *name; name++)
            *handle = open_in_toolkit(getenv(*name), *file);
        if (!*handle)
            *handle = open_in_toolkit(library->toolkit, *file);
        if (*handle)
            return BFFT_OK;
    }
    const char *variable = library->variables[0];
    return BFFT_FAIL(library->failure,
                     "%s was not found (%s); install it, or name its folder in LD_LIBRARY_PATH%s%s",
                     library->title, reason, variable ? " or its toolkit in " : "",
                     variable ? variable : "");
}

static bfft_status load(bfft_library *library)
{
    BFFT_TRY(find_library(library, &library->handle));
    for (int i = 0; i < library->symbol_count; i++) {
        const bfft_symbol *symbol = &library->symbols[i];
        void *address = dlsym(library->handle, symbol->name);
        if (!address)
            return BFFT_FAIL(library->failure, "%s is too old: it has no %s", library->title,
                             symbol->name);
        memcpy(symbol->pointer, (void *)&address, sizeof address);
    }
    return library->start ? library->start() : BFFT_OK;
}

bfft_status bfft_library_open(bfft_library *library)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    if (atomic_load(&library->ready))
        return BFFT_OK;
    pthread_mutex_lock(&mutex);
    bfft_status status = atomic_load(&library->ready) ? BFFT_OK : load(library);
    atomic_store(&library->ready, status == BFFT_OK);
    pthread_mutex_unlock(&mutex);
    return status;
}

/* Returns the file's name, which points into `path`, or NULL. */
static char *locate(char path[PATH_MAX], void (*function)(void))
{
    Dl_info info;
    if (!dladdr((void *)function, &info) || !realpath(info.dli_fname, path))
        return NULL;
    return strrchr(path, '/') + 1;
}

void bfft_library_open_beside(void (*function)(void), const char *file)
{
    char path[PATH_MAX];
    char *name = locate(path, function);
    if (!name)
        return;
    snprintf(name, sizeof path - (size_t)(name - path), "%s", file);
    open_file(path);
}

bool bfft_library_is_loaded(const bfft_library *library)
{
    if (atomic_load(&library->ready))
        return true;
    void *handle = dlopen(library->files[0], RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        dlclose(handle);
    return handle != NULL;
}

void bfft_identity_add_library(bfft_identity *identity, void (*function)(void))
{
    char path[PATH_MAX];
    const char *name = locate(path, function);
    struct stat file;
    Dl_info info;
    size_t used = strlen(identity->text);
    if (!name || stat(path, &file) != 0 || !dladdr((void *)function, &info))
        return;
    snprintf(identity->text + used, sizeof identity->text - used, " %s:%lld", name,
             (long long)file.st_size);
    BFFT_ASSERT(identity->file_count < BFFT_IDENTITY_FILES);
    identity->files[identity->file_count++] = info.dli_fname;
}

void bfft_identity_add_options(bfft_identity *identity, const char *const *options, int count)
{
    for (int i = 0; i < count; i++) {
        size_t used = strlen(identity->text);
        snprintf(identity->text + used, sizeof identity->text - used, " %s", options[i]);
    }
}
