/* How well a warp's accesses fit sectors of global memory and banks of shared memory. */
#ifndef BFFT_SIMULATOR_COUNTERS_H
#define BFFT_SIMULATOR_COUNTERS_H

#include <stdint.h>

typedef enum sim_access_kind { SIM_LOAD, SIM_STORE, SIM_SHARED, SIM_ACCESS_KINDS } sim_access_kind;

/* A warp's threads report one after another, each all that it does between two barriers. */
void sim_counters_note(sim_access_kind kind, unsigned site, int lane, uintptr_t address,
                       unsigned bytes);
/* Threads that have skipped different accesses are in step again from here. Kernels call it. */
void sim_counters_next_step(void);
void sim_counters_end_thread(void);
void sim_counters_end_warp(void);
void sim_counters_end_launch(const char *name, unsigned blocks, unsigned threads);

#endif
