/* NVIDIA's GPUs as a back end. This file is in every build, and the others need the toolkit's
 * headers. */
#include "base/arithmetic.h"
#include "device/cuda/parts.h"
#include "device/gpu_device.h"

/* A multiprocessor's shared memory is that of the largest block, and what is reserved for it. The
 * cache is that of the family's best-known card; a real GPU reports its own. */
#define TARGET(name, shared_kib, reserved_kib, cache_mib, warps, blocks)                           \
    {                                                                                              \
        BFFT_CUDA_TARGET, .architecture = {name}, .warp_width = 32,                                \
                          .shared_bytes = INT64_C(1024) * (shared_kib),                            \
                          .cache_bytes = (int64_t)(cache_mib) << 20, .multiprocessor = {           \
                              512,                                                                 \
                              8,                                                                   \
                              (warps) / 4,                                                         \
                              blocks,                                                              \
                              (shared_kib) + (reserved_kib),                                       \
                              1024 * (reserved_kib),                                               \
                              (reserved_kib) ? 128 : 256                                           \
                          }                                                                        \
    }

static const bfft_gpu_target targets[] = {
    TARGET("sm_70", 96, 0, 6, 64, 32),     TARGET("sm_75", 64, 0, 4, 32, 16),
    TARGET("sm_80", 163, 1, 40, 64, 32),   TARGET("sm_86", 99, 1, 6, 48, 16),
    TARGET("sm_87", 163, 1, 4, 48, 16),    TARGET("sm_89", 99, 1, 72, 48, 24),
    TARGET("sm_90", 227, 1, 50, 64, 32),   TARGET("sm_100", 227, 1, 126, 64, 32),
    TARGET("sm_103", 227, 1, 126, 64, 32), TARGET("sm_110", 227, 1, 32, 48, 24),
    TARGET("sm_120", 99, 1, 96, 48, 24),   TARGET("sm_121", 99, 1, 24, 48, 24)};

static const bfft_gpu_vendor vendor = {.title = "CUDA",
                                       .targets = targets,
                                       .target_count = BFFT_COUNT_OF(targets),
                                       .common_target = "sm_80",
#ifdef BFFT_HAVE_CUDA
                                       .parts = &bfft_cuda_parts,
#endif
                                       .links_ltoir = true};

const bfft_backend_entry bfft_cuda_backend = BFFT_GPU_BACKEND_ENTRY("cuda", &vendor);
