// The planner alone, for all ranks of a job in one process.
#include "internal/planning.h"

namespace
{

Problem with_exchange_choices(int64_t seed, int ranks, Size size)
{
    return random_exchange_problem(seed, ranks, size)
        .with_option("exchange", seed % 3 == 0 ? "p2p" : "shared");
}

Problem solver_in_shared_memory(int64_t seed, int ranks, Size size)
{
    return random_solver_problem(seed, ranks, size)
        .with_option("exchange", seed % 7 < 3 ? "p2p" : "shared");
}

// Few random problems lead to a given choice, and planning is much quicker than checking.
void expect_jobs_with_choice_fit(const char *words, int64_t wanted)
{
    const ProblemMaker makers[] = {with_exchange_choices, solver_in_shared_memory,
                                   random_reversed_problem};
    int64_t found = 0;
    for (int64_t seed = settings().seed; found < wanted && seed < settings().seed + 400 * wanted;
         seed++) {
        const int ranks = 1 + static_cast<int>(seed % 7 % 4 / 3);
        const Problem problem = on_gpus(makers[seed % 3](seed, ranks, Size::small));
        Machine machine = smallest_machine();
        machine.passes = BFFT_PASSES_FEWEST;
        machine.gpu.limits.slab_bytes <<= seed % 5;
        for (const int64_t points : {128, 64, 32, 16}) {
            machine.gpu.limits.max_tile_points = points;
            if (!has_choice(Job(problem, ranks, machine), words))
                continue;
            found++;
            ASSERT_TRUE(plans_fit(problem, ranks, machine));
            break;
        }
    }
    EXPECT_EQ(found, wanted);
}

Problem between_grids(Transform transform, const Shape &from, const Shape &to)
{
    const int ranks = static_cast<int>(product(from));
    Problem problem(transform, {48, 48, 48});
    return problem.with_grid(BFFT_INPUT, from, ranks).with_grid(BFFT_OUTPUT, to, ranks);
}

Problem between(const Problem &problem, bfft_layout from, bfft_layout to)
{
    return Problem(problem).with_layouts(from, to);
}

// Of the larger side, on one rank.
int64_t share_bytes(const Problem &problem, int ranks)
{
    const bfft_side side = problem.is_real(BFFT_INPUT) ? BFFT_OUTPUT : BFFT_INPUT;
    return product(problem.extents(side)) * problem.element_bytes(side) / ranks;
}

} // namespace

TEST(Planner, RandomJobs)
{
    expect_random_jobs_fit(random_problem, Size::small, 2);
}

TEST(Planner, RandomJobsWithALongAxis)
{
    expect_random_jobs_fit(random_problem, Size::long_axis, 30);
}

TEST(Planner, RandomJobsInChunksAndSharedMemory)
{
    expect_random_jobs_fit(with_exchange_choices, Size::small, 2);
    expect_random_jobs_fit(with_exchange_choices, Size::long_axis, 50);
}

TEST(Planner, RandomSolvers)
{
    expect_random_jobs_fit(solver_in_shared_memory, Size::small, 2);
}

TEST(Planner, RandomSolversWithALongAxis)
{
    expect_random_jobs_fit(solver_in_shared_memory, Size::long_axis, 50);
}

TEST(Planner, EveryLengthSplitOverRanks)
{
    for (int64_t length = 1; length <= 300; length++)
        for (const Transform transform : {forward32, backward64, r2c64, c2r64})
            ASSERT_TRUE(plans_fit(Problem(transform, {length}), 2 + static_cast<int>(length % 3),
                                  cpu_machine()));
}

// Ranks share lines when there are too few to go round.
TEST(Planner, EveryRatioOfLinesToRanks)
{
    for (int64_t lines = 1; lines <= 9; lines++)
        for (int ranks = 2; ranks <= 9; ranks++)
            for (const Transform transform : {backward32, r2c64, c2r64})
                ASSERT_TRUE(
                    plans_fit(Problem(transform, {96 + ranks, lines}), ranks, cpu_machine()));
}

TEST(Planner, FactorsOfFactors)
{
    for (const int64_t length : {67, 129, 4096, 4097, 4099, 8198, 67 * 71, 15625, 2 * 9 * 521})
        for (const Transform transform : {backward64, r2c64, c2r64})
            for (const int ranks : {1, 7})
                EXPECT_TRUE(plans_fit(Problem(transform, {length}), ranks, smallest_machine()));
    // With this many ranks, the second factor is itself spread.
    for (const Transform transform : {backward64, r2c64, c2r64})
        for (const int64_t length : {2 * 67, 3 * 4 * 1021})
            EXPECT_TRUE(plans_fit(Problem(transform, {length}), 40, smallest_machine()));
}

// The DFTs are smooth and rough, of even and of odd length.
TEST(Planner, LongCosinesAndSines)
{
    for (int kind = BFFT_AXIS_DCT1; kind <= BFFT_AXIS_DST4; kind++)
        for (const int64_t length : {360, 361, 359, 375, 2 * 131})
            for (const Transform transform : {Transform{BFFT_R2R, BFFT_F64}, forward32})
                for (const int ranks : {1, 3}) {
                    Problem problem(transform, {length, 2});
                    problem.with_axes({static_cast<bfft_axis>(kind), BFFT_AXIS_BATCH});
                    EXPECT_TRUE(plans_fit(problem, ranks, smallest_machine()));
                }
}

// Type I has a DFT of twice the length. The lines are strided, and no CPU's kernels take them.
TEST(Planner, WorkMemoryOfLongCosinesAndSines)
{
    for (int kind = BFFT_AXIS_DCT1; kind <= BFFT_AXIS_DST4; kind++) {
        const int64_t length = (1 << 20) + (kind == BFFT_AXIS_DCT1) - (kind == BFFT_AXIS_DST1);
        Problem problem({BFFT_R2R, BFFT_F64}, {length, 64});
        problem.with_axes({static_cast<bfft_axis>(kind), BFFT_AXIS_BATCH});
        const int64_t field_bytes = length * 64 * 8, fields = kind == BFFT_AXIS_DST1 ? 4 : 2;
        EXPECT_LE(Job(problem, 1).library_bytes(), fields * field_bytes * 11 / 10)
            << problem.to_string();
    }
}

TEST(Planner, SlabsNeedOneExchangeToTransposeAndTwoToComeBack)
{
    for (const Transform transform : {forward64, r2c64, c2r64}) {
        const Problem cube(transform, {48, 48, 48});
        EXPECT_EQ(exchanges(between_grids(transform, {8, 1, 1}, {1, 8, 1}), 8), 1);
        EXPECT_EQ(exchanges(between(cube, BFFT_LAYOUT_SLABS, BFFT_LAYOUT_FASTEST), 8), 1);
        EXPECT_EQ(exchanges(between(cube, BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_SLABS), 8), 1);
        EXPECT_EQ(exchanges(between(cube, BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_FASTEST), 8), 1);
        EXPECT_EQ(exchanges(cube, 8), 2);
    }
}

// All of these have the same route, but a rank that planned one could not exchange with a rank that
// planned another.
TEST(Planner, TheHashOfDecisionsCoversMoreThanTheRoute)
{
    const Problem slabs =
        between_grids(forward32, {4, 1, 1}, {1, 4, 1}).with_option("exchange", "p2p");
    const auto hash = [](const Problem &problem) {
        return Job(problem, 4).graphs[0].decision_hash;
    };
    EXPECT_EQ(hash(slabs), hash(Problem(slabs)));
    EXPECT_NE(hash(slabs), hash(Problem(slabs).with_option("chunks", "3")));
    EXPECT_NE(hash(slabs), hash(Problem(slabs).with_option("exchange", "shared")));
}

TEST(Planner, PencilsNeedTwoExchangesToTranspose)
{
    for (const Transform transform : {forward64, r2c64})
        EXPECT_EQ(exchanges(between_grids(transform, {4, 3, 1}, {1, 4, 3}), 12), 2);
    EXPECT_EQ(exchanges(between_grids(c2r64, {1, 4, 3}, {4, 3, 1}), 12), 2);
    // There are more ranks than planes, so that slabs cannot serve in the middle.
    EXPECT_EQ(
        exchanges(between(Problem(r2c32, {16, 16, 16}), BFFT_LAYOUT_PENCILS, BFFT_LAYOUT_FASTEST),
                  64),
        2);
    EXPECT_EQ(
        exchanges(between(Problem(c2r32, {16, 16, 16}), BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_PENCILS),
                  64),
        2);
}

TEST(Planner, SplitBatchAxesNeedNoExchange)
{
    for (const Transform transform : {forward64, r2c64, c2r64}) {
        const Problem batch = Problem(transform, {24, 30, 20}).with_batch(0);
        EXPECT_EQ(exchanges(batch, 8), 0);
        EXPECT_EQ(exchanges(between(batch, BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_FASTEST), 8), 0);
        EXPECT_EQ(exchanges(Problem(batch).with_batch(2).with_grid(BFFT_INPUT, {2, 1, 3}, 6), 6),
                  0);
    }
}

TEST(Planner, MovingDataNeedsOneExchangeAndASplitLineThree)
{
    EXPECT_EQ(exchanges(between_grids({BFFT_R2R, BFFT_F32}, {2, 2, 2}, {1, 1, 8}), 8), 1);
    for (const Transform transform : {forward64, r2c64, c2r64})
        EXPECT_EQ(exchanges(Problem(transform, {1 << 24}), 8), 3);
}

// Anything gathered on one rank would not shrink as ranks are added.
TEST(Planner, NoRankHoldsAWholeField)
{
    for (const Shape &lengths :
         {Shape{1 << 26}, Shape{16777259}, Shape{2, 1 << 24}, Shape{1 << 24, 3}, Shape{4096, 4096},
          Shape{8, 512, 512}, Shape{100003L * 100019}, Shape{3, 2, 5000011}})
        for (const Transform transform : {forward64, r2c32, c2r32}) {
            const Problem problem =
                between(Problem(transform, lengths), BFFT_LAYOUT_BLOCKS, BFFT_LAYOUT_FASTEST);
            const Job job(problem, 32);
            EXPECT_NO_THROW(verify_structure(job)) << problem.to_string();
            EXPECT_LT(2 * job.library_bytes(), Job(problem, 8).library_bytes())
                << problem.to_string();
        }
}

TEST(Planner, LongLineStoresStraightIntoAnotherRank)
{
    for (const int64_t length : {2640, 4099}) {
        Problem problem = Problem(backward64, {4, length}).with_option("exchange", "shared");
        problem.with_grid(BFFT_INPUT, {2, 1}, 2).with_grid(BFFT_OUTPUT, {1, 2}, 2);
        EXPECT_TRUE(plans_fit(problem, 2, smallest_machine()));
    }
}

TEST(Planner, WorkMemoryOfACubeInChunksIsAtMostTwoPointTwoShares)
{
    for (const bfft_layout layout : {BFFT_LAYOUT_SLABS, BFFT_LAYOUT_PENCILS, BFFT_LAYOUT_BLOCKS})
        for (const Transform transform : {forward64, r2c32, c2r32}) {
            const Problem problem = between(Problem(transform, {512, 512, 512}), layout, layout)
                                        .with_option("chunks", "24");
            EXPECT_LE(Job(problem, 16).library_bytes(), share_bytes(problem, 16) * 11 / 5)
                << problem.to_string();
        }
}

// Fields, bricks and messages all pass 2^31 elements.
TEST(Planner, HugeSizes)
{
    for (const Transform transform : {forward32, r2c64, c2r64})
        for (const int ranks : {1, 2, 12})
            for (const Shape &lengths : {Shape{16384, 16384, 16384}, Shape{1L << 36},
                                         Shape{3, 4294967311}, Shape{(1L << 33) + 2, 5}}) {
                Problem problem(transform, lengths);
                problem.with_layouts(BFFT_LAYOUT_PENCILS, BFFT_LAYOUT_FASTEST);
                EXPECT_TRUE(plans_fit(problem, ranks, cpu_machine(), false));
                problem.in_place().with_callbacks(Callbacks::mirrored, Callbacks::mirrored);
                EXPECT_TRUE(plans_fit(problem, ranks, cpu_machine(), false));
            }
}

// There are too few planes for slabs, and the column of a rank has as many rows as ranks.
TEST(Planner, PencilsInTheMiddleKeepToRowsAndColumns)
{
    const int side = 8;
    Problem problem(forward64, {64, 48, 40});
    problem.with_grid(BFFT_INPUT, {side, side, 1}, side * side);
    problem.with_grid(BFFT_OUTPUT, {side, side, 1}, side * side);

    const Job job(problem, side * side, cpu_machine(), 1);
    for (int node = 0; node < job.graphs[0].node_count; node++)
        EXPECT_LE(job.graphs[0].nodes[node].transfer_count, 2 * side) << node;
}

TEST(Planner, OneOfSixteenThousandRanksTalksOnlyToItsRowAndColumn)
{
    const int side = 128;
    Problem problem(r2c64, {4096, 4096, 4096});
    problem.with_grid(BFFT_INPUT, {side, side, 1}, side * side);
    problem.with_grid(BFFT_OUTPUT, {1, side, side}, side * side);
    const Job job(problem, side * side, cpu_machine(), 1);
    EXPECT_EQ(job.exchange_count(), 2);
    int transfers = 0;
    for (int node = 0; node < job.graphs[0].node_count; node++)
        transfers += job.graphs[0].nodes[node].transfer_count;
    EXPECT_EQ(transfers, 2 * 2 * (side - 1));
}

TEST(Planner, RandomJobsThatShareAnAxis)
{
    expect_jobs_with_choice_fit("to share it between two passes", 1 + settings().random / 50);
}

TEST(Planner, RandomJobsInSlabs)
{
    expect_jobs_with_choice_fit("slabs that stay in the cache", 1 + settings().random / 10);
}

// The second factor is a round trip of its own, which is long again and cannot be factored.
TEST(Planner, ARoundTripWithinOneKeepsItsScaleInHalfPrecision)
{
    Problem problem = Problem(forward32, {4, 2 * 131}).with_batch(0).on_devices(1, 2);
    problem.convolving(BFFT_MULTIPLIER_COMPLEX).exchange_format = BFFT_FORMAT_F16;
    EXPECT_TRUE(plans_fit(problem, 2, smallest_machine()));
    EXPECT_TRUE(plans_fit(on_gpus(problem), 2, smallest_machine()));
}
