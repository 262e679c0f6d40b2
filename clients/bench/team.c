#include "team.h"

#include "support/failure.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

static int my_rank = 0, ranks = 1, rank_in_node = 0, ranks_on_node = 1;
static volatile sig_atomic_t waiting;

int team_rank(void)
{
    return my_rank;
}

int team_size(void)
{
    return ranks;
}

int team_rank_in_node(void)
{
    return rank_in_node;
}

bool team_is_waiting(void)
{
    return waiting;
}

int team_default_threads(void)
{
    long threads = 1;
#ifdef _OPENMP
    threads = omp_get_max_threads();
#endif
    const long share = sysconf(_SC_NPROCESSORS_ONLN) / ranks_on_node;
    if (!getenv("OMP_NUM_THREADS") && threads > share)
        threads = share > 0 ? share : 1;
    return (int)-team_max((double)-threads);
}

/* Starting MPI without a launcher is slow, and fails on many login nodes. */
static bool was_launched(void)
{
    static const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMI_RANK",    "PMIX_RANK",
                                        "SLURM_STEP_NUM_TASKS", "PALS_RANKID", "ALPS_APP_PE",
                                        "MV2_COMM_WORLD_SIZE"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (getenv(signs[i]))
            return true;
    return false;
}

#ifdef BENCH_WITH_MPI

#include <brickfft/brickfft_mpi.h>

static bool started;
static MPI_Comm members;

static void join(MPI_Comm comm)
{
    members = comm;
    MPI_Comm_rank(members, &my_rank);
    MPI_Comm_size(members, &ranks);
}

void team_start(int *argc, char ***argv)
{
    if (!was_launched())
        return;
    int provided;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    started = true;
    join(MPI_COMM_WORLD);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_in_node);
    MPI_Comm_size(node, &ranks_on_node);
    MPI_Comm_free(&node);
}

void team_stop(void)
{
    if (started)
        MPI_Finalize();
}

static void abort_alone(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(*code, text, &length);
    fprintf(stderr, "MPI failed: %s\n", text);
    abort();
}

void team_fail_alone(void)
{
    if (!started)
        return;
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(abort_alone, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
}

void team_narrow(bool member)
{
    if (!started || team_max(!member) == 0)
        return;
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, member, my_rank, &part);
    join(part);
}

void team_widen(void)
{
    if (!started || members == MPI_COMM_WORLD)
        return;
    MPI_Comm_free(&members);
    join(MPI_COMM_WORLD);
}

void team_barrier(void)
{
    waiting = true;
    if (ranks > 1)
        MPI_Barrier(members);
    waiting = false;
}

double team_max(double value)
{
    double most = value;
    waiting = true;
    if (ranks > 1)
        MPI_Allreduce(&value, &most, 1, MPI_DOUBLE, MPI_MAX, members);
    waiting = false;
    return most;
}

void team_sum(long double *values, int count)
{
    waiting = true;
    if (ranks > 1)
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_LONG_DOUBLE, MPI_SUM, members);
    waiting = false;
}

void team_pass_on(double *received, const double *sent, int64_t count, int step)
{
    if (ranks == 1)
        memcpy(received, sent, (size_t)count * sizeof *sent);
    else
        MPI_Sendrecv(sent, (int)count, MPI_DOUBLE, (my_rank + ranks + step) % ranks, 0, received,
                     (int)count, MPI_DOUBLE, (my_rank + ranks - step) % ranks, 0, members,
                     MPI_STATUS_IGNORE);
}

bool team_agree(bool ok)
{
    const int first = (int)-team_max(ok ? -ranks : -my_rank);
    if (first == ranks)
        return true;
    char message[4096];
    snprintf(message, sizeof message, "%s", failure());
    if (ranks > 1)
        MPI_Bcast(message, (int)sizeof message, MPI_CHAR, first, members);
    return first == 0 ? FAIL("%s", message) : FAIL("on rank %d: %s", first, message);
}

void team_print_in_order(FILE *file, const char *text)
{
    if (my_rank != 0) {
        MPI_Send(text, (int)strlen(text) + 1, MPI_CHAR, 0, 0, members);
        return;
    }
    fputs(text, file);
    for (int rank = 1; rank < ranks; rank++) {
        MPI_Status status;
        int bytes;
        MPI_Probe(rank, 0, members, &status);
        MPI_Get_count(&status, MPI_CHAR, &bytes);
        char *theirs = allocate((size_t)bytes, 1);
        MPI_Recv(theirs, bytes, MPI_CHAR, rank, 0, members, MPI_STATUS_IGNORE);
        fputs(theirs, file);
        free(theirs);
    }
}

bool team_share(bfft_desc *desc)
{
    return ranks == 1 || succeeded(bfft_desc_set_comm(desc, members));
}

bool team_describe_mpi(char *text, int64_t bytes)
{
    return succeeded(bfft_describe_mpi(text, bytes));
}

#else

void team_start(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    if (was_launched())
        fputs("brickfft-bench: built without MPI, so each process runs alone\n", stderr);
}

void team_stop(void)
{
}

void team_fail_alone(void)
{
}

void team_narrow(bool member)
{
    (void)member;
}

void team_widen(void)
{
}

void team_barrier(void)
{
}

double team_max(double value)
{
    return value;
}

void team_sum(long double *values, int count)
{
    (void)values;
    (void)count;
}

void team_pass_on(double *received, const double *sent, int64_t count, int step)
{
    (void)step;
    memcpy(received, sent, (size_t)count * sizeof *sent);
}

bool team_agree(bool ok)
{
    return ok;
}

void team_print_in_order(FILE *file, const char *text)
{
    fputs(text, file);
}

bool team_share(bfft_desc *desc)
{
    (void)desc;
    return true;
}

bool team_describe_mpi(char *text, int64_t bytes)
{
    snprintf(text, (size_t)bytes, "MPI: no: it was not found when BrickFFT was built\n");
    return true;
}

#endif
