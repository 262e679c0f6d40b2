// The harness gives each brick its own function and data, and counts every element's visits.
#include "harness/testing.h"

namespace
{

constexpr Callbacks none = Callbacks::none;
constexpr Callbacks mirrored = Callbacks::mirrored;
constexpr Callbacks detached = Callbacks::detached;

void move_to(Tiling &tiling, bfft_device device)
{
    for (Part &part : tiling)
        part.brick.device = device;
}

} // namespace

TEST(DeviceCallbacks, OneBrickWithBothInOneKernel)
{
    for (const Transform transform : transforms(0))
        EXPECT_TRUE(solves(
            Problem(transform, {5, 64}).with_batch(0).with_callbacks(mirrored, Callbacks::narrow)));
}

TEST(DeviceCallbacks, DifferentOnEachOfFourDevices)
{
    for (const Transform transform : transforms(3)) {
        Problem problem(transform, {16, 16});
        problem.with_grid(BFFT_INPUT, {4, 1}, ranks()).with_grid(BFFT_OUTPUT, {1, 4}, ranks());
        problem.streams = true;
        EXPECT_TRUE(solves(problem.with_callbacks(mirrored, detached)));
    }
}

TEST(DeviceCallbacks, TwoBricksOnOneDevice)
{
    for (const Transform transform : transforms(4)) {
        Problem problem(transform, {8L * ranks(), 12});
        for (const bfft_side side : both_sides)
            move_to(problem.with_grid(side, {2L * ranks(), 1}, ranks()).sides[side].added,
                    test_device(0));
        EXPECT_TRUE(solves(problem.with_callbacks(detached, mirrored)));
    }
}

TEST(DeviceCallbacks, LoadAndStoreOnDifferentDevices)
{
    for (const Transform transform : transforms(2)) {
        Problem problem(transform, {3, 20});
        problem.with_batch(0).with_grid(BFFT_INPUT, {1, 1}, 1).with_grid(BFFT_OUTPUT, {1, 1}, 1);
        problem.sides[BFFT_OUTPUT].added[0].rank = ranks() - 1;
        move_to(problem.sides[BFFT_OUTPUT].added, test_device(1));
        EXPECT_TRUE(solves(problem.with_callbacks(detached, detached)));
    }
}

// No brick holds a whole axis.
TEST(DeviceCallbacks, FirstAndLastNodesAreOnlyCopies)
{
    for (const Transform transform : transforms(1)) {
        Problem problem(transform, {8, 8});
        problem.with_grid(BFFT_INPUT, {2, 2}, ranks()).with_grid(BFFT_OUTPUT, {2, 2}, ranks());
        EXPECT_TRUE(solves(problem.with_callbacks(Callbacks::narrow, Callbacks::assorted)));
    }
}

TEST(DeviceCallbacks, InnerKernelsDoNotCallBack)
{
    for (const Transform transform : transforms(7))
        EXPECT_TRUE(solves(Problem(transform, {6, 10, 14}).with_callbacks(detached, detached)));
    for (const Transform transform : transforms(6))
        EXPECT_TRUE(solves(Problem(transform, {32768}).with_callbacks(mirrored, mirrored)));
}

// One kernel could do this transform, but would store before it had loaded everything.
TEST(DeviceCallbacks, InPlaceLoadsPrecedeStores)
{
    for (const Transform transform : transforms(0)) {
        Problem problem(transform, {300, 64});
        problem.with_batch(0).in_place();
        EXPECT_TRUE(solves(problem.with_callbacks(mirrored, mirrored)));
        EXPECT_TRUE(solves(problem.with_callbacks(mirrored, none)));
        EXPECT_TRUE(solves(problem.with_callbacks(none, mirrored)));
    }
}

TEST(DeviceCallbacks, StoreSeesScaledValuesOfAPlanThatOnlyMoves)
{
    Problem problem({BFFT_R2R, BFFT_F32}, {9, 7});
    problem.scale = -0.3;
    problem.with_grid(BFFT_INPUT, {2, 1}, ranks()).with_grid(BFFT_OUTPUT, {1, 2}, ranks());
    EXPECT_TRUE(solves(problem.with_callbacks(Callbacks::assorted, detached)));
}

// With NULL buffers, the strides cost no memory.
TEST(DeviceCallbacks, OffsetsNeed64Bits)
{
    for (const Transform transform : transforms(5)) {
        Problem problem(transform, {6, 10});
        for (const bfft_side side : both_sides)
            for (Part &part : problem.with_grid(side, {ranks(), 1}, ranks()).sides[side].added)
                set_strides(part.brick, {0, 1}, {0, 1}, (1L << 32) + 3);
        EXPECT_TRUE(solves(problem.with_callbacks(detached, detached)));
    }
}

TEST(Callbacks, EveryModeOnEveryShapeOfPlan)
{
    const Callbacks modes[] = {none,     Callbacks::flag_only, mirrored,
                               detached, Callbacks::narrow,    Callbacks::assorted};
    const unsigned flags[] = {0, BFFT_IN_PLACE, BFFT_DESTROY_INPUT};
    int turn = 0;
    for (const Shape &lengths : {Shape{1}, Shape{30}, Shape{67}, Shape{9, 14}, Shape{5, 6, 7}})
        for (const Callbacks load : modes)
            for (const Callbacks store : modes) {
                Problem problem(all_transforms[turn % 8], lengths);
                problem.with_flags(flags[turn / 8 % 3]).on_devices(1 + turn / 24 % 2, ranks());
                ASSERT_TRUE(solves(problem.with_callbacks(load, store).with_executions(1)));
                turn++;
            }
}

// Factored lines, Bluestein's padding and the mirrored half of a real spectrum all change indices.
TEST(Callbacks, LongLines)
{
    int turn = 0;
    for (const int64_t length : {32768, 19683, 16411, 2 * 131 * 137})
        for (const Transform transform : {forward32, r2c64, c2r64}) {
            Problem problem(transform, {length});
            problem.with_callbacks(mirrored, mirrored).with_executions(1);
            EXPECT_TRUE(solves(Problem(problem).with_flags(turn++ % 2 == 0 ? BFFT_IN_PLACE : 0)));
            EXPECT_TRUE(solves(problem.on_devices(2, ranks())));
        }
}
