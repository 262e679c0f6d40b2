/* Compiling the kernels of GPU passes, with and without callbacks, and launching them. */
#include "exec/gpu_pass.h"

#include <stdlib.h>
#include <string.h>

bfft_status bfft_gpu_pass_create(bfft_gpu_pass **created, const bfft_launch *launch,
                                 const bfft_open_device *device, bfft_pool *pool)
{
    bfft_gpu_pass *made;
    BFFT_POOL_NEW(pool, made, 1);
    BFFT_TRY(bfft_gpu_kernel_create(&made->kernel, launch, &device->gpu.target));
    made->device = device;
    made->launch = *launch;
    *created = made;
    return BFFT_OK;
}

bfft_status bfft_gpu_pass_upload_table(bfft_gpu_pass *pass)
{
    const bfft_gpu_kernel *kernel = &pass->kernel;
    pass->owns_table = true;
    BFFT_TRY(bfft_device_alloc(pass->device, &pass->table, kernel->table_bytes));
    return pass->device->backend->upload(pass->device, pass->table, kernel->table,
                                         kernel->table_bytes);
}

bool bfft_gpu_pass_borrow_table(bfft_gpu_pass *pass, const bfft_gpu_pass *other)
{
    int64_t bytes = pass->kernel.table_bytes;
    if (other->device != pass->device || other->kernel.table_bytes != bytes ||
        (bytes > 0 && memcmp(other->kernel.table, pass->kernel.table, (size_t)bytes) != 0))
        return false;
    pass->table = other->table;
    return true;
}

void bfft_gpu_pass_destroy(bfft_gpu_pass *pass)
{
    if (!pass)
        return;
    while (pass->variants) {
        bfft_variant *variant = pass->variants;
        pass->variants = variant->next;
        if (variant->owns_function)
            BFFT_GPU_RELEASE(pass->device, function_unload, &variant->function);
        bfft_binary_release(variant->binary);
        free(variant);
    }
    if (pass->owns_table)
        bfft_device_free(pass->device, pass->table);
    bfft_gpu_kernel_free(&pass->kernel);
}

/* A variant that is yet to be compiled. */
typedef struct draft {
    bfft_variant_request *request;
    int min_blocks;
    bfft_text text;
    /* Of the shapes that have spilled: their number, and the wishes of the one that spilled least.
     */
    int shapes;
    int64_t least_spill;
    bfft_tile_wishes best;
} draft;

#define MOST_SHAPES 3

static bfft_status reshape(draft *d, bfft_tile_wishes wishes)
{
    bfft_gpu_pass *pass = d->request->pass;
    pass->launch.wishes = wishes;
    bfft_gpu_kernel_free(&pass->kernel);
    BFFT_TRY(bfft_gpu_kernel_create(&pass->kernel, &pass->launch, &pass->device->gpu.target));
    d->min_blocks = pass->kernel.min_blocks;
    return BFFT_OK;
}

/* A kernel that spills, perhaps for its callbacks, gets more registers. If it has all that its
 * block allows, a new and crowded one gets another block. */
static bfft_status avoid_spill(draft *d, int64_t spill_bytes, bool *changed)
{
    const bfft_gpu_pass *pass = d->request->pass;
    *changed = spill_bytes > 0 && d->min_blocks > 1;
    if (*changed) {
        d->min_blocks = d->min_blocks * 3 / 4;
        return BFFT_OK;
    }
    if (spill_bytes == 0 || pass->plain || !pass->kernel.is_crowded || d->shapes == MOST_SHAPES)
        return BFFT_OK;
    bfft_tile_wishes wishes = pass->launch.wishes;
    if (d->shapes++ == 0 || spill_bytes < d->least_spill) {
        d->least_spill = spill_bytes;
        d->best = wishes;
    }
    wishes.spilling_blocks |= bfft_block_class(pass->kernel.threads);
    *changed = true;
    return reshape(d, d->shapes == MOST_SHAPES ? d->best : wishes);
}

static bfft_status write_job(draft *d, bfft_compile_job *job)
{
    const bfft_gpu_pass *pass = d->request->pass;
    bfft_gpu_callback callbacks[BFFT_OPERAND_COUNT] = {{0}};
    *job = (bfft_compile_job){.target = &pass->device->gpu.target};
    bfft_text_free(&d->text);
    for (bfft_side operand = 0; operand < BFFT_OPERAND_COUNT; operand++) {
        const bfft_code *code = d->request->codes[operand];
        if (code && code->ltoir)
            job->ltoir[operand] = (bfft_bytes){code->data, code->bytes};
        if (code)
            callbacks[operand] = (bfft_gpu_callback){code->ltoir ? NULL : code->data, code->ltoir};
    }
    bfft_gpu_kernel_write(&pass->kernel, callbacks, d->min_blocks, &d->text);
    job->source = d->text.data;
    return d->text.failed ? BFFT_OUT_OF_MEMORY() : BFFT_OK;
}

/* The variants of a batch that have loaded their own functions. */
typedef struct loaded {
    int count;
    const bfft_variant_request **requests;
} loaded;

static const bfft_variant *find_loaded(const loaded *earlier, const bfft_gpu_pass *pass,
                                       const bfft_binary *binary)
{
    for (int i = 0; i < earlier->count; i++) {
        const bfft_variant_request *other = earlier->requests[i];
        if (other->variant->binary == binary && other->pass->device == pass->device &&
            other->pass->kernel.shared_bytes == pass->kernel.shared_bytes)
            return other->variant;
    }
    return NULL;
}

/* On success the pass owns the binary. */
static bfft_status add_variant(bfft_variant_request *request, const bfft_binary *binary,
                               loaded *earlier)
{
    const bfft_variant *twin = find_loaded(earlier, request->pass, binary);
    bfft_gpu_pass *pass = request->pass;
    bfft_variant *variant = malloc(sizeof *variant);
    if (!variant)
        return BFFT_OUT_OF_MEMORY();
    *variant = (bfft_variant){.next = pass->variants, .binary = binary, .owns_function = !twin};
    memcpy((void *)variant->codes, (const void *)request->codes, sizeof variant->codes);
    bfft_status status = BFFT_OK;
    if (twin)
        variant->function = twin->function;
    else if (pass->device->gpu.api)
        BFFT_GPU_CALL(status, pass->device, function_load, &variant->function, binary->image.data,
                      pass->kernel.name, pass->kernel.shared_bytes);
    if (status != BFFT_OK) {
        free(variant);
        return status;
    }
    request->variant = pass->variants = variant;
    if (!twin)
        earlier->requests[earlier->count++] = request;
    return BFFT_OK;
}

/* The drafts that must be compiled again move to the front, and *count becomes their number. */
static bfft_status compile_drafts(draft *drafts, bfft_compile_job *jobs, int *count,
                                  loaded *earlier, const char *cache_dir)
{
    for (int i = 0; i < *count; i++)
        BFFT_TRY(write_job(&drafts[i], &jobs[i]));
    BFFT_TRY(bfft_compile_all(jobs, *count, cache_dir));

    bfft_status status = BFFT_OK;
    int again = 0;
    for (int i = 0; i < *count; i++) {
        bool spills = false;
        if (status == BFFT_OK)
            status = avoid_spill(&drafts[i], jobs[i].binary->spill_bytes, &spills);
        if (status == BFFT_OK && !spills)
            status = add_variant(drafts[i].request, jobs[i].binary, earlier);
        if (status != BFFT_OK || spills)
            bfft_binary_release(jobs[i].binary);
        if (spills) {
            draft retry = drafts[i];
            drafts[i] = drafts[again];
            drafts[again++] = retry;
        }
    }
    *count = again;
    return status;
}

static const bfft_variant *look_up(const bfft_variant_request *request)
{
    const bfft_variant *variant = request->pass->variants;
    while (variant && memcmp((const void *)variant->codes, (const void *)request->codes,
                             sizeof variant->codes) != 0)
        variant = variant->next;
    return variant;
}

bfft_status bfft_variants_find(bfft_variant_request *requests, int count, const char *cache_dir)
{
    if (count == 0)
        return BFFT_OK;
    draft *drafts = calloc((size_t)count, sizeof *drafts);
    bfft_compile_job *jobs = calloc((size_t)count, sizeof *jobs);
    loaded earlier = {0, (const bfft_variant_request **)calloc((size_t)count, sizeof(void *))};
    bfft_status status = drafts && jobs && earlier.requests ? BFFT_OK : BFFT_OUT_OF_MEMORY();
    int missing = 0;
    for (int i = 0; i < count && status == BFFT_OK; i++) {
        requests[i].variant = look_up(&requests[i]);
        if (!requests[i].variant)
            drafts[missing++] =
                (draft){.request = &requests[i], .min_blocks = requests[i].pass->kernel.min_blocks};
    }
    for (int left = missing; left && status == BFFT_OK;)
        status = compile_drafts(drafts, jobs, &left, &earlier, cache_dir);
    for (int i = 0; i < missing; i++)
        bfft_text_free(&drafts[i].text);
    free((void *)earlier.requests);
    free(jobs);
    free(drafts);
    return status;
}

bfft_status bfft_gpu_pass_launch(const bfft_gpu_pass *pass, const bfft_variant *variant,
                                 void *const *pointers, void *const users[BFFT_OPERAND_COUNT],
                                 void *stream)
{
    const bfft_gpu_kernel *kernel = &pass->kernel;
    uint64_t arguments[BFFT_MAX_WORDS];
    bfft_gpu_kernel_bind(kernel, pointers, pass->table, users, arguments);
    BFFT_GPU_TRY(pass->device, launch, &variant->function, kernel->blocks, kernel->threads,
                 kernel->shared_bytes, arguments, (size_t)kernel->word_count * sizeof *arguments,
                 stream);
    return BFFT_OK;
}
