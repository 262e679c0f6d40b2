/* From kernel text to a cubin, with NVRTC. A GPU that NVRTC does not know gets the PTX of an
 * earlier one, which its driver compiles. */
#include "base/arithmetic.h"
#include "base/status.h"
#include "device/cuda/linker.h"
#include "device/cuda/parts.h"
#include "device/vendor.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
    X(nvrtcGetLTOIRSize) X(nvrtcGetLTOIR)
/* clang-format on */

static struct {
    FUNCTIONS(BFFT_SYMBOL_POINTER)
} vendor;

/* Warnings are off, so that the log of a failure starts with the error. */
static const char *const common_options[] = {"-std=c++17", "-default-device", "-fmad=true", "-w"};

static bfft_identity compiler_identity;
static bool has_own_cache;
/* The compute capabilities that NVRTC knows, in ascending order: 90 stands for sm_90. */
static int capabilities[128];
static int capability_count;

static bfft_status check(nvrtcResult result, const char *call)
{
    if (result == NVRTC_SUCCESS)
        return BFFT_OK;
    return BFFT_FAIL(result == NVRTC_ERROR_OUT_OF_MEMORY ? BFFT_ERR_MEMORY : BFFT_ERR_COMPILE,
                     "%s failed with %s", call, vendor.nvrtcGetErrorString(result));
}

#define CALL(function, ...) check(vendor.function(__VA_ARGS__), #function)

static bfft_status start_compiler(void)
{
    int major = 0;
    int minor = 0;
    BFFT_TRY(CALL(nvrtcVersion, &major, &minor));
    has_own_cache = major > 12 || (major == 12 && minor >= 9);
    BFFT_TRY(CALL(nvrtcGetNumSupportedArchs, &capability_count));
    if (capability_count < 1 || capability_count > BFFT_COUNT_OF(capabilities))
        return BFFT_FAIL(BFFT_ERR_COMPILE, "NVRTC knows %d architectures", capability_count);
    BFFT_TRY(CALL(nvrtcGetSupportedArchs, capabilities));

    /* NVRTC asks the loader for its library of built-ins by name, and the loader may not know the
     * toolkit's folder. */
    char builtins[64];
    void (*anchor)(void) = (void (*)(void))vendor.nvrtcVersion;
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
    bfft_library_open_beside(anchor, builtins);

    compiler_identity = (bfft_identity){0};
    snprintf(compiler_identity.text, sizeof compiler_identity.text, "NVRTC %d.%d", major, minor);
    bfft_identity_add_options(&compiler_identity, common_options, BFFT_COUNT_OF(common_options));
    bfft_identity_add_library(&compiler_identity, anchor);
    return BFFT_OK;
}

static const bfft_symbol symbols[] = {FUNCTIONS(BFFT_SYMBOL_ENTRY)};
static bfft_library library = {.title = "NVRTC, CUDA's run-time compiler,",
                               .files = {"libnvrtc.so." BFFT_CUDA_MAJOR},
                               .variables = {"CUDA_HOME", "CUDA_PATH"},
                               .toolkit = BFFT_CUDA_ROOT,
                               .symbols = symbols,
                               .symbol_count = BFFT_COUNT_OF(symbols),
                               .failure = BFFT_ERR_DEVICE,
                               .start = start_compiler};

static bfft_status identify(const bfft_compile_job *job, bfft_identity *identity)
{
    BFFT_TRY(bfft_library_open(&library));
    *identity = compiler_identity;
    return bfft_job_has_ltoir(job) ? bfft_cuda_linker_identify(identity) : BFFT_OK;
}

/* The largest number that comes just before `words` in the assembler's log. */
static int64_t largest_before(const char *log, const char *words)
{
    int64_t largest = 0;
    for (const char *at = strstr(log, words); at; at = strstr(at + 1, words)) {
        const char *digits = at;
        while (digits > log && digits[-1] >= '0' && digits[-1] <= '9')
            digits--;
        largest = bfft_max(largest, strtoll(digits, NULL, 10));
    }
    return largest;
}

static void read_usage(bfft_binary *binary, const char *log)
{
    binary->registers = largest_before(log, " registers");
    /* The stack frame holds both spills and arrays. The compiler and the linker word its size
     * differently. */
    binary->spill_bytes =
        bfft_max(largest_before(log, " bytes stack frame"), largest_before(log, " stack,"));
}

/* Takes the newest architecture that NVRTC knows and that is no newer than the GPU. */
static bfft_status choose_output(const bfft_gpu_target *target, bfft_cuda_output *output)
{
    long wanted = strtol(target->architecture + strlen("sm_"), NULL, 10);
    int chosen = capability_count - 1;
    while (chosen >= 0 && capabilities[chosen] > wanted)
        chosen--;
    if (chosen < 0)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "this NVRTC cannot compile for %s, since it starts at sm_%d; build "
                         "BrickFFT with an older CUDA",
                         target->architecture, capabilities[0]);
    snprintf(output->option, sizeof output->option, "-arch=sm_%d", capabilities[chosen]);
    output->ptx = capabilities[chosen] != wanted;
    return BFFT_OK;
}

static bfft_status run_compiler(nvrtcProgram program, const bfft_compile_job *job,
                                const bfft_cuda_output *output, char **log)
{
    const char *options[BFFT_COUNT_OF(common_options) + 3];
    int count = BFFT_COUNT_OF(common_options);
    memcpy((void *)options, (const void *)common_options, sizeof common_options);
    options[count++] = output->option;
    options[count++] = bfft_job_has_ltoir(job) ? "-dlto" : "--ptxas-options=-v";
    /* A hit in the driver's own cache would leave no log to read the registers from. */
    if (has_own_cache)
        options[count++] = "--no-cache";
    nvrtcResult result = vendor.nvrtcCompileProgram(program, count, options);

    size_t size = 0;
    BFFT_TRY(CALL(nvrtcGetProgramLogSize, program, &size));
    *log = calloc(size + 1, 1);
    if (!*log)
        return BFFT_OUT_OF_MEMORY();
    BFFT_TRY(CALL(nvrtcGetProgramLog, program, *log));
    if (result == NVRTC_SUCCESS)
        return BFFT_OK;
    return BFFT_FAIL(result == NVRTC_ERROR_INVALID_OPTION ? BFFT_ERR_UNSUPPORTED : BFFT_ERR_COMPILE,
                     "NVRTC could not compile for %s (%s):\n%s", job->target->architecture,
                     vendor.nvrtcGetErrorString(result), *log);
}

static bfft_status fetch_code(nvrtcProgram program, __typeof__(nvrtcGetPTXSize) *get_size,
                              __typeof__(nvrtcGetPTX) *get, bfft_bytes *code)
{
    BFFT_TRY(check(get_size(program, &code->size), "asking NVRTC for the size of its code"));
    char *data = malloc(code->size + 1);
    if (!data)
        return BFFT_OUT_OF_MEMORY();
    code->data = data;
    return check(get(program, data), "asking NVRTC for its code");
}

static bfft_status link_callbacks(nvrtcProgram program, const bfft_compile_job *job,
                                  const bfft_cuda_output *output, bfft_binary *binary)
{
    bfft_bytes kernel = {0};
    char *log = NULL;
    bfft_status status =
        fetch_code(program, vendor.nvrtcGetLTOIRSize, vendor.nvrtcGetLTOIR, &kernel);
    if (status == BFFT_OK)
        status = bfft_cuda_link(job, output, kernel, &binary->image, &log);
    if (log)
        read_usage(binary, log);
    free(log);
    free((void *)kernel.data);
    return status;
}

static bfft_status fetch_image(nvrtcProgram program, const bfft_compile_job *job,
                               const bfft_cuda_output *output, bfft_binary *binary)
{
    if (bfft_job_has_ltoir(job))
        return link_callbacks(program, job, output, binary);
    if (output->ptx)
        return fetch_code(program, vendor.nvrtcGetPTXSize, vendor.nvrtcGetPTX, &binary->image);
    return fetch_code(program, vendor.nvrtcGetCUBINSize, vendor.nvrtcGetCUBIN, &binary->image);
}

/* PTX is assembled too, since only the assembler tells whether a kernel spills. */
static bfft_status compile(const bfft_compile_job *job, bfft_binary *binary)
{
    bfft_cuda_output output;
    nvrtcProgram program = NULL;
    char *log = NULL;
    BFFT_TRY(choose_output(job->target, &output));
    BFFT_TRY(CALL(nvrtcCreateProgram, &program, job->source, "kernel", 0, NULL, NULL));
    bfft_status status = run_compiler(program, job, &output, &log);
    if (status == BFFT_OK && log) {
        read_usage(binary, log);
        status = fetch_image(program, job, &output, binary);
    }
    free(log);
    vendor.nvrtcDestroyProgram(&program);
    return status;
}

const bfft_compiler bfft_cuda_compiler = {&library, identify, compile};
