// Every call fits in the stack of a thread that has 32 KiB.
#include "harness/execution.h"
#include "harness/steps.h"
#include "harness/testing.h"

#include <dlfcn.h>
#include <ucontext.h>

#include <cstring>

namespace
{

// Such a thread also keeps its thread-local variables there, and the C library's record of it.
constexpr size_t promised_bytes = size_t{24} << 10;
constexpr size_t stack_bytes = size_t{1} << 20;
constexpr const char *paint = "Z";

const std::function<void()> *current_calls;

// MPI may be called only from this thread, so it is the stack that changes.
size_t stack_used_by(const std::function<void()> &calls)
{
    std::vector<char> stack(stack_bytes, *paint);
    ucontext_t outside, inside;
    getcontext(&inside);
    inside.uc_stack = {stack.data(), 0, stack.size()};
    inside.uc_link = &outside;
    current_calls = &calls;
    makecontext(
        &inside, [] { (*current_calls)(); }, 0);
    swapcontext(&outside, &inside);
    current_calls = nullptr;
    return stack.size() - std::strspn(stack.data(), paint);
}

void expect_fits(const Problem &problem)
{
    SCOPED_TRACE(problem.to_string());
    const Desc desc = make_desc(problem);
    bfft_plan *made = nullptr;
    bfft_status status = BFFT_OK;
    EXPECT_LE(stack_used_by([&] {
                  status = bfft_plan_create(&made, desc.get());
                  (void)bfft_plan_describe(made);
              }),
              promised_bytes);
    require(status, "plan_create");
    Plan plan(made);
    {
        Execution execution(problem, plan, world().rank(), 0);
        const Exec exec = execution.prepare();
        // A simulated GPU runs its kernels in the call that waits for them, on stacks of their own.
        EXPECT_LE(stack_used_by([&] { status = execution.execute(exec.get()); }), promised_bytes);
        EXPECT_EQ(status, BFFT_OK);
        EXPECT_EQ(bfft_plan_wait(plan.get()), BFFT_OK);
    }
    EXPECT_LE(
        stack_used_by([&] { (void)bfft_execute_bricks(made, -1, nullptr, -1, nullptr, nullptr); }),
        promised_bytes);
    EXPECT_LE(stack_used_by([&] { plan.reset(); }), promised_bytes);
}

bool has_sanitizer()
{
    return dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr;
}

} // namespace

TEST(DeviceStack, APrimeLength)
{
    if (has_sanitizer())
        GTEST_SKIP() << "a sanitizer makes the frames larger";
    expect_fits(Problem(forward64, {4099}));
}

TEST(Stack, EveryWayOfPlanningAndRunning)
{
    if (has_sanitizer())
        GTEST_SKIP() << "a sanitizer makes the frames larger";
    for (const int64_t length : {127, 4099, 1 << 18, 2 * 65537, 300007})
        for (const Transform transform : {backward64, r2c32, c2r32})
            expect_fits(Problem(transform, {length}).with_option("threads", "2"));
    // This is the planner's deepest recursion.
    expect_fits(
        Problem(forward32, {100003}).with_axes({BFFT_AXIS_DCT4}).convolving(BFFT_MULTIPLIER_REAL));
    for (int64_t i = 0; i <= settings().random / 20; i++)
        expect_fits((i % 2 == 0 ? random_exchange_problem : random_solver_problem)(
            settings().seed + i, ranks(), i % 8 < 6 ? Size::small : Size::long_axis));
    for (int64_t i = 0; i <= settings().random / 50; i++)
        expect_fits(random_steps(Steps::everything)(settings().seed + i, ranks(),
                                                    i % 2 == 0 ? Size::small : Size::long_axis));
}

TEST(Stack, DescribingTheSystem)
{
    if (has_sanitizer())
        GTEST_SKIP() << "a sanitizer makes the frames larger";
    std::vector<char> text(16384);
    EXPECT_LE(stack_used_by([&] { (void)bfft_describe_system(text.data(), 16384); }),
              promised_bytes);
}
