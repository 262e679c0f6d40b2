#include "internal/planning.h"

#include "harness/reference.h"

#include <iostream>
#include <map>

testing::AssertionResult plans_fit(const Problem &problem, int ranks, const Machine &machine,
                                   bool with_values)
{
    if (settings().verbose)
        std::cerr << ranks << " ranks: " << problem.to_string() << "\n";
    try {
        const Job job(problem, ranks, machine);
        verify_structure(job);
        if (job.held_bytes() > job.memory_bound())
            throw std::runtime_error("it holds " + std::to_string(job.held_bytes()) +
                                     " bytes, past the bound of " +
                                     std::to_string(job.memory_bound()));
        if (with_values)
            verify_values(job);
    } catch (const std::runtime_error &error) {
        return testing::AssertionFailure()
               << error.what() << "\n  on " << ranks << " rank(s): " << problem.to_string();
    }
    return testing::AssertionSuccess();
}

Problem on_gpus(Problem problem)
{
    for (Side &side : problem.sides) {
        std::map<int, int> counts;
        for (Part &part : side.added)
            part.brick.device = {BFFT_CUDA, counts[part.rank]++ % 3};
    }
    for (std::vector<bfft_device> &devices : problem.devices)
        for (size_t i = 0; i < devices.size(); i++)
            devices[i] = {BFFT_CUDA, static_cast<int>(i % 3)};
    return problem;
}

void expect_random_jobs_fit(const ProblemMaker &make, Size size, int64_t divisor)
{
    const int rank_counts[] = {1, 2, 3, 4, 5, 8, 12, 31};
    for (int64_t i = 0; i <= settings().random / divisor; i++) {
        const int64_t seed = settings().seed + i;
        const int ranks = rank_counts[seed % 8];
        const Problem problem = make(seed, ranks, size);
        Machine machine = seed / 16 % 3 == 0 ? cpu_machine() : smallest_machine();
        machine.pencils = seed % 5 == 0;
        machine.passes = static_cast<bfft_passes>(seed / 48 % BFFT_PASSES_COUNT);
        // The least of these sends a batch through in many groups, and 0 in one.
        const int64_t group_bytes[] = {
            machine.cpu.limits.group_bytes, 0, 1, 1 << 10, 1 << 13, 1 << 16};
        machine.cpu.limits.group_bytes = machine.gpu.limits.group_bytes =
            group_bytes[scramble(seed) % 6];
        if (seed % 3 != 0)
            machine.cpu.limits.slab_bytes = 256 << seed % 7;
        ASSERT_TRUE(plans_fit(seed / 8 % 2 == 0 ? problem : on_gpus(problem), ranks, machine));
    }
}

bool has_choice(const Job &job, const char *words)
{
    for (const bfft_graph &graph : job.graphs)
        for (int i = 0; i < graph.choice_count; i++)
            if (strstr(graph.choices[i], words) != nullptr)
                return true;
    return false;
}

int exchanges(const Problem &problem, int ranks)
{
    const Job job(problem, ranks);
    verify_structure(job);
    return job.exchange_count();
}
