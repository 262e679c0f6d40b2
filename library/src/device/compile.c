/* Compiling a batch of kernels. Each is looked for in memory, and then on disk. The rest are
 * compiled on several threads, since one kernel can take a second. A kernel that another process of
 * the node is compiling is left for last, and then most often found on disk. */
#include "device/compile.h"

#include "base/arithmetic.h"
#include "base/pool.h"
#include "base/status.h"
#include "device/cache/cache.h"
#include "device/cache/memo.h"
#include "device/gpu_device.h"
#include "device/registry.h"
#include "threads/cores.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 16 };
/* Compilers recurse deeply, and a thread's default stack can be small. */
#define THREAD_STACK_BYTES ((size_t)32 << 20)

typedef struct task {
    bfft_compile_job *job;
    const bfft_compiler *compiler;
    bfft_cache_key key;
    const struct task *twin; /* an earlier task with the same key */
} task;

/* What is known of the compiler of the jobs so far. A batch most often has only one. */
typedef struct acquaintance {
    const bfft_compiler *compiler;
    bool links;
    bool has_memo, wrote_memo;
    char identity[BFFT_IDENTITY_BYTES]; /* from the memo */
} acquaintance;

typedef struct batch {
    acquaintance known;
    bfft_pool pool;
    char folder[PATH_MAX];
    task **missing; /* the tasks that the memory cache could not serve */
    int missing_count;
    bool waits; /* for other processes, whose kernels are all that is left */
    atomic_int next;
    atomic_int status; /* the first failure, whose thread then writes the message */
    char message[BFFT_MESSAGE_BYTES];
} batch;

static bfft_bytes string_bytes(const char *string)
{
    return (bfft_bytes){string, strlen(string)};
}

/* Each part follows its size, so that no two jobs give the same bytes. */
static bfft_status make_key(batch *work, task *item, const char *identity)
{
    const bfft_compile_job *job = item->job;
    bfft_bytes parts[3 + BFFT_OPERAND_COUNT] = {
        string_bytes(identity), string_bytes(job->target->architecture), string_bytes(job->source)};
    memcpy(parts + 3, job->ltoir, sizeof job->ltoir);
    size_t size = 0;
    for (int i = 0; i < BFFT_COUNT_OF(parts); i++)
        size += sizeof parts[i].size + parts[i].size;
    char *bytes = NULL;
    BFFT_POOL_NEW(&work->pool, bytes, (int64_t)size);
    char *end = bytes;
    for (int i = 0; i < BFFT_COUNT_OF(parts); i++) {
        end = mempcpy(end, &parts[i].size, sizeof parts[i].size);
        if (parts[i].size > 0)
            end = mempcpy(end, parts[i].data, parts[i].size);
    }
    item->key = (bfft_cache_key){{bytes, size},
                                 bfft_hash(BFFT_HASH_SEED, bytes, size),
                                 bfft_hash(BFFT_HASH_SEED, work->folder, strlen(work->folder))};
    return BFFT_OK;
}

/* Frees the image. */
static bfft_status keep_in_memory(task *item, const bfft_binary *binary)
{
    item->job->binary = bfft_memory_cache_add(&item->key, binary);
    free((void *)binary->image.data);
    return item->job->binary ? BFFT_OK : BFFT_OUT_OF_MEMORY();
}

/* It is no failure if the kernel is not there. */
static bfft_status read_from_disk(const batch *work, task *item)
{
    bfft_binary binary;
    return bfft_disk_cache_read(work->folder, &item->key, &binary) ? keep_in_memory(item, &binary)
                                                                   : BFFT_OK;
}

static bfft_status look_up_without_compiler(batch *work, task *item)
{
    const bfft_gpu_vendor *vendor = bfft_backend_find(item->job->target->backend)->vendor;
    BFFT_TRY(bfft_vendor_check_built(vendor));
    item->compiler = vendor->parts->compiler;
    acquaintance *known = &work->known;
    if (known->compiler != item->compiler || known->links != bfft_job_has_ltoir(item->job)) {
        *known = (acquaintance){.compiler = item->compiler, .links = bfft_job_has_ltoir(item->job)};
        known->has_memo = !bfft_library_is_loaded(item->compiler->library) &&
                          bfft_memo_read(work->folder, item->compiler, item->job, known->identity);
    }
    if (!known->has_memo)
        return BFFT_OK;
    BFFT_TRY(make_key(work, item, known->identity));
    item->job->binary = bfft_memory_cache_find(&item->key);
    return item->job->binary ? BFFT_OK : read_from_disk(work, item);
}

static bfft_status look_up(batch *work, task *item)
{
    BFFT_TRY(look_up_without_compiler(work, item));
    if (item->job->binary)
        return BFFT_OK;
    bfft_identity identity;
    BFFT_TRY(item->compiler->identify(item->job, &identity));
    BFFT_TRY(make_key(work, item, identity.text));
    item->job->binary = bfft_memory_cache_find(&item->key);
    if (item->job->binary)
        return BFFT_OK;
    for (int i = 0; i < work->missing_count && !item->twin; i++) {
        if (bfft_cache_key_equal(&work->missing[i]->key, &item->key))
            item->twin = work->missing[i];
    }
    if (!item->twin)
        work->missing[work->missing_count++] = item;
    if (!work->known.wrote_memo)
        bfft_memo_write(work->folder, item->compiler, item->job, &identity);
    work->known.wrote_memo = true;
    return BFFT_OK;
}

static bfft_status read_or_compile(const batch *work, task *item)
{
    BFFT_TRY(read_from_disk(work, item));
    if (item->job->binary)
        return BFFT_OK;
    bfft_binary binary = {0};
    bfft_status status = item->compiler->compile(item->job, &binary);
    if (status != BFFT_OK) {
        free((void *)binary.image.data);
        return status;
    }
    bfft_disk_cache_write(work->folder, &item->key, &binary);
    return keep_in_memory(item, &binary);
}

/* It leaves the job without a binary if another process has claimed it. */
static bfft_status obtain(const batch *work, task *item)
{
    if (work->waits) {
        bfft_claim_await(work->folder, &item->key);
        return read_or_compile(work, item);
    }
    BFFT_TRY(read_from_disk(work, item));
    if (item->job->binary || !bfft_claim_take(work->folder, &item->key))
        return BFFT_OK;
    bfft_status status = read_or_compile(work, item);
    bfft_claim_drop(work->folder, &item->key);
    return status;
}

static void *serve(void *argument)
{
    batch *work = argument;
    while (atomic_load(&work->status) == BFFT_OK) {
        int index = atomic_fetch_add(&work->next, 1);
        if (index >= work->missing_count)
            break;
        bfft_status status = obtain(work, work->missing[index]);
        int expected = BFFT_OK;
        if (status != BFFT_OK &&
            atomic_compare_exchange_strong(&work->status, &expected, (int)status))
            snprintf(work->message, sizeof work->message, "%s", bfft_last_error());
    }
    return NULL;
}

/* Compilers need more stack than the caller may have, so it works only if no thread starts. */
static bfft_status serve_missing(batch *work)
{
    int64_t wanted = bfft_min(bfft_min(work->missing_count, bfft_threads_that_fit()), MAX_THREADS);
    pthread_t threads[MAX_THREADS];
    pthread_attr_t attributes;
    int started = 0;
    if (wanted > 0 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
        while (started < wanted && pthread_create(&threads[started], &attributes, serve, work) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    if (started == 0)
        serve(work);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    bfft_status status = (bfft_status)atomic_load(&work->status);
    return status == BFFT_OK ? BFFT_OK : BFFT_FAIL(status, "%s", work->message);
}

static bfft_status serve_claimed(batch *work)
{
    int left = 0;
    for (int i = 0; i < work->missing_count; i++)
        if (!work->missing[i]->job->binary)
            work->missing[left++] = work->missing[i];
    work->missing_count = left;
    work->waits = true;
    atomic_store(&work->next, 0);
    return serve_missing(work);
}

static bfft_status run_batch(batch *work, bfft_compile_job *jobs, int count)
{
    task *tasks = NULL;
    BFFT_POOL_NEW(&work->pool, tasks, count);
    BFFT_POOL_NEW(&work->pool, work->missing, count); /* NOLINT(bugprone-sizeof-expression) */
    for (int i = 0; i < count; i++) {
        tasks[i].job = &jobs[i];
        BFFT_TRY(look_up(work, &tasks[i]));
    }
    BFFT_TRY(serve_missing(work));
    BFFT_TRY(serve_claimed(work));
    for (int i = 0; i < count; i++) {
        if (tasks[i].twin) {
            jobs[i].binary = tasks[i].twin->job->binary;
            bfft_binary_retain(jobs[i].binary);
        }
    }
    return BFFT_OK;
}

bfft_status bfft_compile_all(bfft_compile_job *jobs, int count, const char *cache_dir)
{
    batch work = {0};
    bfft_disk_cache_folder(work.folder, sizeof work.folder, cache_dir);
    for (int i = 0; i < count; i++)
        jobs[i].binary = NULL;
    bfft_status status = run_batch(&work, jobs, count);
    for (int i = 0; status != BFFT_OK && i < count; i++) {
        bfft_binary_release(jobs[i].binary);
        jobs[i].binary = NULL;
    }
    bfft_pool_free(&work.pool);
    return status;
}
