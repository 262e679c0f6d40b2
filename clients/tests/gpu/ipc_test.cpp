// The transport "shared" between the GPUs of a node.
#include "transports.h"

namespace
{

using Ipc = TransportTest;

const Options shared = {{"exchange", "shared"}};
const char *const served = "transport: shared (as asked)";

} // namespace

TEST_F(Ipc, SolvesInChunks)
{
    EXPECT_TRUE(solves_in_chunks(shared, served));
}

TEST_F(Ipc, SolvesInChunksBetweenNodes)
{
    EXPECT_TRUE(solves_in_chunks({{"exchange", "shared"}, {"share_ranks", "2"}}, served));
}

TEST_F(Ipc, SolvesRandomProblems)
{
    EXPECT_TRUE(solves_random_with(shared));
}

TEST_F(Ipc, CopiesNothing)
{
    const Problem problem = slab_problem(shared);
    const sim_totals cost = cost_of_starting(problem, make_plan(problem));
    EXPECT_EQ(cost.host_copies + cost.peer_copies + cost.creations, 0);
}

TEST_F(Ipc, SolvesBesideTheCpu)
{
    Problem problem = slab_problem(shared);
    for (std::vector<bfft_device> &devices : problem.devices)
        devices.back() = {BFFT_CPU, 0};
    EXPECT_TRUE(solves_with(problem, served));
}

TEST_F(Ipc, AllRanksFallBackWhenOneDriverRefuses)
{
    const std::string vendor = settings().backend == BFFT_CUDA ? "cu" : "hip";
    for (const std::string &function : {vendor + "IpcGetMemHandle", vendor + "IpcOpenMemHandle"}) {
        const int nth = world().rank() == 1 ? 2 : 0;
        sim_fail_call(function.c_str(), nth);
        EXPECT_TRUE(refused(try_planning(slab_problem(shared)), BFFT_ERR_UNSUPPORTED,
                            {"shared cannot serve", "rank 1", function}));
        sim_fail_call(function.c_str(), nth);
        EXPECT_TRUE(solves_with(slab_problem({{"exchange", "shared,p2p"}}), "transport: p2p"));
    }
}
