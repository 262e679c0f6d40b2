/* One execution on all ranks, in the Trace Event format that Perfetto and Chrome open. */
#ifndef BENCH_TRACE_H
#define BENCH_TRACE_H

#include "contender.h"

/* Gives the contender a new plan, runs it, and writes the file on rank 0. Collective. */
bool trace_write(contender *c, const settings *s);

#endif
