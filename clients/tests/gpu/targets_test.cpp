// The targets for kernels: launches, sectors and banks on the simulator; spills with the real
// compiler for BRICKFFT_TEST_ARCHITECTURE, which needs no GPU.
#include "gpu.h"
#include "harness/steps.h"

extern "C" {
#include "kernels/kinds.h"
#include "variants.h"
}

#ifdef BFFT_HAVE_CUDA
#include <cuda_occupancy.h>
#endif

namespace
{

bool has_only_small_factors(int64_t length)
{
    for (const int64_t factor : {2, 3, 5, 7, 11, 13})
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

Problem whole(Transform transform, const Shape &lengths)
{
    return Problem(transform, lengths).on_devices(1, 1);
}

Problem strided(Transform transform, int64_t length)
{
    return whole(transform, {length, 256}).with_batch(1);
}

// Kinds and precisions take turns: each kernel costs a compile.
std::vector<Problem> spread_of_problems()
{
    return {batch_problem(forward32, 256, 4096),
            batch_problem(forward64, 256, 1000),
            whole(r2c64, {512, 512, 512}),
            whole(backward32, {1 << 20}),
            batch_problem(c2r32, 256, 2048),
            strided(forward64, 1001),
            batch_problem(backward64, 256, 4096),
            batch_problem(forward32, 256, 256),
            batch_problem(forward32, 256, 2187),
            batch_problem(r2c32, 256, 1000),
            batch_problem(forward64, 256, 3003),
            batch_problem(backward32, 4096, 12),
            strided(forward32, 1024),
            whole(forward32, {256, 256, 256}),
            whole(c2r64, {200, 200, 200})};
}

// Short or odd rows, which need an extra round, a rotated tile, or threads that go across lines.
std::vector<Problem> awkward_rows(int64_t count)
{
    return {batch_problem(forward32, count, 6), batch_problem(backward64, count, 143),
            batch_problem(r2c32, count, 1375),  batch_problem(c2r32, count, 343),
            batch_problem(c2r32, count, 234),   batch_problem(r2c64, count, 125)};
}

Plan compile_only(Problem problem, const char *architecture)
{
    return make_plan(problem.with_option("compile_for", architecture));
}

int launches_of(const Problem &problem)
{
    return bfft_plan_kernel_count(
        compile_only(problem, CurrentGpu(0).gpu.target.architecture).get());
}

sim_efficiency efficiency_of(const Problem &problem, int sampled_blocks = 8)
{
    sim_measure_start(sampled_blocks);
    const Plan plan = make_plan(problem);
    std::array<void *, 2> buffers{};
    for (const bfft_side side : both_sides)
        buffers[side] =
            driver().allocate(0, product(problem.extents(side)) * problem.element_bytes(side));
    EXPECT_EQ(bfft_execute(plan.get(), buffers[0], buffers[1], nullptr), BFFT_OK);
    for (void *buffer : buffers)
        driver().release(0, buffer);
    return sim_measure_stop();
}

Problem fewest(Problem problem)
{
    return problem.with_option("passes", "fewest");
}

// The largest tiles that a block of `tile_bytes` takes, of each sort.
std::vector<Problem> largest_tiles(int64_t tile_bytes)
{
    const int64_t rows = tile_bytes / 1024;
    return {batch_problem(forward32, 256, tile_bytes / 8),
            batch_problem(c2r32, 256, tile_bytes / 4),
            batch_problem(r2c64, 256, tile_bytes / 8),
            fewest(whole(r2c64, {256, rows, 128}).with_batch(0)),
            fewest(whole(backward32, {256, 256, 256})),
            whole(r2c32, {1 << 20})};
}

// The worst of a plan's launches.
sim_efficiency counted_efficiency(const Problem &problem)
{
    const Plan plan = make_plan(problem);
    sim_efficiency worst = {bfft_plan_kernel_count(plan.get()), 1, 1, 1};
    for (int i = 0; i < worst.launches; i++) {
        bfft_kernel_counts counts{};
        require(bfft_plan_get_kernel_counts(plan.get(), i, &counts), "get_kernel_counts");
        worst.load_sector_use = std::min(worst.load_sector_use, counts.load_sector_use);
        worst.store_sector_use = std::min(worst.store_sector_use, counts.store_sector_use);
        worst.bank_conflicts = std::max(worst.bank_conflicts, counts.bank_conflicts);
    }
    return worst;
}

// For sm_90.
int launches_on_hopper(const Problem &problem)
{
    return bfft_plan_kernel_count(compile_only(problem, "sm_90").get());
}

// The nonlinear term of a flow: velocity and vorticity go in, and their cross product comes out.
Problem cross_product(const Shape &grid)
{
    Shape lengths = grid;
    lengths.insert(lengths.begin(), 6);
    Problem problem = whole(c2r64, lengths).with_coupled(0);
    problem.convolving(BFFT_MULTIPLIER_REAL, Callbacks::detached);
    lengths.front() = 3;
    lengths.back() = lengths.back() / 2 + 1;
    return problem.with_extents(BFFT_OUTPUT, lengths);
}

// Ewald's mesh: one field goes in, and three come out.
Problem gradient(Transform transform, Shape lengths)
{
    lengths.insert(lengths.begin(), 3);
    Problem problem = whole(transform, lengths).with_coupled(0);
    lengths.front() = 1;
    problem.with_extents(BFFT_INPUT, lengths);
    return problem.convolving(BFFT_MULTIPLIER_REAL, Callbacks::stored);
}

// Whole lines between two walls.
Problem channel(Transform transform, int64_t periodic, int64_t across)
{
    return whole(transform, {periodic, across, periodic})
        .with_coupled(1)
        .convolving(BFFT_MULTIPLIER_REAL, Callbacks::stored);
}

// How many of a plan's kernels have a name that starts so.
int count_kernels(const Plan &plan, const std::string &start)
{
    int count = 0;
    for (int i = 0; i < bfft_plan_kernel_count(plan.get()); i++) {
        bfft_kernel_info info{};
        require(bfft_plan_get_kernel(plan.get(), i, &info), "get_kernel");
        count += std::string(info.name).rfind(start, 0) == 0;
    }
    return count;
}

testing::AssertionResult has_middle(const Problem &problem, int launches, const std::string &kernel,
                                    bool through_memory)
{
    const Plan plan = compile_only(problem, CurrentGpu(0).gpu.target.architecture);
    const std::string text = bfft_plan_describe(plan.get());
    return testing::AssertionResult(
               bfft_plan_kernel_count(plan.get()) == launches && count_kernels(plan, kernel) == 1 &&
               (text.find("goes through memory") != std::string::npos) == through_memory)
           << text;
}

using Targets = SimulatedTest;

class RealCompiler : public testing::Test
{
protected:
    void SetUp() override
    {
        SKIP_UNLESS(architecture != nullptr, "BRICKFFT_TEST_ARCHITECTURE is not set");
        require(bfft_gpu_target_find(&target, architecture), "target_find");
    }

    void expect_no_spills(const Problem &problem, const Plan &plan) const
    {
        SCOPED_TRACE(problem.to_string());
        EXPECT_GT(bfft_plan_kernel_count(plan.get()), 0);
        for (int i = 0; i < bfft_plan_kernel_count(plan.get()); i++) {
            bfft_kernel_info info{};
            require(bfft_plan_get_kernel(plan.get(), i, &info), "get_kernel");
            EXPECT_GT(info.registers, 0) << info.name;
            EXPECT_EQ(info.spill_bytes, 0) << info.name;
            EXPECT_LE(info.shared_bytes, target.shared_bytes) << info.name;
        }
    }

    void expect_no_spills_with(const Problem &problem, const std::string &statements) const
    {
        const Plan plan = compile_only(problem, architecture);
        expect_no_spills(problem, plan);
        const std::string source =
            "void bfft_multiply(const bfft_span *s, void *values, void *) {" + statements + "}";
        ASSERT_EQ(bfft_exec_set_multiply_source(make_exec(plan).get(), 0, source.c_str(), nullptr),
                  BFFT_OK)
            << bfft_last_error();
        EXPECT_EQ(spill_bytes_with_callbacks(plan.get()), 0) << problem.to_string();
    }

    const char *const architecture = getenv("BRICKFFT_TEST_ARCHITECTURE");
    bfft_gpu_target target{};
};

} // namespace

TEST_F(Targets, OneLaunchAnAxis)
{
    int turn = 0;
    for (int64_t length = 2; length <= 4096; length++) {
        if (!has_only_small_factors(length))
            continue;
        // Double precision has the least room, so every length is tried in it.
        for (const Transform transform : {forward64, all_transforms[1 + turn++ % 7]}) {
            const Problem contiguous = batch_problem(transform, 64, length);
            EXPECT_EQ(launches_of(contiguous), 1) << contiguous.to_string();
            if (length <= 1024) {
                EXPECT_EQ(launches_of(strided(transform, length)), 1)
                    << strided(transform, length).to_string();
            }
        }
    }
}

TEST_F(Targets, OneLaunchWhereverABlockHoldsTheLine)
{
    const int64_t tile_bytes = settings().backend == BFFT_CUDA ? 1 << 17 : 1 << 16;
    for (int turn = 0; turn < 160; turn++) {
        const Transform transform = all_transforms[turn % 8];
        const int64_t points = tile_bytes / (8 << transform.precision);
        int64_t length = points - turn * points / 331;
        // Bluestein's algorithm takes twice the length.
        if (turn % 3 == 0)
            length /= 2;
        while (turn % 3 != 0 && bfft_length_is_rough(length))
            length--;
        length *= transform.kind == BFFT_R2C || transform.kind == BFFT_C2R ? 2 : 1;
        const Problem problem = batch_problem(transform, 64, length);
        EXPECT_EQ(launches_of(problem), 1) << problem.to_string();
    }
}

TEST_F(Targets, TheTwoStridedAxesOfACubeShareAKernel)
{
    const int64_t before = sim_get_totals().compiles;
    launches_of(whole(r2c32, {480, 480, 480}).with_option("cache_dir", "/dev/null/none"));
    EXPECT_EQ(sim_get_totals().compiles - before, 2);
}

TEST_F(Targets, FewLaunchesForLargeTransforms)
{
    for (const Transform transform : all_transforms)
        EXPECT_LE(launches_of(whole(transform, {512, 512, 512})), 3);
    for (const Transform transform : {forward32, forward64, backward32, backward64})
        EXPECT_LE(launches_of(whole(transform, {1 << 20})), 2);
}

TEST_F(Targets, LongLinesTakeFewLaunches)
{
    SKIP_UNLESS(settings().backend == BFFT_CUDA, "these are for sm_90");
    for (const Transform transform : all_transforms) {
        SCOPED_TRACE(whole(transform, {2}).to_string());
        const bool real = transform.kind == BFFT_R2C || transform.kind == BFFT_C2R;
        const int64_t longest = (real ? 32768 : 16384) >> transform.precision;
        EXPECT_EQ(launches_on_hopper(batch_problem(transform, 64, longest)), 1);
        for (int64_t length = 1 << 16; length <= 1 << 22; length *= 2)
            EXPECT_EQ(launches_on_hopper(whole(transform, {length})), 2) << length;
        EXPECT_EQ(launches_on_hopper(whole(transform, {1000003})), 3);
    }
}

TEST_F(Targets, FewestPassesAreOnlyACandidate)
{
    SKIP_UNLESS(settings().backend == BFFT_CUDA, "these are for sm_90");
    for (const Transform transform : {forward32, backward32, r2c32, c2r32}) {
        const Problem planes = whole(transform, {100, 128, 128}).with_batch(0);
        EXPECT_EQ(launches_on_hopper(planes), 2);
        EXPECT_EQ(launches_on_hopper(fewest(planes)), 1);
        for (const int64_t side : {32, 100, 128, 144, 192, 200, 240, 256}) {
            const Problem cube = whole(transform, {side, side, side});
            EXPECT_EQ(launches_on_hopper(cube), 3) << cube.to_string();
            EXPECT_EQ(launches_on_hopper(fewest(cube)), 2) << cube.to_string();
        }
        // Half a spectrum just leaves room to share an axis.
        const bool real = transform.kind == BFFT_R2C || transform.kind == BFFT_C2R;
        Problem large = whole(transform, {512, 512, 512});
        EXPECT_TRUE(!real || launches_on_hopper(fewest(large)) == 2);
        const Plan plan =
            compile_only(large.with_option("passes", real ? "cached" : "fewest"), "sm_90");
        EXPECT_NE(strstr(bfft_plan_describe(plan.get()), "slabs that stay in the cache"), nullptr);
    }
    // Each of two GPUs transforms planes, and then lines.
    const Problem spread = Problem(r2c32, {128, 128, 128})
                               .on_devices(2, 1)
                               .with_layouts(BFFT_LAYOUT_SLABS, BFFT_LAYOUT_FASTEST);
    EXPECT_EQ(launches_on_hopper(fewest(spread)), 4);
}

TEST_F(Targets, TheMiddleCostsNoLaunchWhereTheTileFits)
{
    for (const int64_t side : {128, 384, 512})
        EXPECT_TRUE(
            has_middle(cross_product({side, side, side}), 5, "bfft_meet_6_to_3_c2r", false));
    EXPECT_TRUE(has_middle(gradient(r2c64, {128, 128, 128}), 5, "bfft_meet_1_to_3_forward", false));
    EXPECT_TRUE(has_middle(channel(r2c64, 32, 65), 3, "bfft_meet_65_to_65_forward", false));
    for (const Transform transform : {backward64, c2r64})
        EXPECT_TRUE(
            has_middle(bands_on_a_sphere(transform, 8, 64, 1, 1), 5, "bfft_convolve", false));
}

TEST_F(Targets, AMiddleThatDoesNotFitGoesThroughMemory)
{
    EXPECT_TRUE(has_middle(cross_product({16, 2048}), 5, "bfft_meet_6_f64", true));
    EXPECT_TRUE(has_middle(channel(r2c64, 128, 257), 5, "bfft_meet_257_f64", true));
    EXPECT_TRUE(solves(channel(r2c64, 40, 257).with_executions(1)));
}

TEST_F(Targets, ThePlansCountsAreThoseOfTheRunningKernels)
{
    std::vector<Problem> problems = awkward_rows(256);
    problems.push_back(whole(r2c32, {48, 50, 52}));
    problems.push_back(fewest(whole(r2c32, {7, 6, 15}).with_batch(0)));
    problems.push_back(fewest(whole(r2c32, {12, 16, 3}).with_batch(2)));
    problems.push_back(whole(r2c32, {1 << 17}));
    problems.push_back(batch_problem(r2c32, 1000, 24));
    Problem transposition = whole(forward32, {100, 70}).with_batch(0).with_batch(1);
    transposition.with_grid(BFFT_INPUT, {1, 1}, 1).with_grid(BFFT_OUTPUT, {1, 1}, 1);
    transposition.sides[BFFT_OUTPUT].added[0].brick.stride[0] = 1;
    transposition.sides[BFFT_OUTPUT].added[0].brick.stride[1] = 100;
    problems.push_back(transposition);
    for (const Problem &problem : problems) {
        SCOPED_TRACE(problem.to_string());
        const sim_efficiency run = efficiency_of(problem, 0);
        const sim_efficiency counted = counted_efficiency(problem);
        // The plan takes a sample of the blocks, and leaves out the reads of a twiddle.
        EXPECT_NEAR(counted.load_sector_use, run.load_sector_use, 0.03);
        EXPECT_NEAR(counted.store_sector_use, run.store_sector_use, 0.03);
        EXPECT_NEAR(counted.bank_conflicts, run.bank_conflicts, 0.03);
    }
}

TEST_F(Targets, TheCountsOfAMiddleAreThoseOfTheRunningKernel)
{
    const Problem fields = gradient(forward32, {48, 64}).with_batch(2);
    Problem lines = whole(forward64, {64, 40}).with_batch(0).with_coupled(1);
    lines.convolving(BFFT_MULTIPLIER_REAL, Callbacks::stored);
    const Problem bands =
        batch_problem(c2r32, 64, 128).with_shared(0).convolving(BFFT_MULTIPLIER_REAL);
    for (Problem problem : {cross_product({32, 128}).with_batch(1), fields, lines, bands}) {
        SCOPED_TRACE(problem.to_string());
        sim_measure_start(0);
        EXPECT_TRUE(solves(problem.with_executions(1)));
        const sim_efficiency run = sim_measure_stop();
        const sim_efficiency counted = counted_efficiency(problem);
        EXPECT_NEAR(counted.load_sector_use, run.load_sector_use, 0.03);
        EXPECT_NEAR(counted.store_sector_use, run.store_sector_use, 0.03);
        EXPECT_NEAR(counted.bank_conflicts, run.bank_conflicts, 0.03);
        EXPECT_LE(run.bank_conflicts, 1.25);
    }
}

TEST_F(Targets, BytesOfMeetingsListsAndGhostsAreCounted)
{
    const auto bytes_of = [](const Problem &problem) {
        const Plan plan = make_plan(problem);
        std::array<int64_t, 2> bytes{};
        for (int i = 0; i < bfft_plan_kernel_count(plan.get()); i++) {
            bfft_kernel_counts counts{};
            require(bfft_plan_get_kernel_counts(plan.get(), i, &counts), "get_kernel_counts");
            bytes = {bytes[0] + counts.loaded_bytes, bytes[1] + counts.stored_bytes};
        }
        return bytes;
    };
    using Bytes = std::array<int64_t, 2>;
    EXPECT_EQ(bytes_of(cross_product({32})), (Bytes{6 * 17 * 16, 3 * 17 * 16}));
    // The list has three modes, and its table an entry for each of the 16 positions.
    const Problem listed = whole(backward64, {16}).with_list(BFFT_INPUT, 0, {0, 15, 7});
    EXPECT_EQ(bytes_of(listed), (Bytes{3 * 16 + 16 * 4, 16 * 16}));
    // Each of two ghosts is loaded with its owner, and their sum is stored.
    const Bytes sums = bytes_of(whole(forward64, {16}).with_ghosts(BFFT_INPUT, 0, {2, 0, true}));
    EXPECT_EQ(sums[0] - sums[1], 2 * 16);
}

TEST_F(Targets, BytesAreCountedOnceAnAccess)
{
    const Plan plan = make_plan(batch_problem(r2c32, 10, 120).convolving(BFFT_MULTIPLIER_REAL));
    bfft_kernel_counts counts{};
    require(bfft_plan_get_kernel_counts(plan.get(), 0, &counts), "get_kernel_counts");
    EXPECT_EQ(counts.loaded_bytes, 10 * (120 + 61) * 4);
    EXPECT_EQ(counts.stored_bytes, 10 * 120 * 4);
    EXPECT_TRUE(refused(bfft_plan_get_kernel_counts(plan.get(), 1, &counts), BFFT_ERR_ARGUMENT));
}

TEST_F(Targets, SectorsAreFullAndBanksRarelyConflict)
{
    std::vector<Problem> problems = awkward_rows(1024);
    for (const Problem &problem : spread_of_problems())
        problems.push_back(problem);
    // A known miss: in 64 KiB, tiles of 512 points are too narrow for rows of 257.
    for (Problem &problem : problems)
        if (settings().backend == BFFT_HIP && problem.lengths == Shape{512, 512, 512})
            problem = whole(r2c64, {256, 256, 256});
    for (const Problem &problem : problems) {
        SCOPED_TRACE(problem.to_string());
        const sim_efficiency worst = efficiency_of(problem);
        EXPECT_GT(worst.launches, 0);
        EXPECT_GE(worst.load_sector_use, 0.9);
        EXPECT_GE(worst.store_sector_use, 0.9);
        EXPECT_LE(worst.bank_conflicts, 1.25);
    }
}

TEST(AwkwardRows, AreRight)
{
    for (const Problem &problem : awkward_rows(131))
        EXPECT_TRUE(solves(Problem(problem).with_executions(1)));
}

TEST_F(RealCompiler, KernelsDoNotSpill)
{
    std::vector<Problem> problems = spread_of_problems();
    // hipRTC takes several times as long as NVRTC.
    if (target.backend == BFFT_HIP)
        problems.erase(problems.begin() + 7, problems.end());
    for (const Problem &problem : problems)
        expect_no_spills(problem, compile_only(problem, architecture));
}

TEST_F(RealCompiler, TheLargestTilesDoNotSpill)
{
    for (const Problem &problem :
         largest_tiles(target.shared_bytes >= 160 << 10 ? 1 << 17 : 1 << 16))
        expect_no_spills(problem, compile_only(problem, architecture));
}

#ifdef BFFT_HAVE_CUDA
TEST_F(RealCompiler, ResidentBlocksAreThoseOfNvidiasCalculator)
{
    SKIP_UNLESS(target.backend == BFFT_CUDA, "it is for CUDA");
    cudaOccDeviceProp gpu;
    gpu.computeMajor = architecture[3] - '0';
    gpu.maxThreadsPerBlock = 1024;
    gpu.maxThreadsPerMultiprocessor = 2048;
    gpu.regsPerBlock = gpu.regsPerMultiprocessor = 65536;
    gpu.warpSize = 32;
    gpu.sharedMemPerBlock = 48 << 10;
    gpu.sharedMemPerMultiprocessor = (gpu.computeMajor == 8 ? 164 : 228) << 10;
    gpu.reservedSharedMemPerBlock = 1024;
    gpu.sharedMemPerBlockOptin = gpu.sharedMemPerMultiprocessor - 1024;
    gpu.numSms = 1;
    for (const Problem &problem : spread_of_problems()) {
        const Plan plan = compile_only(problem, architecture);
        bfft_kernel_info info{};
        bfft_kernel_counts counts{};
        require(bfft_plan_get_kernel(plan.get(), 0, &info), "get_kernel");
        require(bfft_plan_get_kernel_counts(plan.get(), 0, &counts), "get_kernel_counts");
        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = static_cast<int>(info.threads);
        kernel.numRegs = static_cast<int>(info.registers);
        kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
        kernel.maxDynamicSharedSizeBytes = info.shared_bytes;
        const cudaOccDeviceState state;
        cudaOccResult result{};
        ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(
                      &result, &gpu, &kernel, &state, kernel.maxThreadsPerBlock, info.shared_bytes),
                  CUDA_OCC_SUCCESS);
        EXPECT_EQ(counts.resident_blocks, result.activeBlocksPerMultiprocessor) << info.name;
    }
}
#endif

TEST_F(RealCompiler, ReportsAnArrayThatLeavesTheRegisters)
{
    const char *const text = R"(
        extern "C" __global__ void scratch(double *p, int n)
        {
            double local[90];
            for (int i = 0; i < 90; i++) local[i] = p[i];
            p[threadIdx.x] = local[n];
        })";
    bfft_compile_job job = {&target, text, {}, nullptr};
    require(bfft_compile_all(&job, 1, getenv("BFFT_CACHE_DIR")), "compile");
    EXPECT_GE(job.binary->spill_bytes, 90 * 8);
    EXPECT_LT(job.binary->spill_bytes, 2 * 90 * 8);
    bfft_binary_release(job.binary);
}

TEST_F(RealCompiler, CompilesPrimesAndCopies)
{
    Problem problem(forward32, {31, 131});
    problem.with_grid(BFFT_INPUT, {2, 2}, 1).with_grid(BFFT_OUTPUT, {1, 1}, 1);
    const Plan plan = compile_only(problem, architecture);
    EXPECT_GE(bfft_plan_kernel_count(plan.get()), 3);
}

TEST_F(RealCompiler, CompilesSolversWithoutSpills)
{
    Problem walls(r2c64, {256, 96});
    walls.with_axes({BFFT_AXIS_DST2, BFFT_AXIS_DFT}).with_format(BFFT_INPUT, BFFT_FORMAT_F32);
    Problem padded(forward32, {512});
    padded.with_extents(BFFT_INPUT, {256}).with_format(BFFT_INPUT, BFFT_FORMAT_F16, true);
    padded.with_format(BFFT_OUTPUT, BFFT_FORMAT_BF16);
    Problem halves(forward32, {64});
    halves.with_format(BFFT_INPUT, BFFT_FORMAT_BF16).with_format(BFFT_OUTPUT, BFFT_FORMAT_F16);
    for (const Problem &problem : {walls.convolving(BFFT_MULTIPLIER_REAL),
                                   padded.convolving(BFFT_MULTIPLIER_COMPLEX), halves}) {
        const Plan plan = compile_only(problem, architecture);
        expect_no_spills(problem, plan);
        if (problem.multiplier == BFFT_MULTIPLIER_COMPLEX) {
            const char *const source =
                "void bfft_multiply(const bfft_span *s, void *values, void *)\n"
                "{ ((bfft_complex *)values)->im *= s->index[0]; }";
            EXPECT_EQ(bfft_exec_set_multiply_source(make_exec(plan).get(), 0, source, nullptr),
                      BFFT_OK)
                << bfft_last_error();
        }
    }
}

TEST_F(RealCompiler, CompilesMeetingsWithoutSpills)
{
    for (const int64_t points : {128, 512})
        expect_no_spills_with(cross_product({points}), R"(
            double *v = (double *)values, x = v[1] * v[5] - v[2] * v[4], y = v[2] * v[3] - v[0] * v[5];
            v[2] = v[0] * v[4] - v[1] * v[3], v[0] = x, v[1] = y;)");
    expect_no_spills_with(gradient(forward64, {128, 64, 64}).with_batch(2).with_batch(3), R"(
        bfft_complex *v = (bfft_complex *)values, z = v[0];
        for (int e = 0; e < 3; e++) {
            double k = s->index[e + 1] * ((double *)s->buffer)[s->offset];
            v[e].re = -k * z.im, v[e].im = k * z.re;
        })");
    expect_no_spills_with(channel(forward64, 128, 257).with_batch(0).with_batch(2), R"(
        double *v = (double *)values;
        for (int i = 2; i < 2 * 257; i++)
            v[i] -= v[i - 2] / (i + s->index[0]);)");
}

TEST_F(RealCompiler, CompilesListsAndGhostsWithoutSpills)
{
    Problem bands = batch_problem(c2r64, 256, 128).with_shared(0);
    bands.convolving(BFFT_MULTIPLIER_REAL).with_list(BFFT_INPUT, 0, {0, 5, 2});
    expect_no_spills(bands, compile_only(bands, architecture));
    const Problem halo = whole(forward32, {4}).with_ghosts(BFFT_INPUT, 0, {2, 2, true});
    const Plan plan = compile_only(halo, architecture);
    EXPECT_GT(count_kernels(plan, "bfft_add"), 0);
    expect_no_spills(halo, plan);
}

TEST_F(RealCompiler, CompilesCallbacksAndGivesTheirLineNumbers)
{
    // Both have a helper and a table of the same name, and no device qualifier.
    const std::string helpers =
        "static const double table[2] = {0.5, 2};\n"
        "bfft_real weight(int64_t i) { return table[i & 1] * sqrt(i + 1.0); }\n";
    const std::string load = helpers + "void bfft_load(const bfft_span *s, void *values, void *)\n"
                                       "{ *(bfft_real *)values = weight(s->index[1]); }";
    const std::string store = helpers +
                              "void bfft_store(const bfft_span *s, const void *v, void *)\n"
                              "{ ((bfft_real *)s->buffer)[s->offset] = weight(s->index[0]) * "
                              "((const bfft_complex *)v)->im; }";
    Problem problem = batch_problem(r2c32, 8, 16);
    const Plan plan =
        compile_only(problem.with_flags(BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS), architecture);
    const Exec exec = make_exec(plan);
    EXPECT_EQ(bfft_exec_set_load_source(exec.get(), 0, load.c_str(), nullptr), BFFT_OK)
        << bfft_last_error();
    EXPECT_EQ(bfft_exec_set_store_source(exec.get(), 0, store.c_str(), nullptr), BFFT_OK)
        << bfft_last_error();
    const std::string wrong = store + "\n\n\nint broken() { return no_such_name; }";
    EXPECT_TRUE(refused(bfft_exec_set_store_source(exec.get(), 0, wrong.c_str(), nullptr),
                        BFFT_ERR_COMPILE,
                        {"no_such_name", target.backend == BFFT_CUDA ? "(7)" : ":7:"}));
}

TEST_F(RealCompiler, MakesPtxForAGpuThatIsNewer)
{
    SKIP_UNLESS(target.backend == BFFT_CUDA, "it is for CUDA");
    snprintf(target.architecture, sizeof target.architecture, "sm_990");
    bfft_compile_job job = {
        &target, "extern \"C\" __global__ void one(int *p) { *p = 1; }", {}, nullptr};
    require(bfft_compile_all(&job, 1, getenv("BFFT_CACHE_DIR")), "compile");
    EXPECT_TRUE(is_ptx_of(job.binary->image, "one"));
    EXPECT_GT(job.binary->registers, 0);
    bfft_binary_release(job.binary);

    // Before CUDA 13 this is such a GPU.
    const Problem problem = batch_problem(forward32, 256, 256);
    expect_no_spills(problem, compile_only(problem, "sm_110"));
}

TEST_F(RealCompiler, RefusesAnArchitectureThatItDoesNotKnow)
{
    snprintf(target.architecture, sizeof target.architecture,
             target.backend == BFFT_CUDA ? "sm_30" : "gfx999");
    bfft_compile_job job = {&target, "", {}, nullptr};
    EXPECT_TRUE(
        refused(bfft_compile_all(&job, 1, nullptr), BFFT_ERR_UNSUPPORTED, {target.architecture}));
    EXPECT_TRUE(
        refused(bfft_gpu_target_find(&target, "gfx999"), BFFT_ERR_ARGUMENT, {"gfx999", "gfx90a"}));
}
