#include "arrays.h"

#include "api/foreign.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#define MAX_PLANS 32
/* This bounds the memory of all plans together. The last plan stays, however large. */
#define MAX_BYTES (INT64_C(1) << 30)

/* It has no padding, so keys can be compared as bytes. */
typedef struct plan_key {
    int64_t kind, precision, backend, device, ndim, halved_axis, scale_bits;
    int64_t lengths[BFFT_MAX_DIMS], axes[BFFT_MAX_DIMS], strides[BFFT_MAX_DIMS];
} plan_key;

typedef struct kept_plan {
    plan_key key;
    bfft_plan *plan;
    int64_t bytes;
} kept_plan;

/* A plan leaves the cache while it runs, so threads never wait for each other's transforms. */
static kept_plan idle[MAX_PLANS]; /* the most recently used last */
static int idle_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A forked child has none of the threads and GPUs that the plans may use. */
static void start_afresh(void)
{
    pthread_mutex_init(&lock, NULL);
    idle_count = 0;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}

static bool joins_last_axis(const plan_key *key, int64_t length, int64_t stride)
{
    int64_t span;
    return key->ndim > 0 && key->axes[key->ndim - 1] == BFFT_AXIS_BATCH &&
           !__builtin_mul_overflow(length, stride, &span) && key->strides[key->ndim - 1] == span;
}

static bfft_status make_key(plan_key *key, const bfft_array_transform *transform)
{
    *key = (plan_key){.kind = transform->kind,
                      .precision = transform->precision,
                      .backend = transform->device.backend,
                      .device = transform->device.index,
                      .halved_axis = -1};
    memcpy(&key->scale_bits, &transform->scale, sizeof key->scale_bits);
    for (int64_t axis = 0; axis < transform->rank; axis++) {
        int64_t length = transform->lengths[axis];
        int64_t stride = transform->strides ? transform->strides[axis] : 0;
        bool is_batch = transform->axes[axis] == BFFT_AXIS_BATCH;
        if (is_batch && length == 1)
            continue;
        if (is_batch && joins_last_axis(key, length, stride))
            length *= key->lengths[--key->ndim];
        if (key->ndim == BFFT_MAX_DIMS)
            return bfft_internal_fail(BFFT_ERR_UNSUPPORTED,
                                      "there are more than 8 axes, even with neighbouring batch "
                                      "axes counted as one");
        if (axis == transform->halved_axis)
            key->halved_axis = key->ndim;
        key->lengths[key->ndim] = length;
        key->axes[key->ndim] = transform->axes[axis];
        key->strides[key->ndim++] = stride;
    }
    return BFFT_OK;
}

static bfft_status describe(bfft_desc *desc, const plan_key *key,
                            const bfft_array_transform *transform)
{
    bfft_brick in = {.device = transform->device}, out = in;
    bfft_status status = bfft_desc_set_scale(desc, transform->scale);
    for (int axis = 0; axis < key->ndim && status == BFFT_OK; axis++) {
        in.upper[axis] = out.upper[axis] = key->lengths[axis];
        in.stride[axis] = key->strides[axis];
        status = bfft_desc_set_axis(desc, axis, (bfft_axis)key->axes[axis]);
    }
    if (status == BFFT_OK && key->halved_axis >= 0) {
        bfft_brick *spectrum = transform->kind == BFFT_R2C ? &out : &in;
        spectrum->upper[key->halved_axis] = key->lengths[key->halved_axis] / 2 + 1;
        status = bfft_desc_set_halved_axis(desc, (int)key->halved_axis);
    }
    if (status == BFFT_OK)
        status = bfft_desc_add_brick(desc, BFFT_INPUT, &in);
    return status == BFFT_OK ? bfft_desc_add_brick(desc, BFFT_OUTPUT, &out) : status;
}

static bfft_status make_plan(kept_plan *kept, const bfft_array_transform *transform)
{
    bfft_desc *desc = NULL;
    bfft_status status = bfft_desc_create(&desc, transform->kind, transform->precision,
                                          (int)kept->key.ndim, kept->key.lengths);
    if (status == BFFT_OK)
        status = describe(desc, &kept->key, transform);
    if (status == BFFT_OK)
        status = bfft_plan_create(&kept->plan, desc);
    if (status == BFFT_OK)
        status = bfft_plan_get_total_bytes(kept->plan, transform->device, &kept->bytes);
    bfft_desc_destroy(desc);
    return status;
}

/* The caller holds the lock. */
static kept_plan remove_idle(int index)
{
    kept_plan removed = idle[index];
    idle_count--;
    memmove(&idle[index], &idle[index + 1], (size_t)(idle_count - index) * sizeof *idle);
    return removed;
}

static bool take(kept_plan *kept)
{
    pthread_mutex_lock(&lock);
    for (int i = idle_count - 1; i >= 0 && !kept->plan; i--)
        if (memcmp(&idle[i].key, &kept->key, sizeof kept->key) == 0)
            *kept = remove_idle(i);
    pthread_mutex_unlock(&lock);
    return kept->plan != NULL;
}

/* NULL empties the cache. Destroying a plan waits for its GPU, so that is done without the lock. */
static void keep(const kept_plan *kept)
{
    bfft_plan *dropped[MAX_PLANS];
    int dropped_count = 0;
    pthread_mutex_lock(&lock);
    int64_t bytes = kept ? kept->bytes : 0;
    for (int i = 0; i < idle_count; i++)
        bytes += idle[i].bytes;
    while (idle_count > 0 && (!kept || idle_count == MAX_PLANS || bytes > MAX_BYTES)) {
        bytes -= idle[0].bytes;
        dropped[dropped_count++] = remove_idle(0).plan;
    }
    if (kept)
        idle[idle_count++] = *kept;
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < dropped_count; i++)
        bfft_plan_destroy(dropped[i]);
}

static bfft_status execute(bfft_plan *plan, bfft_device device, const void *in, void *out,
                           void *stream)
{
    if (device.backend == BFFT_CPU)
        return bfft_execute(plan, in, out, NULL);
    bfft_exec *exec = NULL;
    bfft_status status = bfft_exec_create(&exec, plan);
    if (status == BFFT_OK)
        status = bfft_exec_set_stream(exec, device, stream);
    if (status == BFFT_OK)
        status = bfft_execute(plan, in, out, exec);
    bfft_exec_destroy(exec);
    return status;
}

bfft_status bfft_frameworks_transform(const bfft_array_transform *transform, const void *in,
                                      void *out, void *stream)
{
    for (int64_t axis = 0; axis < transform->rank; axis++)
        if (transform->lengths[axis] == 0 && transform->axes[axis] == BFFT_AXIS_BATCH)
            return BFFT_OK;
    kept_plan kept = {0};
    bfft_status status = make_key(&kept.key, transform);
    if (status == BFFT_OK && !take(&kept))
        status = make_plan(&kept, transform);
    if (status == BFFT_OK)
        status = execute(kept.plan, transform->device, in, out, stream);
    if (status == BFFT_OK)
        keep(&kept);
    else
        bfft_plan_destroy(kept.plan);
    return status;
}

void bfft_frameworks_clear_cache(void)
{
    keep(NULL);
}
