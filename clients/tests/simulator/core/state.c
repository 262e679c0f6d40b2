#include "core/state.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

sim_settings sim_setting;
sim_totals sim_total;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local const char *current_call = "exit";
static uint64_t random_state;
static char failing_prefix[64];
static int64_t calls_to_failure;

static long number_from(const char *variable, long fallback)
{
    const char *text = getenv(variable);
    return text && *text ? strtol(text, NULL, 10) : fallback;
}

static int version_from(const char *variable, int fallback)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return fallback;
    char *dot = NULL;
    long major = strtol(text, &dot, 10);
    if (major <= 0 || *dot != '.')
        sim_fault("%s must be a version, such as 12.4", variable);
    return (int)(100 * major + strtol(dot + 1, NULL, 10));
}

__attribute__((constructor)) static void read_environment(void)
{
    long devices = number_from("BFFT_SIM_DEVICES", 1);
    if (devices < 0 || devices > SIM_VENDOR_DEVICES)
        sim_fault("BFFT_SIM_DEVICES must be 0 to %d", SIM_VENDOR_DEVICES);
    sim_setting.device_count = (int)devices;

    const char *peer = getenv("BFFT_SIM_PEER");
    if (peer && strcmp(peer, "pairs") == 0)
        sim_setting.peer_group = 2;
    else
        sim_setting.peer_group = number_from("BFFT_SIM_PEER", 1) ? SIM_VENDOR_DEVICES : 1;

    sim_setting.platform =
        (sim_platform){.cuda_version = version_from("BFFT_SIM_CUDA", 1300),
                       .cuda_driver_version = version_from("BFFT_SIM_CUDA_DRIVER", 1300),
                       .capability = (int)number_from("BFFT_SIM_CAPABILITY", 90),
                       .cache_bytes = (int)number_from("BFFT_SIM_L2_BYTES", 50 << 20),
                       .hip_version = version_from("BFFT_SIM_HIP", 700),
                       .reaches_host_memory = number_from("BFFT_SIM_HOST_MEMORY", 0) != 0};

    random_state = (uint64_t)number_from("BFFT_SIM_SEED", 1);
    sim_setting.print_counts = number_from("BFFT_SIM_COUNT", 0) != 0;
    sim_setting.sampled_blocks = (int)number_from("BFFT_SIM_BLOCKS", 0);

    const char *failure = getenv("BFFT_SIM_FAIL");
    const char *colon = failure ? strchr(failure, ':') : NULL;
    if (colon) {
        snprintf(failing_prefix, sizeof failing_prefix, "%.*s", (int)(colon - failure), failure);
        calls_to_failure = strtol(colon + 1, NULL, 10);
    }
}

sim_result sim_call_begin(const char *name, bool may_fail)
{
    pthread_mutex_lock(&mutex);
    current_call = name;
    if (!may_fail)
        return SIM_OK;
    sim_total.calls++;
    if (calls_to_failure == 0 || strncmp(name, failing_prefix, strlen(failing_prefix)) != 0)
        return SIM_OK;
    return --calls_to_failure == 0 ? SIM_INJECTED : SIM_OK;
}

sim_result sim_call_end(sim_result result)
{
    pthread_mutex_unlock(&mutex);
    return result;
}

static void report(const char *verdict, const char *format, va_list arguments)
{
    fprintf(stderr, "GPU simulator: %s in %s: ", verdict, current_call);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

sim_result sim_refuse(sim_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("refused", format, arguments);
    va_end(arguments);
    return result;
}

void sim_fault(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("FAULT", format, arguments);
    va_end(arguments);
    abort();
}

uint64_t sim_random(uint64_t limit)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (random_state >> 32) % limit;
}

void *sim_resize(void *memory, size_t bytes)
{
    void *resized = realloc(memory, bytes);
    if (!resized)
        sim_fault("out of host memory");
    return resized;
}

void *sim_zeroed(size_t bytes)
{
    return memset(sim_resize(NULL, bytes), 0, bytes);
}

void *sim_map(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        sim_fault("cannot map %zu bytes", bytes);
    return pages;
}

const sim_platform *sim_get_platform(void)
{
    return &sim_setting.platform;
}

sim_totals sim_get_totals(void)
{
    pthread_mutex_lock(&mutex);
    sim_totals totals = sim_total;
    pthread_mutex_unlock(&mutex);
    return totals;
}

void sim_fail_call(const char *prefix, int64_t nth)
{
    pthread_mutex_lock(&mutex);
    snprintf(failing_prefix, sizeof failing_prefix, "%s", prefix);
    calls_to_failure = nth;
    pthread_mutex_unlock(&mutex);
}

bool sim_failure_is_pending(void)
{
    return calls_to_failure > 0;
}

void sim_drop_event_waits(void)
{
    sim_setting.drop_event_waits = true;
}

void sim_drop_barrier(int nth)
{
    sim_setting.dropped_barrier = nth;
}
