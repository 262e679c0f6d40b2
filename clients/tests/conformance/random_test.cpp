// BRICKFFT_TEST_SEED=N BRICKFFT_TEST_RANDOM=1 repeats the problem that a failure names.
#include "harness/testing.h"

namespace
{

// Dearer problems, and those that keep several ranks busy, get a share of the count.
testing::AssertionResult solves_share(Size size, int64_t divisor,
                                      const ProblemMaker &make = random_problem)
{
    return solves_random(settings().seed, (settings().random + divisor - 1) / divisor, size,
                         world(), make);
}

} // namespace

TEST(DeviceRandom, Small)
{
    EXPECT_TRUE(solves_share(Size::small, testing_gpus() ? 1 : ranks()));
}

TEST(Random, LongAxis)
{
    EXPECT_TRUE(solves_share(Size::long_axis, 20L * ranks()));
}

TEST(Random, Large)
{
    EXPECT_TRUE(solves_share(Size::large, 40L * ranks()));
}

TEST(DeviceRandom, Solvers)
{
    EXPECT_TRUE(solves_share(Size::small, testing_gpus() ? 1 : ranks(), random_solver_problem));
}

TEST(Random, SolversWithALongAxis)
{
    EXPECT_TRUE(solves_share(Size::long_axis, 30L * ranks(), random_solver_problem));
}

TEST(Random, LargeSolvers)
{
    EXPECT_TRUE(solves_share(Size::large, 60L * ranks(), random_solver_problem));
}

TEST(DeviceRandom, NegativeStrides)
{
    EXPECT_TRUE(solves_share(Size::small, testing_gpus() ? 2 : ranks(), random_reversed_problem));
}

TEST(Random, NegativeStridesWithALongAxis)
{
    EXPECT_TRUE(solves_share(Size::long_axis, 40L * ranks(), random_reversed_problem));
}

TEST(Random, LargeWithNegativeStrides)
{
    EXPECT_TRUE(solves_share(Size::large, 80L * ranks(), random_reversed_problem));
}

TEST(RandomSteps, RoundTrips)
{
    EXPECT_TRUE(solves_share(Size::small, 5L * ranks(), random_steps(Steps::round_trips)));
}

TEST(RandomSteps, Coupled)
{
    EXPECT_TRUE(solves_share(Size::small, 5L * ranks(), random_steps(Steps::coupled)));
}

TEST(RandomSteps, Ghosts)
{
    EXPECT_TRUE(solves_share(Size::small, 5L * ranks(), random_steps(Steps::ghosts)));
}

TEST(RandomSteps, Lists)
{
    EXPECT_TRUE(solves_share(Size::small, 5L * ranks(), random_steps(Steps::lists)));
}

TEST(RandomSteps, Layouts)
{
    EXPECT_TRUE(solves_share(Size::small, 10L * ranks(), random_steps(Steps::layouts)));
}

TEST(DeviceRandom, Everything)
{
    EXPECT_TRUE(solves_share(Size::small, 3L * (testing_gpus() ? 1 : ranks()),
                             random_steps(Steps::everything)));
}

TEST(RandomSteps, WithALongAxis)
{
    EXPECT_TRUE(solves_share(Size::long_axis, 75L * ranks(), random_steps(Steps::everything)));
}

TEST(RandomSteps, Large)
{
    EXPECT_TRUE(solves_share(Size::large, 400L * ranks(), random_steps(Steps::everything)));
}
