// The calls that describe lists, ghosts, and shared and whole axes, one at a time.
#include "harness/testing.h"

namespace
{

constexpr bfft_status bad = BFFT_ERR_ARGUMENT;

} // namespace

TEST(StepCalls, BadArgumentsLeaveTheDescriptionAlone)
{
    const Problem problem(backward64, {6, 8});
    const Desc owner = make_desc(problem);
    bfft_desc *desc = owner.get();
    for (const int axis : {-1, 2}) {
        const std::vector<std::string> words = {"axis", std::to_string(axis)};
        EXPECT_TRUE(refused(bfft_desc_set_shared_axis(desc, axis, 1), bad, words));
        EXPECT_TRUE(refused(bfft_desc_set_whole_axis(desc, BFFT_INPUT, axis, 1), bad, words));
        EXPECT_TRUE(refused(bfft_desc_set_ghosts(desc, BFFT_INPUT, axis, 1, 1, 1), bad, words));
    }
    EXPECT_TRUE(refused(bfft_desc_set_whole_axis(desc, BFFT_MULTIPLIER, 0, 1), bad));
    EXPECT_TRUE(refused(bfft_desc_set_ghosts(desc, BFFT_MULTIPLIER, 0, 1, 1, 1), bad));
    EXPECT_TRUE(refused(bfft_desc_set_ghosts(desc, BFFT_INPUT, 0, 1, 1, 3), bad, {"wraps", "3"}));

    const int64_t indices[] = {0, 0};
    const auto add = [&](bfft_list list, bfft_side side = BFFT_INPUT) {
        return bfft_desc_add_list(desc, side, &list);
    };
    EXPECT_TRUE(refused(add({1, 2, indices, {}, {}}, BFFT_MULTIPLIER), bad));
    EXPECT_TRUE(refused(add({-4, 2, indices, {}, {}}), bad, {"count", "-4"}));
    EXPECT_TRUE(refused(add({INT64_MAX, 2, indices, {}, {}}), BFFT_ERR_UNSUPPORTED, {"count"}));
    EXPECT_TRUE(refused(add({1, 0, indices, {}, {}}), bad, {"width", "0"}));
    EXPECT_TRUE(refused(add({1, 3, indices, {}, {}}), bad, {"width", "3"}));
    EXPECT_TRUE(refused(add({1, 2, nullptr, {}, {}}), bad, {"indices", "NULL"}));
    EXPECT_TRUE(refused(add({1, 2, indices, {}, {BFFT_CPU, 3}}), bad, {"3"}));
    EXPECT_TRUE(refused(bfft_desc_add_list(desc, BFFT_INPUT, nullptr), bad, {"list"}));
    EXPECT_TRUE(solves(problem, make_plan(owner)));
}

TEST(StepCalls, NoDescription)
{
    const bfft_list list = {0, 1, nullptr, {}, {}};
    EXPECT_TRUE(refused(bfft_desc_set_shared_axis(nullptr, 0, 1), bad, {"desc"}));
    EXPECT_TRUE(refused(bfft_desc_set_whole_axis(nullptr, BFFT_INPUT, 0, 1), bad, {"desc"}));
    EXPECT_TRUE(refused(bfft_desc_set_ghosts(nullptr, BFFT_INPUT, 0, 1, 1, 1), bad, {"desc"}));
    EXPECT_TRUE(refused(bfft_desc_add_list(nullptr, BFFT_INPUT, &list), bad, {"desc"}));
}

TEST(StepCalls, SettingsCanBeTakenBack)
{
    const Problem plain = Problem(backward64, {6, 8}).with_batch(0).on_devices(2, 1);
    Problem problem = Problem(plain).with_shared(0).with_whole_axis(BFFT_OUTPUT, 0);
    problem.with_ghosts(BFFT_OUTPUT, 1, {2, 2, true}).with_list(BFFT_INPUT, 0, {1, -1});
    const Desc desc = make_desc(problem);
    ASSERT_EQ(bfft_desc_set_shared_axis(desc.get(), 0, 0), BFFT_OK);
    ASSERT_EQ(bfft_desc_set_whole_axis(desc.get(), BFFT_OUTPUT, 0, 0), BFFT_OK);
    ASSERT_EQ(bfft_desc_set_ghosts(desc.get(), BFFT_OUTPUT, 1, 0, 0, 1), BFFT_OK);
    ASSERT_EQ(bfft_desc_clear_bricks(desc.get(), BFFT_INPUT), BFFT_OK);
    const Plan plan = make_plan(desc);
    EXPECT_EQ(local_bricks(plan, BFFT_OUTPUT).at(0).upper[0], 3);
    EXPECT_TRUE(solves(plain, plan));
}

TEST(StepCalls, IndicesAreCopied)
{
    Problem problem = Problem(c2r64, {6, 8}).with_list(BFFT_INPUT, 0, {1, 0, -2, 4, 3, 3});
    problem.also_inverse = true;
    Problem stated = problem;
    Desc desc = make_desc(stated);
    Shape &indices = stated.sides[BFFT_INPUT].lists[0];
    std::fill(indices.begin(), indices.end(), 99);
    const Plan plan = make_plan(desc);
    desc.reset();
    EXPECT_TRUE(solves(problem, plan));
}

TEST(StepCalls, ACoupledAxisNeedsACallback)
{
    const Problem problem = Problem(backward64, {3, 8})
                                .with_coupled(0)
                                .convolving(BFFT_MULTIPLIER_REAL, Callbacks::stored);
    const Plan plan = make_plan(problem);
    const std::vector<double> data(48, 1);
    std::vector<double> result(48, 7);
    const std::vector<std::string> words = {"coupled", "callback", "multiplier brick 0"};
    EXPECT_TRUE(refused(bfft_execute(plan.get(), data.data(), result.data(), nullptr), bad, words));
    const Exec exec = make_exec(plan);
    ASSERT_EQ(bfft_exec_set_multiplier(exec.get(), 0, data.data()), BFFT_OK);
    EXPECT_TRUE(
        refused(bfft_execute(plan.get(), data.data(), result.data(), exec.get()), bad, words));
    EXPECT_EQ(result, std::vector<double>(48, 7));
    EXPECT_TRUE(solves(problem, plan));

    bfft_desc *inverse = nullptr;
    EXPECT_TRUE(refused(bfft_desc_create_inverse(&inverse, plan.get()), bad, {"round trip"}));
}

// The boxes alone would lie apart.
TEST(StepCalls, GhostsMustNotOverlapTheOtherSide)
{
    for (const bfft_side side : both_sides) {
        const Plan plan = make_plan(Problem(forward64, {8}).with_ghosts(side, 0, {1, 2, true}));
        std::vector<double> memory(2 * (11 + 8));
        const auto execute = [&](int64_t gap) {
            double *const buffers[] = {memory.data(), memory.data() + 2 * gap};
            return bfft_execute(plan.get(), buffers[side], buffers[1 - side], nullptr);
        };
        EXPECT_TRUE(refused(execute(10), bad, {"overlap"}));
        EXPECT_EQ(execute(11), BFFT_OK);
    }
}
