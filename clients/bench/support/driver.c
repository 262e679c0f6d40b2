#include "support/driver.h"

#include "support/failure.h"
#include "support/loader.h"

#include <pthread.h>

#define AT(member) offsetof(gpu_driver, member)

static const struct {
    size_t offset;
    const char *cuda, *hip;
} functions[] = {
    {AT(init), "cuInit", "hipInit"},
    {AT(get_count), "cuDeviceGetCount", "hipGetDeviceCount"},
    {AT(get_gpu), "cuDeviceGet", "hipDeviceGet"},
    {AT(get_name), "cuDeviceGetName", "hipDeviceGetName"},
    {AT(alloc), "cuMemAlloc_v2", "hipMalloc"},
    {AT(release), "cuMemFree_v2", "hipFree"},
    {AT(upload), "cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync"},
    {AT(download), "cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync"},
    {AT(copy), "cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync"},
    {AT(stream_create), "cuStreamCreate", "hipStreamCreateWithFlags"},
    {AT(stream_destroy), "cuStreamDestroy_v2", "hipStreamDestroy"},
    {AT(stream_synchronize), "cuStreamSynchronize", "hipStreamSynchronize"},
    {AT(stream_wait), "cuStreamWaitEvent", "hipStreamWaitEvent"},
    {AT(event_create), "cuEventCreate", "hipEventCreateWithFlags"},
    {AT(event_destroy), "cuEventDestroy_v2", "hipEventDestroy"},
    {AT(event_record), "cuEventRecord", "hipEventRecord"},
    {AT(event_synchronize), "cuEventSynchronize", "hipEventSynchronize"},
    {AT(event_milliseconds), NULL, "hipEventElapsedTime"},
    {AT(capture_begin), "cuStreamBeginCapture_v2", "hipStreamBeginCapture"},
    {AT(capture_end), "cuStreamEndCapture", "hipStreamEndCapture"},
    {AT(graph_instantiate), "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags"},
    {AT(graph_launch), "cuGraphLaunch", "hipGraphLaunch"},
    {AT(executable_destroy), "cuGraphExecDestroy", "hipGraphExecDestroy"},
    {AT(graph_destroy), "cuGraphDestroy", "hipGraphDestroy"},
    {AT(cuda_error_name), "cuGetErrorName", NULL},
    {AT(cuda_context_retain), "cuDevicePrimaryCtxRetain", NULL},
    {AT(cuda_context_release), "cuDevicePrimaryCtxRelease_v2", NULL},
    {AT(cuda_context_set), "cuCtxSetCurrent", NULL},
    {AT(hip_error_name), NULL, "hipGetErrorName"},
    {AT(hip_set_gpu), NULL, "hipSetDevice"},
};

static bool open_driver(gpu_driver *driver, bool cuda)
{
    static const char *const cuda_names[] = {"libcuda.so.1", NULL};
    static const char *const hip_names[] = {"libamdhip64.so.7", "libamdhip64.so.6",
                                            "libamdhip64.so.5", NULL};
    if (!load_library(&driver->library, cuda ? cuda_names : hip_names, cuda ? NULL : "ROCM_PATH"))
        return false;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        const char *name = cuda ? functions[i].cuda : functions[i].hip;
        void *function = (char *)driver + functions[i].offset;
        if (name && !load_function(driver->library, function, "%s", name))
            return false;
    }
    /* Older drivers have only the plain name. */
    if (cuda &&
        !load_function(driver->library, &driver->event_milliseconds, "cuEventElapsedTime_v2") &&
        !load_function(driver->library, &driver->event_milliseconds, "cuEventElapsedTime"))
        return false;
    return DRIVER_CALL(driver, init, 0) && DRIVER_CALL(driver, get_count, &driver->gpu_count) &&
           (driver->gpu_count > 0 || FAIL("there is no GPU"));
}

bool driver_get(const gpu_driver **driver, bfft_backend backend)
{
    static gpu_driver cuda, hip;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    gpu_driver *wanted = backend == BFFT_CUDA ? &cuda : &hip;
    pthread_mutex_lock(&lock);
    const bool ok = wanted->gpu_count > 0 || open_driver(wanted, backend == BFFT_CUDA);
    pthread_mutex_unlock(&lock);
    if (ok)
        *driver = wanted;
    return ok;
}

bool driver_succeeded(const gpu_driver *driver, int error, const char *what)
{
    if (error == 0)
        return true;
    const char *name = NULL;
    if (driver->hip_error_name)
        name = driver->hip_error_name(error);
    else
        driver->cuda_error_name(error, &name);
    return FAIL("GPU call %s: %s (%d)", what, name ? name : "unknown error", error);
}
