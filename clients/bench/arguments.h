/* The command line. */
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include "problem.h"

extern const char usage[];

/* The settings point into `argv`. */
bool parse_arguments(settings *s, int argc, char **argv);

#endif
