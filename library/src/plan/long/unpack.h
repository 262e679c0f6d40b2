/* Only a kernel can look up listed modes, so a long line gets all its positions in work memory. */
#ifndef BFFT_PLAN_LONG_UNPACK_H
#define BFFT_PLAN_LONG_UNPACK_H

#include "plan/task.h"

/* The task has a home, and a step that is packed on at least one side. */
bfft_status bfft_unpack_expand(bfft_builder *b, const bfft_task *task, bfft_tasks *parts);

#endif
