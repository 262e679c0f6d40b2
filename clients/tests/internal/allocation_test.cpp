// The library's use of the heap, in one process.
#include "harness/execution.h"
#include "harness/steps.h"
#include "harness/testing.h"
#include "internal/ledger.h"

extern "C" {
#include "kernels/cpu/tables.h"
#include "setup/tuning_file.h"
}

#include <unistd.h>

#include <cfenv>
#include <fstream>
#include <thread>

namespace
{

std::vector<Problem> varied_problems()
{
    Problem bricks = Problem(r2c32, {6, 37, 10}).with_callbacks(Callbacks::mirrored, {});
    bricks.with_grid(BFFT_INPUT, {2, 1, 2}, 1).on_devices(2, 1);
    bricks.sides[BFFT_OUTPUT].layout = BFFT_LAYOUT_FASTEST;
    Problem listed = Problem(r2c64, {4, 6}).with_ghosts(BFFT_INPUT, 1, {1, 2, true});
    listed.with_grid(BFFT_INPUT, {1, 2}, 1).with_whole_axis(BFFT_INPUT, 0);
    listed.with_list(BFFT_OUTPUT, 0, {-1, 0, 2, 3}).with_list(BFFT_OUTPUT, 0, {0, 3});
    return {bricks,
            listed,
            fields_from_a_charge(4),
            bands_on_a_sphere(c2r32, 2, 8, 2, 1),
            Problem(c2r64, {20011}).in_place(),
            Problem(forward64, {2, 64, 67}),
            Problem(r2c32, {12, 131, 8})
                .with_axes({BFFT_AXIS_DCT1, BFFT_AXIS_DST4, BFFT_AXIS_DFT})
                .with_extents(BFFT_INPUT, {6, 131, 4})
                .with_format(BFFT_OUTPUT, BFFT_FORMAT_BF16)
                .convolving(BFFT_MULTIPLIER_REAL),
            Problem(forward64, {60000})
                .with_axes({BFFT_AXIS_DCT2})
                .with_format(BFFT_INPUT, BFFT_FORMAT_F32, true)};
}

// Makes and frees one of each object, and stops at the first failure.
bfft_status make_everything(const Problem &problem)
{
    const Outcome outcome = try_planning(problem);
    if (outcome.status != BFFT_OK)
        return outcome.status;
    const int64_t before = ledger.requests;
    const int64_t failing = std::exchange(ledger.failing, -1);
    const Plan plan = make_plan(problem);
    ledger.requests = before;
    ledger.failing = failing;

    bfft_desc *inverse = nullptr;
    bfft_exec *exec = nullptr;
    bfft_status status = problem.multiplier != BFFT_MULTIPLIER_NONE
                             ? BFFT_OK
                             : bfft_desc_create_inverse(&inverse, plan.get());
    if (status == BFFT_OK)
        status = bfft_exec_create(&exec, plan.get());
    if (status == BFFT_OK)
        status = bfft_exec_set_load(exec, BFFT_ALL_BRICKS, nullptr, nullptr);
    bfft_exec_destroy(exec);
    bfft_desc_destroy(inverse);
    return status;
}

} // namespace

TEST(Allocation, EachFailureIsReportedAndLeaksNothing)
{
    for (const Problem &problem : varied_problems())
        for (int64_t failing = 0;; failing++) {
            bfft_cpu_tables_free_idle();
            ledger = {true, 0, failing, 0};
            const bfft_status status = make_everything(problem);
            bfft_cpu_tables_free_idle();
            ledger.open = false;
            ASSERT_EQ(ledger.live, 0) << "request " << failing << " of " << problem.to_string();
            if (ledger.requests <= failing) {
                EXPECT_EQ(status, BFFT_OK);
                EXPECT_GT(failing, 20);
                break;
            }
            ASSERT_TRUE(refused(status, BFFT_ERR_MEMORY))
                << "request " << failing << " of " << problem.to_string();
        }
}

TEST(Allocation, ASecondPlanSharesTheTables)
{
    const Desc desc = make_desc(Problem(forward64, {4093}).with_option("threads", "1"));
    bfft_cpu_tables_free_idle();
    ledger = {true};
    const Plan first = make_plan(desc);
    const uint64_t with_tables = std::exchange(ledger.total, 0);
    const Plan second = make_plan(desc);
    ledger.open = false;
    // A chirp and its spectrum alone are three lines of complex numbers.
    EXPECT_GT(with_tables, ledger.total + UINT64_C(3) * 4093 * 16);
}

TEST(Allocation, TheDescriptionIsWrittenWhenFirstAskedFor)
{
    const Plan plan = make_plan(Problem(forward64, {8}));
    ledger = {true, 0, 0, 0};
    const std::string without_memory = bfft_plan_describe(plan.get());
    const char *text = bfft_plan_describe(plan.get());
    ledger = {true};
    EXPECT_EQ(bfft_plan_describe(plan.get()), text);
    ledger.open = false;
    EXPECT_EQ(ledger.requests, 0);
    EXPECT_EQ(count_containing({without_memory}, "no memory"), 1);
    EXPECT_EQ(count_containing({text}, "node 0"), 1);
}

TEST(Allocation, ExecuteMakesNone)
{
    for (const Problem &problem : varied_problems()) {
        const Plan plan = make_plan(problem);
        Execution execution(problem, plan, 0, 0);
        const Exec exec = execution.prepare();
        ledger = {true, 0, -1, 0};
        const bfft_status status = execution.execute(exec.get());
        ledger.open = false;
        EXPECT_EQ(status, BFFT_OK);
        EXPECT_EQ(ledger.requests, 0) << problem.to_string();
    }
}

TEST(Allocation, NoneInAHundredThousandExecutions)
{
    const Problem problem = Problem(r2c32, {4, 6}).on_devices(2, 1);
    const Plan plan = make_plan(problem);
    Execution execution(problem, plan, 0, 0);
    const Exec exec = execution.prepare();
    ledger = {true};
    for (int i = 0; i < 100000; i++)
        ASSERT_EQ(execution.execute(exec.get()), BFFT_OK);
    ledger.open = false;
    EXPECT_EQ(ledger.requests, 0);
    EXPECT_LE(execution.verify(*reference_for(problem)), 1e-12);
}

// The first thread gets the state that the plan was made with, and the second needs its own.
TEST(Allocation, OnlyAThreadsFirstConcurrentExecutionMakesAny)
{
    for (Problem problem : varied_problems()) {
        const Plan plan =
            make_plan(problem.with_option("concurrent", "on").with_option("threads", "1"));
        ASSERT_TRUE(solves(problem, plan));
        std::thread([&] {
            Execution execution(problem, plan, 0, 0);
            const Exec exec = execution.prepare();
            bfft_status status = BFFT_ERR_MEMORY;
            int64_t failing = 0;
            for (; status == BFFT_ERR_MEMORY; failing++) {
                ledger = {true, 0, failing, 0};
                status = execution.execute(exec.get());
                ledger.open = false;
            }
            EXPECT_EQ(status, BFFT_OK);
            EXPECT_GT(failing, 3);
            EXPECT_NO_THROW(
                execution.verify(*reference_for(problem, all_bricks(plan, BFFT_INPUT))));

            ledger = {true};
            status = execution.execute(exec.get());
            ledger.open = false;
            EXPECT_EQ(status, BFFT_OK);
            EXPECT_EQ(ledger.requests, 0) << problem.to_string();
        }).join();
    }
}

TEST(Limits, RefusalsComeBeforeAnyLargeAllocation)
{
    const auto expect_refused = [](const std::function<bfft_status()> &call,
                                   const std::string &limit) {
        ledger = {true};
        const bfft_status status = call();
        ledger.open = false;
        EXPECT_TRUE(status == BFFT_ERR_UNSUPPORTED || status == BFFT_ERR_ARGUMENT ||
                    status == BFFT_ERR_IO)
            << limit;
        EXPECT_TRUE(refused(status, status, {limit}));
        EXPECT_LT(ledger.largest, 1U << 16) << limit;
    };
    const auto planning = [](const Shape &lengths) {
        return [=] { return try_planning(Problem(forward32, lengths)).status; };
    };
    expect_refused(planning(Shape(9, 2)), "8");
    expect_refused(planning({(1L << 44) + 1}), std::to_string(1L << 44));
    expect_refused(planning({1L << 26, (1L << 26) + 1}), std::to_string(1L << 52));

    const Desc desc = make_desc(Problem(forward32, {8}).with_flags(BFFT_LOAD_CALLBACKS));
    const std::vector<bfft_device> devices(4097);
    expect_refused([&] { return bfft_desc_set_devices(desc.get(), 4097, devices.data()); }, "4096");
    const Plan plan = make_plan(desc);
    const Exec exec = make_exec(plan);
    const std::string text((16 << 20) + 1, ' ');
    expect_refused([&] { return bfft_exec_set_load_source(exec.get(), 0, text.c_str(), nullptr); },
                   "16777216");
    expect_refused([&] { return bfft_exec_set_load_ltoir(exec.get(), 0, "", INT64_MAX, nullptr); },
                   "16777216");

    const std::string path = testing::TempDir() + "brickfft-limits-" + std::to_string(getpid());
    std::ofstream(path).seekp(16 << 20).put(' ');
    bfft_choices choices{};
    bool found = false;
    expect_refused([&] { return bfft_tuning_file_find(path.c_str(), {}, &choices, &found); },
                   "16777216");
    EXPECT_EQ(unlink(path.c_str()), 0);

    const bfft_brick empty{};
    for (int i = 0; i < 1 << 20; i++)
        ASSERT_EQ(bfft_desc_add_brick(desc.get(), BFFT_INPUT, &empty), BFFT_OK);
    expect_refused([&] { return bfft_desc_add_brick(desc.get(), BFFT_INPUT, &empty); }, "1048576");
}

// Fortran programs often run with these traps on.
TEST(Allocation, WhatFreshMemoryHoldsRaisesNoTrap)
{
    for (int64_t i = 0; i <= settings().random / 2; i++) {
        Problem problem = (i % 2 == 0 ? random_problem : random_solver_problem)(
            settings().seed + i, 1, i % 20 < 18 ? Size::small : Size::long_axis);
        const Desc desc = make_desc(problem.with_option("threads", "1"));
        std::feclearexcept(FE_ALL_EXCEPT);
        ledger = {true};
        ledger.poisons = true;
        const Plan plan = make_plan(desc);
        ledger = {};
        EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0) << problem.to_string();
        Execution execution(problem, plan, 0, 0);
        const Exec exec = execution.prepare();
        std::feclearexcept(FE_ALL_EXCEPT);
        EXPECT_EQ(execution.execute(exec.get()), BFFT_OK);
        EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0)
            << problem.to_string();
    }
}
