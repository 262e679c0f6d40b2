/* Opening a vendor's library at run time. */
#ifndef BFFT_DEVICE_VENDOR_H
#define BFFT_DEVICE_VENDOR_H

#include <brickfft/brickfft.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct bfft_symbol {
    const char *name;
    void *pointer; /* to the function pointer that receives it */
} bfft_symbol;

/* These macros expand lists of functions. Vendors version their symbols by macro, so a name is
 * expanded before it becomes a string. */
#define BFFT_STRING(name) #name
#define BFFT_SYMBOL_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define BFFT_SYMBOL_ENTRY(name) {BFFT_STRING(name), (void *)&vendor.name},

/* Each library is described by a static object. It is opened once, and never closed. */
typedef struct bfft_library {
    const char *title;
    const char *files[4];     /* in order of preference; each list ends at a NULL */
    const char *variables[3]; /* which may name a toolkit */
    const char *toolkit;      /* the one that the build found, or NULL */
    const bfft_symbol *symbols;
    int symbol_count;
    bfft_status failure;        /* what it means to lack the library */
    bfft_status (*start)(void); /* optional; runs once the symbols are in place */

    void *handle; /* through which `start` can look for symbols that may be missing */
    atomic_bool ready;
} bfft_library;

/* Tries the loader's own search, then the toolkits. After a failure, the next call tries again. */
bfft_status bfft_library_open(bfft_library *library);

/* Opens `file` from the folder of the library that holds `function`, if it is there. */
void bfft_library_open_beside(void (*function)(void), const char *file);

/* Whether this process has the library already, from whatever source. It loads nothing. */
bool bfft_library_is_loaded(const bfft_library *library);

#define BFFT_IDENTITY_BYTES 512
#define BFFT_IDENTITY_FILES 2

/* What tells one compiler from another. */
typedef struct bfft_identity {
    char text[BFFT_IDENTITY_BYTES]; /* the same on all nodes of a cluster */
    int file_count;
    const char *files[BFFT_IDENTITY_FILES]; /* of its libraries, as the loader found them */
} bfft_identity;

/* Adds the library that holds `function`. Its file's name and size tell builds apart where version
 * numbers do not. */
void bfft_identity_add_library(bfft_identity *identity, void (*function)(void));
void bfft_identity_add_options(bfft_identity *identity, const char *const *options, int count);

#endif
