/* The passes of one launch on a GPU. Callbacks are compiled into its kernel, so it has a variant
 * for each set of them. */
#ifndef BFFT_EXEC_GPU_PASS_H
#define BFFT_EXEC_GPU_PASS_H

#include "base/pool.h"
#include "device/compile.h"
#include "device/device.h"
#include "kernels/gpu/kernel.h"

/* A GPU callback's text or LTO-IR. A plan keeps one copy of each, so equal code has one address. */
typedef struct bfft_code {
    struct bfft_code *next;
    bool ltoir;
    size_t bytes;
    char data[];
} bfft_code;

/* A variant never changes, and stays loaded until the plan is destroyed. */
typedef struct bfft_variant {
    struct bfft_variant *next;
    const bfft_code *codes[BFFT_OPERAND_COUNT];
    const bfft_binary *binary;
    bfft_gpu_function function;
    bool owns_function; /* if not, it has that of another pass of the program */
} bfft_variant;

typedef struct bfft_gpu_pass {
    const bfft_open_device *device;
    bfft_launch launch;
    bfft_gpu_kernel kernel;
    void *table;
    bool owns_table;
    const bfft_variant *plain; /* the one without callbacks */
    /* Setting a callback adds to this list. Executions never read it: they are given their variant.
     */
    bfft_variant *variants;
} bfft_gpu_pass;

/* After a failure too, a pass that was set must be destroyed. It has no table or variant yet. */
bfft_status bfft_gpu_pass_create(bfft_gpu_pass **created, const bfft_launch *launch,
                                 const bfft_open_device *device, bfft_pool *pool);
bfft_status bfft_gpu_pass_upload_table(bfft_gpu_pass *pass);
/* Takes the table of another pass of the program instead, if that is the same. */
bool bfft_gpu_pass_borrow_table(bfft_gpu_pass *pass, const bfft_gpu_pass *other);
/* Accepts NULL. */
void bfft_gpu_pass_destroy(bfft_gpu_pass *pass);

typedef struct bfft_variant_request {
    bfft_gpu_pass *pass;
    const bfft_code *codes[BFFT_OPERAND_COUNT];
    const bfft_variant *variant; /* the result */
} bfft_variant_request;

/* Compiles and loads the variants that the passes lack, all in one batch. The first
 * variant of a pass may change its kernel, so its table is placed after that. */
bfft_status bfft_variants_find(bfft_variant_request *requests, int count, const char *cache_dir);
bfft_status bfft_gpu_pass_launch(const bfft_gpu_pass *pass, const bfft_variant *variant,
                                 void *const *pointers, void *const users[BFFT_OPERAND_COUNT],
                                 void *stream);

#endif
