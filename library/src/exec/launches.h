/* Preparing the passes of a program that run on GPUs. */
#ifndef BFFT_EXEC_LAUNCHES_H
#define BFFT_EXEC_LAUNCHES_H

#include "exec/program.h"

/* Gives a gpu_pass to each node that ends a launch, and compiles their kernels. */
bfft_status bfft_launches_prepare(bfft_program *program);

#endif
