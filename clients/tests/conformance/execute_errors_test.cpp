// Executions that the last rank gets wrong. No rank's data may change, and the plan must still
// work.
#include "harness/execution.h"
#include "harness/testing.h"

#include <functional>

namespace
{

struct Call {
    std::vector<void *> in, out;
    Exec exec;
};

using Spoil = std::function<void(Call &)>;

void expect_refusal(const Problem &problem, const Spoil &spoil, std::vector<std::string> words)
{
    SCOPED_TRACE(problem.to_string());
    const Plan plan = make_plan(problem);
    Execution execution(problem, plan, world().rank(), 1);
    Call call = {execution.pointers(BFFT_INPUT), execution.pointers(BFFT_OUTPUT),
                 execution.prepare()};
    if (world().rank() == ranks() - 1)
        spoil(call);
    const bfft_status status =
        bfft_execute_bricks(plan.get(), static_cast<int>(call.in.size()), call.in.data(),
                            static_cast<int>(call.out.size()), call.out.data(), call.exec.get());
    if (ranks() > 1)
        words.push_back("rank " + std::to_string(ranks() - 1));
    EXPECT_TRUE(refused(outcome_of(status), BFFT_ERR_ARGUMENT, words));
    EXPECT_NO_THROW(execution.verify_untouched());
    EXPECT_TRUE(solves(problem, plan));
}

Problem two_bricks_a_rank()
{
    return Problem(forward32, {16, 16, 16}).on_devices(2, ranks());
}

// Plans whose first pass writes work memory, the output, and the input.
std::vector<Problem> shapes_of_plan()
{
    if (testing_gpus())
        return {two_bricks_a_rank()};
    return {two_bricks_a_rank(), two_bricks_a_rank().with_batch(0),
            two_bricks_a_rank().with_flags(BFFT_DESTROY_INPUT)};
}

void *shifted(void *pointer, int64_t bytes)
{
    return static_cast<char *>(pointer) + bytes;
}

void load_nothing(const bfft_span * /*span*/, void * /*values*/, void * /*user*/)
{
}

constexpr const char *harmless_source =
    "void bfft_load(const bfft_span *span, void *values, void *user) {}";

} // namespace

TEST(DeviceErrors, NullBuffer)
{
    for (const Problem &problem : shapes_of_plan()) {
        expect_refusal(problem, [](Call &call) { call.in[1] = nullptr; }, {"input", "brick 1"});
        expect_refusal(problem, [](Call &call) { call.out[0] = nullptr; }, {"output", "brick 0"});
    }
}

TEST(DeviceErrors, WrongPointerCount)
{
    for (const Problem &problem : shapes_of_plan()) {
        expect_refusal(problem, [](Call &call) { call.in.pop_back(); }, {"1", "2"});
        expect_refusal(problem, [](Call &call) { call.out.resize(5); }, {"5", "2"});
    }
}

TEST(DeviceErrors, MisalignedBuffer)
{
    const int64_t bytes = test_device(ranks() - 1).backend == BFFT_CPU ? 2 : 4;
    expect_refusal(two_bricks_a_rank(),
                   [&](Call &call) { call.out[0] = shifted(call.out[0], bytes); },
                   {"output", "brick 0", "align"});
}

TEST(DeviceErrors, PointersContradictThePlacement)
{
    expect_refusal(two_bricks_a_rank(), [](Call &call) { call.out[1] = call.in[1]; }, {"brick 1"});
    expect_refusal(two_bricks_a_rank().in_place(),
                   [](Call &call) { std::swap(call.out[0], call.out[1]); }, {"brick 0"});
}

TEST(ExecuteErrors, BuffersOverlap)
{
    expect_refusal(two_bricks_a_rank(), [](Call &call) { call.out[1] = shifted(call.in[1], 16); },
                   {"brick 1", "overlap"});
    expect_refusal(two_bricks_a_rank(), [](Call &call) { call.in[0] = shifted(call.out[1], 16); },
                   {"brick 0", "brick 1", "overlap"});
    expect_refusal(two_bricks_a_rank(), [](Call &call) { call.out[1] = call.out[0]; },
                   {"output brick 0", "output brick 1", "overlap"});
    expect_refusal(two_bricks_a_rank().in_place(),
                   [](Call &call) { call.in[1] = call.out[1] = call.out[0]; },
                   {"output brick 0", "output brick 1", "overlap"});
}

TEST(ExecuteErrors, WorkBufferOverlapsABrick)
{
    const Problem problem =
        two_bricks_a_rank().with_flags(BFFT_USER_WORK).with_option("exchange", "p2p");
    const bfft_device device = problem.devices.back()[0];
    const int64_t bytes = 1 << 20;
    const Buffer work(device, bytes);
    const auto overlap = [&](Call &call) {
        EXPECT_EQ(bfft_exec_set_work_buffer(call.exec.get(), device, work.pointer(), bytes),
                  BFFT_OK);
        call.in[0] = shifted(work.pointer(), 16);
    };
    expect_refusal(problem, overlap, {"input brick 0", "work", "overlap"});
}

TEST(DeviceErrors, WorkBufferIsShortOrMissing)
{
    const Problem problem = two_bricks_a_rank().with_flags(BFFT_USER_WORK);
    const bfft_device device = problem.devices.back()[0];
    const Buffer work(device, 100);
    const auto shorten = [&](Call &call) {
        EXPECT_EQ(bfft_exec_set_work_buffer(call.exec.get(), device, work.pointer(), 100), BFFT_OK);
    };
    expect_refusal(problem, shorten, {"work", "100"});
    expect_refusal(problem, [](Call &call) { call.exec.reset(); }, {"work"});
}

TEST(DeviceErrors, ExecOfAnotherPlan)
{
    const Plan other = make_plan(two_bricks_a_rank());
    expect_refusal(two_bricks_a_rank(), [&](Call &call) { call.exec = make_exec(other); },
                   {"plan"});
}

TEST(ExecuteErrors, NullBufferAfterItsCallbackIsRemoved)
{
    const auto remove = [](Call &call) {
        EXPECT_EQ(bfft_exec_set_load(call.exec.get(), 1, nullptr, nullptr), BFFT_OK);
    };
    expect_refusal(two_bricks_a_rank().with_callbacks(Callbacks::detached, Callbacks::mirrored),
                   remove, {"input", "brick 1"});
}

TEST(DeviceErrors, HostPointerForAGpuBrick)
{
    if (!testing_gpus())
        GTEST_SKIP() << "needs GPUs";
    Problem problem = two_bricks_a_rank();
    problem.devices.back()[0] = test_device(0);
    std::vector<double> host(1 << 12);
    expect_refusal(problem, [&](Call &call) { call.in[0] = host.data(); }, {"input", "brick 0"});
}

TEST(DeviceErrors, CallbackOfTheWrongForm)
{
    const Group alone;
    const Plan plan = make_plan(Problem(forward32, {32}).with_flags(BFFT_LOAD_CALLBACKS), alone);
    const Exec exec = make_exec(plan);
    for (const int brick : {0, BFFT_ALL_BRICKS})
        EXPECT_TRUE(refused(
            testing_gpus() ? bfft_exec_set_load(exec.get(), brick, load_nothing, nullptr)
                           : bfft_exec_set_load_source(exec.get(), brick, harmless_source, nullptr),
            BFFT_ERR_ARGUMENT, {"brick 0"}));
}

TEST(DeviceErrors, CompileErrorHasTheUsersLineNumber)
{
    if (!testing_gpus())
        GTEST_SKIP() << "needs GPUs";
    const Group alone;
    const Problem problem = Problem(forward32, {32}).with_callbacks(Callbacks::flag_only, {});
    const Plan plan = make_plan(problem, alone);
    const std::string source =
        "void bfft_load(const bfft_span *span, void *values, void *user)\n{" +
        std::string(36, '\n') + "misspelt_name = 1;\n}\n";
    EXPECT_TRUE(
        refused(bfft_exec_set_load_source(make_exec(plan).get(), 0, source.c_str(), nullptr),
                BFFT_ERR_COMPILE, {"misspelt_name", "38"}));
    EXPECT_TRUE(solves(problem, plan, alone));
}
