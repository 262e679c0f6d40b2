/* What the files of the HIP back end share. */
#ifndef BFFT_DEVICE_HIP_PARTS_H
#define BFFT_DEVICE_HIP_PARTS_H

#include "device/backend.h"

/* HIP's second launch bound counts waves and not blocks. Its GPUs have enough registers, so that
 * bound is not used. */
#define BFFT_HIP_TARGET .backend = BFFT_HIP, .max_launch_threads = UINT32_MAX

extern const bfft_vendor_parts bfft_hip_parts;
extern const bfft_compiler bfft_hip_compiler;

#endif
