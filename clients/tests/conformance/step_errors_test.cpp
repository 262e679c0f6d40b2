// Lists, ghosts and round trips that have no plan. A fault of one rank is on the last, and every
// rank must hear the same words.
#include "harness/steps.h"
#include "harness/testing.h"

namespace
{

using Words = std::vector<std::string>;

int last()
{
    return ranks() - 1;
}

std::string last_rank()
{
    return "rank " + std::to_string(last());
}

void expect_refused(const Problem &problem, bfft_status status, const Words &words)
{
    EXPECT_TRUE(refused(try_planning(problem), status, words)) << problem.to_string();
}

const char *spectrum_of(const Problem &problem)
{
    return problem.is_backward() ? "input" : "output";
}

// The spectrum is 10 x 13, or 10 x 7. The first rank lists `first`, and the last one `second`.
Problem two_lists(Transform transform, const Shape &first, const Shape &second)
{
    Problem problem(transform, {10, 13});
    const bfft_side side = problem.is_backward() ? BFFT_INPUT : BFFT_OUTPUT;
    return problem.with_list(side, 0, first).with_list(side, last(), second);
}

Problem valid_lists(Transform transform)
{
    return two_lists(transform, {0, 0}, {1, 2, -1, 3});
}

Problem round_trip(Transform transform)
{
    return Problem(transform, {4, 6, 8}).convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached);
}

// The last rank changes its description with a call that the others do not make.
Outcome try_changing(const Problem &problem, const std::function<bfft_status(bfft_desc *)> &change)
{
    const Desc desc = make_desc(problem);
    if (world().rank() == last())
        require(change(desc.get()), "the change");
    bfft_plan *plan = nullptr;
    const Outcome outcome = outcome_of(bfft_plan_create(&plan, desc.get()));
    bfft_plan_destroy(plan);
    return outcome;
}

} // namespace

TEST(StepErrors, AModeIsListedTwice)
{
    for (const Transform transform : {forward64, backward32, r2c32, c2r64}) {
        const std::string side = spectrum_of(Problem(transform, {1}));
        const Words words = {"twice", "3", "5", side, last_rank()};
        expect_refused(two_lists(transform, {0, 0}, {3, 5, 1, 1, 3, 5}), BFFT_ERR_LAYOUT, words);
        expect_refused(two_lists(transform, {}, {3, 4, 3, 5, 3, 5, 3, 6}), BFFT_ERR_LAYOUT, words);
        expect_refused(two_lists(transform, {3, 4, 3, 5, 3, 6}, {1, 1, 3, 5}), BFFT_ERR_LAYOUT,
                       {"twice", "3", "5", "rank 0", last_rank()});
        expect_refused(two_lists(transform, {0, 0}, {8, 5, -2, 5}), BFFT_ERR_LAYOUT,
                       {"twice", last_rank()});
        expect_refused(two_lists(transform, {5, 0}, {-5, 0}), BFFT_ERR_LAYOUT,
                       {"twice", "rank 0", last_rank()});
    }
}

TEST(StepErrors, AModeIsOutsideTheField)
{
    for (const Transform transform : {forward64, backward32, r2c32, c2r64})
        for (const int64_t index : {int64_t{10}, int64_t{-6}, INT64_MAX, INT64_MIN})
            expect_refused(two_lists(transform, {0, 0}, {1, 1, index, 2}), BFFT_ERR_LAYOUT,
                           {"mode 1", last_rank(), "axis 0", std::to_string(index), "-5", "9"});
    expect_refused(two_lists(backward64, {}, {0, -7}), BFFT_ERR_LAYOUT,
                   {"axis 1", "-7", "-6", "12"});
    for (const int64_t index : {-1, 7})
        expect_refused(two_lists(c2r64, {}, {0, index}), BFFT_ERR_LAYOUT,
                       {last_rank(), "halved", "axis 1", std::to_string(index), "6"});
    expect_refused(two_lists(backward64, {}, {-1, 0}).with_axes({BFFT_AXIS_DCT2, BFFT_AXIS_DFT}),
                   BFFT_ERR_LAYOUT, {last_rank(), "axis 0", "-1"});
    EXPECT_TRUE(solves(two_lists(backward64, {-5, -6, 9, 12}, {0, 0})));
}

TEST(StepErrors, NoModeIsListed)
{
    expect_refused(two_lists(c2r64, {}, {}), BFFT_ERR_LAYOUT, {"input", "empty"});
}

TEST(StepErrors, ListsOnASideThatIsNoComplexSpectrum)
{
    const auto expect_no_lists = [](Problem problem, bfft_side side) {
        problem.with_list(side, last(), Shape(problem.ndim(), 0));
        expect_refused(problem, BFFT_ERR_ARGUMENT,
                       {side == BFFT_INPUT ? "input" : "output", "spectrum"});
    };
    expect_no_lists(Problem(r2c64, {8}), BFFT_INPUT);
    expect_no_lists(Problem(c2r64, {8}), BFFT_OUTPUT);
    expect_no_lists(Problem(forward64, {8}), BFFT_INPUT);
    expect_no_lists(Problem(backward64, {8}), BFFT_OUTPUT);
    expect_no_lists(Problem({BFFT_R2R, BFFT_F32}, {8}).with_axes({BFFT_AXIS_DCT2}), BFFT_OUTPUT);
    expect_no_lists(round_trip(forward64), BFFT_OUTPUT);

    const int64_t index = 0;
    const bfft_list list = {1, 1, &index, {}, {}};
    const auto add = [&](bfft_desc *desc) { return bfft_desc_add_list(desc, BFFT_OUTPUT, &list); };
    EXPECT_TRUE(refused(try_changing(Problem(forward64, {8}).with_batch(0), add), BFFT_ERR_ARGUMENT,
                        {"output", "spectrum"}));
}

TEST(StepErrors, ListsWithWhatTheyExclude)
{
    const Problem valid = valid_lists(backward64);
    expect_refused(Problem(valid).with_ghosts(BFFT_INPUT, 0, {1, 0, true}), BFFT_ERR_ARGUMENT,
                   {"input", "lists", "ghosts"});
    expect_refused(Problem(valid).with_extents(BFFT_INPUT, {10, 9}), BFFT_ERR_ARGUMENT,
                   {"input", "lists", "extent", "axis 1"});
    expect_refused(Problem(valid).with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_SLABS),
                   BFFT_ERR_ARGUMENT, {"input", "layout"});
    const bfft_brick brick = box({}, {10, 13});
    EXPECT_TRUE(refused(
        try_changing(
            valid, [&](bfft_desc *desc) { return bfft_desc_add_brick(desc, BFFT_INPUT, &brick); }),
        BFFT_ERR_ARGUMENT, {"input", "bricks", "lists"}));

    // The output takes the same lists.
    const Problem trip = Problem(valid).convolving(BFFT_MULTIPLIER_REAL);
    expect_refused(Problem(trip).with_ghosts(BFFT_OUTPUT, 0, {1, 0, true}), BFFT_ERR_ARGUMENT,
                   {"output", "lists", "ghosts"});
    expect_refused(Problem(trip).with_extents(BFFT_OUTPUT, {10, 9}), BFFT_ERR_ARGUMENT,
                   {"output", "lists", "axis 1"});
}

TEST(StepErrors, AListHasTheWrongWidthOrStrides)
{
    const int64_t indices[] = {0, 1, 2};
    const bfft_list wide = {1, 3, indices, {}, {}};
    Problem batch = Problem(backward64, {4, 10, 13}).with_batch(0).with_list(BFFT_INPUT, 0, {0, 0});
    EXPECT_TRUE(refused(
        try_changing(batch,
                     [&](bfft_desc *desc) { return bfft_desc_add_list(desc, BFFT_INPUT, &wide); }),
        BFFT_ERR_ARGUMENT, {"width", "3", "2"}));

    batch = Problem(forward64, {4, 10, 13})
                .with_batch(0)
                .with_list(BFFT_OUTPUT, last(), {0, 0, 1, 1, 2, 2});
    int64_t *strides = batch.sides[BFFT_OUTPUT].added[0].brick.stride;
    strides[0] = 2;
    expect_refused(batch, BFFT_ERR_LAYOUT, {"list 0", last_rank(), "stride 0", "axis 2"});
    strides[2] = 1;
    expect_refused(batch, BFFT_ERR_LAYOUT, {"list 0", last_rank(), "overlap"});
}

TEST(StepErrors, GhostsAreTooWide)
{
    for (const bool wraps : {true, false}) {
        Problem problem(r2c64, {8, 12});
        for (const int64_t width : {int64_t{9}, INT64_MAX})
            for (const Ghosts ghosts : {Ghosts{width, 1, wraps}, Ghosts{1, width, wraps}})
                expect_refused(Problem(problem).with_ghosts(BFFT_INPUT, 0, ghosts),
                               BFFT_ERR_ARGUMENT,
                               {"input", "ghosts", "axis 0", std::to_string(width), "8"});
        expect_refused(Problem(problem).with_ghosts(BFFT_OUTPUT, 1, {8, 0, wraps}),
                       BFFT_ERR_ARGUMENT, {"output", "axis 1", "8", "7"});
        expect_refused(
            problem.with_extents(BFFT_INPUT, {3, 12}).with_ghosts(BFFT_INPUT, 0, {0, 4, wraps}),
            BFFT_ERR_ARGUMENT, {"input", "axis 0", "4", "3"});
    }
}

TEST(StepErrors, GhostsAreNegative)
{
    for (const Ghosts ghosts : {Ghosts{-2, 1, true}, Ghosts{1, -2, false}})
        expect_refused(Problem(forward64, {8, 8}).with_ghosts(BFFT_OUTPUT, 1, ghosts),
                       BFFT_ERR_ARGUMENT, {"output", "axis 1", "-2"});
}

TEST(StepErrors, StridesLeaveNoRoomForGhosts)
{
    Problem problem(forward64, {8, 8});
    problem.sides[BFFT_OUTPUT].added = {{last(), box({}, {8, 8})}};
    problem.with_stated_strides().with_ghosts(BFFT_OUTPUT, 1, {1, 1, true});
    expect_refused(problem, BFFT_ERR_LAYOUT, {"output brick 0", last_rank(), "ghosts"});
    std::swap(problem.sides[BFFT_INPUT].added, problem.sides[BFFT_OUTPUT].added);
    expect_refused(problem.in_place(), BFFT_ERR_LAYOUT, {"output", "ghosts"});
}

TEST(StepErrors, CoupledAndSharedAxes)
{
    expect_refused(round_trip(forward64).with_coupled(0).with_coupled(2), BFFT_ERR_ARGUMENT,
                   {"coupled", "0", "2"});
    expect_refused(Problem(forward64, {4, 6}).with_coupled(1), BFFT_ERR_ARGUMENT,
                   {"axis 1", "coupled", "bfft_desc_set_convolution"});
    expect_refused(round_trip(r2c64).with_coupled(0).with_extents(BFFT_OUTPUT, {5, 6, 8}),
                   BFFT_ERR_ARGUMENT, {"axis 0", "5", "4"});
    expect_refused(Problem(c2r64, {3}).with_coupled(0).convolving(BFFT_MULTIPLIER_REAL),
                   BFFT_ERR_ARGUMENT, {"DFT"});
    Problem halved = round_trip(r2c64).with_coupled(1);
    halved.named_halved_axis = 1;
    expect_refused(halved, BFFT_ERR_ARGUMENT, {"axis 1", "DFT"});
    expect_refused(round_trip(backward64).with_shared(1), BFFT_ERR_ARGUMENT, {"axis 1", "batch"});
    expect_refused(Problem(backward64, {4, 6}).with_batch(0).with_shared(0), BFFT_ERR_ARGUMENT,
                   {"axis 0", "bfft_desc_set_convolution"});
}

TEST(StepErrors, RanksDisagree)
{
    if (ranks() == 1)
        GTEST_SKIP() << "needs 2 ranks";
    Problem problem =
        round_trip(backward64).with_batch(0).with_ghosts(BFFT_OUTPUT, 2, {1, 1, true});
    const auto expect_refusal = [&](const Problem &changed, Words words) {
        words.push_back(last_rank());
        EXPECT_TRUE(refused(try_planning(world().rank() == last() ? changed : problem),
                            BFFT_ERR_ARGUMENT, words));
    };
    expect_refusal(Problem(problem).with_coupled(0), {"axis 0"});
    expect_refusal(Problem(problem).with_shared(0), {"shar", "axis 0"});
    expect_refusal(Problem(problem).with_whole_axis(BFFT_OUTPUT, 1), {"whole", "output", "axis 1"});
    expect_refusal(Problem(problem).with_ghosts(BFFT_INPUT, 1, {3, 0, false}),
                   {"ghosts", "input", "axis 1", "3"});
    expect_refusal(Problem(problem).with_ghosts(BFFT_OUTPUT, 2, {1, 5, true}),
                   {"ghosts", "output", "axis 2", "5"});
    expect_refusal(Problem(problem).with_ghosts(BFFT_OUTPUT, 2, {1, 1, false}),
                   {"wrap", "output", "axis 2"});
    expect_refusal(Problem(problem).with_ghosts(BFFT_OUTPUT, 2, {1, 99, true}), {"ghosts", "99"});
    EXPECT_TRUE(solves(problem));

    Problem listed(backward64, {10, 13});
    listed.with_list(BFFT_INPUT, 0, {0, 0});
    const bfft_brick brick = box({}, {10, 13});
    EXPECT_TRUE(refused(
        try_changing(
            listed, [&](bfft_desc *desc) { return bfft_desc_add_brick(desc, BFFT_INPUT, &brick); }),
        BFFT_ERR_ARGUMENT, {"lists", "rank 0", "bricks", last_rank()}));
}
