// Seeded choices, which are the same on every platform.
#ifndef BFFT_TESTS_DICE_H
#define BFFT_TESTS_DICE_H

#include "harness/reference.h"

// The standard distributions differ between C++ libraries.
class Dice
{
public:
    explicit Dice(uint64_t seed) : state_(scramble(seed))
    {
    }

    int64_t between(int64_t least, int64_t most)
    {
        state_ += 0x9e3779b97f4a7c15U;
        return least + static_cast<int64_t>(scramble(state_) % (most - least + 1));
    }

    int below(size_t count)
    {
        return static_cast<int>(between(0, static_cast<int64_t>(count) - 1));
    }

    bool one_in(int count)
    {
        return below(count) == 0;
    }

    template <class Item> Item among(std::initializer_list<Item> items)
    {
        return items.begin()[below(items.size())];
    }

    template <class Item> void shuffle(std::vector<Item> &items)
    {
        for (size_t count = items.size(); count > 1; count--)
            std::swap(items[count - 1], items[below(count)]);
    }

private:
    uint64_t state_;
};

#endif
