// Conversions bit by bit, the helpers, and what executions of solvers refuse.
#include "harness/buffer.h"
#include "harness/formats.h"
#include "harness/testing.h"

#include <cmath>
#include <cstring>

namespace
{

// Through a plan that only moves the values.
template <class To, class From>
std::vector<To> convert(const std::vector<From> &values, bfft_side narrow_side, bfft_format format,
                        const std::string &isa)
{
    const auto count = static_cast<int64_t>(values.size());
    const Plan plan = make_plan(Problem({BFFT_R2R, BFFT_F32}, {count})
                                    .with_format(narrow_side, format)
                                    .with_option("isa", isa));
    Buffer in(test_device(0), count * sizeof(From));
    Buffer out(test_device(0), count * sizeof(To));
    std::memcpy(in.before(), values.data(), count * sizeof(From));
    in.send();
    require(bfft_execute(plan.get(), in.pointer(), out.pointer(), nullptr), "execute");
    out.fetch();
    std::vector<To> results(count);
    std::memcpy(results.data(), out.after(), count * sizeof(To));
    return results;
}

std::vector<std::pair<bfft_format, std::string>> formats_and_instruction_sets()
{
    std::vector<std::pair<bfft_format, std::string>> all;
    for (const bfft_format format : {BFFT_FORMAT_F16, BFFT_FORMAT_BF16})
        for (const std::string &isa : instruction_sets())
            all.emplace_back(format, isa);
    return all;
}

bool same_number(double a, double b)
{
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

bool is_fast(int64_t length)
{
    const bool even = length % 2 == 0;
    for (const int factor : {2, 3, 5, 7})
        while (length % factor == 0)
            length /= factor;
    return even && length == 1;
}

} // namespace

TEST(Formats, TheReferenceHasTheStandardsValues)
{
    EXPECT_EQ(decode_short(0x3c00, BFFT_FORMAT_F16), 1);
    EXPECT_EQ(decode_short(0xfbff, BFFT_FORMAT_F16), -65504);
    EXPECT_EQ(decode_short(0x0001, BFFT_FORMAT_F16), 0x1p-24);
    EXPECT_EQ(decode_short(0x4049, BFFT_FORMAT_BF16), 3.140625);
    EXPECT_EQ(encode_short(65519, BFFT_FORMAT_F16), 0x7bff);
    EXPECT_EQ(encode_short(65520, BFFT_FORMAT_F16), 0x7c00);
    EXPECT_EQ(encode_short(1 + 0x1p-11, BFFT_FORMAT_F16), 0x3c00);
}

TEST(DeviceFormats, EverySixteenBitValueLoadsExactly)
{
    std::vector<uint16_t> all(65536);
    for (size_t i = 0; i < all.size(); i++)
        all[i] = static_cast<uint16_t>(i);
    for (const auto &[format, isa] : formats_and_instruction_sets()) {
        const std::vector<float> got = convert<float>(all, BFFT_INPUT, format, isa);
        for (const uint16_t bits : all)
            ASSERT_TRUE(same_number(decode_short(bits, format), got[bits])) << bits;
    }
}

TEST(DeviceFormats, EveryTieAndItsNeighboursRoundToNearestEven)
{
    for (const auto &[format, isa] : formats_and_instruction_sets()) {
        std::vector<float> values = {NAN, INFINITY, -3.4e38F, 65519, 65520, 1e5F, 1e-40F, -0.0F};
        for (uint16_t bits = 0; std::isfinite(decode_short(bits + 1, format)); bits++) {
            const auto tie =
                static_cast<float>((decode_short(bits, format) + decode_short(bits + 1, format)) /
                                   (bits % 3 == 0 ? -2 : 2));
            values.insert(values.end(),
                          {tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)});
        }
        const std::vector<uint16_t> got = convert<uint16_t>(values, BFFT_OUTPUT, format, isa);
        for (size_t i = 0; i < values.size(); i++)
            ASSERT_TRUE(same_number(decode_short(encode_short(values[i], format), format),
                                    decode_short(got[i], format)))
                << values[i];
    }
}

TEST(Helpers, Wavenumbers)
{
    const auto all = [](int64_t extent) {
        Shape modes;
        for (int64_t index = 0; index < extent; index++)
            modes.push_back(bfft_wavenumber(index, extent));
        return modes;
    };
    EXPECT_EQ(all(1), Shape({0}));
    EXPECT_EQ(all(4), Shape({0, 1, -2, -1}));
    EXPECT_EQ(all(5), Shape({0, 1, 2, -2, -1}));
}

TEST(Helpers, NextFastLength)
{
    for (int64_t length = 2, next = 2; length < 20000; length++) {
        while (next < length || !is_fast(next))
            next++;
        ASSERT_EQ(bfft_next_fast_length(length), next);
    }
    EXPECT_EQ(bfft_next_fast_length(1), 1);
    EXPECT_EQ(bfft_next_fast_length((1L << 40) - 1), 1L << 40);
    for (const int64_t length : {0L, -5L, INT64_MAX})
        EXPECT_EQ(bfft_next_fast_length(length), 0);
}

TEST(Helpers, Halo)
{
    bfft_brick brick = box({10, 0, 4}, {14, 5, 10});
    const Shape before = {1, 2, 3};
    Shape after = {1, 0, 2};
    int64_t offset = 0;
    int64_t count = 0;
    ASSERT_EQ(bfft_brick_set_halo(&brick, 3, before.data(), after.data(), &offset, &count),
              BFFT_OK);
    EXPECT_EQ(Shape(brick.stride, brick.stride + 3), Shape({77, 11, 1}));
    EXPECT_EQ(offset, 77 + 2 * 11 + 3);
    EXPECT_EQ(count, 6 * 77);

    const auto set = [&](int ndim) {
        return bfft_brick_set_halo(&brick, ndim, before.data(), after.data(), nullptr, nullptr);
    };
    EXPECT_TRUE(refused(set(9), BFFT_ERR_ARGUMENT, {"9"}));
    after[1] = -1;
    EXPECT_TRUE(refused(set(3), BFFT_ERR_ARGUMENT, {"axis 1", "-1"}));
    after[1] = INT64_MAX;
    EXPECT_TRUE(refused(set(3), BFFT_ERR_UNSUPPORTED, {"limit"}));
    EXPECT_EQ(brick.stride[0], 77);
}

TEST(SolverCalls, ConvolutionNeedsAMultiplierAndHasNoInverse)
{
    std::vector<double> data(16, 1);
    std::vector<double> result(16);
    const Plan plan = make_plan(Problem(forward64, {8}).convolving(BFFT_MULTIPLIER_REAL));
    EXPECT_TRUE(refused(bfft_execute(plan.get(), data.data(), result.data(), nullptr),
                        BFFT_ERR_ARGUMENT, {"multiplier brick 0"}));
    const Exec exec = make_exec(plan);
    EXPECT_TRUE(
        refused(bfft_exec_set_multiplier(exec.get(), 1, data.data()), BFFT_ERR_ARGUMENT, {"1"}));
    bfft_desc *desc = nullptr;
    EXPECT_TRUE(
        refused(bfft_desc_create_inverse(&desc, plan.get()), BFFT_ERR_ARGUMENT, {"inverse"}));

    const Plan plain = make_plan(Problem(forward64, {8}));
    EXPECT_EQ(bfft_plan_brick_count(plain.get(), BFFT_MULTIPLIER), 0);
    EXPECT_TRUE(refused(bfft_exec_set_multiplier(make_exec(plain).get(), 0, data.data()),
                        BFFT_ERR_ARGUMENT, {"bfft_desc_set_convolution"}));
}

TEST(SolverCalls, PlanarSideNeedsItsImaginaryParts)
{
    std::vector<double> data(8, 1);
    std::vector<double> result(16);
    const Plan plan =
        make_plan(Problem(forward64, {8}).with_format(BFFT_INPUT, BFFT_FORMAT_NATIVE, true));
    const Exec exec = make_exec(plan);
    EXPECT_TRUE(refused(bfft_execute(plan.get(), data.data(), result.data(), exec.get()),
                        BFFT_ERR_ARGUMENT, {"bfft_exec_set_imaginary"}));
    EXPECT_TRUE(refused(bfft_exec_set_imaginary(exec.get(), BFFT_OUTPUT, 0, data.data()),
                        BFFT_ERR_ARGUMENT, {"planar"}));
}

TEST(SolverCalls, MultiplierAndImaginaryPartsMustNotOverlapWhatIsWritten)
{
    std::vector<double> memory(64, 1);
    Problem problem = Problem(forward64, {8}).convolving(BFFT_MULTIPLIER_REAL);
    problem.with_format(BFFT_INPUT, BFFT_FORMAT_NATIVE, true)
        .with_format(BFFT_OUTPUT, BFFT_FORMAT_NATIVE, true);
    // The input and its imaginary parts, the same of the output, and the multiplier.
    const auto run = [&](unsigned flags, const Shape &at) {
        const Plan plan = make_plan(Problem(problem).with_flags(flags));
        const Exec exec = make_exec(plan);
        require(bfft_exec_set_imaginary(exec.get(), BFFT_INPUT, 0, &memory[at[1]]), "set");
        require(bfft_exec_set_imaginary(exec.get(), BFFT_OUTPUT, 0, &memory[at[3]]), "set");
        require(bfft_exec_set_multiplier(exec.get(), 0, &memory[at[4]]), "set");
        return bfft_execute(plan.get(), &memory[at[0]], &memory[at[2]], exec.get());
    };
    EXPECT_TRUE(
        refused(run(0, {0, 8, 16, 20, 32}), BFFT_ERR_ARGUMENT, {"imaginary parts of output"}));
    EXPECT_TRUE(
        refused(run(0, {0, 8, 16, 8, 32}), BFFT_ERR_ARGUMENT, {"imaginary parts of input"}));
    EXPECT_TRUE(refused(run(0, {0, 8, 16, 24, 17}), BFFT_ERR_ARGUMENT, {"multiplier"}));
    EXPECT_TRUE(
        refused(run(BFFT_DESTROY_INPUT, {0, 8, 16, 24, 0}), BFFT_ERR_ARGUMENT, {"multiplier"}));
    EXPECT_TRUE(refused(run(BFFT_IN_PLACE, {0, 8, 0, 9, 32}), BFFT_ERR_ARGUMENT, {"overlap"}));
    EXPECT_EQ(memory, std::vector<double>(64, 1));
    EXPECT_EQ(run(0, {0, 8, 16, 24, 0}), BFFT_OK);
    EXPECT_EQ(run(BFFT_IN_PLACE, {0, 8, 0, 8, 32}), BFFT_OK);
}

TEST(SolverCalls, InputsThatServeAsScratchMustNotOverlap)
{
    std::vector<double> memory(96, 1);
    Problem problem = Problem(forward64, {4, 4}).with_grid(BFFT_INPUT, {2, 1}, 1);
    void *const in[] = {memory.data(), memory.data()};
    void *const out[] = {&memory[32], &memory[64]};
    EXPECT_EQ(bfft_execute_bricks(make_plan(problem).get(), 2, in, 2, out, nullptr), BFFT_OK);
    EXPECT_TRUE(refused(bfft_execute_bricks(make_plan(problem.with_flags(BFFT_DESTROY_INPUT)).get(),
                                            2, in, 2, out, nullptr),
                        BFFT_ERR_ARGUMENT, {"input brick 0", "input brick 1"}));
}

// With strides that leave no room for them, ghosts lie on the elements of the next row.
TEST(Ghosts, ThoseThatAliasElementsAreNeverSummedInPlace)
{
    std::vector<double> results[2];
    for (const unsigned flags : {0U, unsigned{BFFT_DESTROY_INPUT}}) {
        bfft_brick brick = box({}, {8, 8});
        brick.stride[0] = 8;
        brick.stride[1] = 1;
        Problem problem = Problem(forward64, {8, 8}).with_ghosts(BFFT_INPUT, 1, {1, 1, true});
        problem.sides[BFFT_INPUT].added.push_back({0, brick});
        const Plan plan = make_plan(problem.with_flags(flags));
        std::vector<double> input(132);
        for (size_t i = 0; i < input.size(); i++)
            input[i] = std::sin(static_cast<double>(i));
        std::vector<double> &output = results[flags != 0] = std::vector<double>(128);
        require(bfft_execute(plan.get(), input.data(), output.data(), nullptr), "execute");
    }
    EXPECT_EQ(results[0], results[1]);
}
