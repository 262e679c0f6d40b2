// Random ways to store the sides of a problem whose transform has been chosen.
#ifndef BFFT_TESTS_RANDOM_SIDES_H
#define BFFT_TESTS_RANDOM_SIDES_H

#include "harness/dice.h"

// Before the bricks, whose strides must leave room for them.
void choose_ghosts(Dice &dice, Problem &problem, bfft_side side);
// Gives each side bricks, a layout or the default; or lists, where `listed` says so.
void choose_sides(Dice &dice, Problem &problem, int ranks, std::array<bool, 2> listed = {});
// The indices of `count` lists. random_lists.cpp
std::vector<Shape> random_lists(Dice &dice, const Problem &problem, bfft_side side, int count);

#endif
