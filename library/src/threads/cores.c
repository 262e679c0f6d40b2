/* Ranks on one host must not start more threads together than there are cores. So each takes what
 * the program asks of OpenMP, but at most its share of its cores and of its container's time. */
#include "threads/cores.h"

#include "base/arithmetic.h"
#include "base/options.h"
#include "threads/openmp.h"
#include "threads/quota.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(sizeof(cpu_set_t) == sizeof((bfft_cores){0}.mask), "a mask holds a cpu_set_t");

static cpu_set_t allowed_cores(void)
{
    cpu_set_t allowed;
    /* This fails on a machine with more cores than the set holds. */
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        memset(&allowed, 0xff, sizeof allowed);
    bfft_openmp_add_places(&allowed);
    return allowed;
}

bfft_cores bfft_cores_of_process(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    bfft_cores cores = {.host = bfft_hash(BFFT_HASH_SEED, host, strlen(host))};
    cpu_set_t allowed = allowed_cores();
    memcpy(cores.mask, &allowed, sizeof allowed);
    return cores;
}

bool bfft_cores_overlap(const bfft_cores *a, const bfft_cores *b)
{
    for (int i = 0; a->host == b->host && i < BFFT_COUNT_OF(a->mask); i++)
        if (a->mask[i] & b->mask[i])
            return true;
    return false;
}

void bfft_cores_move_to(const bfft_cores *cores)
{
    cpu_set_t set;
    memcpy(&set, cores->mask, sizeof set);
    (void)sched_setaffinity(0, sizeof set, &set);
}

void bfft_cores_leave(int core)
{
    cpu_set_t allowed;
    if (core < 0 || core >= CPU_SETSIZE || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(core, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        (void)sched_setaffinity(0, sizeof allowed, &allowed);
}

/* A plan may have only some of a job's ranks, and then cannot ask the others where they run. */
static int64_t launched_on_host(void)
{
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_LOCAL_SIZE", /* Open MPI */
        "MPI_LOCALNRANKS",            /* Hydra: MPICH and Intel MPI */
    };
    for (int i = 0; i < BFFT_COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value)
            return strtol(value, NULL, 10);
    }
    return 1;
}

static int quota;

static void read_quota(void)
{
    quota = bfft_quota_read("/proc/self/cgroup", "/sys/fs/cgroup");
}

static int find_quota(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    return quota;
}

static int count_cores(void)
{
    cpu_set_t allowed = allowed_cores();
    return CPU_COUNT(&allowed);
}

/* A folder has a link from each folder in it, and two more. */
int bfft_threads_in_process(void)
{
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 ? (int)folder.st_nlink - 2 : 0;
}

int bfft_threads_that_fit(void)
{
    return (int)bfft_min(count_cores(), find_quota());
}

int bfft_threads_default(int on_host, int sharers)
{
    int64_t launched = launched_on_host();
    int64_t threads = bfft_min(bfft_openmp_wanted_threads(), BFFT_MAX_THREADS);
    threads = bfft_min(threads, count_cores() / sharers);
    threads = bfft_min(threads, find_quota() / bfft_max(on_host, launched));
    if (launched > on_host)
        threads = bfft_min(threads, sysconf(_SC_NPROCESSORS_ONLN) / launched);
    return (int)bfft_max(1, threads);
}
