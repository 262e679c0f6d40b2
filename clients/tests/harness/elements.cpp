#include "harness/elements.h"

#include "harness/reference.h"

namespace
{

using Index = std::array<int64_t, BFFT_MAX_DIMS>;

int64_t position_of(const int64_t *index, const Shape &extents)
{
    int64_t position = 0;
    for (size_t axis = 0; axis < extents.size(); axis++)
        position = position * extents[axis] + (index[axis] + extents[axis]) % extents[axis];
    return position;
}

Index index_in(const bfft_brick &held, int ndim, int64_t ordinal)
{
    Index index{};
    for (int axis = ndim - 1; axis >= 0; axis--) {
        const int64_t extent = held.upper[axis] - held.lower[axis];
        index[axis] = held.lower[axis] + ordinal % extent;
        ordinal /= extent;
    }
    return index;
}

} // namespace

void for_each_held(const Problem &problem, bfft_side side, const bfft_brick &brick,
                   const Shape *list, const std::function<void(const HeldElement &)> &visit)
{
    const Shape field = problem.extents(side);
    const bool is_plain = side == BFFT_MULTIPLIER ? problem.shared_mask() == 0
                                                  : list == nullptr && !problem.has_ghosts(side);
    if (is_plain) {
        for_each_element(brick, field, [&](const Element &element) {
            visit({element, false, element.position});
        });
        return;
    }
    const bfft_brick held = problem.held_box(side, brick);
    const Shape listed_axes = problem.transformed_axes();
    const unsigned shared = side == BFFT_MULTIPLIER ? problem.shared_mask() : 0;
    const auto first_key =
        static_cast<int64_t>(scramble(position_of(brick.lower, field) + 1) >> 14);
    for_each_element(held, field, [&](const Element &element) {
        Index index = index_in(held, problem.ndim(), element.ordinal);
        bool is_ghost = false;
        for (int axis = 0; axis < problem.ndim(); axis++) {
            const bool is_outside =
                index[axis] < brick.lower[axis] || index[axis] >= brick.upper[axis];
            const bool is_past_an_end = index[axis] < 0 || index[axis] >= field[axis];
            if (is_outside && is_past_an_end && !problem.sides[side].ghosts[axis].wraps)
                return;
            is_ghost = is_ghost || is_outside;
            index[axis] = (shared >> axis & 1) != 0 ? 0 : index[axis];
        }
        if (list != nullptr) {
            const size_t first = index[listed_axes.back()] * listed_axes.size();
            for (size_t i = 0; i < listed_axes.size(); i++)
                index[listed_axes[i]] = list->at(first + i);
        }
        const int64_t position = position_of(index.data(), field);
        visit({{element.ordinal, element.offset, position},
               is_ghost,
               is_ghost ? first_key + element.ordinal : position});
    });
}

Shape index_at(int64_t position, const Shape &extents)
{
    Shape index(extents.size());
    for (size_t axis = extents.size(); axis-- > 0; position /= extents[axis])
        index[axis] = position % extents[axis];
    return index;
}

std::optional<int64_t> conjugate_of(const Problem &problem, const Shape &extents, int64_t position)
{
    Shape index = index_at(position, extents);
    const int halved = problem.halved_axis();
    if (halved < 0 || 2 * index[halved] % problem.lengths[halved] != 0)
        return std::nullopt;
    for (int axis = 0; axis < problem.ndim(); axis++)
        if (axis != halved && problem.axes[axis] == BFFT_AXIS_DFT)
            index[axis] = -index[axis];
    const int64_t conjugate = position_of(index.data(), extents);
    return conjugate == position ? std::nullopt : std::optional(conjugate);
}
