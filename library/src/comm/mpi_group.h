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

extern const bfft_transport bfft_transport_p2p;

#endif
