/* The few calls of the CUDA driver and the HIP runtime that a client needs. The two agree in their
 * signatures, and each returns 0 for success, so no vendor header is needed. */
#ifndef SUPPORT_DRIVER_H
#define SUPPORT_DRIVER_H

#include <brickfft/brickfft.h>

#include <stdbool.h>
#include <stddef.h>

typedef int (*driver_copy)(void *to, const void *from, size_t bytes, void *stream);

typedef struct gpu_driver {
    void *library;
    int gpu_count;

    int (*init)(unsigned flags);
    int (*get_count)(int *count);
    int (*get_gpu)(int *gpu, int index);
    int (*get_name)(char *name, int size, int gpu);
    int (*alloc)(void **memory, size_t bytes);
    int (*release)(void *memory);
    driver_copy upload, download, copy;
    int (*stream_create)(void **stream, unsigned flags);
    int (*stream_destroy)(void *stream);
    int (*stream_synchronize)(void *stream);
    int (*stream_wait)(void *stream, void *event, unsigned flags);
    int (*event_create)(void **event, unsigned flags);
    int (*event_destroy)(void *event);
    int (*event_record)(void *event, void *stream);
    int (*event_synchronize)(void *event);
    int (*event_milliseconds)(float *milliseconds, void *start, void *stop);
    int (*capture_begin)(void *stream, int mode);
    int (*capture_end)(void *stream, void **graph);
    int (*graph_instantiate)(void **executable, void *graph, unsigned long long flags);
    int (*graph_launch)(void *executable, void *stream);
    int (*executable_destroy)(void *executable);
    int (*graph_destroy)(void *graph);

    int (*cuda_error_name)(int error, const char **name);
    int (*cuda_context_retain)(void **context, int gpu);
    int (*cuda_context_release)(int gpu);
    int (*cuda_context_set)(void *context);

    const char *(*hip_error_name)(int error);
    int (*hip_set_gpu)(int index);
} gpu_driver;

/* Opens the vendor's library on first use. Call it after the first plan on that vendor's GPUs: of
 * several HIP runtimes, it then finds the one that BrickFFT chose. */
bool driver_get(const gpu_driver **driver, bfft_backend backend);

/* Turns a vendor's error code into a failure. */
bool driver_succeeded(const gpu_driver *driver, int error, const char *what);
#define DRIVER_CALL(driver, function, ...)                                                         \
    driver_succeeded(driver, (driver)->function(__VA_ARGS__), #function)

#endif
