// One rank's allocation or MPI call fails, or it never comes; and plans by the thousand.
#include "harness/execution.h"
#include "harness/testing.h"
#include "internal/ledger.h"
#include "mpi/faulty_mpi.h"
#include "mpi/mpi_group.h"

extern "C" {
#include "kernels/cpu/tables.h"
}

#include <malloc.h>

#include <filesystem>
#include <thread>

namespace
{

const char *const transports[] = {"p2p", "alltoall", "get", "shared"};

Problem over(const char *exchange)
{
    return Problem(r2c32, {6, 8}).with_option("exchange", exchange).with_executions(1);
}

std::vector<Problem> varied_problems()
{
    std::vector<Problem> problems;
    for (const char *exchange : transports)
        problems.push_back(over(exchange));
    // It has exchanges at planning.
    problems.push_back(Problem(forward64, {67}).with_executions(1));
    // The ranks tell each other of their lists.
    problems.push_back(over("p2p")
                           .with_list(BFFT_OUTPUT, 0, {1, 1, 2, 0})
                           .with_list(BFFT_OUTPUT, ranks() - 1, {-1, 1}));
    return problems;
}

// A communicator that the library has not seen. It is left out of the count of objects.
struct Fresh {
    Fresh()
    {
        PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
    }

    Fresh(const Fresh &) = delete;
    Fresh &operator=(const Fresh &) = delete;

    ~Fresh()
    {
        PMPI_Comm_free(&comm);
    }

    MPI_Comm comm = MPI_COMM_NULL;
};

Shape holdings()
{
    bfft_cpu_tables_free_idle();
    const std::filesystem::directory_iterator files("/proc/self/fd");
    return {mpi_objects.communicators, mpi_objects.windows, mpi_objects.others, ledger.live,
            std::distance(begin(files), end(files))};
}

// What the victim has, on every rank.
std::string from(int victim, const std::string &text)
{
    return world().gather(text)[victim];
}

bool all_alike(const Outcome &outcome)
{
    const std::vector<std::string> all = world().gather(to_string(outcome));
    return all == std::vector(all.size(), all[0]);
}

class Faults : public testing::Test
{
protected:
    void SetUp() override
    {
        for (const char *exchange : transports)
            ASSERT_TRUE(solves(over(exchange)));
        bfft_cpu_tables_free_idle();
        ledger = {true};
    }

    void TearDown() override
    {
        ledger = {};
    }
};

using LongRuns = Faults;
using Timeout = Faults;

} // namespace

TEST_F(Faults, EachAllocationOfPlanningFailsOnOneRank)
{
    std::vector<Problem> problems = varied_problems();
    problems.push_back(over("p2p").with_option("effort", "measure"));
    const Shape before = holdings();
    const int victim = ranks() - 1;
    for (const Problem &problem : problems)
        for (int64_t nth = 0, happened = 1; happened != 0;
             nth += nth < 300 || settings().slow ? 1 : 7) {
            SCOPED_TRACE(problem.to_string() + ", allocation " + std::to_string(nth));
            {
                const Fresh fresh;
                const MpiGroup group(fresh.comm);
                const Desc desc = make_desc(problem, group);
                bfft_plan *plan = nullptr;
                ledger.failing = world().rank() == victim ? ledger.requests + nth : -1;
                const Outcome outcome = outcome_of(bfft_plan_create(&plan, desc.get()));
                happened =
                    from(victim, ledger.requests > std::exchange(ledger.failing, -1) ? "yes" : "")
                            .empty()
                        ? 0
                        : 1;
                // A choice that is being measured may lose for lack of memory.
                if (outcome.status == BFFT_OK &&
                    (happened == 0 || problem.option("effort", "") == "measure"))
                    ASSERT_TRUE(solves(problem, Plan(plan), group));
                else
                    ASSERT_TRUE(refused(outcome, BFFT_ERR_MEMORY, {}));
                if (nth % 8 == 0) {
                    ASSERT_TRUE(solves(over("p2p"), group));
                }
            }
            ASSERT_EQ(holdings(), before);
        }
}

TEST_F(Faults, EachMpiCallOfPlanningFailsOnOneRank)
{
    const Shape before = holdings();
    int victim = 0;
    for (const Problem &problem : varied_problems()) {
        int refusals = 0;
        int64_t nth = 1;
        victim = (victim + 1) % ranks();
        for (std::string function = "none yet"; !function.empty(); nth++) {
            {
                const Fresh fresh;
                const MpiGroup group(fresh.comm);
                const Desc desc = make_desc(problem, group);
                bfft_plan *plan = nullptr;
                fail_mpi_call(world().rank() == victim ? nth : 0, false);
                const Outcome outcome = outcome_of(bfft_plan_create(&plan, desc.get()));
                function = from(victim, stop_failing());
                SCOPED_TRACE(problem.to_string() + ", " + function + ", call " +
                             std::to_string(nth));
                ASSERT_TRUE(all_alike(outcome)) << to_string(outcome);
                refusals += outcome.status != BFFT_OK ? 1 : 0;
                if (outcome.status == BFFT_OK)
                    ASSERT_TRUE(solves(problem, Plan(plan), group));
                else
                    ASSERT_TRUE(
                        refused(outcome, BFFT_ERR_COMM, {"rank " + std::to_string(victim)}));
                ASSERT_TRUE(solves(over("p2p"), group));
            }
            ASSERT_EQ(holdings(), before) << problem.to_string() << ", " << function;
        }
        // Only the calls of the last agreement come too late to stop the other ranks.
        EXPECT_GT(refusals, 40);
        EXPECT_GE(refusals, nth - 12);
    }
}

TEST_F(Faults, EachMpiCallOfAnExecutionOrDestructionFailsOnOneRank)
{
    const Shape before = holdings();
    for (const char *exchange : transports) {
        const Problem problem = over(exchange).with_option("chunks", "2");
        std::string function = "none yet";
        for (int64_t nth = 1; !function.empty(); nth++) {
            Plan plan = make_plan(problem);
            Execution execution(problem, plan, world().rank(), 0);
            execution.prepare();
            fail_mpi_call(world().rank() == 0 ? nth : 0, false);
            const Outcome outcome = outcome_of(execution.execute(nullptr));
            function = stop_failing();
            EXPECT_EQ(outcome.status, function.empty() ? BFFT_OK : BFFT_ERR_COMM)
                << exchange << " " << function;
            EXPECT_LE(execution.verify(*reference_for(problem)), 1e-12);
            function = from(0, function);
            fail_mpi_call(world().rank() == 1 ? nth : 0, false);
            plan.reset();
            stop_failing();
        }
        EXPECT_EQ(holdings(), before) << exchange;
    }
}

// The plan is lost, with what is under way, so nothing is counted.
TEST_F(Faults, ACallThatKeepsFailingLeavesNoRankWaiting)
{
    for (const char *exchange : transports) {
        const Problem problem = over(exchange);
        std::string function = "none yet";
        // Only p2p is planned with no blocking collective, in which the others could be caught.
        const bool from_the_start = exchange == transports[0];
        for (int64_t nth = 1; !function.empty(); nth++) {
            const Desc desc = make_desc(problem);
            bfft_plan *made = nullptr;
            fail_mpi_call(world().rank() == 1 && from_the_start ? nth : 0, true);
            bfft_status status = bfft_plan_create(&made, desc.get());
            const Plan plan(made);
            if (status == BFFT_OK) {
                Execution execution(problem, plan, world().rank(), 0);
                execution.prepare();
                if (!from_the_start)
                    fail_mpi_call(world().rank() == 1 ? nth : 0, true);
                status = execution.execute(nullptr);
                if (status == BFFT_OK) {
                    EXPECT_LE(execution.verify(*reference_for(problem)), 1e-12);
                }
            }
            function = stop_failing();
            EXPECT_TRUE(status == BFFT_ERR_COMM || (status == BFFT_OK && function.empty()))
                << exchange << " " << function << " " << nth << " " << bfft_last_error();
            function = from(1, function);
        }
        EXPECT_TRUE(solves(problem));
    }
}

TEST_F(Faults, TheOthersExecuteAgainAfterOneRankHasFailedAndLeft)
{
    for (const char *check : {"all", "local"})
        for (const char *exchange : transports) {
            const Problem problem = over(exchange).with_option("check", check);
            Plan plan = make_plan(problem);
            Execution execution(problem, plan, world().rank(), 0);
            execution.prepare();
            fail_mpi_call(world().rank() == 1 ? 1 : 0, false);
            bfft_status status = execution.execute(nullptr);
            stop_failing();
            if (status == BFFT_OK)
                status = execution.execute(nullptr);
            EXPECT_EQ(status, BFFT_ERR_COMM) << exchange;
            plan.reset();
            wait_for_all();
        }
}

// Polls that follow each other count as one call, so any other call would be the first or second.
TEST_F(Faults, ASmallFieldOnOneNodeIsExecutedWithoutMessages)
{
    const Problem problem = Problem(r2c32, {16, 16, 16}).with_executions(1);
    const Plan plan = make_plan(problem);
    Execution execution(problem, plan, world().rank(), 0);
    execution.prepare();
    fail_mpi_call(2, false);
    EXPECT_EQ(execution.execute(nullptr), BFFT_OK);
    EXPECT_EQ(stop_failing(), "");
    EXPECT_LE(execution.verify(*reference_for(problem)), 1e-12);
}

TEST_F(Faults, VotesThatFollowEachOtherStayApart)
{
    for (const char *exchange : transports) {
        const Problem problem = over(exchange);
        const Plan plan = make_plan(problem);
        Execution execution(problem, plan, world().rank(), 0);
        execution.prepare();
        for (int turn = 0; turn < 300; turn++) {
            // In some turns the culprit is no rank.
            const int culprit = turn % (ranks() + 1);
            const bfft_status status = world().rank() == culprit
                                           ? bfft_execute(plan.get(), nullptr, nullptr, nullptr)
                                           : execution.execute(nullptr);
            ASSERT_EQ(status, culprit < ranks() ? BFFT_ERR_ARGUMENT : BFFT_OK) << exchange;
        }
        ASSERT_EQ(execution.execute(nullptr), BFFT_OK);
        EXPECT_LE(execution.verify(*reference_for(problem)), 1e-12);
    }
}

TEST_F(Faults, ARankThatDestroysThePlanEndsAVoteInTheWindow)
{
    const Problem problem = over("shared");
    Plan plan = make_plan(problem);
    if (world().rank() != 0) {
        Execution execution(problem, plan, world().rank(), 0);
        execution.prepare();
        EXPECT_TRUE(refused(outcome_of(execution.execute(nullptr)), BFFT_ERR_COMM,
                            {"destroyed the plan"}, Group()));
    }
    plan.reset();
    EXPECT_TRUE(solves(problem));
}

TEST_F(Faults, InversesInDifferentOrdersAreRefused)
{
    const Plan plans[] = {make_plan(over("p2p")), make_plan(over("p2p"))};
    bfft_desc *desc = nullptr;
    bfft_plan *inverse = nullptr;
    require(bfft_desc_create_inverse(&desc, plans[world().rank() % 2].get()), "create_inverse");
    EXPECT_TRUE(refused(outcome_of(bfft_plan_create(&inverse, Desc(desc).get())), BFFT_ERR_ARGUMENT,
                        {"order"}));
}

TEST_F(Timeout, ALateMessageDoesNotReachTheUsersWorkBuffer)
{
    const Problem problem = over("p2p")
                                .with_option("check", "local")
                                .with_option("timeout", "0.2")
                                .with_flags(BFFT_USER_WORK);
    Plan plan = make_plan(problem);
    Execution execution(problem, plan, world().rank(), 0);
    const Exec exec = execution.prepare();
    int64_t bytes = 0;
    require(bfft_plan_get_work_bytes(plan.get(), {}, &bytes), "get_work_bytes");
    Buffer work({}, bytes);
    require(bfft_exec_set_work_buffer(exec.get(), {}, work.pointer(), bytes), "set_work_buffer");
    for (const bool late : {false, true}) {
        if (late == (world().rank() == 1)) {
            EXPECT_EQ(execution.execute(exec.get()), BFFT_ERR_COMM);
            plan.reset();
            work.send();
        }
        wait_for_all();
    }
    EXPECT_FALSE(work.stray_write());
}

TEST_F(Timeout, NamesTheRankThatNeverExecutes)
{
    int absent = 0;
    for (const char *check : {"all", "local"})
        for (const char *exchange : transports) {
            absent = (absent + 1) % ranks();
            const Problem problem =
                over(exchange)
                    .with_option("check", check)
                    .with_option("timeout", world().rank() == 0 ? "0.3" : "0.4s");
            Plan plan = make_plan(problem);
            Execution execution(problem, plan, world().rank(), 0);
            execution.prepare();
            if (world().rank() != absent) {
                EXPECT_TRUE(refused(execution.execute(nullptr), BFFT_ERR_COMM,
                                    {"rank " + std::to_string(absent) + " did not arrive"}))
                    << exchange;
                EXPECT_TRUE(refused(execution.execute(nullptr), BFFT_ERR_COMM, {"destroyed"}));
                plan.reset();
            }
            wait_for_all();
        }
    EXPECT_TRUE(solves(over("p2p")));
}

TEST_F(Timeout, NamesTheRankThatNeverPlans)
{
    const ScopedVariable variable("BFFT_TIMEOUT", "0.3");
    for (const bool is_first : {false, true}) {
        // Its stray messages must meet no later communicator, so it is never freed.
        MPI_Comm comm = MPI_COMM_NULL;
        PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
        const MpiGroup group(comm);
        if (!is_first)
            make_plan(over("p2p"), group);
        if (world().rank() != 1) {
            EXPECT_TRUE(refused(try_planning(over("p2p"), group), BFFT_ERR_COMM,
                                {"rank 1 did not arrive", "0.3"}, Group()));
        }
        wait_for_all();
        if (world().rank() == 1) {
            EXPECT_EQ(try_planning(over("p2p"), group).status, BFFT_ERR_COMM);
        }
        wait_for_all();
        if (!is_first) {
            EXPECT_TRUE(
                refused(try_planning(over("p2p"), group), BFFT_ERR_COMM, {"new duplicate"}));
        }
    }
}

TEST_F(Timeout, DestroyReturnsWithoutTheOthers)
{
    Plan plan = make_plan(over("shared").with_option("timeout", "0.2"));
    const int64_t windows = mpi_objects.windows;
    if (world().rank() == 0)
        plan.reset();
    wait_for_all();
    plan.reset();
    EXPECT_EQ(mpi_objects.windows, windows);
    EXPECT_TRUE(solves(over("shared")));
}

TEST_F(Timeout, ByDefaultALateRankIsWaitedFor)
{
    if (world().rank() == 1)
        std::this_thread::sleep_for(std::chrono::seconds(1));
    EXPECT_TRUE(solves(over("p2p")));
}

TEST_F(LongRuns, TenThousandPlansInTurnLeaveNothing)
{
    const Shape before = holdings();
    size_t heap = 0;
    for (int cycle = 0; cycle < 10000; cycle++) {
        make_plan(over(transports[cycle % 10 < 4 ? cycle % 10 : 0]));
        heap = cycle == 1000 ? mallinfo2().uordblks : heap;
    }
    EXPECT_EQ(holdings(), before);
    EXPECT_LT(mallinfo2().uordblks, heap + (1 << 18));
}

TEST_F(LongRuns, ThreeThousandPlansLiveAtOnce)
{
    const Shape before = holdings();
    const char *const choices[] = {"auto", "shared,p2p", "alltoall,p2p", "get,p2p", "shared,auto"};
    std::vector<Plan> plans(3000);
    for (size_t i = 0; i < plans.size(); i++)
        plans[i] = make_plan(over(choices[i % 5]));
    const Fresh users_own;
    for (size_t i = 0; i < plans.size(); i += 97)
        EXPECT_TRUE(solves(over(choices[i % 5]), plans[i]));
    plans.clear();
    EXPECT_EQ(holdings(), before);
}

TEST_F(LongRuns, AHundredThousandExecutionsAllocateNothing)
{
    for (const char *exchange : transports) {
        const Problem problem = over(exchange);
        const Plan plan = make_plan(problem);
        Execution execution(problem, plan, world().rank(), 0);
        execution.prepare();
        const int64_t requests = ledger.requests;
        for (int i = 0; i < 25000; i++)
            ASSERT_EQ(execution.execute(nullptr), BFFT_OK);
        EXPECT_EQ(ledger.requests, requests);
        EXPECT_LE(execution.verify(*reference_for(problem)), 1e-12);
    }
}
