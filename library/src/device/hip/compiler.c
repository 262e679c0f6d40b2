/* From kernel text to an AMD code object, with hipRTC. */
#include "base/arithmetic.h"
#include "base/status.h"
#include "base/text.h"
#include "device/hip/parts.h"
#include "device/vendor.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hip/hiprtc.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(hiprtcGetErrorString) X(hiprtcCreateProgram) X(hiprtcDestroyProgram) \
    X(hiprtcCompileProgram) X(hiprtcGetProgramLogSize) X(hiprtcGetProgramLog) \
    X(hiprtcGetCodeSize) X(hiprtcGetCode)
/* clang-format on */

/* These make unqualified functions device code. */
#define PROLOGUE "#pragma clang force_cuda_host_device begin\n#line 1 \"kernel\"\n"
#define EPILOGUE "\n#pragma clang force_cuda_host_device end\n"

static struct {
    FUNCTIONS(BFFT_SYMBOL_POINTER)
} vendor;

/* The compiler behind hipRTC, which lists the architectures that it knows. Both return 0 on
 * success, and are NULL if it was not found. */
static struct {
    int (*get_isa_count)(size_t *count);
    int (*get_isa_name)(size_t index, const char **name);
} comgr;

/* With version 2 of that compiler, two compiles at once crash (ROCm 5) or wait for each other (ROCm
 * 6). */
static bool one_at_a_time;

/* Warnings are off, so that the log of a failure starts with the error. */
static const char *const common_options[] = {"-std=c++17", "-O3", "-ffp-contract=fast", "-w"};

static bfft_identity compiler_identity;

static bfft_status check(hiprtcResult result, const char *call)
{
    if (result == HIPRTC_SUCCESS)
        return BFFT_OK;
    return BFFT_FAIL(result == HIPRTC_ERROR_OUT_OF_MEMORY ? BFFT_ERR_MEMORY : BFFT_ERR_COMPILE,
                     "%s failed with %s", call, vendor.hiprtcGetErrorString(result));
}

#define CALL(function, ...) check(vendor.function(__VA_ARGS__), #function)

static void find_loaded_comgr(void)
{
    static const char *const files[] = {"libamd_comgr.so.3", "libamd_comgr.so.2"};
    for (int i = 0; i < BFFT_COUNT_OF(files); i++) {
        void *handle = dlopen(files[i], RTLD_NOW | RTLD_NOLOAD);
        if (!handle)
            continue;
        one_at_a_time = i > 0;
        comgr.get_isa_count = (int (*)(size_t *))dlsym(handle, "amd_comgr_get_isa_count");
        comgr.get_isa_name =
            (int (*)(size_t, const char **))dlsym(handle, "amd_comgr_get_isa_name");
        return;
    }
}

static bfft_status start_compiler(void)
{
    /* The first program makes hipRTC load its own copy of the compiler. */
    hiprtcProgram program = NULL;
    BFFT_TRY(CALL(hiprtcCreateProgram, &program, "\n", "kernel", 0, NULL, NULL));
    vendor.hiprtcDestroyProgram(&program);
    find_loaded_comgr();

    /* hiprtcVersion says 9.0 in every release, so only the files tell them apart. */
    compiler_identity = (bfft_identity){0};
    snprintf(compiler_identity.text, sizeof compiler_identity.text, "hipRTC %s", PROLOGUE);
    bfft_identity_add_options(&compiler_identity, common_options, BFFT_COUNT_OF(common_options));
    bfft_identity_add_library(&compiler_identity, (void (*)(void))vendor.hiprtcCompileProgram);
    if (comgr.get_isa_count)
        bfft_identity_add_library(&compiler_identity, (void (*)(void))comgr.get_isa_count);
    return BFFT_OK;
}

/* hipRTC crashes on an architecture that it does not know. */
static bool knows_architecture(const char *architecture)
{
    size_t count = 0;
    if (!comgr.get_isa_count || !comgr.get_isa_name || comgr.get_isa_count(&count) != 0)
        return true;
    for (size_t i = 0; i < count; i++) {
        const char *name = NULL; /* "amdgcn-amd-amdhsa--gfx90a" */
        const char *dashes = comgr.get_isa_name(i, &name) == 0 ? strstr(name, "--") : NULL;
        if (dashes && strcmp(dashes + 2, architecture) == 0)
            return true;
    }
    return false;
}

/* hipRTC's own ABI is stable, so any version serves. Early ones are inside the runtime. */
static const bfft_symbol symbols[] = {FUNCTIONS(BFFT_SYMBOL_ENTRY)};
static bfft_library library = {
    .title = "hipRTC, HIP's run-time compiler,",
    .files = {"libhiprtc.so." BFFT_HIP_MAJOR, "libhiprtc.so", "libamdhip64.so." BFFT_HIP_MAJOR},
    .variables = {"ROCM_PATH", "HIP_PATH"},
    .toolkit = BFFT_HIP_ROOT,
    .symbols = symbols,
    .symbol_count = BFFT_COUNT_OF(symbols),
    .failure = BFFT_ERR_DEVICE,
    .start = start_compiler};

static bfft_status identify(const bfft_compile_job *job, bfft_identity *identity)
{
    if (bfft_job_has_ltoir(job))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "LTO-IR callbacks are for CUDA devices only");
    BFFT_TRY(bfft_library_open(&library));
    if (!knows_architecture(job->target->architecture))
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "this hipRTC does not know %s; name a newer ROCm in ROCM_PATH",
                         job->target->architecture);
    *identity = compiler_identity;
    return BFFT_OK;
}

/* The code object's notes are MessagePack, where a value directly follows its key. */
static int64_t read_note(bfft_bytes image, const char *key)
{
    enum { UINT8_TAG = 0xcc, UINT32_TAG = 0xce, LONGEST_VALUE = 5 };
    const unsigned char *found = memmem(image.data, image.size, key, strlen(key));
    const unsigned char *end = (const unsigned char *)image.data + image.size;
    if (!found || (size_t)(end - found) < strlen(key) + LONGEST_VALUE)
        return 0;
    const unsigned char *tag = found + strlen(key);
    if (*tag < UINT8_TAG || *tag > UINT32_TAG)
        return *tag <= INT8_MAX ? *tag : 0;
    int64_t value = 0;
    for (int i = 1; i <= 1 << (*tag - UINT8_TAG); i++)
        value = value << 8 | tag[i];
    return value;
}

static bfft_status report_failure(hiprtcProgram program, const bfft_compile_job *job,
                                  hiprtcResult result)
{
    size_t size = 0;
    BFFT_TRY(CALL(hiprtcGetProgramLogSize, program, &size));
    char *log = calloc(size + 1, 1);
    if (!log)
        return BFFT_OUT_OF_MEMORY();
    if (size > 0)
        vendor.hiprtcGetProgramLog(program, log);
    bfft_internal_set_error("hipRTC could not compile for %s (%s):\n%s", job->target->architecture,
                            vendor.hiprtcGetErrorString(result), log);
    free(log);
    return BFFT_ERR_COMPILE;
}

static bfft_status run_compiler(hiprtcProgram program, const bfft_compile_job *job,
                                bfft_binary *binary)
{
    char architecture[64];
    snprintf(architecture, sizeof architecture, "--offload-arch=%s", job->target->architecture);
    const char *options[BFFT_COUNT_OF(common_options) + 1] = {architecture};
    memcpy((void *)(options + 1), (const void *)common_options, sizeof common_options);
    hiprtcResult result = vendor.hiprtcCompileProgram(program, BFFT_COUNT_OF(options), options);
    if (result != HIPRTC_SUCCESS)
        return report_failure(program, job, result);

    BFFT_TRY(CALL(hiprtcGetCodeSize, program, &binary->image.size));
    char *code = malloc(binary->image.size + 1);
    if (!code)
        return BFFT_OUT_OF_MEMORY();
    binary->image.data = code;
    BFFT_TRY(CALL(hiprtcGetCode, program, code));
    binary->registers = read_note(binary->image, ".vgpr_count");
    binary->spill_bytes = read_note(binary->image, ".private_segment_fixed_size");
    return BFFT_OK;
}

static bfft_status compile_now(const bfft_compile_job *job, bfft_binary *binary)
{
    bfft_text text = {0};
    hiprtcProgram program = NULL;
    bfft_text_add(&text, PROLOGUE "%s" EPILOGUE, job->source);
    bfft_status status =
        text.failed ? BFFT_OUT_OF_MEMORY()
                    : CALL(hiprtcCreateProgram, &program, text.data, "kernel", 0, NULL, NULL);
    if (status == BFFT_OK) {
        status = run_compiler(program, job, binary);
        vendor.hiprtcDestroyProgram(&program);
    }
    bfft_text_free(&text);
    return status;
}

static bfft_status compile(const bfft_compile_job *job, bfft_binary *binary)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    if (!one_at_a_time)
        return compile_now(job, binary);
    pthread_mutex_lock(&mutex);
    bfft_status status = compile_now(job, binary);
    pthread_mutex_unlock(&mutex);
    return status;
}

const bfft_compiler bfft_hip_compiler = {&library, identify, compile};
