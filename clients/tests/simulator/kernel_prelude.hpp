// The GPU dialect, for the host compiler. It includes nothing, to keep each compile short.
#define BFFT_INSTRUMENTED

struct sim_index {
    unsigned x, y, z;
};

extern "C" {
sim_index sim_thread_index();
sim_index sim_block_index();
sim_index sim_block_size();
sim_index sim_grid_size();
void sim_barrier(int site);
void sim_counters_next_step();
char *sim_shared_memory();
// Checks alignment, feeds the counters, and returns the address.
void *sim_note(const void *address, unsigned description);
}

#define threadIdx (sim_thread_index())
#define blockIdx (sim_block_index())
#define blockDim (sim_block_size())
#define gridDim (sim_grid_size())
#define __syncthreads() sim_barrier(__COUNTER__)

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// Ends the declaration that it interrupts, and starts it again.
#define __launch_bounds__(threads, ...)                                                            \
    sim_unused();                                                                                  \
    extern "C" const int sim_max_threads = (threads);                                              \
    extern "C" void

// From the high bits down: the site, the alignment, the size, and the kind of access.
#define SIM_NOTED(pointer, kind)                                                                   \
    (*(decltype(&*(pointer)))sim_note(pointer, (unsigned)(__COUNTER__ << 16 |                      \
                                                          __alignof__(*(pointer)) << 9 |           \
                                                          sizeof *(pointer) << 2 | (kind))))
#define BFFT_LOAD(pointer) SIM_NOTED(pointer, 0)
#define BFFT_STORE(pointer, ...) ((void)(SIM_NOTED(pointer, 1) = (__VA_ARGS__)))
#define BFFT_SHARED(pointer) SIM_NOTED(pointer, 2)
#define BFFT_IN_STEP() sim_counters_next_step()
#define BFFT_DECLARE_SHARED(name) char *const name = sim_shared_memory()

// What callbacks can count on from both vendors.
#define SIM_UNARY(name)                                                                            \
    extern "C" double name(double);                                                                \
    extern "C" float name##f(float);
#define SIM_BINARY(name)                                                                           \
    extern "C" double name(double, double);                                                        \
    extern "C" float name##f(float, float);
// clang-format off
SIM_UNARY(sqrt) SIM_UNARY(cbrt) SIM_UNARY(exp) SIM_UNARY(exp2) SIM_UNARY(log) SIM_UNARY(log2)
SIM_UNARY(log10) SIM_UNARY(sin) SIM_UNARY(cos) SIM_UNARY(tan) SIM_UNARY(asin) SIM_UNARY(acos)
SIM_UNARY(atan) SIM_UNARY(sinh) SIM_UNARY(cosh) SIM_UNARY(tanh) SIM_UNARY(erf) SIM_UNARY(fabs)
SIM_UNARY(floor) SIM_UNARY(ceil) SIM_UNARY(round) SIM_UNARY(rint) SIM_UNARY(trunc)
SIM_BINARY(pow) SIM_BINARY(atan2) SIM_BINARY(hypot) SIM_BINARY(fmin) SIM_BINARY(fmax)
SIM_BINARY(fmod) SIM_BINARY(copysign)
extern "C" double fma(double, double, double);
// clang-format on
extern "C" float fmaf(float, float, float);

// Threads take turns, so a plain addition is atomic.
template <typename T, typename U> T atomicAdd(T *address, U value)
{
    T old = *address;
    *address = old + value;
    return old;
}

// The simulator puts this after the kernel's text.
#define SIM_EPILOGUE                                                                               \
    extern "C" char __ehdr_start[] __attribute__((visibility("hidden")));                          \
    extern "C" char _end[] __attribute__((visibility("hidden")));                                  \
    extern "C" const char *const sim_module_range[2] = {__ehdr_start, _end};                       \
    extern "C" const int sim_argument_bytes = sizeof(bfft_arguments);                              \
    extern "C" __attribute__((no_sanitize_address)) void sim_entry(                                \
        void (*sim_kernel)(bfft_arguments), const bfft_arguments *sim_arguments)                   \
    {                                                                                              \
        sim_kernel(*sim_arguments);                                                                \
    }
