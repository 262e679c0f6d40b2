#include "harness/handles.h"

#include "harness/settings.h"

#include <stdexcept>

namespace
{

struct Refusal : std::runtime_error {
    Refusal(bfft_status failure, const char *call)
        : std::runtime_error(std::string(call) + ": " + to_string(outcome_of(failure))),
          status(failure)
    {
    }

    bfft_status status;
};

void describe_side(bfft_desc *desc, const Problem &problem, bfft_side which, int rank)
{
    const Side &side = problem.sides[which];
    for (int axis = 0; axis < problem.ndim(); axis++) {
        const Ghosts &ghosts = side.ghosts[axis];
        if (!(ghosts == Ghosts()))
            require(bfft_desc_set_ghosts(desc, which, axis, ghosts.before, ghosts.after,
                                         ghosts.wraps ? 1 : 0),
                    "set_ghosts");
        if ((side.whole_axes >> axis & 1) != 0)
            require(bfft_desc_set_whole_axis(desc, which, axis, 1), "set_whole_axis");
    }
    for (size_t axis = 0; axis < side.kept.size(); axis++)
        require(bfft_desc_set_extent(desc, which, static_cast<int>(axis), side.kept[axis]),
                "set_extent");
    if (side.format != BFFT_FORMAT_NATIVE)
        require(bfft_desc_set_format(desc, which, side.format), "set_format");
    if (side.planar)
        require(bfft_desc_set_planar(desc, which, 1), "set_planar");
    if (side.layout)
        require(bfft_desc_set_layout(desc, which, *side.layout), "set_layout");
    if (!side.named_grid.empty())
        require(bfft_desc_set_grid(desc, which, side.named_grid.data()), "set_grid");
    for (size_t i = 0; i < side.added.size(); i++) {
        if (side.added[i].rank != rank)
            continue;
        if (side.lists.empty()) {
            require(bfft_desc_add_brick(desc, which, &side.added[i].brick), "add_brick");
        } else {
            const bfft_list list = list_for(problem, which, i);
            require(bfft_desc_add_list(desc, which, &list), "add_list");
        }
    }
}

// Empty for the library's default.
std::vector<bfft_device> devices_of(const Problem &problem, int rank)
{
    if (!problem.devices.empty())
        return problem.devices[rank];
    const bool no_bricks = problem.sides[0].added.empty() && problem.sides[1].added.empty();
    if (testing_gpus() && no_bricks)
        return {test_device(rank)};
    return {};
}

} // namespace

void Destroy::operator()(bfft_desc *desc) const
{
    bfft_desc_destroy(desc);
}

void Destroy::operator()(bfft_plan *plan) const
{
    bfft_plan_destroy(plan);
}

void Destroy::operator()(bfft_exec *exec) const
{
    bfft_exec_destroy(exec);
}

Outcome outcome_of(bfft_status status)
{
    return {status, status == BFFT_OK ? "" : bfft_last_error()};
}

std::string to_string(const Outcome &outcome)
{
    return std::string(bfft_status_name(outcome.status)) + " \"" + outcome.message + "\"";
}

void require(bfft_status status, const char *call)
{
    if (status != BFFT_OK)
        throw Refusal(status, call);
}

bfft_list list_for(const Problem &problem, bfft_side side, size_t number)
{
    const Shape &indices = problem.sides[side].lists[number];
    const bfft_brick &brick = problem.sides[side].added[number].brick;
    bfft_list list{};
    list.width = static_cast<int>(problem.transformed_axes().size());
    list.count = static_cast<int64_t>(indices.size()) / std::max(list.width, 1);
    list.indices = indices.data();
    std::copy_n(brick.stride, BFFT_MAX_DIMS, list.stride);
    list.device = brick.device;
    return list;
}

Desc make_desc(const Problem &problem, const Group &group)
{
    bfft_desc *desc = nullptr;
    require(bfft_desc_create(&desc, problem.kind, problem.precision, problem.ndim(),
                             problem.lengths.data()),
            "desc_create");
    Desc owner(desc);
    require(group.attach(desc), "set_comm");
    const bfft_axis initial = problem.kind == BFFT_R2R ? BFFT_AXIS_BATCH : BFFT_AXIS_DFT;
    for (int axis = 0; axis < problem.ndim(); axis++)
        if (problem.axes[axis] != initial)
            require(bfft_desc_set_axis(desc, axis, problem.axes[axis]), "set_axis");
    if (problem.named_halved_axis >= 0)
        require(bfft_desc_set_halved_axis(desc, problem.named_halved_axis), "set_halved_axis");
    if (problem.exchange_format != BFFT_FORMAT_NATIVE)
        require(bfft_desc_set_exchange_format(desc, problem.exchange_format),
                "set_exchange_format");
    if (problem.multiplier != BFFT_MULTIPLIER_NONE)
        require(bfft_desc_set_convolution(desc, problem.multiplier), "set_convolution");
    for (int axis = 0; axis < problem.ndim(); axis++)
        if ((problem.shared_axes >> axis & 1) != 0)
            require(bfft_desc_set_shared_axis(desc, axis, 1), "set_shared_axis");
    if (problem.all_flags() != 0)
        require(bfft_desc_set_flags(desc, problem.all_flags()), "set_flags");
    if (problem.scale != 1)
        require(bfft_desc_set_scale(desc, problem.scale), "set_scale");
    for (const bfft_side side : both_sides)
        describe_side(desc, problem, side, group.rank());
    const std::vector<bfft_device> devices = devices_of(problem, group.rank());
    if (!devices.empty())
        require(bfft_desc_set_devices(desc, static_cast<int>(devices.size()), devices.data()),
                "set_devices");
    for (const auto &[name, value] : problem.options)
        require(bfft_desc_set_option(desc, name.c_str(), value.c_str()), "set_option");
    return owner;
}

Plan make_plan(const Desc &desc)
{
    bfft_plan *plan = nullptr;
    require(bfft_plan_create(&plan, desc.get()), "plan_create");
    return Plan(plan);
}

Plan make_plan(const Problem &problem, const Group &group)
{
    return make_plan(make_desc(problem, group));
}

Exec make_exec(const Plan &plan)
{
    bfft_exec *exec = nullptr;
    require(bfft_exec_create(&exec, plan.get()), "exec_create");
    return Exec(exec);
}

Outcome try_planning(const Problem &problem, const Group &group)
{
    try {
        make_plan(problem, group);
    } catch (const Refusal &refusal) {
        return outcome_of(refusal.status);
    }
    return outcome_of(BFFT_OK);
}

std::vector<bfft_brick> local_bricks(const Plan &plan, bfft_side side)
{
    std::vector<bfft_brick> bricks(bfft_plan_brick_count(plan.get(), side));
    for (size_t i = 0; i < bricks.size(); i++)
        require(bfft_plan_get_brick(plan.get(), side, static_cast<int>(i), &bricks[i]),
                "get_brick");
    return bricks;
}

Tiling all_bricks(const Plan &plan, bfft_side side, const Group &group)
{
    Tiling mine;
    for (const bfft_brick &brick : local_bricks(plan, side))
        mine.push_back({group.rank(), brick});
    return group.concatenate(mine);
}
