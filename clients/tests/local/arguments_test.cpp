// Each public function, given arguments that are wrong in themselves.
#include "harness/testing.h"

#include <cmath>
#include <cstring>
#include <set>

namespace
{

constexpr bfft_status bad = BFFT_ERR_ARGUMENT;
constexpr bfft_device cpu = {BFFT_CPU, 0};

// As a C caller could pass it.
template <class Enum> Enum out_of_range(int value)
{
    Enum result;
    std::memcpy(&result, &value, sizeof result);
    return result;
}

bfft_status try_creating(const Shape &lengths)
{
    bfft_desc *desc = nullptr;
    const bfft_status status = bfft_desc_create(&desc, BFFT_C2C_FORWARD, BFFT_F64,
                                                static_cast<int>(lengths.size()), lengths.data());
    EXPECT_EQ(desc == nullptr, status != BFFT_OK);
    bfft_desc_destroy(desc);
    return status;
}

void load_nothing(const bfft_span * /*span*/, void * /*values*/, void * /*user*/)
{
}

void store_nothing(const bfft_span * /*span*/, const void * /*values*/, void * /*user*/)
{
}

Problem small_problem()
{
    return {forward64, {6, 10}};
}

} // namespace

TEST(Arguments, StatusesHaveDistinctNames)
{
    std::set<std::string> names;
    for (int status = BFFT_OK; status <= BFFT_ERR_IO + 1; status++)
        names.insert(bfft_status_name(static_cast<bfft_status>(status)));
    EXPECT_EQ(names.size(), BFFT_ERR_IO + 2);
    EXPECT_STREQ(bfft_version(), BFFT_EXPECTED_VERSION);
}

TEST(Arguments, Lengths)
{
    EXPECT_TRUE(refused(try_creating({4, 0, 4}), bad, {"axis 1", "0"}));
    EXPECT_TRUE(refused(try_creating({4, 4, -7}), bad, {"axis 2", "-7"}));
    EXPECT_TRUE(refused(try_creating({}), bad));
    EXPECT_NE(try_creating(Shape(9, 2)), BFFT_OK);
    EXPECT_EQ(try_creating(Shape(8, 2)), BFFT_OK);
    for (const Shape &lengths : {Shape{INT64_MAX}, Shape{1L << 32, 1L << 32}, Shape(8, 1 << 20)})
        EXPECT_TRUE(refused(try_planning(Problem(forward64, lengths)), BFFT_ERR_UNSUPPORTED, {}));
}

TEST(Arguments, Creation)
{
    const int64_t length = 4;
    bfft_desc *desc = nullptr;
    bfft_plan *plan = nullptr;
    bfft_exec *exec = nullptr;
    EXPECT_TRUE(refused(bfft_desc_create(nullptr, BFFT_R2C, BFFT_F32, 1, &length), bad));
    EXPECT_TRUE(refused(bfft_desc_create(&desc, BFFT_R2C, BFFT_F32, 1, nullptr), bad));
    EXPECT_TRUE(refused(bfft_desc_create(&desc, out_of_range<bfft_kind>(7), BFFT_F32, 1, &length),
                        bad, {"7"}));
    EXPECT_TRUE(refused(bfft_desc_create_inverse(&desc, nullptr), bad));
    EXPECT_TRUE(refused(bfft_desc_create_inverse(nullptr, make_plan(small_problem()).get()), bad));
    EXPECT_TRUE(refused(bfft_plan_create(&plan, nullptr), bad));
    EXPECT_TRUE(refused(bfft_plan_create(nullptr, make_desc(small_problem()).get()), bad));
    EXPECT_TRUE(refused(bfft_exec_create(&exec, nullptr), bad));
    EXPECT_TRUE(refused(bfft_exec_create(nullptr, make_plan(small_problem()).get()), bad));
    EXPECT_TRUE(desc == nullptr && plan == nullptr && exec == nullptr);
    bfft_desc_destroy(nullptr);
    bfft_plan_destroy(nullptr);
    bfft_exec_destroy(nullptr);
}

TEST(Arguments, NullObjects)
{
    bfft_brick brick{};
    int64_t bytes = 0;
    const char *name = nullptr;
    double seconds = 0;
    bfft_kernel_info info{};
    for (const bfft_status status :
         {bfft_desc_set_axis(nullptr, 0, BFFT_AXIS_BATCH),
          bfft_desc_set_scale(nullptr, 1),
          bfft_desc_set_halved_axis(nullptr, 0),
          bfft_desc_set_extent(nullptr, BFFT_INPUT, 0, 1),
          bfft_desc_set_format(nullptr, BFFT_INPUT, BFFT_FORMAT_F32),
          bfft_desc_set_planar(nullptr, BFFT_INPUT, 1),
          bfft_desc_set_exchange_format(nullptr, BFFT_FORMAT_F32),
          bfft_desc_set_convolution(nullptr, BFFT_MULTIPLIER_REAL),
          bfft_desc_set_nccl_comm(nullptr, cpu, nullptr),
          bfft_brick_set_halo(nullptr, 1, &bytes, &bytes, nullptr, nullptr),
          bfft_brick_set_halo(&brick, 1, nullptr, &bytes, nullptr, nullptr),
          bfft_plan_get_trace(nullptr, 0, nullptr),
          bfft_exec_set_multiplier(nullptr, 0, &bytes),
          bfft_exec_set_multiply(nullptr, 0, load_nothing, nullptr),
          bfft_exec_set_multiply_source(nullptr, 0, "x", nullptr),
          bfft_exec_set_multiply_ltoir(nullptr, 0, "x", 1, nullptr),
          bfft_exec_set_imaginary(nullptr, BFFT_INPUT, 0, &bytes),
          bfft_desc_set_flags(nullptr, 0),
          bfft_desc_add_brick(nullptr, BFFT_INPUT, &brick),
          bfft_desc_clear_bricks(nullptr, BFFT_INPUT),
          bfft_desc_set_grid(nullptr, BFFT_INPUT, &cpu.index),
          bfft_desc_set_layout(nullptr, BFFT_INPUT, BFFT_LAYOUT_SLABS),
          bfft_desc_set_devices(nullptr, 1, &cpu),
          bfft_desc_set_option(nullptr, "threads", "1"),
          bfft_plan_get_brick(nullptr, BFFT_INPUT, 0, &brick),
          bfft_plan_get_buffer_bytes(nullptr, BFFT_INPUT, 0, &bytes),
          bfft_plan_get_work_bytes(nullptr, cpu, &bytes),
          bfft_plan_get_phase(nullptr, 0, &name, &seconds),
          bfft_plan_get_kernel(nullptr, 0, &info),
          bfft_exec_set_load(nullptr, 0, load_nothing, nullptr),
          bfft_exec_set_store(nullptr, 0, store_nothing, nullptr),
          bfft_exec_set_load_source(nullptr, 0, "", nullptr),
          bfft_exec_set_store_source(nullptr, 0, "", nullptr),
          bfft_exec_set_load_ltoir(nullptr, 0, "x", 1, nullptr),
          bfft_exec_set_store_ltoir(nullptr, 0, "x", 1, nullptr),
          bfft_exec_set_stream(nullptr, cpu, nullptr),
          bfft_exec_set_work_buffer(nullptr, cpu, nullptr, 0),
          bfft_execute(nullptr, &seconds, &bytes, nullptr),
          bfft_execute_bricks(nullptr, 0, nullptr, 0, nullptr, nullptr),
          bfft_plan_wait(nullptr)})
        EXPECT_EQ(status, bad);
    EXPECT_EQ(bfft_plan_brick_count(nullptr, BFFT_INPUT), 0);
    EXPECT_EQ(bfft_plan_phase_count(nullptr), 0);
    EXPECT_EQ(bfft_plan_kernel_count(nullptr), 0);
    EXPECT_STREQ(bfft_plan_describe(nullptr), "");
}

TEST(Arguments, RefusedSettingsLeaveTheDescriptionAlone)
{
    const Desc owner = make_desc(small_problem());
    bfft_desc *desc = owner.get();
    const bfft_device devices[] = {cpu, {BFFT_CPU, 3}, {out_of_range<bfft_backend>(3), 0}};
    EXPECT_TRUE(refused(bfft_desc_set_axis(desc, 2, BFFT_AXIS_BATCH), bad, {"2"}));
    EXPECT_TRUE(refused(bfft_desc_set_axis(desc, -1, BFFT_AXIS_BATCH), bad, {"-1"}));
    EXPECT_TRUE(refused(bfft_desc_set_axis(desc, 0, out_of_range<bfft_axis>(1)), bad, {"1"}));
    EXPECT_TRUE(refused(bfft_desc_set_axis(desc, 0, out_of_range<bfft_axis>(27)), bad, {"27"}));
    EXPECT_TRUE(refused(bfft_desc_set_scale(desc, NAN), bad, {"scale"}));
    EXPECT_TRUE(refused(bfft_desc_set_scale(desc, -INFINITY), bad, {"scale"}));
    EXPECT_TRUE(refused(bfft_desc_set_flags(desc, BFFT_NORMALIZE | 1U << 6), bad, {"flags"}));
    EXPECT_TRUE(refused(bfft_desc_add_brick(desc, BFFT_INPUT, nullptr), bad));
    EXPECT_TRUE(refused(bfft_desc_set_layout(desc, BFFT_INPUT, out_of_range<bfft_layout>(7)), bad));
    EXPECT_TRUE(refused(bfft_desc_set_devices(desc, -1, devices), bad, {"-1"}));
    EXPECT_TRUE(refused(bfft_desc_set_devices(desc, 1, nullptr), bad));
    EXPECT_TRUE(refused(bfft_desc_set_grid(desc, BFFT_INPUT, nullptr), bad));
    EXPECT_TRUE(refused(bfft_desc_set_devices(desc, 2, devices), bad, {"3"}));
    EXPECT_TRUE(refused(bfft_desc_set_devices(desc, 1, devices + 2), bad, {"3"}));

    EXPECT_TRUE(solves(small_problem(), make_plan(owner)));
}

TEST(Arguments, R2rHasNoDftAxis)
{
    Problem problem({BFFT_R2R, BFFT_F64}, {4, 4});
    problem.axes[1] = BFFT_AXIS_DFT;
    EXPECT_TRUE(refused(try_planning(problem), bad, {"axis 1", "R2R"}));
}

TEST(Arguments, PlanQueries)
{
    const Plan owner = make_plan(small_problem());
    const bfft_plan *plan = owner.get();
    bfft_brick brick{};
    int64_t bytes = 0;
    const char *name = nullptr;
    double seconds = 0;
    bfft_kernel_info info{};
    for (const int index : {-1, 1}) {
        const std::string number = std::to_string(index);
        EXPECT_TRUE(refused(bfft_plan_get_brick(plan, BFFT_INPUT, index, &brick), bad, {number}));
        EXPECT_TRUE(
            refused(bfft_plan_get_buffer_bytes(plan, BFFT_OUTPUT, index, &bytes), bad, {number}));
    }
    EXPECT_TRUE(refused(bfft_plan_get_brick(plan, BFFT_INPUT, 0, nullptr), bad));
    EXPECT_TRUE(refused(bfft_plan_get_buffer_bytes(plan, BFFT_INPUT, 0, nullptr), bad));
    EXPECT_TRUE(refused(bfft_plan_get_work_bytes(plan, cpu, nullptr), bad));
    for (const int index : {-1, bfft_plan_phase_count(plan)})
        EXPECT_TRUE(refused(bfft_plan_get_phase(plan, index, &name, &seconds), bad));
    EXPECT_EQ(bfft_plan_kernel_count(plan), 0);
    EXPECT_TRUE(refused(bfft_plan_get_kernel(plan, 0, &info), bad));
}

TEST(Arguments, CallbacksNeedTheirFlagAndABrick)
{
    const Plan plan = make_plan(small_problem().with_flags(BFFT_STORE_CALLBACKS));
    const Exec exec = make_exec(plan);
    EXPECT_TRUE(refused(bfft_exec_set_load(exec.get(), 0, load_nothing, nullptr), bad,
                        {"BFFT_LOAD_CALLBACKS"}));
    EXPECT_TRUE(refused(bfft_exec_set_store(exec.get(), 1, store_nothing, nullptr), bad, {"1"}));
    EXPECT_TRUE(refused(bfft_exec_set_store(exec.get(), -2, store_nothing, nullptr), bad, {"-2"}));
    EXPECT_TRUE(refused(bfft_exec_set_store_ltoir(exec.get(), 0, "x", 1, nullptr), bad));
    EXPECT_TRUE(refused(
        bfft_exec_set_store(make_exec(make_plan(small_problem())).get(), 0, store_nothing, nullptr),
        bad));
}

TEST(Arguments, WorkBuffersAndStreams)
{
    const Problem problem = Problem(forward64, {8, 8}).on_devices(2, 1);
    const Plan plan = make_plan(Problem(problem).with_flags(BFFT_USER_WORK));
    const Exec exec = make_exec(plan);
    int64_t bytes = 0;
    alignas(256) static char memory[512];
    ASSERT_EQ(bfft_plan_get_work_bytes(plan.get(), cpu, &bytes), BFFT_OK);
    ASSERT_GT(bytes, 0);
    EXPECT_TRUE(refused(bfft_exec_set_work_buffer(exec.get(), cpu, memory, -8), bad, {"-8"}));
    EXPECT_TRUE(refused(bfft_exec_set_work_buffer(exec.get(), cpu, nullptr, bytes), bad));
    EXPECT_TRUE(
        refused(bfft_exec_set_work_buffer(exec.get(), cpu, memory + 64, bytes), bad, {"256"}));
    EXPECT_TRUE(refused(bfft_exec_set_work_buffer(exec.get(), {BFFT_HIP, 2}, memory, bytes), bad));
    EXPECT_TRUE(refused(bfft_exec_set_stream(exec.get(), {BFFT_CUDA, 0}, nullptr), bad));
    EXPECT_TRUE(refused(bfft_exec_set_stream(exec.get(), cpu, memory), bad));

    const Plan own_work = make_plan(problem);
    EXPECT_TRUE(refused(bfft_exec_set_work_buffer(make_exec(own_work).get(), cpu, memory, bytes),
                        bad, {"BFFT_USER_WORK"}));
}

TEST(Arguments, ExecuteServesAtMostOneBrickASide)
{
    const Plan plan = make_plan(small_problem().on_devices(2, 1));
    std::vector<double> in(120);
    std::vector<double> out(120);
    EXPECT_TRUE(refused(bfft_execute(plan.get(), in.data(), out.data(), nullptr), bad,
                        {"bfft_execute_bricks"}));
    EXPECT_TRUE(refused(bfft_execute_bricks(plan.get(), 2, nullptr, 2, nullptr, nullptr), bad));
}

TEST(Arguments, GpuThatIsNotThere)
{
    for (const bfft_device device : {bfft_device{BFFT_CUDA, 77}, {BFFT_CUDA, -2}, {BFFT_HIP, 77}}) {
        Problem problem = small_problem();
        problem.devices = {{device}};
        const Outcome outcome = try_planning(problem);
        // The latter if the back end is not in this build.
        EXPECT_TRUE(refused(outcome, BFFT_ERR_DEVICE, {}) ||
                    refused(outcome, BFFT_ERR_UNSUPPORTED, {}))
            << to_string(outcome);
    }
}

TEST(Arguments, EnumerationsAndIndicesOfSolvers)
{
    const Problem problem(r2c32, {6, 10});
    const Desc desc = make_desc(problem);
    for (const bfft_status status :
         {bfft_desc_set_halved_axis(desc.get(), 2), bfft_desc_set_halved_axis(desc.get(), -1),
          bfft_desc_set_extent(desc.get(), BFFT_MULTIPLIER, 0, 1),
          bfft_desc_set_extent(desc.get(), BFFT_INPUT, 2, 1),
          bfft_desc_set_extent(desc.get(), BFFT_INPUT, 0, INT64_MIN),
          bfft_desc_set_format(desc.get(), BFFT_MULTIPLIER, BFFT_FORMAT_F16),
          bfft_desc_set_planar(desc.get(), BFFT_MULTIPLIER, 1),
          bfft_desc_set_convolution(desc.get(), out_of_range<bfft_multiplier>(BFFT_MULTIPLIER)),
          bfft_desc_set_format(desc.get(), BFFT_INPUT, out_of_range<bfft_format>(BFFT_F32)),
          bfft_desc_set_exchange_format(desc.get(), out_of_range<bfft_format>(BFFT_F64)),
          bfft_desc_add_brick(desc.get(), BFFT_MULTIPLIER,
                              &local_bricks(make_plan(problem), BFFT_INPUT)[0]),
          bfft_desc_set_option(desc.get(), "timeout", "0"),
          bfft_desc_set_option(desc.get(), "timeout", "-1"),
          bfft_desc_set_option(desc.get(), "timeout", "0,5"),
          bfft_desc_set_option(desc.get(), "timeout", "1e99"),
          bfft_desc_set_option(desc.get(), "timeout", "99999999999999999999"),
          bfft_desc_set_option(desc.get(), "timeout", "0.0001")})
        EXPECT_EQ(status, bad);
    for (const char *seconds : {"NONE", "30", " 0.5 ", ".25", "2.s", "1000000"})
        EXPECT_EQ(bfft_desc_set_option(desc.get(), "timeout", seconds), BFFT_OK) << seconds;
    EXPECT_TRUE(solves(problem, make_plan(desc)));
}
