// One process and several AMD GPUs: Poisson's equation in a periodic box.
//
// The forward transform's load callback computes the right-hand side, so that needs no array.
// Its store callback divides each mode by the Laplacian's eigenvalue. The spectrum stays in the
// layout that saves an exchange.
#include <brickfft/brickfft.h>
#include <hip/hip_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BRICKS = 4; // with fewer GPUs, they share
constexpr int64_t N = 32; // also in the callbacks

// The solution is sin x sin 2y sin 3z, whose Laplacian is -14 times that.
// `user` is a table of sines, on the brick's own GPU.
const char *const RIGHT_HAND_SIDE = R"(
void bfft_load(const bfft_span *span, void *values, void *user)
{
    double value = -14;
    for (int axis = 0; axis < 3; axis++)
        value *= ((const double *)user)[(axis + 1) * span->index[axis] % 32];
    *(bfft_real *)values = value;
})";

const char *const INVERT_LAPLACIAN = R"(
void bfft_store(const bfft_span *span, const void *values, void *user)
{
    double eigenvalue = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double k = span->index[axis] > 16 ? span->index[axis] - 32 : span->index[axis];
        eigenvalue -= k * k;
    }
    const double factor = eigenvalue == 0 ? 0 : 1 / eigenvalue;
    bfft_complex mode = *(const bfft_complex *)values;
    mode.re *= factor;
    mode.im *= factor;
    ((bfft_complex *)span->buffer)[span->offset] = mode;
})";

[[noreturn]] static void stop(const char *message)
{
    std::fprintf(stderr, "%s\n", message);
    std::exit(EXIT_FAILURE);
}

static void check(bfft_status status)
{
    if (status != BFFT_OK)
        stop(bfft_last_error());
}

static void check(hipError_t error)
{
    if (error != hipSuccess)
        stop(hipGetErrorName(error));
}

static bfft_plan *create_plan(bfft_desc *desc, unsigned flags)
{
    bfft_plan *plan;
    check(bfft_desc_set_flags(desc, flags));
    check(bfft_plan_create(&plan, desc));
    bfft_desc_destroy(desc);
    return plan;
}

// The brick's GPU becomes the current one.
static void *allocate(const bfft_plan *plan, bfft_side side, int index)
{
    bfft_brick brick;
    int64_t bytes;
    void *memory;
    check(bfft_plan_get_brick(plan, side, index, &brick));
    check(bfft_plan_get_buffer_bytes(plan, side, index, &bytes));
    check(hipSetDevice(brick.device.index));
    check(hipMalloc(&memory, bytes));
    return memory;
}

// Slab `index` holds N / BRICKS planes.
static double squared_error(const void *slab, int index, const double *sines)
{
    std::vector<double> u(N / BRICKS * N * N);
    check(hipMemcpy(u.data(), slab, u.size() * sizeof(double), hipMemcpyDeviceToHost));
    double sum = 0;
    for (size_t i = 0; i < u.size(); i++) {
        const size_t x = index * N / BRICKS + i / (N * N), y = i / N % N, z = i % N;
        sum += std::pow(u[i] - sines[x] * sines[2 * y % N] * sines[3 * z % N], 2);
    }
    return sum;
}

int main()
{
    int gpus;
    check(hipGetDeviceCount(&gpus));
    bfft_device devices[BRICKS];
    for (int i = 0; i < BRICKS; i++)
        devices[i] = {BFFT_HIP, i % gpus};

    const int64_t lengths[] = {N, N, N};
    bfft_desc *desc;
    check(bfft_desc_create(&desc, BFFT_R2C, BFFT_F64, 3, lengths));
    check(bfft_desc_set_devices(desc, BRICKS, devices));
    check(bfft_desc_set_layout(desc, BFFT_OUTPUT, BFFT_LAYOUT_FASTEST));
    bfft_plan *forward = create_plan(desc, BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS);
    check(bfft_desc_create_inverse(&desc, forward));
    bfft_plan *inverse = create_plan(desc, BFFT_NORMALIZE | BFFT_DESTROY_INPUT);

    double sines[N];
    for (int i = 0; i < N; i++)
        sines[i] = std::sin(2 * M_PI * i / N);
    bfft_exec *exec;
    check(bfft_exec_create(&exec, forward));
    check(bfft_exec_set_store_source(exec, BFFT_ALL_BRICKS, INVERT_LAPLACIAN, nullptr));
    void *nothing[BRICKS] = {}, *spectrum[BRICKS], *solution[BRICKS], *tables[BRICKS];
    for (int i = 0; i < BRICKS; i++) {
        spectrum[i] = allocate(forward, BFFT_OUTPUT, i);
        solution[i] = allocate(forward, BFFT_INPUT, i);
        check(hipMalloc(&tables[i], sizeof sines));
        check(hipMemcpy(tables[i], sines, sizeof sines, hipMemcpyHostToDevice));
        check(bfft_exec_set_load_source(exec, i, RIGHT_HAND_SIDE, tables[i]));
    }

    // No stream was set, so these return when the work is done.
    check(bfft_execute_bricks(forward, BRICKS, nothing, BRICKS, spectrum, exec));
    check(bfft_execute_bricks(inverse, BRICKS, spectrum, BRICKS, solution, nullptr));

    double sum = 0;
    for (int i = 0; i < BRICKS; i++) {
        check(hipSetDevice(devices[i].index));
        sum += squared_error(solution[i], i, sines);
        for (void *memory : {spectrum[i], solution[i], tables[i]})
            check(hipFree(memory));
    }
    bfft_exec_destroy(exec);
    bfft_plan_destroy(inverse);
    bfft_plan_destroy(forward);

    const double error = std::sqrt(sum / (N * N * N));
    std::printf("RMS error %.2g: %s\n", error, error < 1e-14 ? "correct" : "WRONG");
    return error < 1e-14 ? EXIT_SUCCESS : EXIT_FAILURE;
}
