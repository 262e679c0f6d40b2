// Sides that the library lays out, and inverse descriptions.
#include "harness/testing.h"

#include <algorithm>
#include <set>

namespace
{

constexpr bfft_layout all_layouts[] = {BFFT_LAYOUT_SAME, BFFT_LAYOUT_SLABS, BFFT_LAYOUT_PENCILS,
                                       BFFT_LAYOUT_BLOCKS, BFFT_LAYOUT_FASTEST};

Tiling laid_out(Problem problem, bfft_layout layout, int devices, bfft_side side = BFFT_INPUT)
{
    problem.on_devices(devices, ranks()).with_layouts(layout, layout);
    return all_bricks(make_plan(problem), side);
}

// How many parts each axis is cut into, given that none is empty.
Shape parts_of(const Tiling &tiling, int ndim)
{
    Shape parts;
    for (int axis = 0; axis < ndim; axis++) {
        std::set<int64_t> starts;
        for (const Part &part : tiling)
            starts.insert(part.brick.lower[axis]);
        parts.push_back(static_cast<int64_t>(starts.size()));
    }
    return parts;
}

std::string text_of(const Tiling &tiling, int ndim)
{
    std::string text;
    for (const Part &part : tiling)
        text += "r" + std::to_string(part.rank) + to_string(part.brick, ndim) + " ";
    return text;
}

// What the header promises: even cuts, dense bricks, in order of rank and entry.
void expect_grid(const Tiling &tiling, const Shape &extents, const Shape &parts)
{
    const int ndim = static_cast<int>(extents.size());
    Tiling expected;
    for (bfft_brick brick : grid(extents, parts)) {
        set_dense_strides(brick, ndim);
        const int per_rank = static_cast<int>(product(parts)) / ranks();
        const int turn = static_cast<int>(expected.size());
        brick.device = test_device(turn / per_rank + turn % per_rank);
        expected.push_back({turn / per_rank, brick});
    }
    EXPECT_EQ(text_of(tiling, ndim), text_of(expected, ndim));
}

// Of one brick, over twice its volume.
double surface(const Shape &extents, const Shape &parts)
{
    double sum = 0;
    for (size_t axis = 0; axis < extents.size(); axis++)
        sum += static_cast<double>(parts[axis]) / static_cast<double>(extents[axis]);
    return sum;
}

} // namespace

TEST(Layouts, EveryPairGivesTheTransformAndItsInverse)
{
    int turn = 0;
    for (const Shape &lengths : {Shape{45}, Shape{3, 14}, Shape{10, 9, 12}})
        for (const bfft_layout input : all_layouts)
            for (const bfft_layout output : all_layouts)
                for (const unsigned flags : {0U, unsigned{BFFT_IN_PLACE}}) {
                    Problem problem(all_transforms[turn++ / 2 % 8], lengths);
                    problem.on_devices(ranks() == 1 ? 4 : 1, ranks()).with_layouts(input, output);
                    problem.also_inverse = true;
                    ASSERT_TRUE(solves(problem.with_flags(flags).with_executions(1)));
                }
}

TEST(Layouts, SlabsSplitAxisZero)
{
    const Problem problem(r2c32, {101, 6, 10});
    for (const bfft_layout layout : {BFFT_LAYOUT_SLABS, BFFT_LAYOUT_SAME})
        for (const bfft_side side : both_sides)
            expect_grid(laid_out(problem, layout, 3, side), problem.extents(side),
                        {3L * ranks(), 1, 1});
}

TEST(Layouts, PencilsSplitAxesZeroAndOne)
{
    const Shape lengths = {41, 43, 6};
    const Tiling tiling = laid_out(Problem(forward32, lengths), BFFT_LAYOUT_PENCILS, 4);
    const Shape parts = parts_of(tiling, 3);
    EXPECT_TRUE(parts[0] > 1 && parts[1] > 1 && parts[2] == 1) << join(parts, "x");
    expect_grid(tiling, lengths, parts);
    expect_grid(laid_out(Problem(forward32, {99}), BFFT_LAYOUT_PENCILS, 4), {99}, {4L * ranks()});
}

TEST(Layouts, BlocksHaveTheLeastSurface)
{
    for (const Shape &lengths : {Shape{96, 96, 96}, Shape{384, 24, 96}, Shape{24, 96, 768}}) {
        const Tiling tiling = laid_out(Problem(forward32, lengths), BFFT_LAYOUT_BLOCKS, 4);
        const Shape parts = parts_of(tiling, 3);
        expect_grid(tiling, lengths, parts);
        const int64_t count = 4L * ranks();
        for (int64_t x = 1; x <= count; x++)
            for (int64_t y = 1; x * y <= count; y++)
                if (count % (x * y) == 0) {
                    EXPECT_LE(surface(lengths, parts),
                              surface(lengths, {x, y, count / x / y}) + 1e-12)
                        << join(lengths, "x") << " as " << join(parts, "x");
                }
    }
}

TEST(Layouts, BlocksKeepATrailingBatchAxisWhole)
{
    const Problem problem = Problem(forward32, {16, 16, 500}).with_batch(2);
    EXPECT_EQ(parts_of(laid_out(problem, BFFT_LAYOUT_BLOCKS, 4), 3)[2], 1);
}

TEST(Layouts, SplitsIgnoreDirectionPrecisionAndFlags)
{
    for (const bfft_layout layout : {BFFT_LAYOUT_PENCILS, BFFT_LAYOUT_BLOCKS}) {
        const Shape lengths = {30, 20, 50};
        EXPECT_EQ(
            text_of(laid_out(Problem(forward32, lengths), layout, 6), 3),
            text_of(laid_out(Problem(backward64, lengths).in_place(), layout, 6, BFFT_OUTPUT), 3));
        EXPECT_EQ(text_of(laid_out(Problem(r2c32, lengths), layout, 6, BFFT_OUTPUT), 3),
                  text_of(laid_out(Problem(c2r64, lengths), layout, 6), 3));
    }
}

TEST(Layouts, InPlaceRealSideIsPaddedAsInFftw)
{
    for (const int64_t length : {10, 11}) {
        const Problem problem = Problem(r2c64, {4L * ranks(), 3, length}).in_place();
        for (const Part &part : laid_out(problem, BFFT_LAYOUT_SLABS, 1))
            EXPECT_EQ(Shape(part.brick.stride, part.brick.stride + 3), Shape({36, 12, 1}));
    }
}

TEST(Layouts, SameCopiesBoxesAndInPlaceAlsoStrides)
{
    for (const bfft_side given : both_sides) {
        Problem problem(forward64, {40, 9});
        Tiling dense = problem.with_grid(given, {2L * ranks(), 2}, ranks()).sides[given].added;
        for (Part &part : problem.sides[given].added)
            set_strides(part.brick, {1, 0}, {2, 1});
        for (Part &part : dense)
            set_dense_strides(part.brick, 2);
        std::stable_sort(dense.begin(), dense.end(),
                         [](const Part &a, const Part &b) { return a.rank < b.rank; });
        EXPECT_EQ(text_of(all_bricks(make_plan(problem), both_sides[1 - given]), 2),
                  text_of(dense, 2));
        const Plan plan = make_plan(problem.in_place());
        EXPECT_EQ(text_of(all_bricks(plan, BFFT_INPUT), 2),
                  text_of(all_bricks(plan, BFFT_OUTPUT), 2));
    }
}

TEST(Layouts, SameServesRealTransformsWhoseHalvedAxisIsWhole)
{
    for (const Transform transform : {r2c32, c2r64})
        for (const bfft_side given : both_sides)
            EXPECT_TRUE(solves(
                Problem(transform, {7, 12, 4}).with_batch(2).with_grid(given, {3, 1, 2}, ranks())));
}

TEST(Layouts, FastestOnOneBrickIsDense)
{
    const Group alone;
    Problem problem(r2c64, {64, 64, 64});
    const Plan plan =
        make_plan(problem.with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_FASTEST), alone);
    const bfft_brick brick = local_bricks(plan, BFFT_OUTPUT).at(0);
    EXPECT_EQ(Shape(brick.stride, brick.stride + 3), Shape({64L * 33, 33, 1}));
}

TEST(Layouts, RanksMayHaveDifferentDeviceCounts)
{
    for (const bfft_layout layout : all_layouts) {
        Problem problem(c2r32, {12, 10, 8});
        problem.on_devices(3, ranks()).with_layouts(BFFT_LAYOUT_PENCILS, layout);
        for (int rank = 0; rank < ranks(); rank++)
            problem.devices[rank].resize(3 - rank % 3);
        const Plan plan = make_plan(problem);
        for (const bfft_side side : both_sides)
            EXPECT_EQ(bfft_plan_brick_count(plan.get(), side), 3 - world().rank() % 3);
        EXPECT_TRUE(solves(problem, plan));
    }
}

TEST(Layouts, NamedGridsAreFollowed)
{
    Problem problem(r2c64, {25, 27, 50});
    problem.on_devices(6, ranks());
    problem.sides[BFFT_INPUT].named_grid = {2, ranks(), 3};
    problem.sides[BFFT_OUTPUT].named_grid = {3, 2, ranks()};
    const Plan plan = make_plan(problem);
    expect_grid(all_bricks(plan, BFFT_INPUT), problem.extents(BFFT_INPUT), {2, ranks(), 3});
    expect_grid(all_bricks(plan, BFFT_OUTPUT), problem.extents(BFFT_OUTPUT), {3, 2, ranks()});
    EXPECT_TRUE(solves(problem, plan));
}

TEST(Layouts, LastOfGridAndLayoutWins)
{
    Problem problem(forward32, {30, 32});
    problem.on_devices(3, ranks()).with_layouts(BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_REPLICATED);
    problem.sides[BFFT_INPUT].named_grid = problem.sides[BFFT_OUTPUT].named_grid = {1, 3 * ranks()};
    const Desc desc = make_desc(problem);
    ASSERT_EQ(bfft_desc_set_layout(desc.get(), BFFT_INPUT, BFFT_LAYOUT_SLABS), BFFT_OK);
    const Plan plan = make_plan(desc);
    expect_grid(all_bricks(plan, BFFT_INPUT), problem.lengths, {3L * ranks(), 1});
    expect_grid(all_bricks(plan, BFFT_OUTPUT), problem.lengths, {1, 3L * ranks()});
}

TEST(Layouts, ReplicatedGivesEveryEntryTheWholeField)
{
    for (const Shape &lengths : {Shape{200}, Shape{7, 9, 10}})
        for (const Transform transform : all_transforms) {
            Problem problem(transform, lengths);
            problem.on_devices(2, ranks()).with_layouts(BFFT_LAYOUT_BLOCKS, BFFT_LAYOUT_REPLICATED);
            const Plan plan = make_plan(problem);
            EXPECT_TRUE(solves(problem, plan));
            const std::vector<bfft_brick> bricks = local_bricks(plan, BFFT_OUTPUT);
            EXPECT_EQ(bricks.size(), 2U);
            for (const bfft_brick &brick : bricks)
                EXPECT_EQ(reach(brick, problem.ndim()), product(problem.extents(BFFT_OUTPUT)));
            bfft_desc *inverse = nullptr;
            EXPECT_TRUE(refused(bfft_desc_create_inverse(&inverse, plan.get()), BFFT_ERR_ARGUMENT,
                                {"replicated"}));
            EXPECT_TRUE(solves(
                problem.in_place().with_callbacks(Callbacks::mirrored, Callbacks::assorted)));
        }
}

TEST(Layouts, InverseHasNoScaleAndNoFlags)
{
    for (const Transform transform : all_transforms) {
        Problem problem(transform, {8, 5, 6});
        problem.with_batch(1).on_devices(2, ranks()).with_flags(BFFT_NORMALIZE | BFFT_USER_WORK);
        problem.with_layouts(BFFT_LAYOUT_BLOCKS, BFFT_LAYOUT_FASTEST).in_place();
        problem.scale = 7;
        problem.also_inverse = true;
        EXPECT_TRUE(solves(problem.with_callbacks(Callbacks::detached, Callbacks::mirrored)));
    }
}

TEST(Layouts, InverseDescriptionOutlivesItsPlan)
{
    Problem problem(r2c64, {8, 6});
    problem.with_grid(BFFT_INPUT, {3, 1}, ranks()).with_grid(BFFT_OUTPUT, {1, 2}, ranks());
    bfft_desc *desc = nullptr;
    ASSERT_EQ(bfft_desc_create_inverse(&desc, make_plan(problem).get()), BFFT_OK);
    const Desc inverse(desc);
    ASSERT_EQ(bfft_desc_set_flags(desc, BFFT_NORMALIZE), BFFT_OK);
    EXPECT_TRUE(solves(problem.inverse().with_flags(BFFT_NORMALIZE), make_plan(inverse)));
}

TEST(Layouts, TheComponentsOfAVectorFieldStayWhole)
{
    const Shape extents = {3, 24, 24, 24};
    const int64_t count = 6L * ranks();
    Problem whole = Problem(forward32, extents).with_batch(0);
    whole.with_whole_axis(BFFT_INPUT, 0).with_whole_axis(BFFT_OUTPUT, 0);
    Problem coupled = Problem(forward32, extents).with_coupled(0);
    coupled.convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached);
    for (const Problem &problem : {whole, coupled}) {
        expect_grid(laid_out(problem, BFFT_LAYOUT_SLABS, 6), extents, {1, count, 1, 1});
        const Shape plain =
            parts_of(laid_out(Problem(forward32, {24, 24, 24}), BFFT_LAYOUT_PENCILS, 6), 3);
        expect_grid(laid_out(problem, BFFT_LAYOUT_PENCILS, 6), extents, {1, plain[0], plain[1], 1});
        for (const bfft_layout layout : {BFFT_LAYOUT_SAME, BFFT_LAYOUT_BLOCKS, BFFT_LAYOUT_FASTEST,
                                         BFFT_LAYOUT_FASTEST_C_ORDER})
            for (const bfft_side side : both_sides)
                EXPECT_EQ(parts_of(laid_out(problem, layout, 2, side), 4)[0], 1) << layout;
    }
}

TEST(Layouts, AnAxisIsWholeOnlyOnItsSide)
{
    const Problem problem = Problem(forward32, {24, 24}).with_whole_axis(BFFT_OUTPUT, 0);
    const int64_t count = 2L * ranks();
    expect_grid(laid_out(problem, BFFT_LAYOUT_SLABS, 2), {24, 24}, {count, 1});
    expect_grid(laid_out(problem, BFFT_LAYOUT_SLABS, 2, BFFT_OUTPUT), {24, 24}, {1, count});
}

TEST(Layouts, TheFastestSplitInCOrder)
{
    for (const Transform transform : {forward32, r2c64, c2r64})
        for (const int devices : {1, 2, 3, 4})
            for (const bfft_side side : both_sides) {
                Problem problem = Problem(transform, {20, 18, 16}).on_devices(devices, ranks());
                problem.with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_SLABS);
                problem.sides[side].layout = BFFT_LAYOUT_FASTEST;
                Tiling expected = all_bricks(make_plan(problem), side);
                for (Part &part : expected)
                    set_dense_strides(part.brick, 3);
                problem.sides[side].layout = BFFT_LAYOUT_FASTEST_C_ORDER;
                const Plan plan = make_plan(problem);
                EXPECT_EQ(text_of(all_bricks(plan, side), 3), text_of(expected, 3));
                EXPECT_TRUE(solves(problem.with_executions(1), plan));
            }
}

TEST(Layouts, TheFastestSidesOfARoundTripAreSplitAlike)
{
    for (const bfft_layout layout : {BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_FASTEST_C_ORDER})
        for (const int devices : {1, 3, 8}) {
            Problem problem = Problem(c2r64, {6, 12, 12, 12})
                                  .with_coupled(0)
                                  .convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached);
            problem.with_extents(BFFT_INPUT, {6, 7, 7, 4}).with_extents(BFFT_OUTPUT, {3, 7, 7, 4});
            const auto boxes = [&](bfft_side side) {
                Tiling tiling = laid_out(problem, layout, devices, side);
                for (Part &part : tiling) {
                    part.brick.upper[0] = 0;
                    std::fill_n(part.brick.stride, 4, 0);
                }
                return text_of(tiling, 4);
            };
            EXPECT_EQ(boxes(BFFT_INPUT), boxes(BFFT_OUTPUT));
        }
}
