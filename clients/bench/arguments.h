/* The command line. */
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include "problem.h"

extern const char usage[];

/* The settings point into `argv`. */
bool parse_arguments(settings *s, int argc, char **argv);
/* Peers must be told the number of threads, so the bench reads that option too. 0 if not given. */
int given_threads(const settings *s);

#endif
