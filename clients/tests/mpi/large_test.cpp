// A message of more than 2^31 bytes. Callbacks make and check the values, so that only the two
// ends of the message need memory.
#include "harness/testing.h"

#include <unistd.h>

#include <atomic>

namespace
{

constexpr int64_t rows = 16390, columns = 16384;

double number_at(const bfft_span *span, int64_t i)
{
    return static_cast<double>(span->index[0] * columns + span->index[1] +
                               i * (span->axis == 0 ? columns : 1));
}

void load_numbers(const bfft_span *span, void *values, void * /*user*/)
{
    const double first = number_at(span, 0);
    const double step = number_at(span, 1) - first;
    for (int64_t i = 0; i < span->count; i++)
        static_cast<double *>(values)[i] = first + step * static_cast<double>(i);
}

void count_right_numbers(const bfft_span *span, const void *values, void *user)
{
    const double first = number_at(span, 0);
    const double step = number_at(span, 1) - first;
    int64_t right = 0;
    for (int64_t i = 0; i < span->count; i++)
        right += static_cast<const double *>(values)[i] == first + step * static_cast<double>(i);
    *static_cast<std::atomic<int64_t> *>(user) += right;
}

} // namespace

TEST(Large, MessagePasses2GiB)
{
    if (ranks() != 2 || sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < 12L << 30)
        GTEST_SKIP() << "needs 2 ranks and 12 GiB of memory";
    Problem problem({BFFT_R2R, BFFT_F64}, {rows, columns});
    problem.sides[BFFT_INPUT].added = {{0, box({0, 0}, {rows, columns})}};
    problem.sides[BFFT_OUTPUT].added = {{1, box({0, 0}, {rows, columns})}};
    const Plan plan = make_plan(problem.with_flags(BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS));
    const Exec exec = make_exec(plan);
    std::atomic<int64_t> right = 0;
    ASSERT_EQ(bfft_exec_set_load(exec.get(), BFFT_ALL_BRICKS, load_numbers, nullptr), BFFT_OK);
    ASSERT_EQ(bfft_exec_set_store(exec.get(), BFFT_ALL_BRICKS, count_right_numbers, &right),
              BFFT_OK);
    EXPECT_EQ(bfft_execute(plan.get(), nullptr, nullptr, exec.get()), BFFT_OK);
    EXPECT_EQ(right, world().rank() * rows * columns);
}
