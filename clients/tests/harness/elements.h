// What the buffer of a brick holds, be it a box, a box with ghosts or a list.
#ifndef BFFT_TESTS_ELEMENTS_H
#define BFFT_TESTS_ELEMENTS_H

#include "harness/problem.h"

#include <functional>

// The ordinal and the offset are those in Problem::held_box. The position is that of the element
// which this one stands for.
struct HeldElement : Element {
    bool is_ghost;
    int64_t key; // picks the input's value: the position, except that each ghost has its own
};

// `list` has the brick's modes, or is NULL. Ghosts that stand for nothing are left out.
void for_each_held(const Problem &problem, bfft_side side, const bfft_brick &brick,
                   const Shape *list, const std::function<void(const HeldElement &)> &visit);

// The index of a position in C order.
Shape index_at(int64_t position, const Shape &extents);
// Where the conjugate of a mode lies in the whole spectrum, if it is there and is not the mode
// itself. Only the planes 0 and n/2 of a halved axis have such pairs.
std::optional<int64_t> conjugate_of(const Problem &problem, const Shape &extents, int64_t position);

#endif
