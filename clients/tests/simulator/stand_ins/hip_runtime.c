/* libamdhip64 over the simulator. */
#include "driver.h"

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <stdio.h>
#include <string.h>

#define SAME_NUMBER(name, value, cuda, hip) _Static_assert((int)(hip) == (value), #hip);
SIM_RESULTS(SAME_NUMBER)

#if HIP_VERSION_MAJOR >= 7
typedef const void *host_source;
#else
typedef void *host_source;
#endif

static _Thread_local int current = SIM_FIRST_HIP;
static _Thread_local hipError_t last_error;

static int version(void)
{
    return sim_get_platform()->hip_version;
}

/* Before version 7, every call replaces the last error, even with success. */
static hipError_t remember(sim_result result)
{
    if (version() < 700 || (result != SIM_OK && result != SIM_NOT_READY))
        last_error = (hipError_t)result;
    return (hipError_t)result;
}

static bool exists(int index)
{
    return index >= 0 && index < sim_device_count();
}

#define CALL(body) remember(SIM_CALL(true, exists(0) ? (body) : SIM_NO_DEVICE))
#define ON_DEVICE(index, body) CALL(exists(index) ? (body) : SIM_INVALID_DEVICE)
#define RELEASE(body) remember(SIM_CALL(false, body))

const char *hipGetErrorName(hipError_t hip_error)
{
#define NAME_CASE(name, value, cuda, hip)                                                          \
    case hip:                                                                                      \
        return #hip;
    switch (hip_error) {
        SIM_RESULTS(NAME_CASE)
    default:
        return "unrecognized error code";
    }
}

const char *hipGetErrorString(hipError_t hipError)
{
    return hipGetErrorName(hipError);
}

hipError_t hipGetLastError(void)
{
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipPeekAtLastError(void)
{
    return last_error;
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion)
{
    int number = version() / 100 * 10000000 + version() % 100 * 100000 + HIP_VERSION_PATCH;
    return remember(SIM_CALL(true, sim_answer(runtimeVersion, number)));
}

/* ---- Devices. ---- */

static sim_result get_properties(hipDeviceProp_t *properties)
{
    memset(properties, 0, sizeof *properties);
    snprintf(properties->name, sizeof properties->name, "HIP simulator");
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName,
             SIM_HIP_ARCHITECTURE ":sramecc+:xnack-");
    properties->totalGlobalMem = SIM_MEMORY_BYTES;
    return SIM_OK;
}

static sim_result get_attribute(int *value, hipDeviceAttribute_t attribute)
{
    switch (attribute) {
    case hipDeviceAttributeL2CacheSize:
        return sim_answer(value, sim_get_platform()->cache_bytes);
    case hipDeviceAttributeWarpSize:
        return sim_answer(value, sim_warp_width(current));
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
        return sim_answer(value, sim_shared_limit(current));
    case hipDeviceAttributeMaxThreadsPerBlock:
        return sim_answer(value, SIM_MAX_THREADS);
    case hipDeviceAttributePageableMemoryAccess:
        return sim_answer(value, sim_get_platform()->reaches_host_memory);
    case hipDeviceAttributeMultiprocessorCount:
        return sim_answer(value, 110);
    default:
        return sim_refuse(SIM_INVALID_VALUE, "attribute %d is not simulated", (int)attribute);
    }
}

hipError_t hipInit(unsigned int flags)
{
    return CALL(flags ? SIM_INVALID_VALUE : SIM_OK);
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = 0;
    return CALL(sim_answer(count, sim_device_count()));
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal)
{
    return ON_DEVICE(ordinal, sim_answer(device, ordinal));
}

hipError_t hipGetDevice(int *deviceId)
{
    return CALL(sim_answer(deviceId, current - SIM_FIRST_HIP));
}

hipError_t hipSetDevice(int deviceId)
{
    return RELEASE(exists(deviceId) ? sim_answer(&current, SIM_FIRST_HIP + deviceId)
                                    : SIM_INVALID_DEVICE);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
    return ON_DEVICE(deviceId, get_properties(prop));
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device)
{
    return ON_DEVICE(device, (snprintf(name, (size_t)len, "HIP simulator"), SIM_OK));
}

hipError_t hipDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    return ON_DEVICE(device, sim_bus_id(SIM_FIRST_HIP + device, pciBusId, len));
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId)
{
    return ON_DEVICE(deviceId, get_attribute(pi, attr));
}

hipError_t hipDeviceCanAccessPeer(int *canAccessPeer, int deviceId, int peerDeviceId)
{
    return ON_DEVICE(peerDeviceId,
                     sim_answer(canAccessPeer, sim_can_access_peer(deviceId, peerDeviceId)));
}

hipError_t hipDeviceEnablePeerAccess(int peerDeviceId, unsigned int flags)
{
    return ON_DEVICE(peerDeviceId, flags ? SIM_INVALID_VALUE
                                         : sim_enable_peer(current, SIM_FIRST_HIP + peerDeviceId));
}

hipError_t hipDeviceSynchronize(void)
{
    return CALL(sim_device_synchronize(current));
}

/* ---- Memory. ---- */

static sim_result get_pointer_attributes(hipPointerAttribute_t *attributes, const void *pointer)
{
    sim_range range = sim_range_of(current, pointer);
    bool on_device = range.kind >= SIM_DEVICE_MEMORY;
    memset(attributes, 0, sizeof *attributes);
    if (range.kind == SIM_PAGEABLE)
        return version() >= 600 ? SIM_OK : SIM_INVALID_VALUE;
#if HIP_VERSION_MAJOR >= 6
    attributes->type = on_device ? hipMemoryTypeDevice : hipMemoryTypeHost;
#else
    attributes->memoryType = on_device ? hipMemoryTypeDevice : hipMemoryTypeHost;
#endif
    attributes->device = range.kind == SIM_OFFLOAD_MEMORY ? 0 : range.device - SIM_FIRST_HIP;
    attributes->isManaged = range.kind == SIM_MANAGED;
    return SIM_OK;
}

static sim_result get_range(void **start, size_t *bytes, const void *pointer)
{
    sim_range range = sim_range_of(current, pointer);
    /* One object, which spans all addresses, stands for the memory that HIP did not allocate. */
    *start = range.kind == SIM_OFFLOAD_MEMORY ? (void *)0x100 : range.start;
    *bytes = range.kind == SIM_OFFLOAD_MEMORY ? SIZE_MAX : range.bytes;
    return range.kind == SIM_PAGEABLE ? SIM_NOT_FOUND : SIM_OK;
}

static sim_direction direction_of(hipMemcpyKind kind)
{
    switch (kind) {
    case hipMemcpyHostToDevice:
        return SIM_HOST_TO_DEVICE;
    case hipMemcpyDeviceToHost:
        return SIM_DEVICE_TO_HOST;
    case hipMemcpyDeviceToDevice:
        return SIM_DEVICE_TO_DEVICE;
    default:
        return SIM_ANY_DIRECTION;
    }
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *ptr)
{
    return CALL(get_pointer_attributes(attributes, ptr));
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *pbase, size_t *psize, hipDeviceptr_t dptr)
{
    return CALL(get_range(pbase, psize, dptr));
}

hipError_t hipMemGetInfo(size_t *free, size_t *total)
{
    *total = SIM_MEMORY_BYTES;
    return CALL((*free = sim_free_bytes(current), SIM_OK));
}

hipError_t hipMalloc(void **ptr, size_t size)
{
    return CALL(sim_alloc(current, ptr, size, SIM_DEVICE_MEMORY));
}

hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned int flags)
{
    (void)flags;
    return CALL(sim_alloc(current, dev_ptr, size, SIM_MANAGED));
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned int flags)
{
    bool coherent = flags == 0 || (flags & (hipHostMallocCoherent | hipHostMallocMapped));
    return CALL(coherent ? sim_alloc(current, ptr, size, SIM_PINNED)
                         : sim_alloc_incoherent(current, ptr, size));
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *devPtr)
{
    return CALL(sim_ipc_export(current, handle, devPtr));
}

hipError_t hipIpcOpenMemHandle(void **devPtr, hipIpcMemHandle_t handle, unsigned int flags)
{
    return CALL(flags == hipIpcMemLazyEnablePeerAccess ? sim_ipc_open(current, devPtr, &handle)
                                                       : SIM_INVALID_VALUE);
}

hipError_t hipIpcCloseMemHandle(void *devPtr)
{
    return RELEASE(sim_ipc_close(current, devPtr));
}

hipError_t hipFree(void *ptr)
{
    return RELEASE(sim_free(current, ptr, false));
}

hipError_t hipHostFree(void *ptr)
{
    return RELEASE(sim_free(current, ptr, true));
}

hipError_t hipMemcpy(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind)
{
    return CALL(sim_copy_blocking(current, dst, src, sizeBytes, direction_of(kind)));
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, host_source src, size_t sizeBytes)
{
    return hipMemcpy(dst, src, sizeBytes, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t sizeBytes)
{
    return hipMemcpy(dst, src, sizeBytes, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t sizeBytes)
{
    return hipMemcpy(dst, src, sizeBytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind,
                          hipStream_t stream)
{
    return CALL(sim_copy(current, dst, src, sizeBytes, direction_of(kind), stream));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, host_source src, size_t sizeBytes,
                              hipStream_t stream)
{
    return hipMemcpyAsync(dst, src, sizeBytes, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream)
{
    return hipMemcpyAsync(dst, src, sizeBytes, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t sizeBytes,
                              hipStream_t stream)
{
    return hipMemcpyAsync(dst, src, sizeBytes, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemcpyPeerAsync(void *dst, int dstDeviceId, const void *src, int srcDevice,
                              size_t sizeBytes, hipStream_t stream)
{
    return CALL(sim_copy_peer(current, dst, SIM_FIRST_HIP + dstDeviceId, src,
                              SIM_FIRST_HIP + srcDevice, sizeBytes, stream));
}

hipError_t hipMemset(void *dst, int value, size_t sizeBytes)
{
    return hipMemsetAsync(dst, value, sizeBytes, NULL);
}

hipError_t hipMemsetAsync(void *dst, int value, size_t sizeBytes, hipStream_t stream)
{
    return CALL(sim_fill(current, dst, value, sizeBytes, stream));
}

/* ---- Streams, events and graphs. ---- */

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags)
{
    return CALL(sim_stream_create(current, (void **)stream, !(flags & hipStreamNonBlocking)));
}

hipError_t hipStreamCreate(hipStream_t *stream)
{
    return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned int flags, int priority)
{
    (void)priority;
    return hipStreamCreateWithFlags(stream, flags);
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
    return RELEASE(sim_stream_destroy(stream));
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    return CALL(sim_stream_synchronize(current, stream));
}

hipError_t hipStreamQuery(hipStream_t stream)
{
    return CALL(sim_stream_query(current, stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags)
{
    return CALL(flags ? SIM_INVALID_VALUE : sim_stream_wait(current, stream, event));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    return CALL(flags & hipEventReleaseToSystem ? sim_event_create(current, (void **)event)
                                                : sim_event_create_local(current, (void **)event));
}

hipError_t hipEventCreate(hipEvent_t *event)
{
    return hipEventCreateWithFlags(event, hipEventDefault);
}

hipError_t hipEventDestroy(hipEvent_t event)
{
    return RELEASE(sim_event_destroy(event));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    return CALL(sim_event_record(current, event, stream));
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
    return CALL(sim_event_synchronize(event));
}

hipError_t hipEventQuery(hipEvent_t event)
{
    return CALL(sim_event_query(event));
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop)
{
    return CALL(sim_event_elapsed(ms, start, stop));
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
    (void)mode;
    return CALL(sim_capture_begin(current, stream));
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *pGraph)
{
    return CALL(sim_capture_end(stream, (void **)pGraph));
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *pCaptureStatus)
{
    return CALL(sim_capture_status(current, stream, (int *)pCaptureStatus));
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *pGraphExec, hipGraph_t graph,
                                        unsigned long long flags)
{
    (void)flags;
    return CALL(sim_graph_clone((void **)pGraphExec, graph));
}

hipError_t hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream)
{
    return CALL(sim_graph_launch(current, graphExec, stream));
}

hipError_t hipGraphExecDestroy(hipGraphExec_t graphExec)
{
    return RELEASE(sim_graph_destroy(graphExec));
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
    return RELEASE(sim_graph_destroy(graph));
}

/* ---- Kernels. ---- */

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    return CALL(sim_module_load(current, (void **)module, image));
}

hipError_t hipModuleUnload(hipModule_t module)
{
    return RELEASE(sim_module_unload(module));
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname)
{
    return CALL(sim_module_get_function((void **)function, module, kname));
}

/* The header documents only `extra` as a way to pass arguments. */
hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned int gridDimX, unsigned int gridDimY,
                                 unsigned int gridDimZ, unsigned int blockDimX,
                                 unsigned int blockDimY, unsigned int blockDimZ,
                                 unsigned int sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra)
{
    sim_launch_request request = {
        f, {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes, NULL,
        0};
    if (!kernelParams && extra && extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
        extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END) {
        request.arguments = extra[1];
        request.argument_bytes = *(const size_t *)extra[3];
    }
    return CALL(sim_launch(current, &request, stream));
}
