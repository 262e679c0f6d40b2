#include "peers/cuda_multiply.h"

#include "support/failure.h"
#include "support/loader.h"
#include "support/numbers.h"

#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 256, BYTES_PER_THREAD = 16, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

/* A thread moves 16 bytes of the array with one load and one store, as the fastest copies do. */
static const char source[] =
    "enum { WIDTH = 16 / sizeof(REAL) };\n"
    "struct __align__(16) values { REAL at[WIDTH]; };\n"
    "struct __align__(16 / PARTS) factors { REAL at[WIDTH / PARTS]; };\n"
    "extern \"C\" __global__ void multiply(REAL *__restrict__ data,\n"
    "                                      const REAL *__restrict__ table, long long reals)\n"
    "{\n"
    "    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if ((i + 1) * WIDTH <= reals) {\n"
    "        values v = ((const values *)data)[i];\n"
    "        const factors f = ((const factors *)table)[i];\n"
    "        for (int k = 0; k < WIDTH; k++)\n"
    "            v.at[k] *= f.at[k / PARTS];\n"
    "        ((values *)data)[i] = v;\n"
    "    } else {\n"
    "        for (long long k = i * WIDTH; k < reals; k++)\n"
    "            data[k] *= table[k / PARTS];\n"
    "    }\n"
    "}\n";

typedef struct nvrtc {
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int option_count, const char *const *options);
    int (*get_size)(void *program, size_t *size);
    int (*get_image)(void *program, char *image);
    int (*destroy)(void **program);
} nvrtc;

static bool open_nvrtc(nvrtc *api)
{
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so", NULL};
    void *library;
    return load_library(&library, names, "CUDA_HOME") &&
           load_function(library, &api->create, "nvrtcCreateProgram") &&
           load_function(library, &api->compile, "nvrtcCompileProgram") &&
           load_function(library, &api->get_size, "nvrtcGetCUBINSize") &&
           load_function(library, &api->get_image, "nvrtcGetCUBIN") &&
           load_function(library, &api->destroy, "nvrtcDestroyProgram");
}

static bool compile(char **image, const problem *p, int capability)
{
    nvrtc api;
    if (!open_nvrtc(&api))
        return false;
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=sm_%d", capability);
    const char *const options[] = {
        architecture, p->precision == BFFT_F32 ? "-DREAL=float" : "-DREAL=double",
        reals_per_element(p->kind, BFFT_INPUT) == 1 ? "-DPARTS=1" : "-DPARTS=2"};

    void *program = NULL;
    size_t size = 0;
    int error = api.create(&program, source, "multiply.cu", 0, NULL, NULL);
    error = error ? error : api.compile(program, 3, options);
    error = error ? error : api.get_size(program, &size);
    *image = allocate(size, 1);
    error = error ? error : api.get_image(program, *image);
    api.destroy(&program);
    return !error || FAIL("NVRTC error %d in the multiply kernel for %s", error, architecture);
}

bool cuda_multiply_create(cuda_multiply *kernel, const contender *c)
{
    const device *d = c->arrays[BFFT_INPUT][0].device;
    int (*get_attribute)(int *value, int attribute, int gpu);
    int (*load)(void **module, const void *image);
    int (*get_function)(void **function, void *module, const char *name);
    void *library = d->driver->library;
    if (!load_function(library, &get_attribute, "cuDeviceGetAttribute") ||
        !load_function(library, &load, "cuModuleLoadData") ||
        !load_function(library, &get_function, "cuModuleGetFunction") ||
        !load_function(library, &kernel->launch, "cuLaunchKernel") ||
        !load_function(library, &kernel->unload, "cuModuleUnload"))
        return false;

    int major = 0, minor = 0;
    get_attribute(&major, CAPABILITY_MAJOR, d->gpu);
    get_attribute(&minor, CAPABILITY_MINOR, d->gpu);
    char *image = NULL;
    const bool ok =
        compile(&image, c->problem, 10 * major + minor) &&
        driver_succeeded(d->driver, load(&kernel->module, image), "cuModuleLoadData") &&
        driver_succeeded(d->driver, get_function(&kernel->function, kernel->module, "multiply"),
                         "cuModuleGetFunction");
    free(image);
    return ok;
}

bool cuda_multiply_run(const cuda_multiply *kernel, const contender *c)
{
    const array *a = &c->arrays[BFFT_INPUT][0];
    void *data = a->data, *table = a->table;
    long long reals = a->bytes / real_bytes(c->problem->precision);
    void *arguments[] = {&data, &table, &reals};
    const unsigned blocks = (unsigned)((a->bytes - 1) / THREADS / BYTES_PER_THREAD + 1);
    const int error = kernel->launch(kernel->function, blocks, 1, 1, THREADS, 1, 1, 0,
                                     a->device->stream, arguments, NULL);
    return driver_succeeded(a->device->driver, error, "cuLaunchKernel");
}

void cuda_multiply_destroy(cuda_multiply *kernel)
{
    if (kernel->module)
        kernel->unload(kernel->module);
}
