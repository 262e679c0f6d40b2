/* libcuda.so.1 over the simulator. The header's macros give each function its versioned name. */
#include "driver.h"

#include <cuda.h>
#include <stdio.h>

#define SAME_NUMBER(name, value, cuda, hip) _Static_assert((int)(cuda) == (value), #cuda);
SIM_RESULTS(SAME_NUMBER)

enum { MAX_DEPTH = 16 };

/* A context is known by its address. */
static char contexts[SIM_VENDOR_DEVICES];
static bool started;
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int depth;

static int device_of(CUcontext context)
{
    return (int)((char *)context - contexts);
}

static sim_result check_started(void)
{
    return started ? SIM_OK : sim_refuse(SIM_NOT_STARTED, "cuInit has not been called");
}

static sim_result check_device(CUdevice device)
{
    SIM_TRY(check_started());
    return device >= 0 && device < sim_device_count() ? SIM_OK : SIM_INVALID_DEVICE;
}

static sim_result check_context(CUcontext context)
{
    if ((uintptr_t)context - (uintptr_t)contexts < SIM_VENDOR_DEVICES &&
        sim_context_is_retained(device_of(context)))
        return SIM_OK;
    return sim_refuse(SIM_INVALID_CONTEXT, "the context is missing, or has been released");
}

static CUcontext top(void)
{
    return depth > 0 ? stack[depth - 1] : NULL;
}

static int current(void)
{
    return device_of(top());
}

static void *pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

/* The body runs only if the check passes. */
static _Thread_local sim_result checked;
#define CHECKED(may_fail, check, body)                                                             \
    (CUresult) SIM_CALL(may_fail, (checked = (check)) != SIM_OK ? checked : (body))
#define CALL(body) CHECKED(true, check_started(), body)
#define ON_DEVICE(device, body) CHECKED(true, check_device(device), body)
#define IN_CONTEXT(body) CHECKED(true, check_context(top()), body)
#define RELEASE(body) CHECKED(false, check_started(), body)

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
#define NAME_ENTRY(name, value, cuda, hip) {cuda, #cuda},
    static const struct {
        CUresult code;
        const char *name;
    } names[] = {SIM_RESULTS(NAME_ENTRY)};
    *pStr = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (names[i].code == error)
            *pStr = names[i].name;
    }
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return cuGetErrorName(error, pStr);
}

/* The real NVRTC opens the driver by itself, and gives up on it only if this fails. */
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
    (void)pExportTableId;
    *ppExportTable = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* ---- Devices and contexts. ---- */

static sim_result start(void)
{
    started = sim_device_count() > 0;
    return started ? SIM_OK : SIM_NO_DEVICE;
}

static sim_result get_attribute(int *value, CUdevice_attribute attribute, int device)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return sim_answer(value, sim_get_platform()->capability / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return sim_answer(value, sim_get_platform()->capability % 10);
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
        return sim_answer(value, sim_get_platform()->reaches_host_memory);
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
        return sim_answer(value, sim_get_platform()->cache_bytes);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return sim_answer(value, sim_warp_width(device));
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return sim_answer(value, sim_shared_limit(device));
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return sim_answer(value, SIM_MAX_THREADS);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return sim_answer(value, 132);
    default:
        return sim_refuse(SIM_INVALID_VALUE, "attribute %d is not simulated", (int)attribute);
    }
}

static sim_result push(CUcontext context)
{
    SIM_TRY(check_context(context));
    if (depth == MAX_DEPTH)
        sim_fault("contexts are pushed and never popped");
    stack[depth++] = context;
    return SIM_OK;
}

static sim_result pop(CUcontext *popped)
{
    if (depth == 0)
        sim_fault("there is no context to pop");
    if (popped)
        *popped = top();
    depth--;
    return SIM_OK;
}

static sim_result replace_top(CUcontext context)
{
    depth -= depth > 0;
    return context ? push(context) : SIM_OK;
}

CUresult cuInit(unsigned int Flags)
{
    return CHECKED(true, Flags ? SIM_INVALID_VALUE : SIM_OK, start());
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    int version = sim_get_platform()->cuda_driver_version;
    return CHECKED(true, SIM_OK,
                   sim_answer(driverVersion, version / 100 * 1000 + version % 100 * 10));
}

CUresult cuDeviceGetCount(int *count)
{
    return CALL(sim_answer(count, sim_device_count()));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    return ON_DEVICE(ordinal, sim_answer(device, ordinal));
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    return ON_DEVICE(dev, (snprintf(name, (size_t)len, "CUDA simulator"), SIM_OK));
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
    return ON_DEVICE(dev, sim_bus_id(dev, pciBusId, len));
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    return ON_DEVICE(dev, get_attribute(pi, attrib, dev));
}

CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev)
{
    return ON_DEVICE(peerDev, sim_answer(canAccessPeer, sim_can_access_peer(dev, peerDev)));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    return ON_DEVICE(dev, (*pctx = (CUcontext)&contexts[dev], sim_context_retain(dev)));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    return CHECKED(false, check_device(dev), sim_context_release(dev));
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    return CALL((*pctx = top(), SIM_OK));
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    return CALL(replace_top(ctx));
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    return CALL(push(ctx));
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    return RELEASE(pop(pctx));
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return IN_CONTEXT(sim_answer(device, current()));
}

CUresult cuCtxSynchronize(void)
{
    return IN_CONTEXT(sim_device_synchronize(current()));
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned int Flags)
{
    return IN_CONTEXT(Flags ? SIM_INVALID_VALUE
                            : sim_enable_peer(current(), device_of(peerContext)));
}

/* ---- Memory. ---- */

static sim_result get_pointer_attribute(void *value, CUpointer_attribute attribute,
                                        const sim_range *range)
{
    bool known = range->kind != SIM_PAGEABLE;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(void **)value = known && range->kind != SIM_POOL_MEMORY ? &contexts[range->device] : NULL;
        return SIM_OK;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return sim_answer(value, range->kind == SIM_PINNED ? CU_MEMORYTYPE_HOST
                                                           : known * CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return sim_answer(value, range->kind == SIM_MANAGED);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return sim_answer(value, known ? range->device : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)value = (uintptr_t)range->start;
        return SIM_OK;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)value = range->bytes;
        return SIM_OK;
    default:
        return sim_refuse(SIM_INVALID_VALUE, "attribute %d is not simulated", (int)attribute);
    }
}

static sim_result get_pointer_attributes(unsigned count, const CUpointer_attribute *attributes,
                                         void **values, CUdeviceptr address)
{
    sim_range range = sim_range_of(SIM_FIRST_CUDA, pointer(address));
    for (unsigned i = 0; i < count; i++)
        SIM_TRY(get_pointer_attribute(values[i], attributes[i], &range));
    return SIM_OK;
}

CUresult cuPointerGetAttributes(unsigned int numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    return CALL(get_pointer_attributes(numAttributes, attributes, data, ptr));
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    *total = SIM_MEMORY_BYTES;
    return IN_CONTEXT((*free = sim_free_bytes(current()), SIM_OK));
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    return IN_CONTEXT(sim_alloc(current(), (void **)dptr, bytesize, SIM_DEVICE_MEMORY));
}

CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream)
{
    (void)hStream;
    return IN_CONTEXT(sim_alloc(current(), (void **)dptr, bytesize, SIM_POOL_MEMORY));
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned int flags)
{
    (void)flags;
    return IN_CONTEXT(sim_alloc(current(), (void **)dptr, bytesize, SIM_MANAGED));
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags)
{
    (void)Flags;
    return IN_CONTEXT(sim_alloc(current(), pp, bytesize, SIM_PINNED));
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return RELEASE(sim_free(SIM_FIRST_CUDA, pointer(dptr), false));
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *pHandle, CUdeviceptr dptr)
{
    return IN_CONTEXT(sim_ipc_export(current(), pHandle, pointer(dptr)));
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *pdptr, CUipcMemHandle handle, unsigned int Flags)
{
    void *memory = NULL;
    CUresult result = IN_CONTEXT(Flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS
                                     ? sim_ipc_open(current(), &memory, &handle)
                                     : SIM_INVALID_VALUE);
    *pdptr = (uintptr_t)memory;
    return result;
}

CUresult cuIpcCloseMemHandle(CUdeviceptr dptr)
{
    return CHECKED(false, check_context(top()), sim_ipc_close(current(), pointer(dptr)));
}

CUresult cuMemFreeHost(void *p)
{
    return RELEASE(sim_free(SIM_FIRST_CUDA, p, true));
}

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount)
{
    return IN_CONTEXT(
        sim_copy_blocking(current(), pointer(dst), pointer(src), ByteCount, SIM_ANY_DIRECTION));
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    return IN_CONTEXT(
        sim_copy_blocking(current(), pointer(dstDevice), srcHost, ByteCount, SIM_HOST_TO_DEVICE));
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    return IN_CONTEXT(
        sim_copy_blocking(current(), dstHost, pointer(srcDevice), ByteCount, SIM_DEVICE_TO_HOST));
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount)
{
    return IN_CONTEXT(sim_copy_blocking(current(), pointer(dstDevice), pointer(srcDevice),
                                        ByteCount, SIM_DEVICE_TO_DEVICE));
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
    return IN_CONTEXT(
        sim_copy(current(), pointer(dst), pointer(src), ByteCount, SIM_ANY_DIRECTION, hStream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    return IN_CONTEXT(
        sim_copy(current(), pointer(dstDevice), srcHost, ByteCount, SIM_HOST_TO_DEVICE, hStream));
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    return IN_CONTEXT(
        sim_copy(current(), dstHost, pointer(srcDevice), ByteCount, SIM_DEVICE_TO_HOST, hStream));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    return IN_CONTEXT(sim_copy(current(), pointer(dstDevice), pointer(srcDevice), ByteCount,
                               SIM_DEVICE_TO_DEVICE, hStream));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                           CUcontext srcContext, size_t ByteCount, CUstream hStream)
{
    return IN_CONTEXT(sim_copy_peer(current(), pointer(dstDevice), device_of(dstContext),
                                    pointer(srcDevice), device_of(srcContext), ByteCount, hStream));
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N)
{
    return IN_CONTEXT(sim_fill(current(), pointer(dstDevice), uc, N, NULL));
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    return IN_CONTEXT(sim_fill(current(), pointer(dstDevice), uc, N, hStream));
}

/* ---- Streams, events and graphs. ---- */

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
    return IN_CONTEXT(
        sim_stream_create(current(), (void **)phStream, !(Flags & CU_STREAM_NON_BLOCKING)));
}

CUresult cuStreamCreateWithPriority(CUstream *phStream, unsigned int flags, int priority)
{
    (void)priority;
    return cuStreamCreate(phStream, flags);
}

CUresult cuStreamDestroy(CUstream hStream)
{
    return RELEASE(sim_stream_destroy(hStream));
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    return IN_CONTEXT(sim_stream_synchronize(current(), hStream));
}

CUresult cuStreamQuery(CUstream hStream)
{
    return IN_CONTEXT(sim_stream_query(current(), hStream));
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int Flags)
{
    return IN_CONTEXT(Flags ? SIM_INVALID_VALUE : sim_stream_wait(current(), hStream, hEvent));
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags)
{
    (void)Flags;
    return IN_CONTEXT(sim_event_create(current(), (void **)phEvent));
}

CUresult cuEventDestroy(CUevent hEvent)
{
    return RELEASE(sim_event_destroy(hEvent));
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    return IN_CONTEXT(sim_event_record(current(), hEvent, hStream));
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    return CALL(sim_event_synchronize(hEvent));
}

CUresult cuEventQuery(CUevent hEvent)
{
    return CALL(sim_event_query(hEvent));
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    return CALL(sim_event_elapsed(pMilliseconds, hStart, hEnd));
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    (void)mode;
    return IN_CONTEXT(sim_capture_begin(current(), hStream));
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    return CALL(sim_capture_end(hStream, (void **)phGraph));
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    return IN_CONTEXT(sim_capture_status(current(), hStream, (int *)captureStatus));
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    (void)flags;
    return IN_CONTEXT(sim_graph_clone((void **)phGraphExec, hGraph));
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    return IN_CONTEXT(sim_graph_launch(current(), hGraphExec, hStream));
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    return RELEASE(sim_graph_destroy(hGraphExec));
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    return RELEASE(sim_graph_destroy(hGraph));
}

/* ---- Kernels. ---- */

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return IN_CONTEXT(sim_module_load(current(), (void **)module, image));
}

CUresult cuModuleUnload(CUmodule hmod)
{
    return RELEASE(sim_module_unload(hmod));
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    return CALL(sim_module_get_function((void **)hfunc, hmod, name));
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    return CALL(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                    ? sim_function_allow_shared(hfunc, value)
                    : SIM_OK);
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    sim_launch_request request = {.function = f,
                                  .grid = {gridDimX, gridDimY, gridDimZ},
                                  .block = {blockDimX, blockDimY, blockDimZ},
                                  .shared_bytes = sharedMemBytes,
                                  .arguments = kernelParams && !extra ? kernelParams[0] : NULL,
                                  .argument_bytes = SIZE_MAX};
    return IN_CONTEXT(sim_launch(current(), &request, hStream));
}
