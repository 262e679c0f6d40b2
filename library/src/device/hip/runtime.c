/* The table of GPU functions over the HIP runtime. Its major versions differ in ABI, so only the
 * one whose headers this file saw is opened. */
#include "base/arithmetic.h"
#include "base/status.h"
#include "device/hip/parts.h"
#include "device/vendor.h"

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(hipGetErrorName) X(hipGetErrorString) X(hipGetLastError) X(hipPeekAtLastError) \
    X(hipRuntimeGetVersion) \
    X(hipGetDeviceCount) X(hipGetDeviceProperties) X(hipDeviceGetAttribute) \
    X(hipGetDevice) X(hipSetDevice) X(hipDeviceCanAccessPeer) X(hipDeviceEnablePeerAccess) \
    X(hipMalloc) X(hipFree) X(hipHostMalloc) X(hipHostFree) \
    X(hipPointerGetAttributes) X(hipMemGetAddressRange) X(hipMemcpyAsync) X(hipMemcpyPeerAsync) \
    X(hipDeviceGetPCIBusId) X(hipStreamCreateWithPriority) X(hipStreamDestroy) X(hipStreamQuery) \
    X(hipIpcGetMemHandle) X(hipIpcOpenMemHandle) X(hipIpcCloseMemHandle) \
    X(hipStreamSynchronize) X(hipStreamIsCapturing) X(hipStreamWaitEvent) \
    X(hipEventCreateWithFlags) X(hipEventDestroy) X(hipEventRecord) X(hipEventSynchronize) \
    X(hipModuleLoadData) X(hipModuleUnload) X(hipModuleGetFunction) X(hipModuleLaunchKernel)
/* clang-format on */

#if HIP_VERSION_MAJOR >= 6
#define MEMORY_TYPE(attributes) (attributes).type
#else
#define MEMORY_TYPE(attributes) (attributes).memoryType
#endif

enum {
    NO_DEVICE_TO_RESTORE = -1,
    /* As hipRuntimeGetVersion counts. Before it, a launch ignores a capture and runs at once. */
    FIRST_VERSION_TO_CAPTURE = 50600000
};

static struct {
    FUNCTIONS(BFFT_SYMBOL_POINTER)
} vendor;

static const bfft_gpu_api hip_api;

/* HIP keeps one last error for each thread, which the user reads with hipGetLastError. A failure
 * replaces it, and nothing can put it back. So the library clears its own errors, unless one of the
 * user's was there: then some error must remain. While one is, it avoids calls that may fail. */
static _Thread_local bool user_had_error;

static bool user_has_error(void)
{
    return vendor.hipPeekAtLastError() != hipSuccess;
}

static hipError_t clear_own_error(hipError_t result)
{
    if (result != hipSuccess && !user_had_error)
        (void)vendor.hipGetLastError();
    return result;
}

#define ATTEMPT(function, ...)                                                                     \
    (user_had_error = user_has_error(), clear_own_error(vendor.function(__VA_ARGS__)))

static bfft_status check(hipError_t result, const char *call)
{
    if (result == hipSuccess)
        return BFFT_OK;
    return BFFT_FAIL(result == hipErrorOutOfMemory ? BFFT_ERR_MEMORY : BFFT_ERR_DEVICE,
                     "HIP: %s failed with %s (%d): %s", call, vendor.hipGetErrorName(result),
                     (int)result, vendor.hipGetErrorString(result));
}

#define CALL(function, ...) check(ATTEMPT(function, __VA_ARGS__), #function)

static bfft_status device_count(int *count)
{
    return CALL(hipGetDeviceCount, count);
}

static bfft_status open_gpu(bfft_gpu *gpu, int index)
{
    BFFT_TRY(bfft_gpu_index_judge(&hip_api, index));
    hipDeviceProp_t properties;
    int warp_width = 0;
    int shared_bytes = 0;
    int cache_bytes = 0;
    int pageable = 0;
    BFFT_TRY(CALL(hipGetDeviceProperties, &properties, index));
    BFFT_TRY(CALL(hipDeviceGetAttribute, &warp_width, hipDeviceAttributeWarpSize, index));
    BFFT_TRY(CALL(hipDeviceGetAttribute, &shared_bytes, hipDeviceAttributeMaxSharedMemoryPerBlock,
                  index));
    BFFT_TRY(CALL(hipDeviceGetAttribute, &cache_bytes, hipDeviceAttributeL2CacheSize, index));
    BFFT_TRY(CALL(hipDeviceGetAttribute, &pageable, hipDeviceAttributePageableMemoryAccess, index));
    *gpu = (bfft_gpu){.api = &hip_api,
                      .index = index,
                      .target = {BFFT_HIP_TARGET, .warp_width = warp_width,
                                 .shared_bytes = shared_bytes, .cache_bytes = cache_bytes},
                      .reaches_host_memory = pageable != 0};
    snprintf(gpu->name, sizeof gpu->name, "%.127s", properties.name);
    /* Code for plain "gfx90a" runs in every mode, such as "gfx90a:sramecc+:xnack-". */
    snprintf(gpu->target.architecture, sizeof gpu->target.architecture, "%.31s",
             properties.gcnArchName);
    gpu->target.architecture[strcspn(gpu->target.architecture, ":")] = '\0';
    return BFFT_OK;
}

static void close_gpu(bfft_gpu *gpu)
{
    (void)gpu; /* opening holds nothing */
}

static bfft_status get_bus_id(const bfft_gpu *gpu, char *text, int room)
{
    return CALL(hipDeviceGetPCIBusId, text, room, gpu->index);
}

static bfft_status enter(const bfft_gpu *gpu, int *saved)
{
    int current = 0;
    *saved = NO_DEVICE_TO_RESTORE;
    BFFT_TRY(CALL(hipGetDevice, &current));
    if (current == gpu->index)
        return BFFT_OK;
    BFFT_TRY(CALL(hipSetDevice, gpu->index));
    *saved = current;
    return BFFT_OK;
}

static void leave(int saved)
{
    if (saved != NO_DEVICE_TO_RESTORE)
        ATTEMPT(hipSetDevice, saved);
}

static bfft_status device_alloc(void **memory, int64_t bytes)
{
    void *allocated = NULL;
    bfft_status status = CALL(hipMalloc, &allocated, (size_t)bfft_max(bytes, 1));
    BFFT_TRY(bfft_allocation_judge(status, bytes));
    *memory = allocated;
    return BFFT_OK;
}

static void device_free(void *memory)
{
    if (memory)
        ATTEMPT(hipFree, memory);
}

static bfft_status host_alloc(void **memory, int64_t bytes)
{
    void *allocated = NULL;
    /* Unless it is coherent, a stream's wait need not show it what another GPU wrote there. */
    bfft_status status = CALL(hipHostMalloc, &allocated, (size_t)bfft_max(bytes, 1),
                              hipHostMallocPortable | hipHostMallocCoherent);
    BFFT_TRY(bfft_allocation_judge(status, bytes));
    *memory = allocated;
    return BFFT_OK;
}

static void host_free(void *memory)
{
    if (memory)
        ATTEMPT(hipHostFree, memory);
}

static bfft_status inspect(bfft_pointer_facts *facts, const void *pointer)
{
    hipPointerAttribute_t attributes;
    memset(&attributes, 0, sizeof attributes);
    hipError_t result = ATTEMPT(hipPointerGetAttributes, &attributes, pointer);
    /* Before version 6, HIP answers with an error for memory that it does not know. */
    if (result != hipSuccess)
        return result == hipErrorInvalidValue ? BFFT_OK : check(result, "hipPointerGetAttributes");
    facts->on_gpu = MEMORY_TYPE(attributes) == hipMemoryTypeDevice;
    facts->managed = attributes.isManaged != 0;
    facts->gpu_index = attributes.device;
    return BFFT_OK;
}

/* From the pointer to the end of its allocation. It gives 0 if HIP does not know that, and
 * INT64_MAX for memory from the layer below HIP: one range of all addresses stands for that. */
static int64_t bytes_to_end(const char *pointer)
{
    bfft_pointer_facts facts = {0};
    void *start = NULL;
    size_t size = 0;
    if (user_has_error() &&
        (inspect(&facts, pointer) != BFFT_OK || !(facts.on_gpu || facts.managed)))
        return 0;
    if (ATTEMPT(hipMemGetAddressRange, &start, &size, (void *)pointer) != hipSuccess)
        return 0;
    if (size > INT64_MAX)
        return INT64_MAX;
    return bfft_max((int64_t)((uintptr_t)start + size - (uintptr_t)pointer), 0);
}

static bfft_status find_owner(const void *pointer, int *index)
{
    bfft_pointer_facts facts = {0};
    BFFT_TRY(inspect(&facts, pointer));
    return bfft_owner_judge(&facts, pointer, index);
}

static bfft_status check_pointer(const bfft_gpu *gpu, const void *pointer, int64_t bytes)
{
    /* OpenMP's memory comes from below HIP, whose attributes then always name device 0. */
    bfft_pointer_facts facts = {.on_gpu = true, .gpu_index = BFFT_UNKNOWN_GPU};
    int64_t found = bytes_to_end(pointer);
    if (found != INT64_MAX) {
        facts = (bfft_pointer_facts){0};
        BFFT_TRY(inspect(&facts, pointer));
    }
    /* Mapped memory is reported a piece at a time, so the pieces that adjoin are counted too. */
    while (found > 0 && found < bytes) {
        int64_t more = bytes_to_end((const char *)pointer + found);
        if (more == 0 || more == INT64_MAX)
            break;
        found += more;
    }
    facts.bytes_left = found > 0 ? found : INT64_MAX;
    return bfft_pointer_judge(&facts, gpu, pointer, bytes);
}

_Static_assert(sizeof(hipIpcMemHandle_t) == sizeof(bfft_ipc_handle), "the size of a handle");

static bfft_status ipc_export(bfft_ipc_handle *handle, void *memory)
{
    return CALL(hipIpcGetMemHandle, (hipIpcMemHandle_t *)handle, memory);
}

static bfft_status ipc_open(void **memory, const bfft_ipc_handle *handle)
{
    hipIpcMemHandle_t theirs;
    memcpy(&theirs, handle, sizeof theirs);
    return CALL(hipIpcOpenMemHandle, memory, theirs, hipIpcMemLazyEnablePeerAccess);
}

static void ipc_close(void *memory)
{
    if (memory)
        ATTEMPT(hipIpcCloseMemHandle, memory);
}

typedef struct peer_request {
    int index;
    int peer_index;
    hipError_t result;
} peer_request;

static void *request_peer_access(void *argument)
{
    peer_request *request = argument;
    request->result = ATTEMPT(hipSetDevice, request->index);
    if (request->result == hipSuccess)
        request->result = ATTEMPT(hipDeviceEnablePeerAccess, request->peer_index, 0);
    return NULL;
}

static bfft_status enable_peer(const bfft_gpu *gpu, const bfft_gpu *peer, bool *enabled)
{
    int possible = 0;
    *enabled = gpu->index == peer->index;
    if (!*enabled)
        BFFT_TRY(CALL(hipDeviceCanAccessPeer, &possible, gpu->index, peer->index));
    if (!possible)
        return BFFT_OK;
    /* "Already enabled" is an error, which on another thread does not replace the user's. */
    peer_request request = {gpu->index, peer->index, hipSuccess};
    pthread_t thread;
    if (user_has_error() && pthread_create(&thread, NULL, request_peer_access, &request) == 0)
        pthread_join(thread, NULL);
    else
        request_peer_access(&request);
    *enabled = request.result == hipSuccess || request.result == hipErrorPeerAccessAlreadyEnabled;
    return *enabled ? BFFT_OK : check(request.result, "hipDeviceEnablePeerAccess");
}

static bfft_status stream_is_capturing(void *stream, bool *capturing)
{
    /* The null stream cannot be captured, and old versions refuse the question. */
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    if (stream)
        BFFT_TRY(CALL(hipStreamIsCapturing, stream, &status));
    *capturing = status != hipStreamCaptureStatusNone;
    return BFFT_OK;
}

static bfft_status check_capture(int stream_count)
{
    /* hipStreamEndCapture recurses without end if streams wait for each other in a ring, and a
     * graph's nodes run on the GPU that launches it. */
    if (stream_count > 1)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "HIP cannot capture the work of several GPUs; execute the plan outside "
                         "the capture, or capture a plan of one GPU");
    int version = 0;
    BFFT_TRY(CALL(hipRuntimeGetVersion, &version));
    if (version < FIRST_VERSION_TO_CAPTURE)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "HIP %d.%d would leave the kernels out of it; execute the plan outside "
                         "the capture, or use ROCm 5.6 or later",
                         version / 10000000, version / 100000 % 100);
    return BFFT_OK;
}

static bfft_status copy(void *to, const void *from, int64_t bytes, bfft_copy_kind kind,
                        void *stream)
{
    if (bytes == 0)
        return BFFT_OK;
    bool to_gpu = kind == BFFT_COPY_TO_GPU;
    bool in_host = false;
    BFFT_TRY(bfft_copy_prepare(&hip_api, inspect, to_gpu ? to : from, stream, &in_host));
    hipMemcpyKind direction = to_gpu ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost;
    return CALL(hipMemcpyAsync, to, from, (size_t)bytes, in_host ? hipMemcpyDefault : direction,
                stream);
}

static bfft_status copy_peer(void *to, const bfft_gpu *to_gpu, const void *from,
                             const bfft_gpu *from_gpu, int64_t bytes, void *stream)
{
    if (bytes == 0)
        return BFFT_OK;
    bool in_host = false;
    BFFT_TRY(bfft_copy_prepare(&hip_api, inspect, from, stream, &in_host));
    BFFT_TRY(bfft_copy_prepare(&hip_api, inspect, to, stream, &in_host));
    if (in_host || to_gpu->index == from_gpu->index)
        return CALL(hipMemcpyAsync, to, from, (size_t)bytes,
                    in_host ? hipMemcpyDefault : hipMemcpyDeviceToDevice, stream);
    return CALL(hipMemcpyPeerAsync, to, to_gpu->index, from, from_gpu->index, (size_t)bytes,
                stream);
}

static bfft_status stream_create(void **stream)
{
    hipStream_t created = NULL;
    BFFT_TRY(
        CALL(hipStreamCreateWithPriority, &created, hipStreamNonBlocking, BFFT_URGENT_PRIORITY));
    *stream = created;
    return BFFT_OK;
}

static void stream_destroy(void *stream)
{
    if (stream)
        ATTEMPT(hipStreamDestroy, stream);
}

static bfft_status stream_is_idle(void *stream, bool *idle)
{
    hipError_t result = ATTEMPT(hipStreamQuery, stream);
    *idle = result == hipSuccess;
    return result == hipErrorNotReady ? BFFT_OK : check(result, "hipStreamQuery");
}

static bfft_status stream_synchronize(void *stream)
{
    return CALL(hipStreamSynchronize, stream);
}

static bfft_status stream_wait(void *stream, void *event)
{
    return CALL(hipStreamWaitEvent, stream, event, 0);
}

static bfft_status event_create(void **event)
{
    hipEvent_t created = NULL;
    /* Without this flag, HIP promises only that the event's own GPU sees the earlier stores. */
    unsigned flags = hipEventReleaseToSystem | hipEventDisableTiming;
    BFFT_TRY(CALL(hipEventCreateWithFlags, &created, flags));
    *event = created;
    return BFFT_OK;
}

static void event_destroy(void *event)
{
    if (event)
        ATTEMPT(hipEventDestroy, event);
}

static bfft_status event_record(void *event, void *stream)
{
    return CALL(hipEventRecord, event, stream);
}

static bfft_status event_synchronize(void *event)
{
    return CALL(hipEventSynchronize, event);
}

static bfft_status function_load(bfft_gpu_function *function, const void *image, const char *name,
                                 int64_t shared_bytes)
{
    (void)shared_bytes; /* AMD GPUs need no opting in */
    hipModule_t module = NULL;
    hipFunction_t kernel = NULL;
    BFFT_TRY(CALL(hipModuleLoadData, &module, image));
    bfft_status status = CALL(hipModuleGetFunction, &kernel, module, name);
    if (status == BFFT_OK)
        *function = (bfft_gpu_function){module, kernel};
    else
        ATTEMPT(hipModuleUnload, module);
    return status;
}

static void function_unload(bfft_gpu_function *function)
{
    if (!function || !function->module)
        return;
    ATTEMPT(hipModuleUnload, function->module);
    *function = (bfft_gpu_function){0};
}

static bfft_status launch(const bfft_gpu_function *function, int64_t blocks, int threads,
                          int64_t shared_bytes, void *arguments, size_t argument_bytes,
                          void *stream)
{
    if (blocks == 0)
        return BFFT_OK;
    if (blocks > (int64_t)UINT32_MAX / bfft_max(threads, 1))
        return BFFT_FAIL(BFFT_ERR_DEVICE,
                         "HIP: a launch cannot have %" PRId64 " blocks of %d threads", blocks,
                         threads);
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                     &argument_bytes, HIP_LAUNCH_PARAM_END};
    return CALL(hipModuleLaunchKernel, function->function, (unsigned)blocks, 1, 1,
                (unsigned)threads, 1, 1, (unsigned)shared_bytes, stream, NULL, extra);
}

static const bfft_gpu_api hip_api = BFFT_GPU_API_INITIALIZER("HIP");

static bfft_status open_driver(void)
{
    static const bfft_symbol symbols[] = {FUNCTIONS(BFFT_SYMBOL_ENTRY)};
    static bfft_library library = {.title = "the HIP " BFFT_HIP_MAJOR " runtime",
                                   .files = {"libamdhip64.so." BFFT_HIP_MAJOR},
                                   .variables = {"ROCM_PATH", "HIP_PATH"},
                                   .toolkit = BFFT_HIP_ROOT,
                                   .symbols = symbols,
                                   .symbol_count = BFFT_COUNT_OF(symbols),
                                   .failure = BFFT_ERR_DEVICE};
    return bfft_library_open(&library);
}

const bfft_vendor_parts bfft_hip_parts = {open_driver, &hip_api, &bfft_hip_compiler,
                                          BFFT_HIP_MAJOR};
