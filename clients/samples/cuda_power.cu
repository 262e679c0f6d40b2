// The store callback of cuda_callbacks.cu. It is linked into BrickFFT's kernels, and inlined, at
// run time. LTO-IR for an older GPU serves the newer ones:
//
//     nvcc -dc -fatbin -gencode arch=compute_75,code=lto_75 cuda_power.cu -o cuda_power.fatbin
#include <brickfft/brickfft.h>

extern "C" __device__ void bfft_store(const bfft_span *span, const void *values, void *)
{
    const float *value = static_cast<const float *>(values);
    static_cast<float *>(span->buffer)[span->offset] = value[0] * value[0] + value[1] * value[1];
}
