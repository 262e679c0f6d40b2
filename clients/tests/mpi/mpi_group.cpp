#include "mpi/mpi_group.h"

#include <chrono>
#include <numeric>
#include <thread>

MpiGroup::MpiGroup(MPI_Comm comm) : comm_(comm)
{
}

int MpiGroup::rank() const
{
    int result = 0;
    MPI_Comm_rank(comm_, &result);
    return result;
}

int MpiGroup::size() const
{
    int result = 0;
    MPI_Comm_size(comm_, &result);
    return result;
}

bfft_status MpiGroup::attach(bfft_desc *desc) const
{
    return bfft_desc_set_comm(desc, comm_);
}

std::vector<std::string> MpiGroup::gather(const std::string &mine) const
{
    const int count = static_cast<int>(mine.size());
    std::vector<int> counts(size());
    MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, comm_);
    std::vector<int> starts(size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    std::string all(starts.back(), '\0');
    if (!all.empty())
        MPI_Allgatherv(mine.data(), count, MPI_CHAR, all.data(), counts.data(), starts.data(),
                       MPI_CHAR, comm_);
    std::vector<std::string> result(size());
    for (size_t i = 0; i < result.size(); i++)
        result[i] = all.substr(starts[i], counts[i]);
    return result;
}

void wait_for_all()
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
}
