#ifndef BFFT_TESTS_MPI_GROUP_H
#define BFFT_TESTS_MPI_GROUP_H

#include "harness/group.h"

#include <brickfft/brickfft_mpi.h>

class MpiGroup : public Group
{
public:
    // The caller keeps the communicator alive.
    explicit MpiGroup(MPI_Comm comm);

    int rank() const override;
    int size() const override;
    bfft_status attach(bfft_desc *desc) const override;
    std::vector<std::string> gather(const std::string &mine) const override;

private:
    MPI_Comm comm_;
};

// A barrier of all processes that leaves the cores to those still at work.
void wait_for_all();

#endif
