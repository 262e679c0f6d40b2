// Callbacks as LTO-IR: linked by the real nvJitLink, and run on the simulator or a GPU.
#include "gpu.h"

#include <filesystem>
#include <numeric>

namespace
{

const char *const store_source = R"(
void bfft_store(const bfft_span *span, const void *values, void *user)
{
    bfft_complex value = *(const bfft_complex *)values;
    value.re *= *(const double *)user;
    value.im *= *(const double *)user;
    ((bfft_complex *)span->buffer)[span->offset] = value;
})";

// They lie beside this program, so that both can be copied to a machine with a GPU.
std::string built_callbacks(const std::string &ending)
{
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
    return read_file(program.parent_path() / ("scaling_callbacks" + ending));
}

Problem allowing_callbacks(Problem problem)
{
    return problem.with_callbacks(Callbacks::flag_only, Callbacks::flag_only);
}

bfft_status set_load(const Exec &exec, int brick, const std::string &code, void *user)
{
    return bfft_exec_set_load_ltoir(exec.get(), brick, code.data(), code.size(), user);
}

bfft_status set_store(const Exec &exec, int brick, const std::string &code, void *user)
{
    return bfft_exec_set_store_ltoir(exec.get(), brick, code.data(), code.size(), user);
}

std::string runnable_callbacks()
{
    return on_simulator() ? SIM_LTOIR_MAGIC + read_file(CALLBACKS_SOURCE)
                          : built_callbacks(".fatbin");
}

Problem three_entries_that_meet()
{
    Problem problem = Problem(forward64, {3, 64}).on_devices(1, 1).with_coupled(0);
    return problem.convolving(BFFT_MULTIPLIER_REAL).with_flags(BFFT_NORMALIZE);
}

bfft_status set_multiply(const Exec &exec, const std::string &code)
{
    return bfft_exec_set_multiply_ltoir(exec.get(), 0, code.data(), code.size(), nullptr);
}

// Loads multiply by 4, and stores by -1/2.
void check_scaled(const Problem &problem, bool store_as_source)
{
    const std::string code = runnable_callbacks();
    const Plan plan = make_plan(problem);
    Problem expected = problem;
    expected.scale = -2;
    ReadyExecution run(expected, plan);
    std::vector<std::unique_ptr<Buffer>> data;
    for (const bfft_brick &brick : local_bricks(plan, BFFT_INPUT)) {
        const int index = static_cast<int>(data.size());
        const double factors[] = {4, -0.5};
        Buffer &buffer = *data.emplace_back(std::make_unique<Buffer>(brick.device, sizeof factors));
        std::memcpy(buffer.before(), factors, sizeof factors);
        buffer.send();
        auto *user = static_cast<double *>(buffer.pointer());
        require(set_load(run.exec, index, code, user), "set_load_ltoir");
        require(store_as_source
                    ? bfft_exec_set_store_source(run.exec.get(), index, store_source, user + 1)
                    : set_store(run.exec, index, code, user + 1),
                "set_store");
    }
    require(run.start(), "execute");
    EXPECT_TRUE(run.is_right());
}

class LtoIrLinking : public testing::Test
{
protected:
    const Plan plan = make_plan(
        allowing_callbacks(batch_problem(forward64, 4, 64)).with_option("compile_for", "sm_90"));
    const Exec exec = make_exec(plan);
    const std::string fatbin = built_callbacks(".fatbin");
    const std::string alone = built_callbacks(".ltoir");
};

} // namespace

TEST(LtoIr, RunsInOneKernelAndAcrossDevices)
{
    SKIP_UNLESS(settings().backend == BFFT_CUDA, "it is for CUDA");
    check_scaled(allowing_callbacks(batch_problem(forward64, 4, 64)), false);
    check_scaled(allowing_callbacks(batch_problem(forward64, 4, 64)), true);
    check_scaled(allowing_callbacks(transposing_problem()), false);
}

TEST(LtoIr, GetsTheEntriesOfACoupledAxis)
{
    SKIP_UNLESS(settings().backend == BFFT_CUDA, "it is for CUDA");
    const Plan plan = make_plan(three_entries_that_meet());
    const Exec exec = make_exec(plan);
    require(set_multiply(exec, runnable_callbacks()), "set_multiply_ltoir");
    std::array<double, 3 * 128> reals{};
    std::iota(reals.begin(), reals.end(), 0);
    void *input = driver().allocate(0, sizeof reals);
    void *output = driver().allocate(0, sizeof reals);
    driver().upload(0, input, reals.data(), sizeof reals, nullptr);
    EXPECT_EQ(bfft_execute(plan.get(), input, output, exec.get()), BFFT_OK) << bfft_last_error();
    driver().download(0, reals.data(), output, sizeof reals, nullptr);
    driver().synchronize(0, nullptr);
    driver().release(0, input);
    driver().release(0, output);
    for (size_t i = 0; i < reals.size(); i++)
        ASSERT_NEAR(reals[i], (i + 128) % reals.size(), 1e-11);
}

TEST_F(LtoIrLinking, TakesTheCallbackOfACoupledAxis)
{
    const Plan meeting = make_plan(three_entries_that_meet().with_option("compile_for", "sm_90"));
    EXPECT_EQ(set_multiply(make_exec(meeting), fatbin), BFFT_OK) << bfft_last_error();
}

TEST_F(LtoIrLinking, TakesItAloneOrInAFatbin)
{
    EXPECT_EQ(set_load(exec, 0, alone, nullptr), BFFT_OK) << bfft_last_error();
    EXPECT_EQ(bfft_exec_set_store_source(exec.get(), 0, store_source, nullptr), BFFT_OK)
        << bfft_last_error();
    EXPECT_EQ(set_load(exec, 0, fatbin, nullptr), BFFT_OK) << bfft_last_error();
    EXPECT_EQ(set_store(exec, 0, fatbin, nullptr), BFFT_OK) << bfft_last_error();
}

TEST_F(LtoIrLinking, RefusesOtherBytes)
{
    EXPECT_TRUE(refused(set_load(exec, 0, read_file(CALLBACKS_SOURCE), nullptr), BFFT_ERR_COMPILE,
                        {"load callback", "nvcc"}));
    EXPECT_TRUE(refused(set_store(exec, 0, fatbin.substr(0, fatbin.size() / 2), nullptr),
                        BFFT_ERR_COMPILE, {"store callback", "cut short"}));
    EXPECT_TRUE(refused(set_load(exec, 0, alone.substr(0, alone.size() / 2), nullptr),
                        BFFT_ERR_COMPILE, {"load callback"}));
}

TEST_F(LtoIrLinking, NamesAMissingFunction)
{
    EXPECT_TRUE(refused(set_load(exec, 0, built_callbacks("_misnamed.fatbin"), nullptr),
                        BFFT_ERR_COMPILE, {"bfft_load"}));
}

// Several kernels, which are linked on several threads at once.
TEST_F(LtoIrLinking, MakesPtxForAGpuThatIsNewer)
{
    bfft_gpu_target target{};
    require(bfft_gpu_target_find(&target, "sm_90"), "target_find");
    snprintf(target.architecture, sizeof target.architecture, "sm_990");
    std::array<std::string, 8> texts;
    std::array<bfft_compile_job, texts.size()> jobs{};
    for (size_t i = 0; i < texts.size(); i++) {
        texts[i] = R"(
            extern "C" __device__ void bfft_load(const void *span, double *to, const double *user);
            extern "C" __global__ void caller(void *span, double *p)
            { bfft_load(span, p, p + 2 + )" +
                   std::to_string(i) + "); }";
        jobs[i] = {&target, texts[i].c_str(), {{fatbin.data(), fatbin.size()}}, nullptr};
    }
    require(bfft_compile_all(jobs.data(), jobs.size(), getenv("BFFT_CACHE_DIR")), "compile");
    for (const bfft_compile_job &job : jobs) {
        EXPECT_TRUE(is_ptx_of(job.binary->image, "caller"));
        EXPECT_GT(job.binary->registers, 0);
        bfft_binary_release(job.binary);
    }
}
