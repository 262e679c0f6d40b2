#include "internal/job.h"

#include "harness/handles.h"
#include "harness/settings.h"

extern "C" {
#include "kernels/cpu/cpu.h"
#include "kernels/gpu/kernel.h"
#include "plan/layouts.h"
#include "problem/lists.h"
}

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

namespace
{

bfft_transform transform_of(const Problem &problem)
{
    bfft_transform transform{};
    transform.kind = problem.kind;
    transform.precision = problem.precision;
    transform.ndim = problem.ndim();
    std::copy(problem.lengths.begin(), problem.lengths.end(), transform.lengths);
    std::copy(problem.axes.begin(), problem.axes.end(), transform.axes);
    transform.scale = problem.scale;
    transform.flags = problem.all_flags();
    for (const bfft_side side : both_sides) {
        const std::vector<int> &parts = problem.sides[side].named_grid;
        transform.layouts[side] = problem.sides[side].layout.value_or(
            parts.empty() ? BFFT_LAYOUT_SAME : BFFT_LAYOUT_BLOCKS);
        std::copy(parts.begin(), parts.end(), transform.grids[side]);
        std::copy(problem.sides[side].kept.begin(), problem.sides[side].kept.end(),
                  transform.extents[side]);
        transform.formats[side] =
            static_cast<bfft_storage>(problem.format(side) - BFFT_FORMAT_NATIVE);
        transform.planar[side] = problem.is_planar(side) ? 1 : 0;
        transform.whole_axes[side] = problem.sides[side].whole_axes;
        for (int axis = 0; axis < problem.ndim(); axis++) {
            const Ghosts &ghosts = problem.sides[side].ghosts[axis];
            transform.ghosts[side][axis] = {ghosts.before, ghosts.after, ghosts.wraps};
        }
    }
    transform.shared_axes = problem.shared_axes;
    transform.halved = problem.named_halved_axis + 1;
    transform.exchange_format =
        static_cast<bfft_storage>(problem.exchange_format - BFFT_FORMAT_NATIVE);
    transform.multiplier = problem.multiplier;
    return transform;
}

// A numeric option, or 0.
int number_in(const Problem &problem, const char *option)
{
    return static_cast<int>(std::strtol(problem.option(option, "").c_str(), nullptr, 10));
}

// A stick stays on one device, with its batches. In real space, only the stick axis and the batches
// are cut. With one transformed axis, the batches are all that is cut.
int64_t most_parts_with_lists(const Problem &problem, int stick_axis)
{
    int64_t batches = 1, sticks = 1;
    for (int axis = 0; axis < problem.ndim(); axis++)
        batches *= problem.axes[axis] == BFFT_AXIS_BATCH ? problem.lengths[axis] : 1;
    const Shape transformed = problem.transformed_axes();
    for (const int64_t axis : transformed)
        sticks *= axis == stick_axis ? 1 : problem.lengths[axis];
    return transformed.size() == 1 ? batches
                                   : std::min(sticks, batches * problem.lengths[stick_axis]);
}

} // namespace

Machine cpu_machine()
{
    const bfft_limits limits = bfft_cpu_limits(bfft_cpu_best_isa(), BFFT_F64);
    bfft_limits gpu_limits = limits;
    gpu_limits.max_tile_points = limits.max_strided_length;
    gpu_limits.slab_bytes = 1 << 14;
    return {
        {&bfft_cpu_rules, limits}, {&bfft_gpu_rules, gpu_limits}, false, false, BFFT_PASSES_LINES};
}

Machine smallest_machine()
{
    Machine machine = cpu_machine();
    bfft_limits &limits = machine.cpu.limits;
    limits.max_length = 128;
    limits.max_strided_length = limits.max_rough_length = limits.max_factor_length = 64;
    limits.max_trig_length = limits.max_unfolded_length = 64;
    limits.min_factored_length = 32;
    limits.max_plane_bytes = limits.max_deep_plane_bytes = 0;
    limits.max_direct_length = limits.max_direct_strided_points = 0;
    machine.gpu.limits = limits;
    machine.gpu.limits.max_tile_points = 128;
    machine.gpu.limits.slab_bytes = 1024;
    machine.direct = true;
    return machine;
}

Job::Job(const Problem &stated, int ranks, const Machine &machine, int planned)
    : problem(stated), graphs(std::min(ranks, planned))
{
    gather(ranks, machine);
    bool direct[64];
    std::fill_n(direct, 64, machine.direct);
    bfft_status status = complete();
    request_.direct = direct;
    for (whole_.rank = 0; whole_.rank < std::min(ranks, planned) && status == BFFT_OK;
         whole_.rank++)
        status = bfft_graph_build(&graphs[whole_.rank], &whole_, &request_, &pool_);
    request_.direct = nullptr;
    if (status != BFFT_OK)
        bfft_pool_free(&pool_);
    require(status, "planning");
}

Job::~Job()
{
    bfft_pool_free(&pool_);
}

// One problem has the indices of all ranks' lists, so there is nothing to gather between the steps.
bfft_status Job::complete()
{
    bfft_status status = BFFT_OK;
    for (const bfft_side side : both_sides)
        for (size_t i = 0; i < lists_[side].size() && status == BFFT_OK; i++)
            status =
                bfft_list_brick(&whole_.transform, side, &lists_[side][i], &bricks_[side][i].brick);
    const bool has_lists = !lists_[BFFT_INPUT].empty() || !lists_[BFFT_OUTPUT].empty();
    int64_t counts[BFFT_MAX_DIMS] = {};
    if (has_lists && status == BFFT_OK)
        status = bfft_lists_count_runs(&whole_, counts);
    if (has_lists && status == BFFT_OK)
        status = bfft_lists_find_runs(&whole_, counts, &pool_);
    return status == BFFT_OK ? bfft_problem_complete(&whole_, &request_, &pool_) : status;
}

int Job::place_of(int rank, bfft_device device, const Machine &machine)
{
    for (size_t i = places_.size(); i-- > 0 && places_[i].rank == rank;)
        if (places_[i].device == device)
            return static_cast<int>(i);
    const int node_ranks = number_in(problem, "share_ranks");
    const int domain = 1 + (node_ranks > 0 ? rank / node_ranks : 0);
    places_.push_back({rank, device, {}, device.backend == BFFT_CPU ? domain : 0});
    abilities_.push_back(device.backend == BFFT_CPU ? machine.cpu : machine.gpu);
    return static_cast<int>(places_.size()) - 1;
}

void Job::gather(int ranks, const Machine &machine)
{
    std::vector<std::array<std::vector<size_t>, 2>> added(ranks);
    for (const bfft_side side : both_sides)
        for (size_t i = 0; i < problem.sides[side].added.size(); i++)
            added[problem.sides[side].added[i].rank][side].push_back(i);
    for (int rank = 0; rank < ranks; rank++) {
        const int first_place = static_cast<int>(places_.size());
        for (const bfft_side side : both_sides)
            for (const size_t i : added[rank][side]) {
                const bfft_brick &brick = problem.sides[side].added[i].brick;
                bricks_[side].push_back({brick, place_of(rank, brick.device, machine)});
                if (!problem.sides[side].lists.empty())
                    lists_[side].push_back(list_for(problem, side, i));
            }
        if (!problem.devices.empty())
            for (const bfft_device device : problem.devices[rank])
                entries_.push_back(place_of(rank, device, machine));
        else if (first_place == static_cast<int>(places_.size()))
            entries_.push_back(place_of(rank, {BFFT_CPU, 0}, machine));
        else
            for (int place = first_place; place < static_cast<int>(places_.size()); place++)
                entries_.push_back(place);
    }
    whole_.transform = transform_of(problem);
    request_.abilities = abilities_.data();
    request_.low_memory = problem.option("memory", "") == "low";
    request_.chunks = number_in(problem, "chunks");
    request_.shares_memory = problem.option("exchange", "") == "shared";
    request_.pencils = machine.pencils;
    request_.passes = machine.passes;
    whole_.rank_count = ranks;
    whole_.place_count = static_cast<int>(places_.size());
    whole_.places = places_.data();
    whole_.entry_count = static_cast<int>(entries_.size());
    whole_.entry_places = entries_.data();
    for (const bfft_side side : both_sides) {
        whole_.operands[side].bricks = {static_cast<int>(bricks_[side].size()),
                                        bricks_[side].data()};
        whole_.operands[side].listing.lists = lists_[side].empty() ? nullptr : lists_[side].data();
    }
}

int Job::rank_of(int place) const
{
    return places_.at(place).rank;
}

const bfft_brick &Job::brick_of(int rank, bfft_side side, int index) const
{
    return graphs[rank].operands[side].bricks[index].brick;
}

std::pair<bfft_side, int> Job::owner_of(int rank, int buffer) const
{
    const bfft_buffer &found = graphs[rank].buffers[buffer];
    if (found.kind != BFFT_BUFFER_USER)
        throw std::runtime_error("a buffer belongs to no brick");
    return {found.operand, found.brick};
}

bool Job::is_between_ranks(const bfft_tree_node &node) const
{
    const auto leaves_rank = [&](const bfft_transfer &transfer) {
        return rank_of(transfer.from_place) != rank_of(transfer.to_place);
    };
    return !node.setup &&
           std::any_of(node.transfers, node.transfers + node.transfer_count, leaves_rank);
}

int Job::exchange_count() const
{
    int most = 0;
    for (const bfft_graph &graph : graphs) {
        int count = 0;
        for (int index = 0; index < graph.node_count; index++)
            count += is_between_ranks(graph.nodes[index]) ? 1 : 0;
        most = std::max(most, count);
    }
    return most;
}

int64_t Job::bytes_sent() const
{
    int64_t bytes = 0;
    walk(
        false, [](int /*rank*/, const bfft_tree_node & /*node*/) {},
        [&](const bfft_transfer &sent, const bfft_transfer &got) {
            bytes += &sent == &got ? 0 : sent.bytes;
        });
    return bytes;
}

int64_t Job::library_bytes() const
{
    int64_t most = 0;
    for (const bfft_graph &graph : graphs)
        for (int place = 0; place < graph.place_count; place++) {
            const int64_t *bytes = graph.arenas[place].bytes;
            most = std::max(most, bytes[BFFT_BUFFER_WORK] + bytes[BFFT_BUFFER_CONSTANT] +
                                      bytes[BFFT_BUFFER_SETUP]);
        }
    return most;
}

int64_t Job::held_bytes() const
{
    int64_t most = 0;
    for (const bfft_graph &graph : graphs)
        for (int place = 0; place < graph.place_count; place++) {
            const int64_t *bytes = graph.arenas[place].bytes;
            most = std::max(most, bytes[BFFT_BUFFER_WORK] + bytes[BFFT_BUFFER_CONSTANT]);
        }
    return most;
}

int64_t Job::memory_bound() const
{
    // Only one axis at a time is stretched.
    int stretch = 1;
    for (const int64_t axis : problem.transformed_axes()) {
        const bfft_line line = bfft_transform_line(&whole_.transform, static_cast<int>(axis));
        const bool is_mirrored =
            bfft_line_is_trig(&line) &&
            (problem.kind != BFFT_R2R || bfft_line_facts(&line)->trig_type == 1);
        stretch =
            std::max(stretch, (is_mirrored ? 2 : 1) *
                                  (bfft_length_is_rough(bfft_line_logical_length(&line)) ? 2 : 1));
    }
    double share =
        bfft_problem_has_lists(&whole_)
            ? 1.0 / static_cast<double>(most_parts_with_lists(problem, whole_.stick_axis))
            : 0;
    for (const bfft_side side : both_sides) {
        const bfft_brick_list &list = whole_.operands[side].bricks;
        std::vector<int64_t> counts(places_.size());
        for (int i = 0; i < list.count; i++)
            counts[list.items[i].place] +=
                element_count(problem.held_box(side, list.items[i].brick), problem.ndim());
        const int64_t all = problem.listing(side) != nullptr
                                ? std::accumulate(counts.begin(), counts.end(), int64_t{0})
                                : product(problem.extents(side));
        share =
            std::max(share, static_cast<double>(*std::max_element(counts.begin(), counts.end())) /
                                static_cast<double>(std::max<int64_t>(all, 1)));
    }
    const int64_t field = product(problem.lengths) * 2 * problem.real_bytes() * stretch;
    return static_cast<int64_t>(6 * share * static_cast<double>(field)) + (256 << 10);
}
