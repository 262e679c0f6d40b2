/* libnvJitLink for the simulator: it links simulated LTO-IR, each input as a translation unit. */
#include "driver.h"

#define NVJITLINK_NO_INLINE
#include <nvJitLink.h>
#include <string.h>

/* Declares a function under the name that every release of this major version exports. */
#define VERSIONED(name, ...)                                                                       \
    nvJitLinkResult name(__VA_ARGS__) __asm__("__" #name "_" BFFT_CUDA_MAJOR "_0");                \
    nvJitLinkResult name(__VA_ARGS__)

static sim_program *unwrap(nvJitLinkHandle handle)
{
    return (sim_program *)handle;
}

VERSIONED(nvJitLinkCreate, nvJitLinkHandle *handle, uint32_t count, const char *const *options)
{
    if (!sim_option((int)count, options, "-arch=" SIM_CUDA_ARCHITECTURE) ||
        !sim_option((int)count, options, "-lto"))
        return NVJITLINK_ERROR_UNRECOGNIZED_OPTION;
    *handle = (nvJitLinkHandle)sim_program_create("");
    return NVJITLINK_SUCCESS;
}

VERSIONED(nvJitLinkDestroy, nvJitLinkHandle *handle)
{
    sim_program_destroy(unwrap(*handle));
    *handle = NULL;
    return NVJITLINK_SUCCESS;
}

VERSIONED(nvJitLinkAddData, nvJitLinkHandle handle, nvJitLinkInputType type, const char *data,
          size_t size, const char *name)
{
    (void)name;
    size_t magic_bytes = strlen(SIM_LTOIR_MAGIC);
    if (type != NVJITLINK_INPUT_LTOIR || size < magic_bytes)
        return NVJITLINK_ERROR_INVALID_INPUT;
    if (*unwrap(handle)->text)
        sim_program_append(unwrap(handle), SIM_UNIT_BREAK, strlen(SIM_UNIT_BREAK));
    sim_program_append(unwrap(handle), data + magic_bytes, size - magic_bytes);
    return NVJITLINK_SUCCESS;
}

VERSIONED(nvJitLinkComplete, nvJitLinkHandle handle)
{
    return sim_program_compile(unwrap(handle), SIM_CUDA_ARCHITECTURE)
               ? NVJITLINK_SUCCESS
               : NVJITLINK_ERROR_NVVM_COMPILE;
}

VERSIONED(nvJitLinkGetLinkedCubinSize, nvJitLinkHandle handle, size_t *size)
{
    return (nvJitLinkResult)sim_string_size(unwrap(handle)->image, size);
}

VERSIONED(nvJitLinkGetLinkedCubin, nvJitLinkHandle handle, void *cubin)
{
    return (nvJitLinkResult)sim_string_copy(unwrap(handle)->image, cubin);
}

VERSIONED(nvJitLinkGetErrorLogSize, nvJitLinkHandle handle, size_t *size)
{
    return (nvJitLinkResult)sim_string_size(unwrap(handle)->log, size);
}

VERSIONED(nvJitLinkGetErrorLog, nvJitLinkHandle handle, char *log)
{
    return (nvJitLinkResult)sim_string_copy(unwrap(handle)->log, log);
}

VERSIONED(nvJitLinkGetInfoLogSize, nvJitLinkHandle handle, size_t *size)
{
    (void)handle;
    return (nvJitLinkResult)sim_string_size("", size);
}

VERSIONED(nvJitLinkGetInfoLog, nvJitLinkHandle handle, char *log)
{
    (void)handle;
    return (nvJitLinkResult)sim_string_copy("", log);
}
