/* What tests can ask of the GPU simulator. docs/gpu-testing.md says how to run a program on it. */
#ifndef BFFT_SIMULATOR_H
#define BFFT_SIMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Simulated LTO-IR is the real magic number, then source text. */
#define SIM_LTOIR_MAGIC "\xed\x43\x4e\x7f"

/* The machine that is played, as the environment chose it. A version is 100 times the major number,
 * plus the minor one. */
typedef struct sim_platform {
    int cuda_version; /* of NVRTC and nvJitLink */
    int cuda_driver_version;
    int capability; /* of the CUDA devices: 90 for sm_90 */
    int hip_version;
    bool reaches_host_memory; /* kernels can use what malloc gives */
    int cache_bytes;          /* of L2 */
} sim_platform;

const sim_platform *sim_get_platform(void);

/* Running totals for this process. */
typedef struct sim_totals {
    int64_t calls; /* to the driver or runtime, of those that can be made to fail */
    int64_t compiles;
    int64_t creations;    /* of memory, streams, events, modules and graphs */
    int64_t live_objects; /* those, and references to contexts */
    int64_t launches;
    int64_t host_waits;
    int64_t host_copies; /* between a device and the host */
    int64_t peer_copies;
    int64_t sends;       /* by NCCL or RCCL */
    int64_t connections; /* that they made, each at the first message of a pair */
    int64_t peer_stores; /* by kernels, into another device's memory */
} sim_totals;

sim_totals sim_get_totals(void);

/* The worst of the kernels that ran since sim_measure_start. */
typedef struct sim_efficiency {
    int64_t launches;
    double load_sector_use; /* bytes asked for, over the bytes of the 32-byte sectors touched */
    double store_sector_use;
    double bank_conflicts; /* shared-memory cycles, over those needed with no conflict */
} sim_efficiency;

/* With `blocks` above 0, each launch runs only that many, and fresh memory is not poisoned: large
 * problems are then quick, and their results are wrong. */
void sim_measure_start(int blocks);
sim_efficiency sim_measure_stop(void);

/* Fails the nth call from now (1 is the next) whose name starts with `prefix`; 0 calls it off.
 * Calls that release something, or restore the current device, never fail. */
void sim_fail_call(const char *prefix, int64_t nth);
bool sim_failure_is_pending(void);

/* What omp_target_alloc would give on that HIP device. hipFree frees it. */
void *sim_offload_alloc(int index, size_t bytes);

/* These two break a correct program, to show that the simulator notices. */
void sim_drop_event_waits(void);
/* Counted from 1, in each thread of each kernel. */
void sim_drop_barrier(int nth);

#ifdef __cplusplus
}
#endif
#endif
