// GPU bricks over MPI: passed as they are where it is GPU-aware, and otherwise staged.
#include "transports.h"

#include <optional>

#include <dlfcn.h>
#include <utility>

namespace
{

using GpuAware = TransportTest;

const Options p2p = {{"exchange", "p2p"}};
const char *const direct = "MPI gets GPU memory";
const char *const staged = "MPI gets staged copies";

bool on_cuda()
{
    return settings().backend == BFFT_CUDA;
}

void play_aware_mpi()
{
    mpi_role().query = on_cuda() ? "cuda" : "rocm";
    mpi_role().takes_gpu_memory = true;
}

void expect_path(const Options &options, bool is_direct)
{
    mpi_role().takes_gpu_memory = is_direct;
    mpi_role().gpu_messages = 0;
    EXPECT_TRUE(solves_with(slab_problem(options), is_direct ? direct : staged));
    EXPECT_EQ(mpi_role().gpu_messages > 0, is_direct);
}

} // namespace

TEST_F(GpuAware, EachVendorIsAskedInItsOwnWay)
{
    const char *const open_mpi = "Open MPI v5.0.3, package: Open MPI";
    const char *const mpich = "MPICH Version:      4.2.0\nMPICH Device: ch4:ofi";
    const char *const cray = "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)";
    const char *const intel = "Intel(R) MPI Library 2021.12 for Linux* OS";
    const char *const mvapich = "MVAPICH2 Version      :\t2.3.7";
    const struct {
        const char *version, *query, *variable, *value;
        bool cuda, hip;
    } cases[] = {{open_mpi, "", nullptr, nullptr, false, false},
                 {open_mpi, "cuda", nullptr, nullptr, true, false},
                 {open_mpi, "rocm", nullptr, nullptr, false, true},
                 {open_mpi, "", "MPICH_GPU_SUPPORT_ENABLED", "1", false, false},
                 {mpich, "cuda", nullptr, nullptr, true, false},
                 {mpich, "hip", nullptr, nullptr, false, true},
                 {mpich, "", "MPICH_GPU_SUPPORT_ENABLED", "1", false, false},
                 {mpich, "", "I_MPI_OFFLOAD", "1", false, false},
                 {cray, "", "MPICH_GPU_SUPPORT_ENABLED", "1", true, true},
                 {cray, "cuda", "MPICH_GPU_SUPPORT_ENABLED", "0", false, false},
                 {cray, "", "MV2_USE_CUDA", "1", false, false},
                 {intel, "", "I_MPI_OFFLOAD", "2", true, false},
                 {intel, "", "I_MPI_OFFLOAD", "0", false, false},
                 {mvapich, "", "MV2_USE_CUDA", "1", true, false},
                 {mvapich, "", "MV2_USE_ROCM", "1", false, true},
                 {mvapich, "", "MVP_ENABLE_GPU", "1", true, true},
                 {mvapich, "", "MVP_ENABLE_GPU", "", false, false}};
    for (const auto &c : cases) {
        SCOPED_TRACE(std::string(c.version) + ", " + c.query + (c.variable ? c.variable : ""));
        std::optional<ScopedVariable> variable;
        if (c.variable != nullptr)
            variable.emplace(c.variable, c.value);
        mpi_role() = {c.version, c.query};
        expect_path(p2p, on_cuda() ? c.cuda : c.hip);
    }
}

// Open MPI 4 still answers yes then, and crashes on the first GPU pointer.
TEST_F(GpuAware, OpenMpiMayBeBuiltWithCudaAndHaveItTurnedOff)
{
    auto *built = static_cast<bool *>(dlsym(RTLD_DEFAULT, "opal_built_with_cuda_support"));
    const auto *enabled = static_cast<bool *>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
    if (!on_cuda() || built == nullptr || enabled == nullptr || *enabled)
        GTEST_SKIP() << "needs CUDA, and an Open MPI whose CUDA support is off";
    play_aware_mpi();
    const bool was_built = std::exchange(*built, true);
    expect_path(p2p, false);
    *built = was_built;
}

TEST_F(GpuAware, OneRankWithoutItDecidesForAll)
{
    if (world().rank() < ranks() - 1)
        play_aware_mpi();
    expect_path(p2p, false);
}

TEST_F(GpuAware, TheOptionOverridesTheAnswer)
{
    expect_path({{"exchange", "p2p"}, {"gpu_aware", "on"}}, true);
    play_aware_mpi();
    expect_path({{"exchange", "p2p"}, {"gpu_aware", "off"}}, false);
}

TEST_F(GpuAware, NothingPassesThroughTheHost)
{
    const Problem problem = slab_problem(p2p);
    EXPECT_GT(cost_of_starting(problem, make_plan(problem)).host_copies, 0);
    play_aware_mpi();
    const int64_t copies = cost_of_starting(problem, make_plan(problem)).host_copies;
    // The shim itself makes two for each message.
    EXPECT_EQ(copies, 2 * mpi_role().gpu_messages);
}

TEST_F(GpuAware, SolvesInChunks)
{
    EXPECT_TRUE(solves_in_chunks(p2p, staged));
    play_aware_mpi();
    EXPECT_TRUE(solves_in_chunks(p2p, direct));
    EXPECT_TRUE(solves_in_chunks({{"exchange", "alltoall"}}, staged));
    EXPECT_TRUE(solves_in_chunks({{"exchange", "get"}}, staged));
}

TEST_F(GpuAware, SolvesRandomProblems)
{
    play_aware_mpi();
    for (const char *exchange : {"p2p", "alltoall", "get"})
        EXPECT_TRUE(solves_random_with({{"exchange", exchange}}));
}
