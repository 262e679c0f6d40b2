// The planner on round trips, coupled axes, ghosts, lists and large batches.
#include "harness/steps.h"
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

Problem sending(Problem problem)
{
    return problem.with_option("exchange", "p2p").with_option("chunks", "1");
}

// A sphere's lists are replaced by slabs of the whole spectrum.
Problem without_lists(Problem problem)
{
    problem.sides = {};
    return problem.with_whole_axis(BFFT_INPUT, 0)
        .with_whole_axis(BFFT_OUTPUT, 0)
        .with_layouts(BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_FASTEST);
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

TEST(PlannedSteps, WholeLinesCostNoMoreExchangesThanAConvolution)
{
    for (const Shape &parts : {Shape{4, 1, 1}, Shape{1, 4, 1}, Shape{1, 1, 4}, Shape{3, 2, 1},
                               Shape{1, 2, 3}, Shape{2, 2, 2}})
        for (const int axis : {0, 1, 2}) {
            const int ranks = static_cast<int>(product(parts));
            Problem problem =
                sending(Problem(r2c64, {48, 48, 48})).with_grid(BFFT_INPUT, parts, ranks);
            problem.convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached);
            problem.named_halved_axis = axis == 2 ? 1 : 2;
            const int plain = exchanges(problem, ranks);
            EXPECT_LE(exchanges(problem.with_coupled(axis), ranks), plain) << problem.to_string();
        }
}

// In each case, the bricks of that side are not those on which the plan's first or last stage
// works.
TEST(PlannedSteps, GhostsTravelInTheExchangesThatThereAre)
{
    for (const Transform transform : {forward64, r2c64, c2r64})
        for (const bool is_round_trip : {false, true})
            for (const bfft_side side : both_sides) {
                Problem problem = sending(Problem(transform, {48, 48, 48}));
                if (is_round_trip)
                    problem.convolving(BFFT_MULTIPLIER_REAL);
                problem.with_layouts(BFFT_LAYOUT_BLOCKS, BFFT_LAYOUT_BLOCKS);
                const int plain = exchanges(problem, 8);
                for (const int axis : {0, 1, 2})
                    problem.with_ghosts(side, axis, {2, 3, true});
                EXPECT_EQ(exchanges(problem, 8), plain) << problem.to_string();
            }
}

TEST(PlannedSteps, GhostsOfSlabsTravelWithTheTransposes)
{
    Problem problem =
        sending(fields_from_a_charge(48)).with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_SLABS);
    EXPECT_EQ(exchanges(problem, 4), 2);
}

// The sticks of the sphere are pi / 16 of all lines, and those of a cube round it would be 1 / 4.
TEST(PlannedSteps, LinesWithNoListedModeAreNotSent)
{
    for (const Transform transform : {backward64, c2r64}) {
        const Problem problem = sending(bands_on_a_sphere(transform, 1, 64, 4, 4));
        const Job job(problem, 4);
        EXPECT_EQ(job.exchange_count(), 2);
        EXPECT_LE(job.bytes_sent(), Job(without_lists(problem), 4).bytes_sent() * 21 / 100)
            << problem.to_string();
    }
}

// There are at most 256 groups, so past that the groups themselves grow.
TEST(PlannedSteps, WorkMemoryStopsGrowingWithTheBatch)
{
    const auto bands = [](int64_t count, int ranks) {
        return bands_on_a_sphere(backward64, count, 32, ranks, ranks);
    };
    const auto fields = [](int64_t count, int ranks) {
        return Problem(r2c64, {count, 32, 32, 32})
            .with_batch(0)
            .with_grid(BFFT_INPUT, {1, ranks, 1, 1}, ranks)
            .with_grid(BFFT_OUTPUT, {1, 1, ranks, 1}, ranks);
    };
    Machine machine = cpu_machine();
    machine.cpu.limits.group_bytes = 4 << 20;
    for (const int ranks : {1, 2, 6})
        for (const std::function<Problem(int64_t, int)> &make :
             {std::function(+bands), std::function(+fields)}) {
            const auto bytes = [&](int64_t count) {
                const Job job(make(count * ranks, ranks), ranks, machine);
                verify_structure(job);
                return job.library_bytes();
            };
            const std::string name = make(1, ranks).to_string();
            EXPECT_LE(bytes(1024), bytes(128) * 11 / 10) << name;
            EXPECT_LE(bytes(16384), 16384L * 32 * 32 * 32 * 16 / 100) << name;
        }
}

TEST(PlannedSteps, GroupsThatDoNotDivideTheBatch)
{
    Machine machine = cpu_machine();
    for (const int64_t bytes : {1, 1500, 4000})
        for (const Transform transform : {backward64, c2r32}) {
            machine.cpu.limits.group_bytes = bytes;
            Problem problem = bands_on_a_sphere(transform, 23, 8, 3, 3);
            EXPECT_TRUE(has_choice(Job(problem, 3, machine), "groups")) << bytes;
            EXPECT_TRUE(plans_fit(problem, 3, machine));
            EXPECT_TRUE(plans_fit(problem.in_place(), 3, machine));
        }
}

// Past the number of exchanges that a node looks back over.
TEST(PlannedSteps, AHundredGroups)
{
    Machine machine = cpu_machine();
    machine.cpu.limits.group_bytes = machine.gpu.limits.group_bytes = 1;
    for (const char *exchange : {"p2p", "shared"}) {
        Problem problem = bands_on_a_sphere(c2r64, 100, 8, 4, 2).with_option("exchange", exchange);
        EXPECT_GT(Job(problem, 2, machine).exchange_count(), 2 * exchanges_until_done);
        EXPECT_TRUE(plans_fit(problem, 2, machine));
        EXPECT_TRUE(plans_fit(on_gpus(problem), 2, machine));
    }
}

TEST(PlannedSteps, GroupsAddNoExchange)
{
    Machine machine = cpu_machine();
    const Problem problem =
        sending(Problem(forward64, {64, 32, 32})).with_batch(0).with_grid(BFFT_INPUT, {1, 2, 2}, 4);
    machine.cpu.limits.group_bytes = 0;
    const int at_once = Job(problem, 4, machine).graphs[0].phase_count;
    machine.cpu.limits.group_bytes = 1 << 14;
    EXPECT_EQ(Job(problem, 4, machine).graphs[0].phase_count, at_once);
}

TEST(PlannedSteps, ManyBricksTakeFewerGroups)
{
    const auto groups = [](int64_t bricks) {
        const Problem problem = Problem(c2r64, {256, 512, 512})
                                    .with_batch(0)
                                    .with_grid(BFFT_INPUT, {1, 1, bricks}, 1)
                                    .with_grid(BFFT_OUTPUT, {1, bricks, 1}, 1);
        Machine machine = cpu_machine();
        machine.cpu.limits.group_bytes = 1 << 22;
        const int grouped = Job(problem, 1, machine).graphs[0].node_count;
        machine.cpu.limits.group_bytes = 0;
        return grouped / Job(problem, 1, machine).graphs[0].node_count;
    };
    EXPECT_GE(groups(2), 64);
    EXPECT_LE(groups(64), 32);
}
