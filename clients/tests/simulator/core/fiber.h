/* Fibers: each GPU thread of a block keeps its own stack across barriers. */
#ifndef BFFT_SIMULATOR_FIBER_H
#define BFFT_SIMULATOR_FIBER_H

#include <stddef.h>

#if defined(__x86_64__)
typedef struct sim_fiber {
    void *stack_pointer;
} sim_fiber;
#else
#include <ucontext.h>
typedef struct sim_fiber {
    ucontext_t context;
} sim_fiber;
#endif

/* `entry` never returns. The stack's end is aligned to 16 bytes. */
void sim_fiber_prepare(sim_fiber *fiber, char *stack, size_t bytes, void (*entry)(void));
void sim_fiber_switch(sim_fiber *from, sim_fiber *to);

#endif
