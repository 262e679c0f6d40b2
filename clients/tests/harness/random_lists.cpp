// Random sets of modes, dealt to lists in the ways that programs do, and in worse ones.
#include "harness/elements.h"
#include "harness/random_sides.h"

#include <algorithm>

namespace
{

// Of the transformed axes alone: 1 along the others.
Shape mode_extents(const Problem &problem, bfft_side side)
{
    Shape extents(problem.ndim(), 1);
    for (const int64_t axis : problem.transformed_axes())
        extents[axis] = problem.extents(side)[axis];
    return extents;
}

bool may_be_negative(const Problem &problem, int64_t axis, int64_t index)
{
    const int64_t length = problem.lengths[axis];
    return problem.axes[axis] == BFFT_AXIS_DFT && axis != problem.halved_axis() &&
           length - index <= length / 2;
}

// It is 1 at the highest mode of each axis.
double squared_radius(const Problem &problem, const Shape &extents, const Shape &index)
{
    double sum = 0;
    for (const int64_t axis : problem.transformed_axes()) {
        const int64_t length = problem.lengths[axis];
        const int64_t mode =
            index[axis] - (may_be_negative(problem, axis, index[axis]) ? length : 0);
        const int64_t highest =
            problem.axes[axis] == BFFT_AXIS_DFT ? length / 2 : extents[axis] - 1;
        sum += static_cast<double>(mode * mode) /
               static_cast<double>(std::max<int64_t>(highest * highest, 1));
    }
    return sum;
}

// The positions of a sphere, of a random subset, or of a sphere with holes.
Shape random_modes(Dice &dice, const Problem &problem, const Shape &extents)
{
    const int64_t all = product(extents);
    const double radius = dice.among({0.3, 0.5, 0.5, 0.8, 1.0, 9.0, 9.0, 9.0});
    const int percent =
        radius > 1 ? dice.among({100, 90, 50, 50, 10, 1}) : dice.among({100, 100, 100, 70});
    const bool drops_conjugates = dice.one_in(2);
    Shape modes;
    for (int64_t position = 0; position < all; position++)
        if (squared_radius(problem, extents, index_at(position, extents)) <= radius * radius &&
            dice.below(100) < percent &&
            !(drops_conjugates &&
              conjugate_of(problem, extents, position).value_or(all) < position))
            modes.push_back(position);
    if (modes.empty())
        modes.push_back(dice.between(0, all - 1));
    return modes;
}

std::vector<Shape> deal_modes(Dice &dice, const Problem &problem, const Shape &extents, Shape modes,
                              int count)
{
    const Shape axes = problem.transformed_axes();
    const int64_t axis = axes[dice.below(axes.size())];
    const int64_t stride = product({extents.begin() + axis + 1, extents.end()});
    const auto stick = [&](int64_t position) {
        return position - position / stride % extents[axis] * stride;
    };
    if (!dice.one_in(3))
        std::stable_sort(modes.begin(), modes.end(),
                         [&](int64_t a, int64_t b) { return stick(a) < stick(b); });
    enum { by_sticks, in_runs, one_by_one };
    const int way = dice.among({by_sticks, by_sticks, in_runs, one_by_one});
    const int filled = dice.one_in(4) ? 1 + dice.below(count) : count;
    std::vector<Shape> lists(count);
    for (size_t i = 0; i < modes.size(); i++) {
        const size_t list = way == by_sticks ? scramble(stick(modes[i]) + 1) % filled
                            : way == in_runs ? i * filled / modes.size()
                                             : dice.below(filled);
        lists[list].push_back(modes[i]);
    }
    dice.shuffle(lists);
    return lists;
}

} // namespace

std::vector<Shape> random_lists(Dice &dice, const Problem &problem, bfft_side side, int count)
{
    const Shape extents = mode_extents(problem, side);
    const Shape axes = problem.transformed_axes();
    std::vector<Shape> lists =
        deal_modes(dice, problem, extents, random_modes(dice, problem, extents), count);
    const int percent_negative = dice.among({0, 50, 100});
    for (Shape &list : lists) {
        if (dice.one_in(3))
            dice.shuffle(list);
        else if (dice.one_in(4))
            std::reverse(list.begin(), list.end());
        Shape indices;
        for (const int64_t position : list) {
            const Shape index = index_at(position, extents);
            for (const int64_t axis : axes) {
                const bool negative = may_be_negative(problem, axis, index[axis]) &&
                                      dice.below(100) < percent_negative;
                indices.push_back(index[axis] - (negative ? problem.lengths[axis] : 0));
            }
        }
        list = std::move(indices);
    }
    return lists;
}
