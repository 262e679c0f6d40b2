// Kernels that save trips through memory: long lines, joined passes, planes, a shared axis and
// slabs. Also the choice among them, and what a plan counts of them.
#include "gpu.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace
{

Problem on_one_gpu(Transform transform, const Shape &lengths)
{
    return Problem(transform, lengths).on_devices(1, 1).with_executions(1);
}

Problem fewest(Transform transform, const Shape &lengths)
{
    return on_one_gpu(transform, lengths).with_option("passes", "fewest");
}

testing::AssertionResult solves_in(int launches, const Problem &problem)
{
    const Plan plan = make_plan(problem);
    if (bfft_plan_kernel_count(plan.get()) != launches)
        return testing::AssertionFailure() << bfft_plan_describe(plan.get());
    return solves(problem, plan);
}

// The complex numbers in double precision that a block holds.
int64_t tile_points()
{
    return CurrentGpu(0).gpu.target.shared_bytes >= 160 << 10 ? 8192 : 4096;
}

// No two of its axes make a plane that fits in a block, in double precision.
Shape cube_for_shared_axis(Transform transform)
{
    const int64_t row = tile_points() / 64;
    return {row / 2, 72, transform.kind == BFFT_R2C || transform.kind == BFFT_C2R ? 2 * row : row};
}

std::string description_of(const Problem &problem)
{
    return bfft_plan_describe(make_plan(problem).get());
}

using Passes = SimulatedTest;

} // namespace

TEST_F(Passes, ALineThatFillsABlockTakesOne)
{
    EXPECT_TRUE(solves_in(1, on_one_gpu(backward32, {2 * tile_points()})));
    EXPECT_TRUE(solves_in(1, on_one_gpu(r2c32, {4 * tile_points()})));
    EXPECT_TRUE(solves_in(1, on_one_gpu(c2r64, {2 * tile_points()})));
    EXPECT_TRUE(solves_in(1, on_one_gpu(r2c32, {2 * (tile_points() - 2)})));
}

TEST_F(Passes, EdgeRowsShareTheLaunchOfTheRest)
{
    EXPECT_TRUE(solves_in(2, on_one_gpu(r2c32, {1 << 17})));
    EXPECT_TRUE(solves_in(2, on_one_gpu(c2r32, {2, 100000})
                                 .with_batch(0)
                                 .with_callbacks(Callbacks::mirrored, Callbacks::detached)));
    EXPECT_TRUE(solves_in(3, on_one_gpu(forward32, {10007})));
}

TEST_F(Passes, ALongComplexConvolutionTakesThree)
{
    EXPECT_TRUE(solves_in(3, on_one_gpu(forward64, {20000})
                                 .with_extents(BFFT_INPUT, {9001})
                                 .convolving(BFFT_MULTIPLIER_COMPLEX, Callbacks::mirrored)));
}

TEST_F(Passes, APlaneThatFillsABlockTakesOne)
{
    const int64_t rows = tile_points() / 64;
    EXPECT_TRUE(solves_in(1, fewest(forward32, {2, rows, 128}).with_batch(0)));
    EXPECT_TRUE(solves_in(1, fewest(r2c64, {rows, 128})));
    EXPECT_TRUE(solves_in(1, fewest(c2r64, {rows, 128})));
}

TEST_F(Passes, SmallPlanesGoTogether)
{
    EXPECT_TRUE(solves_in(1, fewest(r2c32, {7, 6, 15}).with_batch(0)));
    EXPECT_TRUE(solves_in(1, fewest(c2r32, {10, 9, 5}).with_batch(2)));
    EXPECT_TRUE(solves_in(1, fewest(r2c32, {12, 16, 3}).with_batch(2)));
}

TEST_F(Passes, PlanesServePaddingAndConvolutions)
{
    EXPECT_TRUE(solves_in(3, fewest(r2c32, {12, 20, 16})
                                 .with_extents(BFFT_INPUT, {6, 10, 8})
                                 .with_extents(BFFT_OUTPUT, {7, 9, 8})
                                 .convolving(BFFT_MULTIPLIER_REAL)));
    EXPECT_TRUE(solves_in(1, fewest(r2c64, {18, 24}).with_extents(BFFT_OUTPUT, {11, 8})));
    EXPECT_TRUE(solves_in(1, fewest(c2r64, {18, 24}).with_extents(BFFT_INPUT, {11, 8})));
    EXPECT_TRUE(solves_in(1, fewest(backward32, {18, 24}).with_extents(BFFT_INPUT, {11, 15})));
    EXPECT_TRUE(solves_in(1, fewest(forward32, {18, 24}).with_extents(BFFT_OUTPUT, {11, 15})));
}

TEST_F(Passes, ASharedAxisLeavesTwo)
{
    // The simulator is slow at this size, so the vendors share the cases out.
    const bool cuda = settings().backend == BFFT_CUDA;
    for (const Transform transform : cuda ? std::vector{forward64} : std::vector{r2c64, c2r64}) {
        const Problem problem = fewest(transform, cube_for_shared_axis(transform));
        EXPECT_NE(description_of(problem).find("to share it"), std::string::npos);
        EXPECT_TRUE(solves_in(2, problem));
    }
}

TEST_F(Passes, SlabsLoadEachKernelOnce)
{
    const int64_t plane = CurrentGpu(0).gpu.target.cache_bytes / 3 / 8 / 4096;
    const Problem problem = on_one_gpu(forward32, {40, plane, 4096}).with_batch(0);
    const int64_t before = sim_get_totals().creations;
    const Plan plan = make_plan(Problem(problem).with_option("passes", "cached"));
    EXPECT_GE(bfft_plan_kernel_count(plan.get()), 80);
    EXPECT_LT(sim_get_totals().creations - before, 20);
}

TEST_F(Passes, MeasuringRacesTheCandidatesOnOneRankAndKeepsTheWinner)
{
    const std::string path = testing::TempDir() + "gpu-tuning-" + std::to_string(getpid());
    const Problem problem = on_one_gpu(r2c32, {7, 6, 15}).with_batch(0);
    const Problem tuned = Problem(problem).with_option("tuning_file", path);
    // Slabs would change nothing here, and so are not tried.
    const std::string measured = description_of(Problem(tuned).with_option("effort", "measure"));
    EXPECT_NE(measured.find("the fastest of 2 choices"), std::string::npos) << measured;
    const std::string saved = read_file(path);
    const bool planes_won = measured.find("passes: fewest") != std::string::npos;
    EXPECT_EQ(saved.find("passes=fewest") != std::string::npos, planes_won) << saved;
    EXPECT_EQ(bfft_plan_kernel_count(make_plan(tuned).get()), planes_won ? 1 : 2);

    // Whichever has won, an entry can name the other.
    const size_t key = saved.find("problem=");
    const std::string entry = saved.substr(key, saved.find(" chunks=") - key);
    for (const auto &[name, launches] : {std::pair("Fewest", 1), std::pair("lines", 2)}) {
        std::ofstream(path, std::ios::app)
            << entry << " chunks=1 middle=slabs passes=" << name << "\n";
        EXPECT_NE(description_of(tuned).find("from the tuning file"), std::string::npos);
        EXPECT_TRUE(solves_in(launches, tuned));
    }
    EXPECT_TRUE(solves_in(1, Problem(tuned).with_option("passes", "fewest")));
    std::filesystem::remove(path);
}

TEST_F(Passes, OneRankWithNothingToChooseLeavesTheTuningFileAlone)
{
    EXPECT_TRUE(solves_in(1, batch_problem(r2c32, 10, 120)
                                 .with_option("effort", "measure")
                                 .with_option("tuning_file", "/dev/null/none")));
}

TEST_F(Passes, OneRankWithNoRoomToMeasureKeepsTheEstimate)
{
    const Problem huge = on_one_gpu(forward32, {1 << 26, 16, 16}).with_batch(0);
    const std::string text = description_of(Problem(huge).with_option("effort", "measure"));
    EXPECT_NE(text.find("not measured, for lack of memory"), std::string::npos) << text;
}
