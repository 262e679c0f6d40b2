// Each class of length, in each position that gives it a different kernel.
#include "harness/testing.h"

namespace
{

// Powers of two, other small factors, a large prime, twice a prime, and two large primes.
Shape long_lengths()
{
    return {1 << 16, 60000, 50625, 65537, 20014, 40009, 239L * 241, 2L * 211 * 223};
}

} // namespace

TEST(DeviceLengths, ContiguousLines)
{
    int turn = 0;
    for (const int64_t length : {2, 7, 31, 37, 64, 105, 169, 254, 1000, 4096, 4099})
        for (const Transform transform : transforms(turn++))
            EXPECT_TRUE(solves(Problem(transform, {3L * ranks(), length}).with_batch(0)));
}

TEST(DeviceLengths, StridedLines)
{
    int turn = 3;
    for (const int64_t length : {3, 48, 101, 242, 1024})
        for (const Transform transform : transforms(turn++))
            EXPECT_TRUE(
                solves(Problem(transform, {ranks(), length, 19}).with_batch(0).with_batch(2)));
}

TEST(DeviceLengths, LongLines)
{
    int turn = 0;
    for (const int64_t length : {32768, 20011, 19683, 30000})
        for (const Transform transform : transforms(turn++))
            EXPECT_TRUE(solves(Problem(transform, {length}).with_executions(2)));
}

TEST(DeviceLengths, OneLineSplitOverBricks)
{
    int turn = 2;
    for (const int64_t length : {360, 101, 1024})
        for (const Transform transform : transforms(turn++))
            EXPECT_TRUE(
                solves(Problem(transform, {length}).on_devices(ranks() > 1 ? 1 : 2, ranks())));
}

TEST(LongLines, AloneAndSplit)
{
    for (const int64_t length : long_lengths())
        for (const Transform transform : {forward64, backward32, r2c64, r2c32, c2r64, c2r32}) {
            Problem problem(transform, {length});
            problem.with_executions(1);
            EXPECT_TRUE(solves(problem));
            if (ranks() == 1) {
                EXPECT_TRUE(solves(Problem(problem).in_place()));
                EXPECT_TRUE(solves(problem.on_devices(3, 1)));
            }
        }
}

TEST(LongLines, InsideOtherAxes)
{
    const Transform turns[] = {forward32, r2c64, c2r32, backward64, r2c32, c2r64};
    int turn = 0;
    for (const int64_t length : {32768, 19683, 16411, 2 * 131 * 137, 131 * 137})
        for (const Shape &lengths : {Shape{3, length}, Shape{length, 4}, Shape{2, length, 3}})
            for (const bool last_is_batch : {false, true}) {
                Problem problem(turns[turn++ % 6], lengths);
                if (last_is_batch)
                    problem.with_batch(problem.ndim() - 1);
                if (turn % 5 < 2)
                    problem.in_place();
                if (turn % 7 < 3)
                    problem.on_devices(2, ranks());
                turn += turn % 6 == 0 ? 1 : 0;
                EXPECT_TRUE(solves(problem.with_executions(1)));
            }
}

// Among these is the length from which ranks share a line.
TEST(LongLines, EverySmallLengthSplit)
{
    for (int64_t length = 1; length <= 100; length++)
        for (const Transform transform : {forward64, backward32, r2c64, c2r64}) {
            Problem problem(transform, {length});
            problem.with_grid(BFFT_INPUT, {2 + length % 3}, ranks()).with_executions(1);
            ASSERT_TRUE(solves(problem.with_grid(BFFT_OUTPUT, {2 + length % 5}, ranks())));
        }
}

// A whole line on one rank would show as work memory of its size.
TEST(LongLines, WorkMemoryIsSharedOut)
{
    if (ranks() < 5)
        GTEST_SKIP() << "needs 5 ranks, to tell a share from the whole";
    for (const Transform transform : {forward64, r2c64, c2r64}) {
        const Problem problem(transform, {1 << 22});
        int64_t bytes = 0;
        ASSERT_EQ(
            bfft_plan_get_work_bytes(make_plan(problem).get(), test_device(world().rank()), &bytes),
            BFFT_OK);
        EXPECT_LT(bytes, 16 << 22) << problem.to_string();
    }
}
