#include "comm/mpi_group.h"

#include <brickfft/brickfft_mpi.h>
#include <stdlib.h>

bfft_status bfft_mpi_status(int result, const char *call)
{
    if (result == MPI_SUCCESS)
        return BFFT_OK;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(result, reason, &length);
    return BFFT_FAIL(BFFT_ERR_COMM, "%s failed: %s", call, reason);
}

static bfft_status check_running(void)
{
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return BFFT_FAIL(BFFT_ERR_COMM,
                         "MPI is %s; a plan over a communicator lives between "
                         "MPI_Init and MPI_Finalize",
                         finished ? "already finalised" : "not initialised");
    return BFFT_OK;
}

bool bfft_mpi_is_running(void)
{
    int finished = 0;
    MPI_Finalized(&finished);
    return !finished;
}

static void destroy(bfft_group *base)
{
    bfft_mpi_group *group = (bfft_mpi_group *)base;
    if (group->owned && bfft_mpi_is_running())
        MPI_Comm_free(&group->comm);
    free(group);
}

static bfft_status duplicate(const bfft_group *base, bfft_group **copy)
{
    BFFT_TRY(check_running());
    MPI_Comm comm;
    BFFT_MPI_TRY(MPI_Comm_dup, ((const bfft_mpi_group *)base)->comm, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    bfft_mpi_group *group = malloc(sizeof *group);
    /* Ranks cannot agree through a group that one of them lacks. */
    int missing = !group, anywhere = 1;
    bfft_status status = bfft_mpi_status(
        MPI_Allreduce(&missing, &anywhere, 1, MPI_INT, MPI_MAX, comm), "MPI_Allreduce");
    if (status != BFFT_OK || anywhere || !group) {
        free(group);
        MPI_Comm_free(&comm);
        return status != BFFT_OK ? status : BFFT_OUT_OF_MEMORY();
    }
    *group = (bfft_mpi_group){{base->api, base->rank, base->size, 1}, .comm = comm, .owned = true};
    *copy = &group->base;
    return BFFT_OK;
}

static bfft_status allgather(bfft_group *base, void *items, int item_bytes, const int *counts,
                             const int *firsts)
{
    MPI_Comm comm = ((bfft_mpi_group *)base)->comm;
    if (!counts)
        return bfft_mpi_status(
            MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, items, item_bytes, MPI_BYTE, comm),
            "MPI_Allgather");
    /* Counting in items keeps the offsets within an int. */
    MPI_Datatype item;
    BFFT_MPI_TRY(MPI_Type_contiguous, item_bytes, MPI_BYTE, &item);
    int result = MPI_Type_commit(&item);
    if (result == MPI_SUCCESS)
        result =
            MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, items, counts, firsts, item, comm);
    MPI_Type_free(&item);
    return bfft_mpi_status(result, "MPI_Allgatherv");
}

static bfft_status broadcast(bfft_group *base, void *data, int bytes, int root)
{
    BFFT_MPI_TRY(MPI_Bcast, data, bytes, MPI_BYTE, root, ((bfft_mpi_group *)base)->comm);
    return BFFT_OK;
}

static bfft_status min_start(bfft_group *base, int64_t value)
{
    bfft_mpi_group *group = (bfft_mpi_group *)base;
    group->value = value;
    BFFT_MPI_TRY(MPI_Iallreduce, &group->value, &group->least, 1, MPI_INT64_T, MPI_MIN, group->comm,
                 &group->reduction);
    return BFFT_OK;
}

static bfft_status min_finish(bfft_group *base, int64_t *least)
{
    bfft_mpi_group *group = (bfft_mpi_group *)base;
    BFFT_MPI_TRY(MPI_Wait, &group->reduction, MPI_STATUS_IGNORE);
    *least = group->least;
    return BFFT_OK;
}

static const bfft_group_api api = {.check = check_running,
                                   .duplicate = duplicate,
                                   .destroy = destroy,
                                   .allgather = allgather,
                                   .broadcast = broadcast,
                                   .min_start = min_start,
                                   .min_finish = min_finish,
                                   .is_gpu_aware = bfft_mpi_is_gpu_aware,
                                   .find_node = bfft_mpi_find_node,
                                   .share = bfft_mpi_share,
                                   .unshare = bfft_mpi_unshare,
#ifdef BFFT_UCC_ROOT
                                   .ucc = &bfft_transport_ucc,
#endif
                                   .p2p = &bfft_transport_p2p,
                                   .alltoall = &bfft_transport_alltoall,
                                   .get = &bfft_transport_get};

bfft_status bfft_desc_set_comm(bfft_desc *desc, MPI_Comm comm)
{
    if (!desc)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "bfft_desc_set_comm: desc is NULL");
    BFFT_TRY(check_running());
    if (comm == MPI_COMM_NULL)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "bfft_desc_set_comm: comm is MPI_COMM_NULL");
    int between_groups, rank, size;
    BFFT_MPI_TRY(MPI_Comm_test_inter, comm, &between_groups);
    if (between_groups)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "bfft_desc_set_comm: comm is an intercommunicator; merge it first");
    BFFT_MPI_TRY(MPI_Comm_rank, comm, &rank);
    BFFT_MPI_TRY(MPI_Comm_size, comm, &size);
    bfft_mpi_group *group = malloc(sizeof *group);
    if (!group)
        return BFFT_OUT_OF_MEMORY();
    *group = (bfft_mpi_group){{&api, rank, size, 1}, .comm = comm};
    bfft_internal_desc_set_group(desc, &group->base);
    return BFFT_OK;
}
