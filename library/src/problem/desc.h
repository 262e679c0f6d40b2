/* A description is one rank's part of a problem, as the user's calls have set it so far. */
#ifndef BFFT_PROBLEM_DESC_H
#define BFFT_PROBLEM_DESC_H

#include "base/options.h"
#include "problem/operand.h"

/* On one rank. */
#define BFFT_MAX_BRICKS (1 << 20)
#define BFFT_MAX_DEVICES 4096

/* A communicator of the user's own for one device, which a transport may take. */
typedef struct bfft_device_comm {
    bfft_device device;
    void *comm;
} bfft_device_comm;

struct bfft_desc {
    bfft_transform transform;
    int brick_count[BFFT_SIDE_COUNT];
    bfft_brick *bricks[BFFT_SIDE_COUNT];
    int list_count[BFFT_SIDE_COUNT];
    bfft_list *lists[BFFT_SIDE_COUNT]; /* with copies of the user's indices */
    int device_count;                  /* 0 for the default */
    bfft_device *devices;
    int comm_count;
    bfft_device_comm *comms; /* the last for a device wins */
    bfft_options options;
    struct bfft_group *group;
};

bfft_status bfft_desc_add_comm(bfft_desc *desc, bfft_device device, void *comm);

#endif
