/* A group over an MPI communicator. Only libbrickfft_mpi includes this. */
#ifndef BFFT_COMM_MPI_GROUP_H
#define BFFT_COMM_MPI_GROUP_H

#include "base/status.h"
#include "comm/group.h"

#include <mpi.h>

typedef struct bfft_mpi_group {
    bfft_group base;
    MPI_Comm comm;
    bool owned; /* it is the library's duplicate, and not the user's communicator */
    MPI_Request reduction;
    int64_t value, least;
} bfft_mpi_group;

/* Turns the result of an MPI call into a status. */
bfft_status bfft_mpi_status(int result, const char *call);
#define BFFT_MPI_TRY(function, ...) BFFT_TRY(bfft_mpi_status(function(__VA_ARGS__), #function))

bool bfft_mpi_is_running(void);

/* Each exchange has two tags, 0 and 1. MPI promises no more than 32767. */
static inline int bfft_mpi_tag(int exchange_id, int which)
{
    return exchange_id % 16000 * 2 + which;
}

extern const bfft_transport bfft_transport_p2p, bfft_transport_alltoall, bfft_transport_get;
extern const bfft_transport bfft_transport_ucc;

/* A channel of "p2p" with a tag of one's own. Local. */
bfft_status bfft_mpi_p2p_create(void **created, const bfft_mpi_group *group, int tag,
                                const bfft_message *messages, int count);
bool bfft_mpi_p2p_is_done(const void *state);

/* Entries of the group's table. */
bool bfft_mpi_is_gpu_aware(bfft_backend backend);
bfft_status bfft_mpi_find_node(bfft_group *base, int *first_rank);
bfft_status bfft_mpi_share(bfft_group *base, const int *domains, int64_t bytes, void **shared,
                           void **bases);
void bfft_mpi_unshare(void *state);

#endif
