// The processes that solve a problem together.
#ifndef BFFT_TESTS_GROUP_H
#define BFFT_TESTS_GROUP_H

#include <brickfft/brickfft.h>

#include <cstring>
#include <string>
#include <vector>

// By itself, one process with no communicator.
class Group
{
public:
    virtual ~Group() = default;

    virtual int rank() const
    {
        return 0;
    }

    virtual int size() const
    {
        return 1;
    }

    virtual bfft_status attach(bfft_desc * /*desc*/) const
    {
        return BFFT_OK;
    }

    // Collective: each rank's bytes.
    virtual std::vector<std::string> gather(const std::string &mine) const
    {
        return {mine};
    }

    // Collective: all ranks' items, in order of rank.
    template <class Item> std::vector<Item> concatenate(const std::vector<Item> &mine) const
    {
        const char *first = reinterpret_cast<const char *>(mine.data());
        std::vector<Item> all;
        for (const std::string &bytes : gather({first, first + mine.size() * sizeof(Item)}))
            for (size_t at = 0; at < bytes.size(); at += sizeof(Item))
                std::memcpy(&all.emplace_back(), &bytes[at], sizeof(Item));
        return all;
    }
};

// All processes of this test program. Its main file defines it.
const Group &world();

#endif
