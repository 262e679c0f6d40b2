#include "api/checks.h"

bfft_status bfft_check_device(bfft_device device)
{
    if ((unsigned)device.backend > BFFT_HIP)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the device's backend is %d, which is none of BFFT_CPU, "
                         "BFFT_CUDA and BFFT_HIP",
                         (int)device.backend);
    if (device.backend == BFFT_CPU && device.index != 0)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the device is the CPU, whose index is 0, not %d",
                         device.index);
    return BFFT_OK;
}
