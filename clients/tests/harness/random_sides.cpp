#include "harness/random_sides.h"

#include "harness/settings.h"

#include <algorithm>

namespace
{

// Five boxes that no straight cut separates.
void cut_pinwheel(Dice &dice, std::vector<bfft_brick> &boxes, int x, int y)
{
    const bfft_brick whole = boxes.back();
    const auto edges = [&](int axis) {
        const int64_t first = dice.between(whole.lower[axis], whole.upper[axis]);
        return Shape{whole.lower[axis], first, dice.between(first, whole.upper[axis]),
                     whole.upper[axis]};
    };
    const Shape xs = edges(x);
    const Shape ys = edges(y);
    static const int corners[5][4] = {
        {0, 2, 0, 1}, {2, 3, 0, 2}, {1, 3, 2, 3}, {0, 1, 1, 3}, {1, 2, 1, 2}};
    boxes.pop_back();
    for (const auto &corner : corners) {
        bfft_brick &piece = boxes.emplace_back(whole);
        piece.lower[x] = xs[corner[0]];
        piece.upper[x] = xs[corner[1]];
        piece.lower[y] = ys[corner[2]];
        piece.upper[y] = ys[corner[3]];
    }
}

std::vector<bfft_brick> random_boxes(Dice &dice, const Shape &extents, int count)
{
    const size_t ndim = extents.size();
    if (dice.one_in(3)) {
        Shape parts(ndim, 1);
        while (product(parts) < count)
            parts[dice.below(ndim)]++;
        return grid(extents, parts);
    }
    std::vector<bfft_brick> boxes = {box({}, extents)};
    if (ndim > 1 && count > 3 && dice.one_in(3)) {
        const int x = dice.below(ndim - 1);
        cut_pinwheel(dice, boxes, x, x + 1 + dice.below(ndim - 1 - x));
    }
    while (static_cast<int>(boxes.size()) < count) {
        bfft_brick &low = boxes[dice.below(boxes.size())];
        bfft_brick high = low;
        const int axis = dice.below(ndim);
        low.upper[axis] = high.lower[axis] = dice.between(low.lower[axis], low.upper[axis]);
        boxes.push_back(high);
    }
    return boxes;
}

void choose_strides(Dice &dice, const Problem &problem, bfft_side side, bfft_brick &brick)
{
    const int ndim = problem.ndim();
    if (dice.one_in(3))
        return;
    Shape order = c_order(ndim);
    if (dice.one_in(2))
        dice.shuffle(order);
    Shape padding(ndim, 0);
    if (dice.one_in(2))
        for (int64_t &gap : padding)
            gap = dice.among({0, 0, 1, 2, 3, 7});
    bfft_brick held = problem.held_box(side, brick);
    set_strides(held, order, padding, dice.among({1, 1, 1, 1, 2, 3}));
    std::copy_n(held.stride, ndim, brick.stride);
}

void add_bricks(Dice &dice, Problem &problem, bfft_side side, int ranks, bool listed)
{
    const int most = ranks + (testing_gpus() ? 2 : 5);
    const int count = dice.among({1, ranks, ranks, 1 + dice.below(most), most});
    std::vector<bfft_brick> boxes;
    if (listed) {
        problem.sides[side].lists = random_lists(dice, problem, side, count);
        const size_t width = problem.transformed_axes().size();
        for (const Shape &list : problem.sides[side].lists)
            boxes.push_back(problem.list_box(side, static_cast<int64_t>(list.size() / width)));
    } else {
        boxes = random_boxes(dice, problem.extents(side), count);
        if (dice.one_in(2))
            dice.shuffle(boxes);
    }
    problem.sides[side].added = deal(boxes, ranks);
    const bool scattered = dice.one_in(2);
    for (Part &part : problem.sides[side].added) {
        choose_strides(dice, problem, side, part.brick);
        if (scattered) {
            part.rank = dice.below(ranks);
            part.brick.device = test_device(dice.below(60));
        }
    }
}

std::vector<bfft_brick *> bricks_of(Tiling &tiling, int rank)
{
    std::vector<bfft_brick *> bricks;
    for (Part &part : tiling)
        if (part.rank == rank)
            bricks.push_back(&part.brick);
    return bricks;
}

// In place, the two sides need as many bricks on each rank, on the same devices.
void pair_bricks(Problem &problem, int ranks)
{
    problem.devices.assign(ranks, {});
    for (int rank = 0; rank < ranks; rank++) {
        std::vector<bfft_device> &devices = problem.devices[rank];
        for (Side &side : problem.sides) {
            const std::vector<bfft_brick *> bricks = bricks_of(side.added, rank);
            for (size_t i = devices.size(); i < bricks.size(); i++)
                devices.push_back(bricks[i]->device);
        }
        if (devices.empty())
            devices.push_back(test_device(rank));
        for (const bfft_side which : both_sides) {
            Side &side = problem.sides[which];
            if (side.added.empty())
                continue;
            while (bricks_of(side.added, rank).size() < devices.size()) {
                if (side.lists.empty())
                    side.added.push_back({rank, bfft_brick{}});
                else
                    problem.with_list(which, rank, {});
            }
            for (size_t i = 0; i < devices.size(); i++)
                bricks_of(side.added, rank)[i]->device = devices[i];
        }
    }
}

bool same_is_allowed(const Problem &problem, const Tiling &other, bfft_side other_side)
{
    const Shape extents = problem.extents(other_side);
    const bfft_side side = both_sides[1 - other_side];
    if (!problem.sides[other_side].lists.empty()) {
        if (!problem.is_round_trip())
            return true;
        if (problem.has_ghosts(side))
            return false;
        for (const int64_t axis : problem.transformed_axes())
            if (problem.extents(side)[axis] != extents[axis])
                return false;
    }
    // The strides of the other side might leave no room for these ghosts.
    if ((problem.flags & BFFT_IN_PLACE) != 0 && !other.empty() &&
        !(problem.sides[0].ghosts == problem.sides[1].ghosts))
        return false;
    for (int axis = 0; axis < problem.ndim() && !other.empty(); axis++) {
        const bool halved =
            axis == problem.halved_axis() && problem.multiplier == BFFT_MULTIPLIER_NONE;
        const auto is_whole = [&](const Part &part) {
            return extents_of(part.brick, problem.ndim())[axis] == extents[axis];
        };
        if ((halved || extents[axis] != problem.extents(side)[axis]) &&
            ((problem.flags & BFFT_IN_PLACE) != 0 ||
             !std::all_of(other.begin(), other.end(), is_whole)))
            return false;
    }
    return true;
}

} // namespace

void choose_ghosts(Dice &dice, Problem &problem, bfft_side side)
{
    const Shape extents = problem.extents(side);
    Shape axes = c_order(problem.ndim());
    dice.shuffle(axes);
    axes.resize(std::min<size_t>(axes.size(), dice.among({1, 2, 3, 3})));
    // Each brick may hold three times the extent, so wide ghosts are for small fields.
    int64_t size = product(extents);
    for (const int64_t axis : axes) {
        const bool wide = size <= 4000 && dice.one_in(3);
        if (axis != axes[0] && size > 30000 && extents[axis] < 20)
            continue;
        const int64_t most = wide ? extents[axis] : std::min<int64_t>(extents[axis], 3);
        const auto width = [&] { return dice.one_in(4) ? most : dice.between(0, most); };
        const Ghosts ghosts = {width(), width(), !dice.one_in(3)};
        problem.with_ghosts(side, static_cast<int>(axis), ghosts);
        size += size * 2 * (ghosts.before + ghosts.after) / extents[axis];
    }
}

void choose_sides(Dice &dice, Problem &problem, int ranks, std::array<bool, 2> listed)
{
    for (const bfft_side side : both_sides)
        if (listed[side] || !dice.one_in(3))
            add_bricks(dice, problem, side, ranks, listed[side]);
    const bool library_made = problem.sides[0].added.empty() && problem.sides[1].added.empty();
    if ((problem.flags & BFFT_IN_PLACE) != 0 && !library_made) {
        pair_bricks(problem, ranks);
        problem.in_place();
    } else if (dice.one_in(2)) {
        problem.on_devices(3, ranks);
        for (std::vector<bfft_device> &devices : problem.devices)
            devices.resize(1 + dice.below(3));
    }
    for (const bfft_side side : both_sides) {
        const bfft_side other = both_sides[1 - side];
        if (problem.sides[side].added.empty() &&
            (!dice.one_in(4) || !same_is_allowed(problem, problem.sides[other].added, other)))
            problem.sides[side].layout =
                dice.among({BFFT_LAYOUT_SLABS, BFFT_LAYOUT_PENCILS, BFFT_LAYOUT_BLOCKS,
                            BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_FASTEST});
    }
}
