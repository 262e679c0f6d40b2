/* The transport "p2p": nonblocking sends and receives. */
#include "base/arithmetic.h"
#include "comm/mpi_group.h"

#include <stdlib.h>

/* MPI counts in ints. */
#define MAX_PART_BYTES (INT64_C(1) << 30)

typedef struct channel {
    const bfft_mpi_group *group;
    const bfft_message *messages;
    int message_count;
    int request_count;
    MPI_Request requests[];
} channel;

static bfft_status create(void **created, const bfft_group *group, const bfft_message *messages,
                          int count)
{
    int64_t parts = 0;
    for (int i = 0; i < count; i++)
        parts += bfft_ceil_div(messages[i].bytes, MAX_PART_BYTES);
    channel *c = malloc(sizeof *c + (size_t)parts * sizeof(MPI_Request));
    if (!c)
        return BFFT_OUT_OF_MEMORY();
    *c = (channel){(const bfft_mpi_group *)group, messages, count, 0};
    *created = c;
    return BFFT_OK;
}

static bfft_status post(channel *c, const bfft_message *message)
{
    for (int64_t done = 0; done < message->bytes; done += MAX_PART_BYTES) {
        char *data = (char *)message->data + done;
        int bytes = (int)bfft_min(message->bytes - done, MAX_PART_BYTES);
        MPI_Request *request = &c->requests[c->request_count];
        if (message->send)
            BFFT_MPI_TRY(MPI_Isend, data, bytes, MPI_BYTE, message->peer, 0, c->group->comm,
                         request);
        else
            BFFT_MPI_TRY(MPI_Irecv, data, bytes, MPI_BYTE, message->peer, 0, c->group->comm,
                         request);
        c->request_count++;
    }
    return BFFT_OK;
}

/* Receives go first. Sends start with the higher ranks, so that not all go to rank 0 at once. */
static bfft_status start(void *state)
{
    channel *c = state;
    c->request_count = 0;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < c->message_count; i++) {
            const bfft_message *message = &c->messages[i];
            if (round == (!message->send ? 0 : message->peer > c->group->base.rank ? 1 : 2))
                BFFT_TRY(post(c, message));
        }
    }
    return BFFT_OK;
}

static bfft_status finish(void *state)
{
    channel *c = state;
    for (int i = 0; i < c->request_count; i++)
        BFFT_MPI_TRY(MPI_Wait, &c->requests[i], MPI_STATUS_IGNORE);
    return BFFT_OK;
}

const bfft_transport bfft_transport_p2p = {"p2p", create, free, start, finish};
