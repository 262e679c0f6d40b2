// Every transport gives the same transforms.
#include "harness/testing.h"

namespace
{

class Transports : public testing::TestWithParam<const char *>
{
protected:
    void SetUp() override
    {
        if (ranks() == 1)
            GTEST_SKIP() << "needs 2 ranks";
    }

    static Problem over_transport(Problem problem)
    {
        // A window cannot be the user's memory.
        if (GetParam() == std::string("shared") || GetParam() == std::string("get"))
            problem.flags &= ~BFFT_USER_WORK;
        return problem.with_option("exchange", GetParam());
    }

    static testing::AssertionResult solves_share(Size size, int64_t divisor,
                                                 const ProblemMaker &make = random_exchange_problem)
    {
        return solves_random(settings().seed, settings().random / divisor / ranks() + 1, size,
                             world(), [&](int64_t seed, int count, Size of_size) {
                                 return over_transport(make(seed, count, of_size));
                             });
    }
};

} // namespace

TEST_P(Transports, SmallRandomProblems)
{
    EXPECT_TRUE(solves_share(Size::small, 4));
}

TEST_P(Transports, RandomProblemsWithALongAxis)
{
    EXPECT_TRUE(solves_share(Size::long_axis, 100));
}

TEST_P(Transports, RandomSteps)
{
    EXPECT_TRUE(solves_share(Size::small, 15, random_steps(Steps::everything)));
}

// Messages past any eager limit, and executions that follow each other with no barrier between.
TEST_P(Transports, LargeMessagesInChunks)
{
    for (const char *chunks : {"1", "4"}) {
        Problem problem = over_transport(Problem(r2c32, {48, 50, 128}));
        problem.with_option("chunks", chunks).with_option("check", "local").with_executions(5);
        problem.with_option("share_ranks", ranks() > 2 ? "2" : "all");
        const Plan plan = make_plan(problem);
        const std::vector<std::string> text = {bfft_plan_describe(plan.get())};
        EXPECT_EQ(count_containing(text, std::string("transport: ") + GetParam() + " ("), 1)
            << text[0];
        EXPECT_GE(count_containing(node_lines(plan), "exchange"), 2 * std::stoi(chunks)) << text[0];
        EXPECT_TRUE(solves(problem, plan));
    }
}

TEST_P(Transports, ReplicatedOutput)
{
    Problem problem = over_transport(Problem(forward32, {20, 30, 40}));
    EXPECT_TRUE(solves(problem.with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_REPLICATED)));
}

TEST_P(Transports, RanksWithNothingToSend)
{
    Problem problem = over_transport(Problem(backward64, {12, 10}));
    problem.with_grid(BFFT_INPUT, {2, 1}, 2).with_grid(BFFT_OUTPUT, {1, 1}, 1);
    EXPECT_TRUE(solves(problem));
    EXPECT_TRUE(solves(problem.with_grid(BFFT_INPUT, {2, 1}, 1)));
}

TEST_P(Transports, PlansAreDestroyedInAnyOrder)
{
    const Problem problem = over_transport(Problem(c2r64, {12, 10, 8}));
    Plan first = make_plan(problem);
    const Plan second = make_plan(problem);
    EXPECT_TRUE(solves(problem, first));
    first.reset();
    EXPECT_TRUE(solves(problem, second));
}

INSTANTIATE_TEST_SUITE_P(, Transports, testing::Values("p2p", "alltoall", "get", "shared"),
                         [](const auto &test) { return std::string(test.param); });
