/* AMD's GPUs as a back end. This file is in every build, and the others need ROCm's headers. */
#include "base/arithmetic.h"
#include "device/gpu_device.h"
#include "device/hip/parts.h"

#include <dlfcn.h>
#include <pthread.h>

/* A multiprocessor is a compute unit, or on Radeon a pair of them. The cache is that of the
 * family's best-known card; a real GPU reports its own. */
#define TARGET(name, width, shared_kib, cache_mib, registers, register_step, waves)                \
    {                                                                                              \
        BFFT_HIP_TARGET, .architecture = {name}, .warp_width = (width),                            \
                         .shared_bytes = INT64_C(1024) * (shared_kib),                             \
                         .cache_bytes = (int64_t)(cache_mib) << 20, .multiprocessor = {            \
                             registers,                                                            \
                             register_step,                                                        \
                             waves,                                                                \
                             1024 / (width),                                                       \
                             64 / (width) * (shared_kib),                                          \
                             0,                                                                    \
                             512                                                                   \
                         }                                                                         \
    }

static const bfft_gpu_target targets[] = {
    TARGET("gfx906", 64, 64, 4, 256, 4, 10),    TARGET("gfx908", 64, 64, 8, 256, 4, 10),
    TARGET("gfx90a", 64, 64, 8, 512, 8, 8),     TARGET("gfx942", 64, 64, 4, 512, 8, 8),
    TARGET("gfx950", 64, 160, 4, 512, 8, 8),    TARGET("gfx1030", 32, 64, 4, 1024, 16, 16),
    TARGET("gfx1100", 32, 64, 6, 1536, 24, 16), TARGET("gfx1101", 32, 64, 4, 1536, 24, 16),
    TARGET("gfx1102", 32, 64, 2, 1024, 16, 16), TARGET("gfx1200", 32, 64, 4, 1536, 24, 16),
    TARGET("gfx1201", 32, 64, 8, 1536, 24, 16)};

static bfft_markers roctx;

static void open_roctx(void)
{
    static const char *const files[] = {"librocprofiler-sdk-roctx.so.1",
                                        "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4"};
    for (int i = 0; i < BFFT_COUNT_OF(files) && !roctx.push; i++) {
        void *library = dlopen(files[i], RTLD_NOW | RTLD_LOCAL);
        roctx.pop = library ? (int (*)(void))dlsym(library, "roctxRangePop") : NULL;
        roctx.push = roctx.pop ? (int (*)(const char *))dlsym(library, "roctxRangePushA") : NULL;
    }
}

static const bfft_markers *find_markers(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_roctx);
    return roctx.push ? &roctx : NULL;
}

static const bfft_gpu_vendor vendor = {.title = "HIP",
                                       .targets = targets,
                                       .target_count = BFFT_COUNT_OF(targets),
                                       .common_target = "gfx90a",
#ifdef BFFT_HAVE_HIP
                                       .parts = &bfft_hip_parts,
#endif
                                       .find_markers = find_markers};

const bfft_backend_entry bfft_hip_backend = BFFT_GPU_BACKEND_ENTRY("hip", &vendor);
