/* What the folder of a GPU's back end provides, and the helpers that it can use for that. */
#ifndef BFFT_DEVICE_BACKEND_H
#define BFFT_DEVICE_BACKEND_H

#include "device/compile.h"
#include "device/gpu.h"
#include "device/markers.h"
#include "device/vendor.h"

/* Both vendors clamp a stream's priority to their range, in which lower is more urgent. */
#define BFFT_URGENT_PRIORITY (-100)

typedef struct bfft_compiler {
    const bfft_library *library;
    /* Opens the compiler, and writes its version and options into `identity`. With the job, those
     * decide the binary, so they go into the key of the cache. */
    bfft_status (*identify)(const bfft_compile_job *job, bfft_identity *identity);
    /* This follows `identify`, and may run on any thread. The caller frees the image, even after a
     * failure. */
    bfft_status (*compile)(const bfft_compile_job *job, bfft_binary *binary);
} bfft_compiler;

/* The parts that need the vendor's headers. */
typedef struct bfft_vendor_parts {
    bfft_status (*open_driver)(void);
    const bfft_gpu_api *api;
    const bfft_compiler *compiler;
    const char *version; /* the major one of the headers */
} bfft_vendor_parts;

typedef struct bfft_gpu_vendor {
    const char *title;
    const bfft_gpu_target *targets; /* that the option compile_for can name */
    int target_count;
    const char *common_target;      /* every supported version of the compiler knows it */
    const bfft_vendor_parts *parts; /* NULL if the back end is not in this build */
    bool links_ltoir;
    const bfft_markers *(*find_markers)(void); /* it may be NULL, or give NULL */
} bfft_gpu_vendor;

/* Each vendor's file gives its functions these names. */
#define BFFT_GPU_API_INITIALIZER(vendor_title)                                                     \
    {                                                                                              \
        .title = (vendor_title), .device_count = device_count, .open = open_gpu,                   \
        .close = close_gpu, .enter = enter, .leave = leave, .ipc_export = ipc_export,              \
        .ipc_open = ipc_open, .ipc_close = ipc_close, .get_bus_id = get_bus_id,                    \
        .find_owner = find_owner, .stream_create = stream_create,                                  \
        .stream_destroy = stream_destroy, .stream_is_idle = stream_is_idle, .alloc = device_alloc, \
        .free = device_free, .host_alloc = host_alloc, .host_free = host_free,                     \
        .check_pointer = check_pointer, .enable_peer = enable_peer, .copy = copy,                  \
        .copy_peer = copy_peer, .stream_synchronize = stream_synchronize,                          \
        .stream_is_capturing = stream_is_capturing, .check_capture = check_capture,                \
        .stream_wait = stream_wait, .event_create = event_create, .event_destroy = event_destroy,  \
        .event_record = event_record, .event_synchronize = event_synchronize,                      \
        .function_load = function_load, .function_unload = function_unload, .launch = launch       \
    }

enum { BFFT_UNKNOWN_GPU = -1 };

/* What a vendor says of a pointer. */
typedef struct bfft_pointer_facts {
    bool on_gpu;
    bool managed;
    int gpu_index;      /* BFFT_UNKNOWN_GPU if the vendor cannot tell */
    int64_t bytes_left; /* in its allocation; INT64_MAX if unknown */
} bfft_pointer_facts;

typedef bfft_status bfft_inspector(bfft_pointer_facts *facts, const void *pointer);

/* Turns the facts into the status of check_pointer. */
bfft_status bfft_pointer_judge(const bfft_pointer_facts *facts, const bfft_gpu *gpu,
                               const void *pointer, int64_t bytes);
/* The same for a host pointer, on a GPU that reaches the host's memory. */
bfft_status bfft_host_pointer_judge(const void *pointer, int64_t bytes);
/* Call this for each end of a copy that is a GPU's buffer, with `in_host` false at first. It sets
 * that if the buffer is in the host's memory, and the vendor must then find the copy's direction.
 */
bfft_status bfft_copy_prepare(const bfft_gpu_api *api, bfft_inspector *inspect, const void *gpu_end,
                              void *stream, bool *in_host);
/* Turns the facts into the result of find_owner. */
bfft_status bfft_owner_judge(const bfft_pointer_facts *facts, const void *pointer, int *index);
/* Adds the size to the message, if an allocation failed. */
bfft_status bfft_allocation_judge(bfft_status status, int64_t bytes);
/* Fails unless a GPU with that index exists. */
bfft_status bfft_gpu_index_judge(const bfft_gpu_api *api, int index);

static inline bool bfft_job_has_ltoir(const bfft_compile_job *job)
{
    size_t bytes = 0;
    for (int i = 0; i < BFFT_OPERAND_COUNT; i++)
        bytes += job->ltoir[i].size;
    return bytes > 0;
}

#endif
