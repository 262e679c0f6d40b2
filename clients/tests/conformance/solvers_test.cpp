// Cosine and sine axes, convolutions, padding and formats.
#include "harness/testing.h"

#include <algorithm>
#include <cmath>

namespace
{

constexpr Transform r2r64 = {BFFT_R2R, BFFT_F64};
constexpr Transform r2r32 = {BFFT_R2R, BFFT_F32};

// Each piece of this rank's part of the spectrum is multiplied in a pass that also transforms.
void expect_fused(const Problem &problem)
{
    const Plan plan = make_plan(problem);
    EXPECT_TRUE(solves(problem, plan));
    EXPECT_EQ(count_containing(node_lines(plan), "multiply op"),
              bfft_plan_brick_count(plan.get(), BFFT_MULTIPLIER));
    EXPECT_EQ(count_containing(node_lines(plan), "copy"), 0) << bfft_plan_describe(plan.get());
}

} // namespace

TEST(Solvers, EveryCosineAndSineOfEveryLength)
{
    for (int kind = BFFT_AXIS_DCT1; kind <= BFFT_AXIS_DST4; kind++)
        for (int64_t length = kind == BFFT_AXIS_DCT1 ? 2 : 1; length <= 140; length += ranks()) {
            const Transform transform =
                std::array{r2r64, forward32, r2r32}[(length / 2 + kind) % 3];
            Problem problem(transform, {length, 9});
            problem.with_axes({static_cast<bfft_axis>(kind), BFFT_AXIS_BATCH}).with_executions(1);
            if (length % 5 < 2) {
                std::swap(problem.lengths[0], problem.lengths[1]);
                std::swap(problem.axes[0], problem.axes[1]);
            }
            problem.also_inverse = length < 20;
            ASSERT_TRUE(solves(problem.with_flags(BFFT_NORMALIZE)));
        }
}

TEST(Solvers, CosinesAndSinesTooLongForAKernel)
{
    for (int kind = BFFT_AXIS_DCT1; kind <= BFFT_AXIS_DST4; kind++)
        EXPECT_TRUE(solves(Problem(kind % 3 == 0 ? forward32 : r2r64, {100000 + kind % 2})
                               .with_axes({static_cast<bfft_axis>(kind)})
                               .with_executions(1)));
}

// The sizes make whole tiles, loose lines and planes, and the last is beyond the caches.
TEST(Solvers, FormatsAlongAndAcrossLines)
{
    const std::vector<std::pair<Transform, bfft_format>> formats = {{forward64, BFFT_FORMAT_NATIVE},
                                                                    {r2c64, BFFT_FORMAT_F32},
                                                                    {forward32, BFFT_FORMAT_F16},
                                                                    {c2r32, BFFT_FORMAT_BF16}};
    for (const auto &[transform, format] : formats)
        for (const bool planar : {false, true})
            for (const Shape &lengths :
                 {Shape{1024}, Shape{20, 150}, Shape{12, 35, 70}, Shape{72, 9001}}) {
                Problem problem(transform, lengths);
                if (lengths.size() == 2) {
                    problem.with_batch(1);
                }
                for (const bfft_side side : both_sides)
                    problem.with_format(side, format, planar && !problem.is_real(side));
                EXPECT_TRUE(solves(problem.with_executions(lengths.back() < 9000 ? 2 : 1)));
            }
}

TEST(DeviceSolvers, WallsInOneAxisWithAMultiplyCallback)
{
    Problem problem(r2c64, {12, 10, 8});
    problem.with_axes({BFFT_AXIS_DFT, BFFT_AXIS_DFT, BFFT_AXIS_DST2}).with_flags(BFFT_NORMALIZE);
    EXPECT_TRUE(solves(problem.convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached).in_place()));
}

TEST(DeviceSolvers, PaddedConvolutionIsFused)
{
    Problem problem(r2c32, {16, 16, 12});
    problem.with_extents(BFFT_INPUT, {8, 8, 6}).with_extents(BFFT_OUTPUT, {8, 8, 6});
    expect_fused(problem.convolving(BFFT_MULTIPLIER_COMPLEX));
}

TEST(DeviceSolvers, RealConvolutionOfAnOddLength)
{
    EXPECT_TRUE(solves(Problem(r2c32, {3, 15}).with_batch(0).convolving(BFFT_MULTIPLIER_COMPLEX)));
}

TEST(DeviceSolvers, DealiasedThereAndBack)
{
    Problem problem(r2c64, {12, 9, 12});
    problem.with_extents(BFFT_OUTPUT, {8, 5, 5})
        .with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_FASTEST);
    problem.also_inverse = true;
    EXPECT_TRUE(solves(problem));
}

TEST(DeviceSolvers, NarrowFormatsOnBothSidesAndBetween)
{
    Problem problem(forward32, {12, 10});
    problem.with_format(BFFT_INPUT, BFFT_FORMAT_BF16, true)
        .with_format(BFFT_OUTPUT, BFFT_FORMAT_F16);
    problem.exchange_format = BFFT_FORMAT_F16;
    EXPECT_TRUE(solves(problem.on_devices(2, ranks())));
}

TEST(Solvers, ResultsBeyondTheRangeOfAHalfExchange)
{
    for (const double scale : {1e-12, 1e12})
        for (const bfft_layout layout : {BFFT_LAYOUT_SLABS, BFFT_LAYOUT_REPLICATED})
            for (const Shape &lengths : {Shape{24, 20}, Shape{4096}}) {
                Problem problem(r2c32, lengths);
                problem.with_layouts(BFFT_LAYOUT_SLABS, layout).scale = scale;
                problem.exchange_format = BFFT_FORMAT_F16;
                EXPECT_TRUE(solves(problem));
                EXPECT_TRUE(solves(problem.convolving(BFFT_MULTIPLIER_REAL)));
            }
}

// Its spectrum has 40 times 2^16 at mode 0.
TEST(Solvers, AFieldWithAMeanComesBackThroughHalfExchanges)
{
    for (const Shape &lengths : {Shape{256, 256}, Shape{65536}}) {
        Problem problem =
            Problem(r2c32, lengths).with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_FASTEST);
        problem.exchange_format = BFFT_FORMAT_F16;
        const Plan forward = make_plan(problem);
        bfft_desc *desc = nullptr;
        require(bfft_desc_create_inverse(&desc, forward.get()), "create_inverse");
        require(bfft_desc_set_flags(desc, BFFT_NORMALIZE), "set_flags");
        const Plan inverse = make_plan(Desc(desc));
        std::vector<float> field(
            element_count(local_bricks(forward, BFFT_INPUT)[0], problem.ndim()), 40);
        std::vector<float> spectrum(2 * product(lengths));
        require(bfft_execute(forward.get(), field.data(), spectrum.data(), nullptr), "execute");
        std::fill(field.begin(), field.end(), 0);
        require(bfft_execute(inverse.get(), spectrum.data(), field.data(), nullptr), "execute");
        EXPECT_TRUE(std::all_of(field.begin(), field.end(),
                                [](float x) { return std::abs(x - 40) < 0.1; }));
    }
}

TEST(Solvers, LongLineThatIsNearlyAllPadding)
{
    for (const Transform transform : {c2r64, forward32})
        EXPECT_TRUE(solves(Problem(transform, {58800}).with_extents(BFFT_INPUT, {8})));
}

TEST(Solvers, RanksMustAgree)
{
    if (ranks() == 1)
        GTEST_SKIP() << "it needs two ranks";
    const Problem plain(r2c32, {8, 8});
    std::vector<Problem> others(6, plain);
    others[0].named_halved_axis = 0;
    others[1].with_extents(BFFT_INPUT, {4, 8});
    others[2].with_format(BFFT_INPUT, BFFT_FORMAT_F16);
    others[3].with_format(BFFT_OUTPUT, BFFT_FORMAT_NATIVE, true);
    others[4].exchange_format = BFFT_FORMAT_BF16;
    others[5].convolving(BFFT_MULTIPLIER_REAL);
    for (const Problem &other : others)
        EXPECT_TRUE(refused(try_planning(world().rank() == 1 ? other : plain), BFFT_ERR_ARGUMENT,
                            {"rank 1"}))
            << other.to_string();
}

TEST(Solvers, DescriptionsThatMakeNoSense)
{
    const auto expect_refused = [](const Problem &problem, const std::vector<std::string> &words) {
        EXPECT_TRUE(refused(try_planning(problem), BFFT_ERR_ARGUMENT, words))
            << problem.to_string();
    };
    const Problem real(r2c64, {8, 6});
    expect_refused(Problem(r2r64, {1}).with_axes({BFFT_AXIS_DCT1}), {"DCT-I", "2"});
    expect_refused(Problem(real).with_extents(BFFT_INPUT, {9, 6}), {"axis 0", "9", "8"});
    expect_refused(Problem(real).with_extents(BFFT_INPUT, {8, 0}), {"axis 1", "0"});
    expect_refused(Problem(real).with_extents(BFFT_OUTPUT, {8, 5}), {"axis 1", "5", "4"});
    expect_refused(Problem(real).with_batch(0).with_extents(BFFT_INPUT, {4, 6}), {"batch"});
    expect_refused(Problem(real).with_format(BFFT_INPUT, BFFT_FORMAT_F16), {"single"});
    expect_refused(Problem(real).with_format(BFFT_INPUT, BFFT_FORMAT_F32, true), {"planar"});
    expect_refused(Problem(c2r64, {8}).convolving(BFFT_MULTIPLIER_COMPLEX), {"real"});
    expect_refused(Problem(r2r64, {8}).convolving(BFFT_MULTIPLIER_COMPLEX), {"real"});

    Problem halved = real;
    halved.named_halved_axis = 0;
    expect_refused(halved.with_batch(0), {"axis 0", "DFT"});
    halved.kind = BFFT_C2C_FORWARD;
    expect_refused(halved, {"halved"});
}

TEST(DeviceSolvers, AConvolutionOfBatchAxesIsAProduct)
{
    Problem problem = Problem(forward32, {7, 10}).with_batch(0).with_batch(1);
    EXPECT_TRUE(solves(problem.convolving(BFFT_MULTIPLIER_COMPLEX)));
}

TEST(Solvers, ProductsWithOtherFeatures)
{
    for (const Transform transform : {forward64, Transform{BFFT_R2R, BFFT_F32}})
        for (const Callbacks mode : {Callbacks::none, Callbacks::mirrored}) {
            Problem problem(transform, {12, 9, 5});
            problem.with_axes(std::vector<bfft_axis>(3, BFFT_AXIS_BATCH))
                .convolving(BFFT_MULTIPLIER_REAL, mode);
            EXPECT_TRUE(solves(problem));
            EXPECT_TRUE(solves(Problem(problem).with_callbacks(mode, mode).in_place()));
            problem.with_grid(BFFT_INPUT, {3, 2, 1}, ranks())
                .with_grid(BFFT_OUTPUT, {1, 3, 2}, ranks());
            EXPECT_TRUE(solves(problem.with_flags(BFFT_NORMALIZE)));
        }
}
