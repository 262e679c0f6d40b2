/* A launch as a GPU kernel: its text, its tables and its arguments. */
#ifndef BFFT_KERNELS_GPU_KERNEL_H
#define BFFT_KERNELS_GPU_KERNEL_H

#include "base/text.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/target.h"
#include "kernels/rules.h"

extern const bfft_rules bfft_gpu_rules;
bfft_limits bfft_gpu_limits(const bfft_gpu_target *target, bfft_precision precision);

typedef enum bfft_word_kind {
    BFFT_WORD_VALUE,
    BFFT_WORD_BUFFER, /* the address `value` bytes into a buffer */
    BFFT_WORD_TABLE,  /* the address `value` bytes into the kernel's own table */
    BFFT_WORD_USER    /* the user data of the callback of operand `buffer` */
} bfft_word_kind;

/* The kernel's parameter is a structure of 8-byte words. */
typedef struct bfft_word {
    bfft_word_kind kind;
    int buffer;
    int64_t value;
} bfft_word;

typedef struct bfft_gpu_kernel {
    char name[64];
    bfft_text definitions, body;
    int64_t blocks;
    int threads;
    /* This many blocks should fit on a multiprocessor, unless registers would then spill. */
    int min_blocks;
    /* One unit may take so many registers that only the compiler can tell which block suits it. */
    bool is_crowded;
    int64_t shared_bytes;
    int word_count;
    bfft_word *words;
    /* The table holds twiddles and segments. The caller copies it to the device. */
    int64_t table_bytes;
    char *table;
} bfft_gpu_kernel;

/* On failure there is nothing to free. */
bfft_status bfft_gpu_kernel_create(bfft_gpu_kernel *kernel, const bfft_launch *launch,
                                   const bfft_gpu_target *target);
void bfft_gpu_kernel_free(bfft_gpu_kernel *kernel);

typedef struct bfft_gpu_callback {
    const char *source; /* or NULL */
    bool linked;        /* it is LTO-IR */
} bfft_gpu_callback;

/* Adds the kernel's whole text to `text`. Each operand may have a callback, or none. */
void bfft_gpu_kernel_write(const bfft_gpu_kernel *kernel,
                           const bfft_gpu_callback callbacks[BFFT_OPERAND_COUNT], int min_blocks,
                           bfft_text *text);
/* Turns the kernel's words into the arguments of one launch. */
void bfft_gpu_kernel_bind(const bfft_gpu_kernel *kernel, void *const *buffers, void *table,
                          void *const users[BFFT_OPERAND_COUNT], uint64_t *arguments);

#endif
