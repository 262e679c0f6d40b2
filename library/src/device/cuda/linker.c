/* Links a kernel with the user's LTO-IR callbacks, by nvJitLink. The kernel is LTO-IR too, so the
 * linker can inline the callbacks as if they were in its text. */
#include "device/cuda/linker.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "device/vendor.h"

#include <dlfcn.h>
#include <nvJitLink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(nvJitLinkCreate) X(nvJitLinkDestroy) X(nvJitLinkAddData) X(nvJitLinkComplete) \
    X(nvJitLinkGetLinkedCubinSize) X(nvJitLinkGetLinkedCubin) \
    X(nvJitLinkGetLinkedPtxSize) X(nvJitLinkGetLinkedPtx) \
    X(nvJitLinkGetErrorLogSize) X(nvJitLinkGetErrorLog) \
    X(nvJitLinkGetInfoLogSize) X(nvJitLinkGetInfoLog)
/* clang-format on */

/* The names that every release of this major version exports. */
#define VERSIONED_ENTRY(name) {"__" #name "_" BFFT_CUDA_MAJOR "_0", (void *)&vendor.name},

static struct {
    FUNCTIONS(BFFT_SYMBOL_POINTER)
} vendor;

static bfft_status start_linker(void);

static const bfft_symbol symbols[] = {FUNCTIONS(VERSIONED_ENTRY)};
static bfft_library library = {.title = "nvJitLink, which links LTO-IR callbacks,",
                               .files = {"libnvJitLink.so." BFFT_CUDA_MAJOR},
                               .variables = {"CUDA_HOME", "CUDA_PATH"},
                               .toolkit = BFFT_CUDA_ROOT,
                               .symbols = symbols,
                               .symbol_count = BFFT_COUNT_OF(symbols),
                               .failure = BFFT_ERR_UNSUPPORTED,
                               .start = start_linker};

/* The option -no-cache came with 12.5, and the function that gives the version with 12.3. */
static bool knows_no_cache;

static bfft_status start_linker(void)
{
    unsigned major = 0;
    unsigned minor = 0;
    nvJitLinkResult (*get_version)(unsigned *, unsigned *) =
        (nvJitLinkResult(*)(unsigned *, unsigned *))dlsym(library.handle, "nvJitLinkVersion");
    knows_no_cache = get_version && get_version(&major, &minor) == NVJITLINK_SUCCESS &&
                     (major > 12 || minor >= 5);
    return BFFT_OK;
}

bfft_status bfft_cuda_linker_identify(bfft_identity *identity)
{
    BFFT_TRY(bfft_library_open(&library));
    bfft_identity_add_library(identity, (void (*)(void))vendor.nvJitLinkCreate);
    return BFFT_OK;
}

/* Gives NULL if there is no log. */
static char *read_log(nvJitLinkHandle linker, __typeof__(nvJitLinkGetInfoLogSize) *get_size,
                      __typeof__(nvJitLinkGetInfoLog) *get)
{
    size_t size = 0;
    char *log = get_size(linker, &size) == NVJITLINK_SUCCESS && size ? calloc(size + 1, 1) : NULL;
    if (log)
        get(linker, log);
    return log;
}

static bfft_status check(nvJitLinkHandle linker, nvJitLinkResult result, const char *what)
{
    if (result == NVJITLINK_SUCCESS)
        return BFFT_OK;
    char *log = linker
                    ? read_log(linker, vendor.nvJitLinkGetErrorLogSize, vendor.nvJitLinkGetErrorLog)
                    : NULL;
    bfft_internal_set_error("nvJitLink failed with error %d on %s:\n%s", (int)result, what,
                            log ? log : "");
    free(log);
    return BFFT_ERR_COMPILE;
}

/* The linker trusts the sizes in a header, so bytes that are cut short must not reach it. */
static bfft_status classify(bfft_bytes input, const char *name, nvJitLinkInputType *type)
{
    enum { LEAST_BYTES = 32 };
    static const uint32_t fatbin_magic = 0xba55ed50;
    static const uint32_t ltoir_magic = 0x7f4e43ed;
    struct {
        uint32_t magic;
        uint16_t version;
        uint16_t header_bytes;
        uint64_t payload_bytes; /* of a fatbin */
    } header = {0};
    if (input.size >= LEAST_BYTES)
        memcpy(&header, input.data, sizeof header);
    *type = header.magic == fatbin_magic ? NVJITLINK_INPUT_FATBIN : NVJITLINK_INPUT_LTOIR;
    if (header.magic != fatbin_magic && header.magic != ltoir_magic)
        return BFFT_FAIL(BFFT_ERR_COMPILE,
                         "%s is neither LTO-IR nor a fatbin; build it with "
                         "nvcc -dc -fatbin -gencode arch=compute_XX,code=lto_XX",
                         name);
    if (header.magic == fatbin_magic && (header.header_bytes > input.size ||
                                         header.payload_bytes > input.size - header.header_bytes))
        return BFFT_FAIL(BFFT_ERR_COMPILE, "%s is a fatbin that was cut short", name);
    return BFFT_OK;
}

static bfft_status add_input(nvJitLinkHandle linker, bfft_bytes input, const char *name)
{
    nvJitLinkInputType type = NVJITLINK_INPUT_LTOIR;
    if (input.size == 0)
        return BFFT_OK;
    BFFT_TRY(classify(input, name, &type));
    return check(linker, vendor.nvJitLinkAddData(linker, type, input.data, input.size, name), name);
}

static bool same_bytes(bfft_bytes a, bfft_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static bfft_status link_all(nvJitLinkHandle linker, const bfft_compile_job *job, bfft_bytes kernel)
{
    BFFT_TRY(add_input(linker, kernel, "the kernel"));
    for (bfft_side operand = 0; operand < BFFT_OPERAND_COUNT; operand++) {
        /* One file may hold several callbacks, and must not be linked twice. */
        bool repeated = false;
        for (bfft_side earlier = 0; earlier < operand; earlier++)
            repeated |= same_bytes(job->ltoir[earlier], job->ltoir[operand]);
        char name[32];
        snprintf(name, sizeof name, "the %s callback", bfft_callback_name(operand));
        if (!repeated)
            BFFT_TRY(add_input(linker, job->ltoir[operand], name));
    }
    return check(linker, vendor.nvJitLinkComplete(linker), "the kernel and its callbacks");
}

static bfft_status fetch_result(nvJitLinkHandle linker, bool ptx, bfft_bytes *image)
{
    BFFT_TRY(check(linker,
                   ptx ? vendor.nvJitLinkGetLinkedPtxSize(linker, &image->size)
                       : vendor.nvJitLinkGetLinkedCubinSize(linker, &image->size),
                   "the result"));
    char *data = malloc(image->size);
    if (!data)
        return BFFT_OUT_OF_MEMORY();
    image->data = data;
    return check(linker,
                 ptx ? vendor.nvJitLinkGetLinkedPtx(linker, data)
                     : vendor.nvJitLinkGetLinkedCubin(linker, data),
                 "the result");
}

/* `image` and `log` may be NULL. */
static bfft_status link_once(const bfft_compile_job *job, const char *architecture, bool ptx,
                             bfft_bytes kernel, bfft_bytes *image, char **log)
{
    /* A hit in the driver's own cache would leave no log to read the registers from. */
    const char *options[] = {architecture, "-lto", ptx ? "-ptx" : "-Xptxas=-v", "-no-cache"};
    uint32_t count = BFFT_COUNT_OF(options) - (knows_no_cache ? 0 : 1);
    nvJitLinkHandle linker = NULL;
    nvJitLinkResult result = vendor.nvJitLinkCreate(&linker, count, options);
    /* After a failure the handle is left, since CUDA 12's linker crashes on destroying it. */
    BFFT_TRY(check(linker, result, "its options"));
    bfft_status status = link_all(linker, job, kernel);
    if (status == BFFT_OK && image)
        status = fetch_result(linker, ptx, image);
    if (status == BFFT_OK && log)
        *log = read_log(linker, vendor.nvJitLinkGetInfoLogSize, vendor.nvJitLinkGetInfoLog);
    vendor.nvJitLinkDestroy(&linker);
    return status;
}

/* Only a link to a cubin finds missing functions and counts registers, so it precedes one to PTX.
 */
bfft_status bfft_cuda_link(const bfft_compile_job *job, const bfft_cuda_output *output,
                           bfft_bytes kernel, bfft_bytes *image, char **log)
{
    BFFT_TRY(link_once(job, output->option, false, kernel, output->ptx ? NULL : image, log));
    return output->ptx ? link_once(job, output->option, true, kernel, image, NULL) : BFFT_OK;
}
