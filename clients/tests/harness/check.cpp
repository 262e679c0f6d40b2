#include "harness/check.h"

#include "harness/execution.h"
#include "harness/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace
{

thread_local char running_problem[4096];
struct sigaction earlier_actions[NSIG];

void report_running_problem(int signal)
{
    if (write(STDERR_FILENO, running_problem, std::strlen(running_problem)) < 0)
        running_problem[0] = '\0';
    sigaction(signal, &earlier_actions[signal], nullptr);
    // A bad access comes again by itself, with the details that a sanitizer wants.
    if (signal != SIGSEGV && signal != SIGBUS)
        (void)raise(signal);
}

void announce(const Problem &problem, const Group &group)
{
    (void)std::snprintf(running_problem, sizeof running_problem, "rank %d of %d runs %s\n",
                        group.rank(), group.size(), problem.to_string().c_str());
    if (settings().verbose && group.rank() == 0)
        (void)std::fputs(running_problem, stderr);
}

// Strides along axes of extent 1, and those of empty bricks, mean nothing.
bool same_brick(const Problem &problem, bfft_side side, bfft_brick stated,
                const bfft_brick &reported)
{
    const int ndim = problem.ndim();
    if (Shape(stated.stride, stated.stride + ndim) == Shape(ndim, 0))
        stated = problem.dense(side, stated);
    const Shape held = extents_of(problem.held_box(side, stated), ndim);
    for (int axis = 0; axis < ndim; axis++) {
        const bool matters = product(held) > 0 && held[axis] > 1;
        if (stated.lower[axis] != reported.lower[axis] ||
            stated.upper[axis] != reported.upper[axis] ||
            (matters && stated.stride[axis] != reported.stride[axis]))
            return false;
    }
    return stated.device == reported.device;
}

void verify_added_bricks(const Problem &problem, const Plan &plan, bfft_side side, int rank)
{
    const std::vector<bfft_brick> reported = local_bricks(plan, side);
    size_t count = 0;
    for (const Part &part : problem.sides[side].added)
        if (part.rank == rank &&
            (count == reported.size() || !same_brick(problem, side, part.brick, reported[count++])))
            throw std::runtime_error("the plan lacks " + to_string(part.brick, problem.ndim()));
    if (count != reported.size())
        throw std::runtime_error("the plan has more bricks than were added");
}

// Those that a side takes from the other one.
void verify_same_lists(const Problem &problem, const Plan &plan, bfft_side side)
{
    const std::vector<bfft_brick> theirs = local_bricks(plan, both_sides[1 - side]);
    const std::vector<bfft_brick> reported = local_bricks(plan, side);
    if (reported.size() != theirs.size())
        throw std::runtime_error("the two sides have different numbers of lists");
    for (size_t i = 0; i < reported.size(); i++) {
        bfft_brick expected =
            problem.list_box(side, theirs[i].upper[problem.transformed_axes().back()]);
        expected.device = theirs[i].device;
        if ((problem.flags & BFFT_IN_PLACE) != 0)
            std::copy_n(theirs[i].stride, BFFT_MAX_DIMS, expected.stride);
        if (!same_brick(problem, side, expected, reported[i]))
            throw std::runtime_error("the plan lacks " + to_string(expected, problem.ndim()));
    }
}

void verify_multiplier_brick(const Problem &problem, const bfft_brick &brick)
{
    const Shape extents = extents_of(brick, problem.ndim());
    for (int axis = 0; axis < problem.ndim() && product(extents) > 0; axis++) {
        if ((problem.shared_mask() >> axis & 1) != 0 && brick.stride[axis] != 0)
            throw std::runtime_error("the multiplier has a stride along a shared axis");
        if (axis == problem.coupled_axis() && extents[axis] != problem.lengths[axis])
            throw std::runtime_error("the multiplier is split along the coupled axis");
    }
}

void verify_layout_brick(const Problem &problem, bfft_side side, const bfft_brick &brick)
{
    const std::optional<bfft_layout> layout = problem.sides[side].layout;
    if (layout.value_or(BFFT_LAYOUT_SAME) == BFFT_LAYOUT_SAME)
        return;
    const Shape extents = extents_of(brick, problem.ndim());
    for (int axis = 0; axis < problem.ndim() && product(extents) > 0; axis++)
        if (((problem.sides[side].whole_axes >> axis & 1) != 0 || axis == problem.coupled_axis()) &&
            extents[axis] != problem.extents(side)[axis])
            throw std::runtime_error("the layout splits axis " + std::to_string(axis));
    const bool may_be_padded = (problem.flags & BFFT_IN_PLACE) != 0 && problem.halved_axis() >= 0 &&
                               problem.is_real(side) && !problem.is_round_trip() &&
                               !problem.has_ghosts(side);
    if (layout != BFFT_LAYOUT_FASTEST && !may_be_padded &&
        !same_brick(problem, side, problem.dense(side, brick), brick))
        throw std::runtime_error(to_string(brick, problem.ndim()) + " is not dense in C order");
}

bool must_be_split_alike(const Problem &problem)
{
    const auto &[in, out] = problem.sides;
    Shape extents = problem.extents(BFFT_INPUT);
    if (const int coupled = problem.coupled_axis(); coupled >= 0)
        extents[coupled] = problem.extents(BFFT_OUTPUT)[coupled];
    return problem.is_round_trip() && in.layout == out.layout &&
           (in.layout == BFFT_LAYOUT_FASTEST || in.layout == BFFT_LAYOUT_FASTEST_C_ORDER) &&
           in.whole_axes == out.whole_axes && extents == problem.extents(BFFT_OUTPUT);
}

void verify_split_alike(const Problem &problem, const Plan &plan)
{
    const std::vector<bfft_brick> in = local_bricks(plan, BFFT_INPUT),
                                  out = local_bricks(plan, BFFT_OUTPUT);
    for (size_t i = 0; i < in.size(); i++)
        for (int axis = 0; axis < problem.ndim(); axis++)
            if (axis != problem.coupled_axis() && (in[i].lower[axis] != out.at(i).lower[axis] ||
                                                   in[i].upper[axis] != out.at(i).upper[axis]))
                throw std::runtime_error("the two fastest sides are not split alike");
}

void verify_bricks(const Problem &problem, const Plan &plan, bfft_side side, int rank)
{
    if (side == BFFT_MULTIPLIER)
        for (const bfft_brick &brick : local_bricks(plan, side))
            verify_multiplier_brick(problem, brick);
    else if (!problem.sides[side].added.empty())
        verify_added_bricks(problem, plan, side, rank);
    else if (problem.listing(side) != nullptr)
        verify_same_lists(problem, plan, side);
    else
        for (const bfft_brick &brick : local_bricks(plan, side))
            verify_layout_brick(problem, side, brick);
}

void verify_buffer_bytes(const Problem &problem, const Plan &plan, bfft_side side)
{
    const auto needed = [&](bfft_side of, int index) {
        return problem.room(of, local_bricks(plan, of).at(index));
    };
    for (int index = 0; index < bfft_plan_brick_count(plan.get(), side); index++) {
        const bool in_place = (problem.flags & BFFT_IN_PLACE) != 0 && side != BFFT_MULTIPLIER;
        const Room room =
            needed(side, index) | needed(in_place ? both_sides[1 - side] : side, index);
        const int64_t expected = room.below + room.above;
        int64_t bytes = -1;
        require(bfft_plan_get_buffer_bytes(plan.get(), side, index, &bytes), "get_buffer_bytes");
        if (bytes != expected)
            throw std::runtime_error("a buffer is said to need " + std::to_string(bytes) +
                                     " bytes, not " + std::to_string(expected));
    }
}

// Runs a step that may throw on some ranks, and tells all of them.
template <class Step> std::string together(const Group &group, const Step &step)
{
    std::string fault;
    try {
        step();
    } catch (const std::exception &error) {
        fault = error.what();
    }
    return first_fault(fault, group);
}

std::string layout_fault(const Problem &problem, const Plan &plan, const Group &group)
{
    for (const bfft_side side : all_sides) {
        if (side == BFFT_MULTIPLIER
                ? problem.multiplier == BFFT_MULTIPLIER_NONE
                : !problem.sides[side].added.empty() || problem.listing(side) != nullptr)
            continue;
        const Tiling all = all_bricks(plan, side, group);
        const bool copies = side == BFFT_OUTPUT && problem.is_replicated();
        for (size_t i = 0; i < (copies ? all.size() : 1); i++) {
            std::string fault = tiling_fault(copies ? Tiling{all[i]} : all, problem.extents(side));
            if (!fault.empty())
                return fault;
        }
    }
    return "";
}

std::string error_fault(const Problem &problem, const std::vector<double> &mine, const Group &group)
{
    const std::vector<double> shares = group.concatenate(mine);
    std::vector<double> squares(mine.size());
    for (size_t i = 0; i < shares.size(); i++) {
        double &square = squares[i % mine.size()];
        square = problem.is_replicated() ? std::max(square, shares[i]) : square + shares[i];
    }
    const double error = std::sqrt(*std::max_element(squares.begin(), squares.end()));
    if (settings().verbose && group.rank() == 0)
        (void)std::fprintf(stderr, "  relative L2 error %.2e\n", error);
    if (error <= problem.tolerance())
        return "";
    std::ostringstream text;
    text << "the relative L2 error is " << error << ", above " << problem.tolerance();
    return text.str();
}

std::string execution_fault(const Problem &problem, const Plan &plan, const Group &group)
{
    std::vector<std::unique_ptr<Execution>> executions;
    std::vector<Exec> execs;
    std::string fault = together(group, [&] {
        for (const bfft_side side : all_sides) {
            verify_bricks(problem, plan, side, group.rank());
            verify_buffer_bytes(problem, plan, side);
        }
        if (must_be_split_alike(problem))
            verify_split_alike(problem, plan);
        for (int number = 0; number < problem.executions; number++) {
            executions.push_back(std::make_unique<Execution>(problem, plan, group.rank(), number));
            execs.push_back(executions.back()->prepare());
        }
    });
    if (!fault.empty())
        return fault;

    const Tiling inputs =
        problem.has_ghosts(BFFT_INPUT) ? all_bricks(plan, BFFT_INPUT, group) : Tiling();
    std::vector<double> errors;
    fault = together(group, [&] {
        for (int number = 0; number < problem.executions; number++) {
            require(executions[number]->execute(execs[number].get()), "execute");
            execs[number].reset();
        }
        const std::shared_ptr<const Reference> reference = reference_for(problem, inputs);
        for (const std::unique_ptr<Execution> &execution : executions)
            errors.push_back(execution->verify(*reference));
        require(bfft_plan_wait(plan.get()), "plan_wait");
        // The inputs differ by powers of two, which only half precision's subnormals notice.
        const bool scales = problem.exchange_format != BFFT_FORMAT_F16 &&
                            problem.format(BFFT_OUTPUT) != BFFT_FORMAT_F16;
        for (const std::unique_ptr<Execution> &execution : executions)
            if (scales && execution->digest() != executions[0]->digest())
                throw std::runtime_error("the result's bits change from one execution to the next");
    });
    if (fault.empty())
        return error_fault(problem, errors, group);
    (void)bfft_plan_wait(plan.get()); // before the buffers go
    return fault;
}

std::string inverse_fault(Problem problem, const Plan &plan, const Group &group)
{
    for (const bfft_side side : both_sides)
        if (problem.sides[side].lists.empty())
            problem.sides[side].added = all_bricks(plan, side, group);
    Plan inverse;
    const std::string fault = together(group, [&] {
        bfft_desc *desc = nullptr;
        require(bfft_desc_create_inverse(&desc, plan.get()), "create_inverse");
        inverse = make_plan(Desc(desc));
    });
    Problem opposite = problem.inverse();
    opposite.devices = problem.devices;
    return fault.empty() ? fault_in(opposite, inverse, group) : fault;
}

std::string in_context(const std::string &fault, const Problem &problem, const Group &group)
{
    if (fault.empty())
        return fault;
    return fault + "\n  on " + std::to_string(group.size()) + " rank(s): " + problem.to_string();
}

} // namespace

std::string first_fault(const std::string &mine, const Group &group)
{
    const std::vector<std::string> faults = group.gather(mine);
    for (size_t rank = 0; rank < faults.size(); rank++)
        if (!faults[rank].empty())
            return "rank " + std::to_string(rank) + ": " + faults[rank];
    return "";
}

std::string fault_in(const Problem &problem, const Plan &plan, const Group &group)
{
    announce(problem, group);
    std::string fault = layout_fault(problem, plan, group);
    if (fault.empty())
        fault = execution_fault(problem, plan, group);
    if (fault.empty() && problem.also_inverse)
        fault = inverse_fault(problem, plan, group);
    running_problem[0] = '\0';
    return in_context(fault, problem, group);
}

std::string fault_in(const Problem &problem, const Group &group)
{
    (void)std::snprintf(running_problem, sizeof running_problem, "rank %d of %d plans %s\n",
                        group.rank(), group.size(), problem.to_string().c_str());
    Plan plan;
    const std::string fault = together(group, [&] { plan = make_plan(problem, group); });
    return fault.empty() ? fault_in(problem, plan, group) : in_context(fault, problem, group);
}

void report_problem_on_signals()
{
    struct sigaction action = {};
    action.sa_handler = report_running_problem;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM})
        sigaction(signal, &action, &earlier_actions[signal]);
}

// Under AddressSanitizer too, a request for too much memory must fail, and not end the program.
extern "C" const char *__asan_default_options()
{
    return "allocator_may_return_null=1";
}

// LLVM's OpenMP loses a little memory whenever a team grows.
extern "C" const char *__lsan_default_suppressions()
{
    return "leak:libomp.so";
}
