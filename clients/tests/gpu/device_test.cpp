// Devices that are missing or that fail, and the caller's current one.
#include "gpu.h"

#include <thread>

namespace
{

// A context in CUDA, an index in HIP.
intptr_t current_device()
{
    intptr_t current = 0;
    call_vendor({"cuCtxGetCurrent", "hipGetDevice"}, &current);
    return current;
}

void expect_current_device_kept()
{
    const intptr_t before = current_device();
    const Problem problem = transposing_problem().with_option("peer", "staged");
    Plan plan = make_plan(problem);
    EXPECT_EQ(current_device(), before);
    const Streams streams;
    ReadyExecution run(problem, plan);
    streams.install(run.exec);
    require(run.start(), "execute");
    EXPECT_EQ(current_device(), before);
    require(bfft_plan_wait(plan.get()), "wait");
    EXPECT_EQ(current_device(), before);
    plan.reset();
    EXPECT_EQ(current_device(), before);
    EXPECT_TRUE(run.is_right());
}

class Failures : public SimulatedTest
{
protected:
    // Whether the failure was reached. It is called off in any case.
    static bool failure_happened()
    {
        const bool happened = !sim_failure_is_pending();
        sim_fail_call("", 0);
        return happened;
    }
};

} // namespace

TEST(CurrentDevice, IsLeftAsItWas)
{
    for (int gpu = 0; gpu < settings().devices; gpu++) {
        const CurrentGpu current(gpu);
        expect_current_device_kept();
    }
}

TEST(CurrentDevice, NeedNotBeSetInANewThread)
{
    std::thread([] { EXPECT_NO_THROW(expect_current_device_kept()); }).join();
}

TEST(Devices, AWrongIndexIsNamed)
{
    Problem problem = batch_problem(forward64, 4, 64);
    problem.devices = {{{settings().backend, 77}}};
    EXPECT_TRUE(refused(try_planning(problem), BFFT_ERR_DEVICE, {"77"}));
}

// With no driver, or with a driver that has no device.
TEST(NoGpu, IsAClearError)
{
    const bfft_gpu_api *api = nullptr;
    SKIP_UNLESS(bfft_gpu_api_get(&api, settings().backend) != BFFT_OK, "there is a GPU");
    for (int attempt = 0; attempt < 2; attempt++)
        EXPECT_TRUE(refused(try_planning(batch_problem(forward64, 4, 64)), BFFT_ERR_DEVICE,
                            {settings().backend == BFFT_CUDA ? "CUDA" : "HIP"}));
}

TEST_F(Failures, RunningOutOfDeviceMemoryIsAMemoryError)
{
    const int64_t objects = sim_get_totals().live_objects;
    Problem problem(c2r64, {2048, 2048, 2048});
    EXPECT_TRUE(
        refused(try_planning(problem.on_devices(1, 1)), BFFT_ERR_MEMORY, {"cannot allocate"}));
    EXPECT_EQ(sim_get_totals().live_objects, objects);
}

TEST_F(Failures, EachCallOfPlanningFailsInTurn)
{
    const int64_t objects = sim_get_totals().live_objects;
    const intptr_t device = current_device();
    for (const char *peer : {"auto", "staged"}) {
        const Problem problem = transposing_problem().with_option("peer", peer);
        const Desc desc = make_desc(problem);
        int64_t nth = 1;
        for (bool failed = true; failed; nth++) {
            SCOPED_TRACE(nth);
            bfft_plan *plan = nullptr;
            sim_fail_call("", nth);
            const bfft_status status = bfft_plan_create(&plan, desc.get());
            failed = failure_happened();
            // A failure on the way to freeing something need not stop the plan.
            if (status == BFFT_OK)
                ASSERT_TRUE(solves(problem, Plan(plan)));
            else
                ASSERT_TRUE(failed && status == BFFT_ERR_DEVICE) << bfft_last_error();
            ASSERT_EQ(sim_get_totals().live_objects, objects);
            ASSERT_EQ(current_device(), device);
        }
        EXPECT_GT(nth, 20);
    }
}

TEST_F(Failures, EachCallOfAnExecutionFailsInTurn)
{
    const Streams streams;
    const int64_t objects = sim_get_totals().live_objects;
    const intptr_t device = current_device();
    for (const char *peer : {"auto", "staged"}) {
        const Problem problem = transposing_problem().with_option("peer", peer);
        int64_t nth = 1;
        for (bool failed = true; failed; nth++) {
            SCOPED_TRACE(nth);
            Plan plan = make_plan(problem);
            ReadyExecution run(problem, plan);
            streams.install(run.exec);
            sim_fail_call("", nth);
            const bfft_status status = run.start();
            failed = failure_happened();
            plan.reset();
            // The library can do without some answers, but then the result must be right.
            if (status == BFFT_OK)
                ASSERT_TRUE(run.is_right());
            else
                ASSERT_TRUE(failed && status == BFFT_ERR_DEVICE) << bfft_last_error();
            ASSERT_EQ(current_device(), device);
            streams.synchronize();
        }
        EXPECT_GT(nth, 20);
        EXPECT_EQ(sim_get_totals().live_objects, objects);
    }
}

TEST_F(Failures, WaitReportsWhatFailedAfterExecuteReturned)
{
    const Problem problem = transposing_problem();
    const Streams streams;
    const Plan plan = make_plan(problem);
    const ReadyExecution run(problem, plan);
    streams.install(run.exec);
    require(run.start(), "execute");
    sim_fail_call(settings().backend == BFFT_CUDA ? "cuEventSync" : "hipEventSync", 1);
    EXPECT_TRUE(refused(bfft_plan_wait(plan.get()), BFFT_ERR_DEVICE, {"EventSynchronize"}));
    EXPECT_TRUE(failure_happened());
    EXPECT_EQ(run.start(), BFFT_ERR_DEVICE);
    streams.synchronize();
}
