#include "same_behaviour/observe.h"

#include "harness/execution.h"
#include "same_behaviour/recorder.h"

#include <sstream>
#include <stdexcept>

namespace
{

std::string plan_text(const Problem &problem, const Plan &plan)
{
    std::ostringstream text;
    text << bfft_plan_describe(plan.get());
    for (const bfft_side side : all_sides)
        for (const bfft_brick &brick : local_bricks(plan, side))
            text << "brick of side " << side << ": " << to_string(brick, problem.ndim()) << "\n";
    for (int i = 0; i < bfft_plan_kernel_count(plan.get()); i++) {
        bfft_kernel_info info{};
        require(bfft_plan_get_kernel(plan.get(), i, &info), "get_kernel");
        text << "launch " << info.name << ": " << info.threads << " threads, " << info.shared_bytes
             << " shared bytes\n";
    }
    return text.str();
}

// Only the digest is wanted, so this reference costs no transform and accepts every number.
Reference lenient_reference(const Problem &problem)
{
    const int64_t count = product(problem.extents(BFFT_OUTPUT));
    return {std::vector<Exact>(count), 1e200L, count};
}

// The executions differ in their buffers' alignment and in the call that starts them.
std::string output_digests(const Problem &problem, const Plan &plan, int rank)
{
    std::vector<std::unique_ptr<Execution>> executions;
    for (int number = 0; number < problem.executions; number++) {
        Execution &execution =
            *executions.emplace_back(std::make_unique<Execution>(problem, plan, rank, number));
        require(execution.execute(execution.prepare().get()), "execute");
    }
    // A check may fail on one rank only, so none comes before the last collective call.
    const Reference reference = lenient_reference(problem);
    std::ostringstream text;
    for (const std::unique_ptr<Execution> &execution : executions) {
        execution->verify(reference);
        text << "output " << std::hex << execution->digest() << "\n";
    }
    return text.str();
}

void set_source_callbacks(const Problem &problem, const Plan &plan)
{
    const std::array setters = {bfft_exec_set_load_source, bfft_exec_set_store_source,
                                bfft_exec_set_multiply_source};
    const std::array sources = {"void bfft_load(const bfft_span *, void *, void *) {}",
                                "void bfft_store(const bfft_span *, const void *, void *) {}",
                                "void bfft_multiply(const bfft_span *, void *, void *) {}"};
    const Exec exec = make_exec(plan);
    for (const bfft_side side : all_sides) {
        int index = 0;
        for (const bfft_brick &brick : local_bricks(plan, side)) {
            if (problem.callbacks(side) != Callbacks::none && brick.device.backend != BFFT_CPU)
                require(setters[side](exec.get(), index, sources[side], nullptr), "set a source");
            index++;
        }
    }
}

std::string kernel_texts(const Problem &problem, const Plan &plan)
{
    std::string text;
    for (const std::string &kernel : take_recorded_kernels())
        text += kernel;
    if (text.empty() && bfft_plan_kernel_count(plan.get()) > 0)
        throw std::runtime_error("the plan has kernels, but none was recorded");
    set_source_callbacks(problem, plan);
    for (const std::string &kernel : take_recorded_kernels())
        text += "for callbacks, " + kernel;
    return text;
}

// No file can be made there, and a new name also misses the cache in memory. So every kernel
// reaches the compiler, and no dummy image is left where a real program would find it.
std::string unusable_cache_folder()
{
    static int count = 0;
    return "/dev/null/" + std::to_string(count++);
}

} // namespace

Observation observe(Problem problem, const Group &group)
{
    Observation seen;
    problem.with_option("cache_dir", unusable_cache_folder());
    take_recorded_kernels();
    try {
        const Plan plan = make_plan(problem, group);
        seen.plan = plan_text(problem, plan);
        if (problem.also_inverse) {
            bfft_desc *inverse = nullptr;
            require(bfft_desc_create_inverse(&inverse, plan.get()), "create_inverse");
            seen.plan += "the inverse: " + plan_text(problem, make_plan(Desc(inverse)));
        }
        seen.result = problem.option("compile_for", "").empty()
                          ? output_digests(problem, plan, group.rank())
                          : kernel_texts(problem, plan);
    } catch (const std::runtime_error &error) {
        seen.failure = error.what();
    }
    return seen;
}
