/* The table of GPU functions over the CUDA driver, on each device's primary context: the one that
 * the user's runtime-API memory and streams belong to. */
#include "base/arithmetic.h"
#include "base/status.h"
#include "device/cuda/parts.h"
#include "device/vendor.h"

#include <cuda.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) \
    X(cuCtxGetCurrent) X(cuCtxPushCurrent) X(cuCtxPopCurrent) \
    X(cuDeviceCanAccessPeer) X(cuCtxEnablePeerAccess) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuPointerGetAttributes) \
    X(cuMemcpyAsync) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyPeerAsync) \
    X(cuDeviceGetPCIBusId) X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamQuery) \
    X(cuIpcGetMemHandle) X(cuIpcOpenMemHandle) X(cuIpcCloseMemHandle) \
    X(cuStreamSynchronize) X(cuStreamIsCapturing) X(cuStreamWaitEvent) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncSetAttribute) \
    X(cuLaunchKernel)
/* clang-format on */

/* More dynamic shared memory than this needs opting in. */
#define DEFAULT_SHARED_BYTES INT64_C(49152)

static struct {
    FUNCTIONS(BFFT_SYMBOL_POINTER)
} vendor;

static const bfft_gpu_api cuda_api;

static bfft_status check(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return BFFT_OK;
    const char *name = NULL;
    const char *words = NULL;
    vendor.cuGetErrorName(result, &name);
    vendor.cuGetErrorString(result, &words);
    return BFFT_FAIL(result == CUDA_ERROR_OUT_OF_MEMORY ? BFFT_ERR_MEMORY : BFFT_ERR_DEVICE,
                     "CUDA: %s failed with %s (%d): %s", call, name ? name : "an error",
                     (int)result, words ? words : "the driver gives no reason");
}

#define CALL(function, ...) check(vendor.function(__VA_ARGS__), #function)

static CUdeviceptr address(const void *pointer)
{
    return (CUdeviceptr)(uintptr_t)pointer;
}

static bfft_status device_count(int *count)
{
    return CALL(cuDeviceGetCount, count);
}

static bfft_status describe_target(bfft_gpu_target *target, CUdevice device)
{
    int major = 0;
    int minor = 0;
    int shared_bytes = 0;
    int cache_bytes = 0;
    *target = (bfft_gpu_target){BFFT_CUDA_TARGET};
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } queries[] = {{&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
                   {&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
                   {&target->warp_width, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
                   {&cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
                   {&shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN}};
    for (int i = 0; i < BFFT_COUNT_OF(queries); i++)
        BFFT_TRY(CALL(cuDeviceGetAttribute, queries[i].value, queries[i].attribute, device));

    target->cache_bytes = cache_bytes;
    target->shared_bytes = bfft_max(shared_bytes, DEFAULT_SHARED_BYTES);
    snprintf(target->architecture, sizeof target->architecture, "sm_%d%d", major, minor);
    return BFFT_OK;
}

static bfft_status open_gpu(bfft_gpu *gpu, int index)
{
    BFFT_TRY(bfft_gpu_index_judge(&cuda_api, index));
    bfft_gpu opened = {.api = &cuda_api, .index = index};
    CUdevice device = 0;
    CUcontext context = NULL;
    int pageable = 0;
    BFFT_TRY(CALL(cuDeviceGet, &device, index));
    BFFT_TRY(CALL(cuDeviceGetName, opened.name, (int)sizeof opened.name - 1, device));
    BFFT_TRY(describe_target(&opened.target, device));
    BFFT_TRY(
        CALL(cuDeviceGetAttribute, &pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device));
    opened.reaches_host_memory = pageable != 0;
    BFFT_TRY(CALL(cuDevicePrimaryCtxRetain, &context, device));
    opened.context = context;
    *gpu = opened;
    return BFFT_OK;
}

static void close_gpu(bfft_gpu *gpu)
{
    CUdevice device = 0;
    if (gpu->context && vendor.cuDeviceGet(&device, gpu->index) == CUDA_SUCCESS)
        vendor.cuDevicePrimaryCtxRelease(device);
    gpu->context = NULL;
}

static bfft_status get_bus_id(const bfft_gpu *gpu, char *text, int room)
{
    CUdevice device = 0;
    BFFT_TRY(CALL(cuDeviceGet, &device, gpu->index));
    return CALL(cuDeviceGetPCIBusId, text, room, device);
}

/* `saved` says whether a context was pushed. */
static bfft_status enter(const bfft_gpu *gpu, int *saved)
{
    CUcontext current = NULL;
    *saved = 0;
    BFFT_TRY(CALL(cuCtxGetCurrent, &current));
    if (current == gpu->context)
        return BFFT_OK;
    BFFT_TRY(CALL(cuCtxPushCurrent, gpu->context));
    *saved = 1;
    return BFFT_OK;
}

static void leave(int saved)
{
    CUcontext popped = NULL;
    if (saved)
        vendor.cuCtxPopCurrent(&popped);
}

static bfft_status device_alloc(void **memory, int64_t bytes)
{
    CUdeviceptr allocated = 0;
    bfft_status status = CALL(cuMemAlloc, &allocated, (size_t)bfft_max(bytes, 1));
    BFFT_TRY(bfft_allocation_judge(status, bytes));
    *memory = (void *)(uintptr_t)allocated;
    return BFFT_OK;
}

static void device_free(void *memory)
{
    if (memory)
        vendor.cuMemFree(address(memory));
}

static bfft_status host_alloc(void **memory, int64_t bytes)
{
    void *allocated = NULL;
    bfft_status status =
        CALL(cuMemHostAlloc, &allocated, (size_t)bfft_max(bytes, 1), CU_MEMHOSTALLOC_PORTABLE);
    BFFT_TRY(bfft_allocation_judge(status, bytes));
    *memory = allocated;
    return BFFT_OK;
}

static void host_free(void *memory)
{
    if (memory)
        vendor.cuMemFreeHost(memory);
}

/* Memory from a pool, or from the virtual memory calls, belongs to no context. */
static bfft_status inspect(bfft_pointer_facts *facts, CUcontext *owner, CUdeviceptr pointer)
{
    CUpointer_attribute attributes[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,     CU_POINTER_ATTRIBUTE_CONTEXT};
    unsigned type = 0;
    unsigned managed = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    void *values[] = {&type, &managed, &facts->gpu_index, &start, &size, (void *)owner};
    BFFT_TRY(CALL(cuPointerGetAttributes, BFFT_COUNT_OF(attributes), attributes, values, pointer));
    facts->on_gpu = type == CU_MEMORYTYPE_DEVICE;
    facts->managed = managed != 0;
    facts->bytes_left = pointer - start < size ? (int64_t)(start + size - pointer) : INT64_MAX;
    return BFFT_OK;
}

static bfft_status inspect_kind(bfft_pointer_facts *facts, const void *pointer)
{
    CUcontext owner = NULL;
    return inspect(facts, &owner, address(pointer));
}

static bfft_status find_owner(const void *pointer, int *index)
{
    bfft_pointer_facts facts = {0};
    BFFT_TRY(inspect_kind(&facts, pointer));
    return bfft_owner_judge(&facts, pointer, index);
}

static bfft_status check_pointer(const bfft_gpu *gpu, const void *pointer, int64_t bytes)
{
    bfft_pointer_facts facts = {0};
    CUcontext owner = NULL;
    BFFT_TRY(inspect(&facts, &owner, address(pointer)));
    if (facts.on_gpu && !owner && facts.bytes_left < bytes) {
        /* Allocators that map memory themselves may serve one buffer from adjacent ranges. */
        bfft_pointer_facts end = {0};
        BFFT_TRY(inspect(&end, &owner, address(pointer) + (CUdeviceptr)bytes - 1));
        if (end.on_gpu && !owner && end.gpu_index == facts.gpu_index)
            facts.bytes_left = bytes;
    }
    return bfft_pointer_judge(&facts, gpu, pointer, bytes);
}

_Static_assert(sizeof(CUipcMemHandle) == sizeof(bfft_ipc_handle), "the size of a handle");

static bfft_status ipc_export(bfft_ipc_handle *handle, void *memory)
{
    return CALL(cuIpcGetMemHandle, (CUipcMemHandle *)handle, address(memory));
}

static bfft_status ipc_open(void **memory, const bfft_ipc_handle *handle)
{
    CUipcMemHandle theirs;
    CUdeviceptr opened = 0;
    memcpy(&theirs, handle, sizeof theirs);
    BFFT_TRY(CALL(cuIpcOpenMemHandle, &opened, theirs, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    *memory = (void *)(uintptr_t)opened;
    return BFFT_OK;
}

static void ipc_close(void *memory)
{
    if (memory)
        vendor.cuIpcCloseMemHandle(address(memory));
}

static bfft_status enable_peer(const bfft_gpu *gpu, const bfft_gpu *peer, bool *enabled)
{
    *enabled = gpu->context == peer->context;
    if (*enabled)
        return BFFT_OK;
    CUdevice device = 0;
    CUdevice peer_device = 0;
    int possible = 0;
    BFFT_TRY(CALL(cuDeviceGet, &device, gpu->index));
    BFFT_TRY(CALL(cuDeviceGet, &peer_device, peer->index));
    BFFT_TRY(CALL(cuDeviceCanAccessPeer, &possible, device, peer_device));
    if (!possible)
        return BFFT_OK;
    CUresult result = vendor.cuCtxEnablePeerAccess(peer->context, 0);
    *enabled = result == CUDA_SUCCESS || result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    if (*enabled || result == CUDA_ERROR_TOO_MANY_PEERS ||
        result == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
        return BFFT_OK;
    return check(result, "cuCtxEnablePeerAccess");
}

static bfft_status stream_is_capturing(void *stream, bool *capturing)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    BFFT_TRY(CALL(cuStreamIsCapturing, stream, &status));
    *capturing = status != CU_STREAM_CAPTURE_STATUS_NONE;
    return BFFT_OK;
}

static bfft_status check_capture(int stream_count)
{
    (void)stream_count; /* a graph may span streams and GPUs */
    return BFFT_OK;
}

static bfft_status copy(void *to, const void *from, int64_t bytes, bfft_copy_kind kind,
                        void *stream)
{
    if (bytes == 0)
        return BFFT_OK;
    bool in_host = false;
    BFFT_TRY(bfft_copy_prepare(&cuda_api, inspect_kind, kind == BFFT_COPY_TO_GPU ? to : from,
                               stream, &in_host));
    if (in_host)
        return CALL(cuMemcpyAsync, address(to), address(from), (size_t)bytes, stream);
    if (kind == BFFT_COPY_TO_GPU)
        return CALL(cuMemcpyHtoDAsync, address(to), from, (size_t)bytes, stream);
    return CALL(cuMemcpyDtoHAsync, to, address(from), (size_t)bytes, stream);
}

static bfft_status copy_peer(void *to, const bfft_gpu *to_gpu, const void *from,
                             const bfft_gpu *from_gpu, int64_t bytes, void *stream)
{
    if (bytes == 0)
        return BFFT_OK;
    bool in_host = false;
    BFFT_TRY(bfft_copy_prepare(&cuda_api, inspect_kind, from, stream, &in_host));
    BFFT_TRY(bfft_copy_prepare(&cuda_api, inspect_kind, to, stream, &in_host));
    /* Only a peer copy reaches another device's memory pool, but only a plain copy can be captured
     * in a graph. */
    bool plain = in_host || to_gpu->context == from_gpu->context;
    if (!plain)
        BFFT_TRY(stream_is_capturing(stream, &plain));
    if (plain)
        return CALL(cuMemcpyAsync, address(to), address(from), (size_t)bytes, stream);
    return CALL(cuMemcpyPeerAsync, address(to), to_gpu->context, address(from), from_gpu->context,
                (size_t)bytes, stream);
}

static bfft_status stream_create(void **stream)
{
    CUstream created = NULL;
    BFFT_TRY(
        CALL(cuStreamCreateWithPriority, &created, CU_STREAM_NON_BLOCKING, BFFT_URGENT_PRIORITY));
    *stream = created;
    return BFFT_OK;
}

static void stream_destroy(void *stream)
{
    if (stream)
        vendor.cuStreamDestroy(stream);
}

static bfft_status stream_is_idle(void *stream, bool *idle)
{
    CUresult result = vendor.cuStreamQuery(stream);
    *idle = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? BFFT_OK : check(result, "cuStreamQuery");
}

static bfft_status stream_synchronize(void *stream)
{
    return CALL(cuStreamSynchronize, stream);
}

static bfft_status stream_wait(void *stream, void *event)
{
    return CALL(cuStreamWaitEvent, stream, event, 0);
}

static bfft_status event_create(void **event)
{
    CUevent created = NULL;
    BFFT_TRY(CALL(cuEventCreate, &created, CU_EVENT_DISABLE_TIMING));
    *event = created;
    return BFFT_OK;
}

static void event_destroy(void *event)
{
    if (event)
        vendor.cuEventDestroy(event);
}

static bfft_status event_record(void *event, void *stream)
{
    return CALL(cuEventRecord, event, stream);
}

static bfft_status event_synchronize(void *event)
{
    return CALL(cuEventSynchronize, event);
}

/* A driver older than the compiler's major version says only that the image is invalid. */
static bfft_status load_module(CUmodule *module, const void *image)
{
    int version = 0;
    bfft_status status = CALL(cuModuleLoadData, module, image);
    if (status == BFFT_OK || vendor.cuDriverGetVersion(&version) != CUDA_SUCCESS ||
        version / 1000 >= CUDA_VERSION / 1000)
        return status;
    return BFFT_FAIL(
        status,
        "%s; the driver is for CUDA %d.%d and the kernels are from CUDA " BFFT_CUDA_MAJOR
        ", so update the driver, or build BrickFFT with an older toolkit",
        bfft_last_error(), version / 1000, version % 1000 / 10);
}

static bfft_status function_load(bfft_gpu_function *function, const void *image, const char *name,
                                 int64_t shared_bytes)
{
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    BFFT_TRY(load_module(&module, image));
    bfft_status status = CALL(cuModuleGetFunction, &kernel, module, name);
    if (status == BFFT_OK && shared_bytes > DEFAULT_SHARED_BYTES)
        status = CALL(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                      (int)shared_bytes);
    if (status == BFFT_OK)
        *function = (bfft_gpu_function){module, kernel};
    else
        vendor.cuModuleUnload(module);
    return status;
}

static void function_unload(bfft_gpu_function *function)
{
    if (!function || !function->module)
        return;
    vendor.cuModuleUnload(function->module);
    *function = (bfft_gpu_function){0};
}

static bfft_status launch(const bfft_gpu_function *function, int64_t blocks, int threads,
                          int64_t shared_bytes, void *arguments, size_t argument_bytes,
                          void *stream)
{
    (void)argument_bytes; /* the driver knows it from the kernel */
    if (blocks == 0)
        return BFFT_OK;
    if (blocks > INT32_MAX)
        return BFFT_FAIL(BFFT_ERR_DEVICE, "CUDA: a launch cannot have %" PRId64 " blocks", blocks);
    return CALL(cuLaunchKernel, function->function, (unsigned)blocks, 1, 1, (unsigned)threads, 1, 1,
                (unsigned)shared_bytes, stream, &arguments, NULL);
}

static const bfft_gpu_api cuda_api = BFFT_GPU_API_INITIALIZER("CUDA");

static bfft_status start_driver(void)
{
    return CALL(cuInit, 0);
}

static bfft_status open_driver(void)
{
    static const bfft_symbol symbols[] = {FUNCTIONS(BFFT_SYMBOL_ENTRY)};
    static bfft_library library = {.title = "the CUDA driver",
                                   .files = {"libcuda.so.1"},
                                   .symbols = symbols,
                                   .symbol_count = BFFT_COUNT_OF(symbols),
                                   .failure = BFFT_ERR_DEVICE,
                                   .start = start_driver};
    return bfft_library_open(&library);
}

const bfft_vendor_parts bfft_cuda_parts = {open_driver, &cuda_api, &bfft_cuda_compiler,
                                           BFFT_CUDA_MAJOR};
