/* Plans share their constant tables, since filling those is most of the cost of a small plan. A
 * table counts its users. One with none is idle, and the longest idle is freed when there are too
 * many. One lock guards the lists, and no table is filled under it. */
#include "kernels/cpu/tables.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <pthread.h>
#include <stdlib.h>

#define BUCKET_COUNT 1024

typedef struct identity {
    bfft_cpu_table_key key;
    const void *kernels;
    bfft_status (*fill)(void *table, const void *arguments);
    int64_t bytes;
} identity;

/* The table follows it in the same allocation. */
typedef struct entry {
    identity identity;
    struct entry *next;          /* in its bucket */
    struct entry *older, *newer; /* in the ring of idle tables */
    int64_t users;
    bool is_reused, is_abandoned;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *buckets[BUCKET_COUNT];
/* The ring's head. Its `newer` is the oldest table. */
static entry idle = {.older = &idle, .newer = &idle};
static int64_t idle_bytes, idle_limit = BFFT_CPU_IDLE_TABLE_BYTES;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child of fork must not inherit the lock from a thread that it does not have. */
static void guard_forks(void)
{
    (void)pthread_atfork(take_lock, drop_lock, drop_lock);
}

static void *table_of(entry *e)
{
    char *end = (char *)(e + 1);
    return end + -(uintptr_t)end % BFFT_CACHE_LINE;
}

static int64_t allocation_bytes(const identity *id)
{
    return (int64_t)sizeof(entry) + BFFT_CACHE_LINE + id->bytes;
}

/* The link that points at the entry, or else the one that ends its bucket. */
static entry **find_link(const identity *id)
{
    uint64_t hash = bfft_hash_word((uintptr_t)id->fill, (uint64_t)id->bytes);
    for (int i = 0; i < BFFT_COUNT_OF(id->key.words); i++)
        hash = bfft_hash_word(hash, (uint64_t)id->key.words[i]);
    entry **link = &buckets[hash % BUCKET_COUNT];
    for (; *link; link = &(*link)->next) {
        const identity *other = &(*link)->identity;
        if (other->fill == id->fill && other->kernels == id->kernels && other->bytes == id->bytes &&
            memcmp(&other->key, &id->key, sizeof id->key) == 0)
            break;
    }
    return link;
}

static void leave_ring(entry *e)
{
    e->older->newer = e->newer;
    e->newer->older = e->older;
    idle_bytes -= allocation_bytes(&e->identity);
}

static void discard(entry *e)
{
    *find_link(&e->identity) = e->next;
    free(e);
}

static void shrink_to(int64_t bytes)
{
    for (entry *oldest = idle.newer, *next; idle_bytes > bytes; oldest = next) {
        next = oldest->newer;
        leave_ring(oldest);
        discard(oldest);
    }
}

/* Counts one more user of the table. If the cache has none, `made` becomes it, and may be NULL. */
static entry *acquire(const identity *id, entry *made)
{
    take_lock();
    entry **link = find_link(id);
    if (!*link)
        *link = made;
    else if ((*link)->users++ == 0)
        leave_ring(*link);
    entry *found = *link;
    if (found != made)
        found->is_reused = true;
    drop_lock();
    return found;
}

static void release(void *held)
{
    entry *e = held;
    int64_t bytes = allocation_bytes(&e->identity);
    take_lock();
    e->users--;
    if (e->users == 0 && (bytes > idle_limit || (e->is_abandoned && !e->is_reused))) {
        discard(e);
    } else if (e->users == 0) {
        shrink_to(idle_limit - bytes);
        e->older = idle.older;
        e->newer = &idle;
        e->older->newer = idle.older = e;
        idle_bytes += bytes;
    }
    drop_lock();
}

static bfft_status make(entry **result, const identity *id, const void *arguments)
{
    entry *made = calloc(1, (size_t)allocation_bytes(id));
    if (!made)
        return BFFT_OUT_OF_MEMORY();
    *made = (entry){.identity = *id, .users = 1};
    bfft_status status = id->fill(table_of(made), arguments);
    /* Another thread may have made the same table in the meantime. */
    *result = status == BFFT_OK ? acquire(id, made) : NULL;
    if (*result != made)
        free(made);
    return status;
}

bfft_status bfft_cpu_table_get(const void **table, const bfft_cpu_context *context,
                               bfft_cpu_table_key key, int64_t bytes,
                               bfft_status (*fill)(void *table, const void *arguments),
                               const void *arguments)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    if (bytes < 0 || bytes > INT64_MAX / 2)
        return BFFT_OUT_OF_MEMORY();
    identity id = {key, context->kernels, fill, bytes};
    entry *found = acquire(&id, NULL);
    if (!found)
        BFFT_TRY(make(&found, &id, arguments));
    if (!bfft_pool_on_free(context->pool, release, found)) {
        release(found);
        return BFFT_OUT_OF_MEMORY();
    }
    *table = table_of(found);
    return BFFT_OK;
}

void bfft_cpu_tables_abandon(const bfft_pool *holder)
{
    const struct bfft_pool_duty *at = NULL;
    take_lock();
    for (entry *held; (held = bfft_pool_next_duty(holder, release, &at));)
        held->is_abandoned = true;
    drop_lock();
}

bfft_status bfft_cpu_table_tally_add(bfft_cpu_table_tally *tally, const bfft_pool *holder)
{
    const struct bfft_pool_duty *at = NULL;
    for (const void *held; (held = bfft_pool_next_duty(holder, release, &at));)
        BFFT_POOL_APPEND(tally->pool, tally->entries, tally->count, held);
    return BFFT_OK;
}

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)(*(const void *const *)left),
              b = (uintptr_t)(*(const void *const *)right);
    return (a > b) - (a < b);
}

int64_t bfft_cpu_table_tally_bytes(const bfft_cpu_table_tally *tally)
{
    if (tally->count == 0)
        return 0;
    qsort(tally->entries, (size_t)tally->count, sizeof *tally->entries, compare_addresses);
    int64_t bytes = 0;
    for (int64_t i = 0; i < tally->count; i++)
        if (i == 0 || tally->entries[i] != tally->entries[i - 1])
            bytes += allocation_bytes(&((const entry *)tally->entries[i])->identity);
    return bytes;
}

int64_t bfft_cpu_tables_free_idle(void)
{
    take_lock();
    int64_t bytes = idle_bytes;
    shrink_to(0);
    drop_lock();
    return bytes;
}

/* Unloading the library must leave nothing, even of plans that a later destructor destroys. */
__attribute__((destructor)) static void stop_keeping(void)
{
    take_lock();
    idle_limit = 0;
    shrink_to(0);
    drop_lock();
}
