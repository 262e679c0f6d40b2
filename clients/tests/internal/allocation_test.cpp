// The linker sends the library's allocations through this file, which counts them and can fail one.
#include "harness/execution.h"
#include "harness/testing.h"

#include <cstdlib>

namespace
{

struct Ledger {
    bool open = false;
    int64_t requests = 0;
    int64_t failing = -1; // the number of the request that fails
    int64_t live = 0;
};

Ledger ledger;

template <class Allocate> void *account(bool is_new, const Allocate &allocate)
{
    if (!ledger.open)
        return allocate();
    if (ledger.requests++ == ledger.failing)
        return nullptr;
    ledger.live += is_new ? 1 : 0;
    return allocate();
}

std::vector<Problem> varied_problems()
{
    Problem bricks = Problem(r2c32, {6, 37, 10}).with_callbacks(Callbacks::mirrored, {});
    bricks.with_grid(BFFT_INPUT, {2, 1, 2}, 1).on_devices(2, 1);
    bricks.sides[BFFT_OUTPUT].layout = BFFT_LAYOUT_FASTEST;
    return {bricks, Problem(c2r64, {20011}).in_place(), Problem(forward64, {2, 64, 67})};
}

// Makes and frees one of each object, and stops at the first failure.
bfft_status make_everything(const Problem &problem)
{
    const Outcome outcome = try_planning(problem);
    if (outcome.status != BFFT_OK)
        return outcome.status;
    const int64_t before = ledger.requests;
    const int64_t failing = std::exchange(ledger.failing, -1);
    const Plan plan = make_plan(problem);
    ledger.requests = before;
    ledger.failing = failing;

    bfft_desc *inverse = nullptr;
    bfft_exec *exec = nullptr;
    bfft_status status = bfft_desc_create_inverse(&inverse, plan.get());
    if (status == BFFT_OK)
        status = bfft_exec_create(&exec, plan.get());
    if (status == BFFT_OK)
        status = bfft_exec_set_load(exec, BFFT_ALL_BRICKS, nullptr, nullptr);
    bfft_exec_destroy(exec);
    bfft_desc_destroy(inverse);
    return status;
}

} // namespace

extern "C" {

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void __real_free(void *memory);

void *__wrap_malloc(size_t bytes)
{
    return account(true, [=] { return __real_malloc(bytes); });
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return account(true, [=] { return __real_calloc(count, bytes); });
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    return account(memory == nullptr, [=] { return __real_realloc(memory, bytes); });
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return account(true, [=] { return __real_aligned_alloc(alignment, bytes); });
}

void __wrap_free(void *memory)
{
    ledger.live -= ledger.open && memory != nullptr ? 1 : 0;
    __real_free(memory);
}

} // extern "C"

TEST(Allocation, EachFailureIsReportedAndLeaksNothing)
{
    for (const Problem &problem : varied_problems())
        for (int64_t failing = 0;; failing++) {
            ledger = {true, 0, failing, 0};
            const bfft_status status = make_everything(problem);
            ledger.open = false;
            ASSERT_EQ(ledger.live, 0) << "request " << failing << " of " << problem.to_string();
            if (ledger.requests <= failing) {
                EXPECT_EQ(status, BFFT_OK);
                EXPECT_GT(failing, 20);
                break;
            }
            ASSERT_TRUE(refused(status, BFFT_ERR_MEMORY))
                << "request " << failing << " of " << problem.to_string();
        }
}

TEST(Allocation, ExecuteMakesNone)
{
    for (const Problem &problem : varied_problems()) {
        const Plan plan = make_plan(problem);
        Execution execution(problem, plan, 0, 0);
        const Exec exec = execution.prepare();
        ledger = {true, 0, -1, 0};
        const bfft_status status = execution.execute(exec.get());
        ledger.open = false;
        EXPECT_EQ(status, BFFT_OK);
        EXPECT_EQ(ledger.requests, 0) << problem.to_string();
    }
}
