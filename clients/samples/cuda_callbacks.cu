// One process, several NVIDIA GPUs, and both forms of callback: the power spectrum of a signal
// that is stored as 16-bit integers.
//
// The load callback, given as source, converts each sample with its own brick's gain. The store
// callback, built by nvcc as LTO-IR from cuda_power.cu, keeps only the squared modulus. So neither
// the real input nor the complex spectrum is ever in the program's arrays.
#include <brickfft/brickfft.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

constexpr int BRICKS = 4; // with fewer GPUs, they share
constexpr int64_t N = 64;
constexpr int64_t WAVE[3] = {3, 40, 5};

const char *const LOAD_SOURCE = R"(
void bfft_load(const bfft_span *span, void *values, void *user)
{
    const short sample = ((const short *)span->buffer)[span->offset];
    *(bfft_real *)values = sample * *(const float *)user;
})";

static void require(bool ok, const char *message)
{
    if (!ok) {
        std::fprintf(stderr, "%s\n", message);
        std::exit(EXIT_FAILURE);
    }
}

static void check(bfft_status status)
{
    require(status == BFFT_OK, bfft_last_error());
}

static void check(cudaError_t error)
{
    require(error == cudaSuccess, cudaGetErrorString(error));
}

template <typename T> static void *to_gpu(const std::vector<T> &host)
{
    void *memory;
    check(cudaMalloc(&memory, host.size() * sizeof(T)));
    check(cudaMemcpy(memory, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

// A slab of cos(2 pi WAVE . x / N), in units of `gain`.
static std::vector<short> make_samples(const bfft_brick &slab, float gain)
{
    std::vector<short> samples;
    for (int64_t i = slab.lower[0] * N * N; i < slab.upper[0] * N * N; i++) {
        const int64_t phase = i / (N * N) * WAVE[0] + i / N % N * WAVE[1] + i % N * WAVE[2];
        samples.push_back((short)std::lround(std::cos(2 * M_PI * phase / N) / gain));
    }
    return samples;
}

// The normalised half spectrum of that cosine has the power 1/4 at WAVE, and none elsewhere.
static double total_error(const std::vector<float> &power, const bfft_brick &slab)
{
    const int64_t peak = ((WAVE[0] - slab.lower[0]) * N + WAVE[1]) * (N / 2 + 1) + WAVE[2];
    double error = 0;
    for (int64_t i = 0; i < (int64_t)power.size(); i++)
        error += std::fabs(power[i] - (i == peak ? 0.25 : 0));
    return error;
}

static bfft_plan *create_plan(const bfft_device *devices)
{
    const int64_t lengths[] = {N, N, N};
    bfft_desc *desc;
    bfft_plan *plan;
    check(bfft_desc_create(&desc, BFFT_R2C, BFFT_F32, 3, lengths));
    check(bfft_desc_set_devices(desc, BRICKS, devices));
    check(bfft_desc_set_flags(desc, BFFT_NORMALIZE | BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS));
    check(bfft_plan_create(&plan, desc));
    bfft_desc_destroy(desc);
    return plan;
}

int main(int argc, char **argv)
{
    std::ifstream file(argc > 1 ? argv[1] : POWER_FATBIN, std::ios::binary);
    const std::vector<char> ltoir(std::istreambuf_iterator<char>(file), {});
    require(!ltoir.empty(), "Usage: brickfft-cuda-sample [cuda_power.fatbin]");

    int gpus;
    check(cudaGetDeviceCount(&gpus));
    gpus = gpus < BRICKS ? gpus : BRICKS;
    bfft_device devices[BRICKS];
    for (int i = 0; i < BRICKS; i++)
        devices[i] = {BFFT_CUDA, i % gpus};
    bfft_plan *plan = create_plan(devices);
    bfft_exec *exec;
    check(bfft_exec_create(&exec, plan));

    // Each slab has N / BRICKS planes, on both sides.
    std::vector<float> power(N / BRICKS * N * (N / 2 + 1), NAN);
    void *in[BRICKS], *out[BRICKS], *gains[BRICKS];
    bfft_brick slabs[BRICKS];
    for (int i = 0; i < BRICKS; i++) {
        const float gain = (float)(i + 1) / 30000;
        check(bfft_plan_get_brick(plan, BFFT_INPUT, i, &slabs[i]));
        check(cudaSetDevice(devices[i].index));
        in[i] = to_gpu(make_samples(slabs[i], gain));
        out[i] = to_gpu(power);
        gains[i] = to_gpu(std::vector<float>{gain});
        check(bfft_exec_set_load_source(exec, i, LOAD_SOURCE, gains[i]));
    }
    check(bfft_exec_set_store_ltoir(exec, BFFT_ALL_BRICKS, ltoir.data(), (int64_t)ltoir.size(),
                                    nullptr));
    // These streams wait for the default stream, and so for the copies above.
    cudaStream_t streams[BRICKS];
    for (int gpu = 0; gpu < gpus; gpu++) {
        check(cudaSetDevice(gpu));
        check(cudaStreamCreate(&streams[gpu]));
        check(bfft_exec_set_stream(exec, {BFFT_CUDA, gpu}, streams[gpu]));
    }

    check(bfft_execute_bricks(plan, BRICKS, in, BRICKS, out, exec)); // returns at once

    double error = 0;
    for (int i = 0; i < BRICKS; i++) {
        const cudaStream_t stream = streams[devices[i].index];
        check(cudaSetDevice(devices[i].index));
        check(cudaMemcpyAsync(power.data(), out[i], power.size() * sizeof(float),
                              cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
        error += total_error(power, slabs[i]);
    }

    bfft_exec_destroy(exec);
    bfft_plan_destroy(plan);
    for (int i = 0; i < BRICKS; i++)
        for (void *memory : {in[i], out[i], gains[i]})
            check(cudaFree(memory));
    for (int gpu = 0; gpu < gpus; gpu++)
        check(cudaStreamDestroy(streams[gpu]));

    // Rounding the samples to integers allows an error of this size.
    const bool correct = error < 5e-5;
    std::printf("%d bricks on %d GPU(s): error %.2g, %s\n", BRICKS, gpus, error,
                correct ? "correct" : "WRONG");
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
