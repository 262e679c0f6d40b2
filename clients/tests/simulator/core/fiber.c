#include "core/fiber.h"

#if defined(__x86_64__)

/* ucontext makes a system call at each switch, and is over 20 times slower. */
__asm__(".pushsection .text\n"
        ".globl sim_fiber_switch\n"
        ".hidden sim_fiber_switch\n"
        ".type sim_fiber_switch, @function\n"
        "sim_fiber_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".popsection\n");

void sim_fiber_prepare(sim_fiber *fiber, char *stack, size_t bytes, void (*entry)(void))
{
    enum { SAVED_REGISTERS = 6 };
    void **top = (void **)(stack + bytes);
    *--top = NULL; /* the return address of `entry` */
    *--top = (void *)entry;
    fiber->stack_pointer = (void *)(top - SAVED_REGISTERS);
}

#else

void sim_fiber_prepare(sim_fiber *fiber, char *stack, size_t bytes, void (*entry)(void))
{
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    makecontext(&fiber->context, entry, 0);
}

void sim_fiber_switch(sim_fiber *from, sim_fiber *to)
{
    swapcontext(&from->context, &to->context);
}

#endif
