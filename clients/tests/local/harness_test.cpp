// The harness must notice a plan that does not do what the problem says.
#include "harness/execution.h"
#include "harness/testing.h"

namespace
{

void expect_noticed(const Problem &expected, const Problem &planned, const std::string &words)
{
    const testing::AssertionResult result = solves(expected, make_plan(planned));
    EXPECT_FALSE(result);
    EXPECT_EQ(count_containing({result.message()}, words), 1) << result.message();
}

} // namespace

TEST(Harness, NoticesWrongValues)
{
    const Problem problem(forward64, {6, 10});
    expect_noticed(problem, Problem(backward64, {6, 10}), "element (0,1)");
    Problem slightly_off = problem;
    slightly_off.scale = 1 + 2e-15;
    expect_noticed(problem, slightly_off, "L2 error");
}

TEST(Harness, NoticesAChangedCanary)
{
    Buffer buffer({BFFT_CPU, 0}, 40, Placement::misaligned);
    buffer.send();
    static_cast<char *>(buffer.pointer())[0] = 1;
    buffer.excuse(0, 40);
    EXPECT_EQ(buffer.stray_write(), std::nullopt);
    static_cast<char *>(buffer.pointer())[43] = 1;
    EXPECT_EQ(buffer.stray_write(), 43);
}

TEST(Harness, NoticesAnElementSeenTwice)
{
    const Problem problem = Problem(forward32, {8}).with_callbacks(Callbacks::detached, {});
    const Plan plan = make_plan(problem);
    Execution execution(problem, plan, 0, 0);
    const Exec exec = execution.prepare();
    ASSERT_EQ(execution.execute(exec.get()), BFFT_OK);
    ASSERT_EQ(execution.execute(exec.get()), BFFT_OK);
    EXPECT_THROW(execution.verify(*reference_for(problem)), std::runtime_error);
}

TEST(Harness, NoticesWrongGhostsAndLists)
{
    const auto ghosted = [](bfft_side side, bool wraps) {
        return Problem(forward64, {6}).with_ghosts(side, 0, {1, 1, wraps});
    };
    expect_noticed(ghosted(BFFT_INPUT, true), ghosted(BFFT_INPUT, false), "element (0)");
    expect_noticed(ghosted(BFFT_INPUT, false), ghosted(BFFT_INPUT, true), "nan");
    expect_noticed(ghosted(BFFT_OUTPUT, true), ghosted(BFFT_OUTPUT, false), "the ghost");
    expect_noticed(ghosted(BFFT_OUTPUT, false), ghosted(BFFT_OUTPUT, true), "must not be written");
    expect_noticed(Problem(forward64, {6}).with_list(BFFT_OUTPUT, 0, {1, -2}),
                   Problem(forward64, {6}).with_list(BFFT_OUTPUT, 0, {1, 2}), "element (4)");
}
