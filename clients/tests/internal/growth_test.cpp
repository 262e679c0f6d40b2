// How much a plan holds, and how that grows with the job.
#include "harness/steps.h"
#include "harness/testing.h"
#include "internal/job.h"
#include "internal/ledger.h"

extern "C" {
#include "kernels/cpu/tables.h"
}

#include <cmath>
#include <random>

namespace
{

constexpr Transform r2r64 = {BFFT_R2R, BFFT_F64};

// Work memory and tables, as a multiple of a rank's even share of the input.
double shares_held(const Problem &problem, int ranks)
{
    const Job job(problem, ranks);
    verify_structure(job);
    return static_cast<double>(job.held_bytes() * ranks) /
           static_cast<double>(product(problem.extents(BFFT_INPUT)) *
                               problem.element_bytes(BFFT_INPUT));
}

Problem with_low_memory(Problem problem)
{
    return problem.with_option("chunks", "24").with_option("memory", "low");
}

// It has about 2^22 points, in any shape, so that the bound's fixed part counts for nothing.
Problem huge_problem(int64_t seed)
{
    std::mt19937_64 random(seed);
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    const Transform transform = below(5) == 0 ? r2r64 : all_transforms[below(8)];
    const int ndim = 1 + below(3);
    Shape lengths;
    std::vector<bfft_axis> axes;
    for (int axis = 0, bits_left = 220; axis < ndim; axis++) {
        const int bits = axis == ndim - 1 ? bits_left : below(bits_left + 1);
        bits_left -= bits;
        const int64_t length = 2 + static_cast<int64_t>(std::exp2(bits / 10.0));
        lengths.push_back(below(3) == 0 ? length : bfft_next_fast_length(length));
        const bool is_trig = transform.kind == BFFT_R2R || (axis < ndim - 1 && below(4) == 0);
        axes.push_back(is_trig ? static_cast<bfft_axis>(BFFT_AXIS_DCT1 + below(8)) : BFFT_AXIS_DFT);
    }
    Problem problem(transform, lengths);
    problem.with_axes(axes).with_layouts(BFFT_LAYOUT_BLOCKS,
                                         below(2) == 0 ? BFFT_LAYOUT_BLOCKS : BFFT_LAYOUT_FASTEST);
    if (below(3) == 0 && transform.kind != BFFT_C2R && transform.kind != BFFT_C2C_BACKWARD)
        problem.convolving(BFFT_MULTIPLIER_REAL);
    if (below(4) == 0)
        problem.with_callbacks(Callbacks::mirrored, Callbacks::mirrored);
    if (below(3) == 0)
        problem.in_place();
    return problem.with_option("chunks", below(2) == 0 ? "1" : "4");
}

// The same as a round trip, with ghosts, and with components or whole lines.
Problem huge_step(int64_t seed)
{
    Problem problem = huge_problem(seed);
    problem.convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached);
    for (const bfft_side side : both_sides)
        for (int axis = 0; axis < problem.ndim() && (seed >> side) % 2 == 0; axis++)
            problem.with_ghosts(side, axis, {2, 1, seed % 5 != 0});
    if (seed % 3 == 0) {
        problem.lengths.push_back(2 + seed % 11 * (seed % 13));
        problem.axes.push_back(BFFT_AXIS_COUPLED);
        Shape kept = problem.extents(BFFT_INPUT);
        kept.back() /= 2;
        problem.with_extents(both_sides[seed / 3 % 2], kept);
    }
    return problem;
}

Problem rows_to_columns(Transform transform, int64_t bricks, int ranks)
{
    Problem problem(transform, {2 * bricks, 2 * bricks});
    problem.with_grid(BFFT_INPUT, {bricks, 1}, 1).with_grid(BFFT_OUTPUT, {1, bricks}, 1);
    for (Side &side : problem.sides)
        for (int64_t i = 0; i < bricks; i++)
            side.added[i].rank = static_cast<int>(i * ranks / bricks);
    return problem;
}

int64_t total_bytes(const Plan &plan)
{
    int64_t bytes = 0;
    require(bfft_plan_get_total_bytes(plan.get(), {}, &bytes), "get_total_bytes");
    return bytes;
}

// All that planning asks of the heap, even for a moment, apart from work memory.
int64_t bytes_asked_for(const Problem &problem)
{
    const Desc desc = make_desc(Problem(problem).with_flags(BFFT_USER_WORK));
    ledger = {true};
    const Plan plan = make_plan(desc);
    ledger.open = false;
    return static_cast<int64_t>(ledger.total);
}

} // namespace

TEST(Growth, HugeProblemsKeepToTheBound)
{
    for (int64_t i = 0; i <= settings().random / 5; i++) {
        const int64_t seed = settings().seed + i;
        const Job job(huge_problem(seed), 1 + static_cast<int>(seed % 7));
        EXPECT_LE(job.held_bytes(), job.memory_bound())
            << job.graphs.size() << " ranks: " << job.problem.to_string();
    }
}

TEST(Growth, HugeStepsKeepToTheBound)
{
    const auto expect_within_bound = [](const Problem &problem, int ranks) {
        const Job job(problem, ranks);
        EXPECT_LE(job.held_bytes(), job.memory_bound())
            << ranks << " ranks: " << problem.to_string();
    };
    for (int64_t seed = settings().seed; seed <= settings().seed + settings().random / 10; seed++)
        expect_within_bound(huge_step(seed), 1 + static_cast<int>(seed % 7));
    for (const Transform transform : {backward32, c2r64})
        for (const int ranks : {1, 5, 24})
            expect_within_bound(bands_on_a_sphere(transform, 2, 96, ranks, ranks), ranks);
}

TEST(Growth, TheTotalIsWhatThePlanHoldsAndKeepsToTheBound)
{
    for (int64_t i = 0; i <= settings().random / 10; i++) {
        const int64_t seed = settings().seed + i;
        Problem problem = i % 8 == 7 ? huge_problem(seed)
                                     : (i % 2 == 0 ? random_problem : random_solver_problem)(
                                           seed, 1, static_cast<Size>(i % 3));
        if (i % 5 == 3)
            problem = random_steps(Steps::everything)(seed, 1, static_cast<Size>(i % 2));
        const Desc desc = make_desc(problem.with_option("threads", "2"));
        bfft_cpu_tables_free_idle();
        ledger = {true};
        const Plan plan = make_plan(desc);
        bfft_cpu_tables_free_idle();
        ledger.open = false;
        // Large allocations are rounded up to whole huge pages.
        const int64_t total = total_bytes(plan),
                      slack = total < 2 << 20 ? 4096 + total / 8 : 6 << 20;
        EXPECT_LE(total, ledger.live_bytes) << problem.to_string();
        EXPECT_GE(total, ledger.live_bytes - slack) << problem.to_string();
        const auto nodes = static_cast<int64_t>(node_lines(plan).size());
        EXPECT_LE(total, Job(problem, 1).memory_bound() + (1 + 2) * (int64_t{16} << 20) +
                             nodes * (32 << 10))
            << problem.to_string();
    }
}

TEST(Growth, ATinyPlanHoldsUnderEightKibibytes)
{
    if (bfft_cpu_best_isa() == BFFT_ISA_BASELINE)
        GTEST_SKIP() << "needs the direct engine, and so AVX2";
    for (const Transform transform : all_transforms)
        for (const int64_t length : {2, 8, 16})
            EXPECT_LT(total_bytes(make_plan(Problem(transform, {length}))), 8 << 10) << length;
}

TEST(Growth, ChunksShareBluesteinsTables)
{
    const Problem problem(forward64, {100003, 64});
    const double usual = shares_held(Problem(problem).with_option("chunks", "16"), 2);
    EXPECT_LE(usual, 2.2);
    EXPECT_LT(shares_held(with_low_memory(problem), 2), usual);
}

TEST(Growth, ALongCosineHasNoLongTable)
{
    for (const bfft_axis kind : {BFFT_AXIS_DCT2, BFFT_AXIS_DCT3, BFFT_AXIS_DCT4, BFFT_AXIS_DST2,
                                 BFFT_AXIS_DST3, BFFT_AXIS_DST4})
        EXPECT_LE(shares_held(Problem(r2r64, {1 << 20}).with_axes({kind}), 1), 2.2) << kind;
}

// The convolution and the kernel's spectrum are twice as long as the line, and there is one chirp.
TEST(Growth, ALongPrimeTakesFiveTimesItsLine)
{
    EXPECT_LE(shares_held(Problem(forward64, {1000003}), 1), 5.2);
}

TEST(Growth, LongLinesThatDoNotGoRoundAreSpread)
{
    for (const int64_t lines : {3, 4, 7})
        EXPECT_LE(shares_held(Problem(forward64, {1000000, lines}).with_option("chunks", "24"), 6),
                  2.2)
            << lines;
    EXPECT_NO_THROW(verify_values(Job(Problem(r2c64, {65536, 6}).with_option("chunks", "2"), 3)));
}

TEST(Growth, AConvolutionInPlaceWithLowMemory)
{
    for (const Transform transform : {forward64, r2c32, r2r64})
        for (const int ndim : {2, 3}) {
            Problem problem =
                with_low_memory(Problem(transform, Shape(ndim, ndim == 2 ? 4096 : 256)));
            problem.with_axes(std::vector<bfft_axis>(
                ndim, transform.kind == BFFT_R2R ? BFFT_AXIS_DCT2 : BFFT_AXIS_DFT));
            EXPECT_LE(shares_held(problem.convolving(BFFT_MULTIPLIER_REAL).in_place(), 4), 1.3)
                << problem.to_string();
            for (const int64_t side : {2, 13, 22}) {
                problem.lengths = Shape(ndim, side);
                const Job job(problem, 3);
                EXPECT_NO_THROW(verify_structure(job)) << problem.to_string();
                EXPECT_NO_THROW(verify_values(job)) << problem.to_string();
            }
        }
}

TEST(Growth, BundlesOfBricksGiveTheTransform)
{
    for (const Transform transform : {forward64, r2c32, c2r64, r2r64})
        for (const int ranks : {1, 3})
            for (const char *exchange : {"p2p", "shared"}) {
                Problem problem = rows_to_columns(transform, 27, ranks);
                problem.with_option("chunks", "4").with_option("exchange", exchange);
                for (const Callbacks mode : {Callbacks::none, Callbacks::mirrored}) {
                    const Job job(problem.with_callbacks(mode, mode), ranks);
                    EXPECT_NO_THROW(verify_structure(job)) << problem.to_string();
                    EXPECT_NO_THROW(verify_values(job)) << problem.to_string();
                }
            }
    EXPECT_TRUE(solves(rows_to_columns(forward32, 20, 1).in_place()));
}

// Arrays that grow by doubling may have twice the room at one count as at another.
TEST(Growth, TenTimesTheBricksTakeAboutTenTimesTheMemory)
{
    for (const Transform transform : {forward64, r2r64}) {
        const int64_t few = bytes_asked_for(rows_to_columns(transform, 30, 1));
        const int64_t many = bytes_asked_for(rows_to_columns(transform, 300, 1));
        EXPECT_LE(many, 20 * few);
        EXPECT_LE(many, 100 << 20);
    }
}

TEST(Growth, ManyBricksWithGhostsAreBundledToo)
{
    const auto with_ghosts = [](Problem problem) {
        for (const bfft_side side : both_sides)
            for (const int axis : {0, 1})
                problem.with_ghosts(side, axis, {1, 1, true});
        return problem;
    };
    for (const Transform transform : {forward64, r2c32, c2r64, r2r64}) {
        for (const int ranks : {1, 3}) {
            const Job job(with_ghosts(rows_to_columns(transform, 27, ranks)), ranks);
            EXPECT_NO_THROW(verify_structure(job)) << job.problem.to_string();
            EXPECT_NO_THROW(verify_values(job)) << job.problem.to_string();
        }
        const auto nodes = [&](int64_t count) {
            return Job(with_ghosts(rows_to_columns(transform, count, 1)), 1).graphs[0].node_count;
        };
        EXPECT_LE(nodes(200), 12 * nodes(20));
    }
}
