// The planner on round trips, coupled axes, ghosts, lists and large batches.
#include "internal/planning.h"

namespace
{

ProblemMaker steps(unsigned features)
{
    return [=](int64_t seed, int ranks, Size size) {
        return random_steps(features)(seed, ranks, size)
            .with_option("exchange", seed % 7 < 3 ? "p2p" : "shared");
    };
}

} // namespace

TEST(PlannedSteps, RandomRoundTrips)
{
    expect_random_jobs_fit(steps(Steps::round_trips), Size::small, 8);
}

TEST(PlannedSteps, RandomCoupled)
{
    expect_random_jobs_fit(steps(Steps::coupled), Size::small, 8);
}

TEST(PlannedSteps, RandomGhosts)
{
    expect_random_jobs_fit(steps(Steps::ghosts), Size::small, 8);
}

TEST(PlannedSteps, RandomLists)
{
    expect_random_jobs_fit(steps(Steps::lists), Size::small, 8);
}

TEST(PlannedSteps, RandomLayouts)
{
    expect_random_jobs_fit(steps(Steps::layouts), Size::small, 20);
}

TEST(PlannedSteps, RandomWithEverything)
{
    expect_random_jobs_fit(steps(Steps::everything), Size::small, 4);
}

TEST(PlannedSteps, RandomWithALongAxis)
{
    expect_random_jobs_fit(steps(Steps::everything), Size::long_axis, 60);
}
