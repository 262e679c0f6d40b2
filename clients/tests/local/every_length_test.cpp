// Every short length, and accuracy at the largest sizes.
#include "harness/testing.h"

#include <algorithm>

namespace
{

void expect_every_length(const std::string &isa)
{
    const std::vector<std::string> present = instruction_sets();
    if (std::find(present.begin(), present.end(), isa) == present.end())
        GTEST_SKIP() << "this processor has no " << isa;
    // 19 lines fill one vector of any width, and part of another.
    for (int64_t length = 1; length <= 300; length++)
        for (Problem problem :
             {Problem(forward64, {length}), Problem(forward64, {19, length}).with_batch(0),
              Problem(forward64, {length, 19}).with_batch(1)}) {
            problem.with_option("isa", isa).with_option("threads", "1").with_executions(1);
            for (const Transform transform : all_transforms) {
                problem.kind = transform.kind;
                problem.precision = transform.precision;
                ASSERT_TRUE(solves(problem));
            }
        }
}

void expect_accuracy(bfft_kind kind, const Shape &lengths)
{
    for (const bfft_precision precision : {BFFT_F64, BFFT_F32})
        EXPECT_TRUE(solves(Problem({kind, precision}, lengths).with_executions(1)));
}

} // namespace

TEST(EveryLength, Baseline)
{
    expect_every_length("baseline");
}

TEST(EveryLength, Avx2)
{
    expect_every_length("avx2");
}

TEST(EveryLength, Avx512)
{
    expect_every_length("avx512");
}

TEST(Accuracy, TwoToThe24)
{
    expect_accuracy(BFFT_C2C_FORWARD, {1 << 24});
}

TEST(Accuracy, RealCubeOf256)
{
    expect_accuracy(BFFT_R2C, {256, 256, 256});
}

TEST(Accuracy, LongRealLines)
{
    expect_accuracy(BFFT_R2C, {1 << 21});
    expect_accuracy(BFFT_C2R, {1594323}); // 3^13
}

TEST(Accuracy, SmallFactors)
{
    expect_accuracy(BFFT_C2C_BACKWARD, {7L * 11 * 13 * 17 * 31});
    expect_accuracy(BFFT_C2R, {1000, 1000});
}

TEST(Accuracy, LargePrimeFactors)
{
    expect_accuracy(BFFT_C2C_FORWARD, {524309});
    expect_accuracy(BFFT_R2C, {521L * 523});
    expect_accuracy(BFFT_C2R, {67, 71, 73});
}

TEST(Accuracy, WorstCasesNearTwoToThe24)
{
    if (!settings().slow)
        GTEST_SKIP() << "takes minutes; set BRICKFFT_TEST_SLOW=1";
    expect_accuracy(BFFT_C2C_BACKWARD, {16777213}); // a prime
    expect_accuracy(BFFT_R2C, {4093L * 4099});
    expect_accuracy(BFFT_C2R, {1 << 24});
    expect_accuracy(BFFT_R2C, {14348907});        // 3^15
    expect_accuracy(BFFT_C2C_FORWARD, {9765625}); // 5^10
    expect_accuracy(BFFT_C2R, {2L * 17 * 19 * 23 * 29 * 31});
    expect_accuracy(BFFT_C2C_FORWARD, {251, 257, 241});
    expect_accuracy(BFFT_C2R, {59, 61, 67, 53});
    expect_accuracy(BFFT_R2C, {7, 9, 7, 9, 7, 9, 7, 9});
}
