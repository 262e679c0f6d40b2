/* The processes of this run: MPI's world under a launcher, and otherwise this one alone.
 * All are collective, except those that only ask about this rank, and team_describe_mpi. */
#ifndef BENCH_TEAM_H
#define BENCH_TEAM_H

#include <brickfft/brickfft.h>

#include <stdbool.h>
#include <stdio.h>

void team_start(int *argc, char ***argv);
void team_stop(void);
int team_rank(void);
int team_size(void);
int team_rank_in_node(void);
/* Whether this rank is in one of the barriers and reductions below. A signal handler may ask. */
bool team_is_waiting(void);
/* From now on an error of MPI aborts this process, and does not ask the launcher to end the job. */
void team_fail_alone(void);
/* The members become a team, and the other ranks another, until team_widen. */
void team_narrow(bool member);
void team_widen(void);
/* The threads that each rank can run without oversubscribing its node, or OMP_NUM_THREADS. */
int team_default_threads(void);

void team_barrier(void);
double team_max(double value);
void team_sum(long double *values, int count);
/* Sends to the rank `step` above this one, and receives from the one as far below, in a ring. */
void team_pass_on(double *received, const double *sent, int64_t count, int step);
/* Whether all ranks succeeded. If not, all get the message of the first that failed. */
bool team_agree(bool ok);
/* Rank 0 writes every rank's text to its `file`. */
void team_print_in_order(FILE *file, const char *text);
bool team_share(bfft_desc *desc);
bool team_describe_mpi(char *text, int64_t bytes);

#endif
