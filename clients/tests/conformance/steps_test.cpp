// Whole spectral steps as solvers state them. random_test.cpp has the odd combinations.
#include "harness/execution.h"
#include "harness/steps.h"
#include "harness/testing.h"

TEST(DeviceSteps, NonlinearTermOfSixFieldsInAndThreeOut)
{
    Problem problem = Problem(c2r64, {6, 12, 12, 12}).with_coupled(0).on_devices(2, ranks());
    problem.convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached).with_flags(BFFT_NORMALIZE);
    problem.with_extents(BFFT_INPUT, {6, 7, 7, 4}).with_extents(BFFT_OUTPUT, {3, 7, 7, 4});
    EXPECT_TRUE(solves(problem.with_layouts(BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_FASTEST)));
}

TEST(DeviceSteps, ThreeFieldsFromOneChargeWithGhosts)
{
    EXPECT_TRUE(solves(fields_from_a_charge(8).on_devices(2, ranks())));
}

TEST(DeviceSteps, BandsOnASphereShareOnePotential)
{
    for (const Transform transform : {backward32, c2r64})
        EXPECT_TRUE(solves(bands_on_a_sphere(transform, 3, 10, ranks() + 1, ranks())));
}

// Where the outer cache has less than 8 MiB, the bands go through in groups.
TEST(Steps, ManyBands)
{
    if (ranks() > 2)
        GTEST_SKIP() << "needs at most 2 ranks";
    Problem problem = bands_on_a_sphere(backward64, 251L * ranks(), 16, ranks(), ranks());
    EXPECT_TRUE(solves(problem.with_executions(2)));
}

TEST(Steps, WholeLinesBetweenWalls)
{
    for (const int64_t points : {1, 33, 257, 5000})
        for (const int axis : {0, 1, 2}) {
            Shape lengths = {6, 4};
            lengths.insert(lengths.begin() + axis, points);
            Problem problem = Problem(r2c64, lengths).with_coupled(axis).on_devices(2, ranks());
            problem.convolving(BFFT_MULTIPLIER_COMPLEX, Callbacks::stored);
            EXPECT_TRUE(solves(problem.with_executions(1)));
            Shape parts(3, 1);
            parts[axis] = ranks() + 1;
            EXPECT_TRUE(solves(problem.with_grid(BFFT_INPUT, parts, ranks())));
        }
}

TEST(Steps, OnlyACoupledAxis)
{
    for (const Transform transform : {forward64, backward32, Transform{BFFT_R2R, BFFT_F64}})
        EXPECT_TRUE(solves(Problem(transform, {7})
                               .with_coupled(0)
                               .convolving(BFFT_MULTIPLIER_REAL, Callbacks::stored)));
}

// Each brick's ghosts cover the whole field twice over.
TEST(Steps, GhostsAsWideAsTheField)
{
    for (const bool wraps : {true, false})
        for (const Transform transform : {forward32, r2c64, c2r64}) {
            Problem problem(transform, {5, 6});
            for (const bfft_side side : both_sides) {
                for (const int axis : {0, 1}) {
                    const int64_t extent = problem.extents(side)[axis];
                    problem.with_ghosts(side, axis, {extent, extent, wraps});
                }
                problem.with_grid(side, {5, 2}, ranks());
            }
            problem.also_inverse = true;
            EXPECT_TRUE(solves(problem));
        }
}

TEST(Steps, APlanWithOnlyBatchAxesExchangesGhosts)
{
    for (const bfft_side side : both_sides) {
        Problem problem = Problem({BFFT_R2R, BFFT_F64}, {9, 8}).on_devices(2, ranks());
        problem.with_ghosts(side, 0, {2, 1, true}).with_ghosts(side, 1, {1, 1, false});
        EXPECT_TRUE(solves(problem.with_layouts(BFFT_LAYOUT_BLOCKS, BFFT_LAYOUT_BLOCKS)));
    }
}

// The harness's reference makes the same claim, so this one is checked against a closed form.
TEST(Steps, ALoneModeStandsForItsConjugate)
{
    if (ranks() > 1)
        GTEST_SKIP() << "needs only 1 rank";
    const double pi = std::acos(-1.0);
    for (const int64_t plane : {0, 1, 3})
        for (const bool is_paired : {false, true}) {
            // The conjugate of (1, 1) is not in the half spectrum at all.
            const Shape modes =
                is_paired && plane != 1 ? Shape{-1, plane, 1, plane} : Shape{-1, plane};
            Problem problem = Problem(c2r64, {5, 6}).with_list(BFFT_INPUT, 0, modes);
            problem.sides[BFFT_INPUT].added[0].brick.device = {BFFT_CPU, 0};
            const double values[] = {0.5, 0.25, 0.5, -0.25};
            double field[5][6];
            ASSERT_EQ(bfft_execute(make_plan(problem).get(), values, field, nullptr), BFFT_OK);
            for (int x = 0; x < 5; x++)
                for (int y = 0; y < 6; y++) {
                    const double angle = 2 * pi * (-x / 5.0 + static_cast<double>(plane) * y / 6);
                    EXPECT_NEAR(field[x][y], std::cos(angle) - std::sin(angle) / 2, 1e-14)
                        << problem.to_string();
                }
        }
}

// Sums that depend on the order of arrival would differ from plan to plan too.
TEST(Steps, SumsOfGhostsHaveTheSameBitsOnAnyThreadsAndPlan)
{
    Problem problem = Problem(r2c32, {24, 40, 64}).with_grid(BFFT_INPUT, {3, 2, 2}, ranks());
    problem.sides[BFFT_OUTPUT].layout = BFFT_LAYOUT_SLABS;
    for (const int axis : {0, 1, 2})
        problem.with_ghosts(BFFT_INPUT, axis, {9, 3, true});
    std::vector<uint64_t> digests;
    for (const char *threads : {"1", "3", "3"}) {
        const Plan plan = make_plan(problem.with_option("threads", threads));
        Execution execution(problem, plan, world().rank(), 0);
        ASSERT_EQ(execution.execute(execution.prepare().get()), BFFT_OK);
        EXPECT_LE(execution.verify(*reference_for(problem)), std::pow(problem.tolerance(), 2));
        digests.push_back(execution.digest());
        EXPECT_EQ(digests.back(), digests[0]);
    }
}
