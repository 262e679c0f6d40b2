#include "setup/threads.h"

#include "base/arithmetic.h"
#include "base/options.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

bfft_cores bfft_cores_of_process(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    bfft_cores cores = {.host = bfft_hash(BFFT_HASH_SEED, host, strlen(host))};
    memset(cores.mask, 0xff, sizeof cores.mask);
#ifdef CPU_ISSET
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        memset(cores.mask, 0, sizeof cores.mask);
        for (int core = 0; core < CPU_SETSIZE; core++)
            if (CPU_ISSET(core, &allowed))
                cores.mask[core / 64 % BFFT_COUNT_OF(cores.mask)] |= UINT64_C(1) << core % 64;
    }
#endif
    return cores;
}

bool bfft_cores_overlap(const bfft_cores *a, const bfft_cores *b)
{
    for (int i = 0; a->host == b->host && i < BFFT_COUNT_OF(a->mask); i++)
        if (a->mask[i] & b->mask[i])
            return true;
    return false;
}

int bfft_threads_default(int ranks, int sharers)
{
    int64_t wanted = 1, cores = 1;
#ifdef _OPENMP
    wanted = bfft_min(omp_get_max_threads(), BFFT_MAX_THREADS);
    cores = omp_get_num_procs();
#endif
    return (int)(ranks == 1 ? wanted : bfft_max(1, bfft_min(wanted, cores / sharers)));
}
