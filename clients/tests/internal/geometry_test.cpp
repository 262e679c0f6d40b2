// Boxes, grids and partitions, against counting their points one by one.
#include "harness/reference.h"
#include "harness/testing.h"

extern "C" {
#include "geometry/grid.h"
#include "geometry/partition.h"
}

#include <algorithm>
#include <set>

namespace
{

constexpr int64_t side = 6;

bfft_box make(const Shape &lower, const Shape &upper)
{
    return bfft_box_make(static_cast<int>(upper.size()), lower.data(), upper.data());
}

// In a cube of that side; some are empty.
bfft_box random_box(uint64_t seed)
{
    Shape lower;
    Shape upper;
    for (uint64_t d = 0; d < 3; d++) {
        const auto a = static_cast<int64_t>(scramble(seed * 8 + d + 1) % (side + 1));
        const auto b = static_cast<int64_t>(scramble(seed * 8 + d + 4) % (side + 1));
        lower.push_back(std::min(a, b));
        upper.push_back(std::max(a, b));
    }
    return make(lower, upper);
}

std::set<int64_t> offsets(const bfft_box &box, const Shape &stride = {side * side, side, 1})
{
    std::set<int64_t> found;
    for (int64_t i = box.lower[0]; i < box.upper[0]; i++)
        for (int64_t j = box.lower[1]; j < box.upper[1]; j++)
            for (int64_t k = box.lower[2]; k < box.upper[2]; k++)
                found.insert(i * stride[0] + j * stride[1] + k * stride[2]);
    return found;
}

std::set<int64_t> common_points(const bfft_box &a, const bfft_box &b)
{
    const std::set<int64_t> of_a = offsets(a);
    std::set<int64_t> both;
    for (const int64_t point : offsets(b))
        if (of_a.count(point) != 0)
            both.insert(point);
    return both;
}

Shape chosen_parts(const Shape &extents, bfft_dims allowed, int count, bfft_grid_goal goal)
{
    const bfft_box box = make(Shape(extents.size(), 0), extents);
    const bfft_grid chosen = bfft_grid_choose(&box, allowed, count, goal);
    return {chosen.parts, chosen.parts + extents.size()};
}

struct Visits {
    std::vector<bfft_box> boxes;
    bfft_dims uncut;
    std::multiset<int64_t> points;
};

bfft_status check_part(void *context, const bfft_box *part, const int *members, int count)
{
    Visits &visits = *static_cast<Visits *>(context);
    std::vector<int> expected;
    for (size_t i = 0; i < visits.boxes.size(); i++) {
        const bfft_box &box = visits.boxes[i];
        if (common_points(box, *part).empty())
            continue;
        expected.push_back(static_cast<int>(i));
        for (int d = 0; d < 3; d++)
            EXPECT_TRUE((visits.uncut & bfft_dim(d)) != 0
                            ? bfft_box_extent(part, d) == side
                            : box.lower[d] <= part->lower[d] && box.upper[d] >= part->upper[d]);
    }
    EXPECT_EQ(std::vector<int>(members, members + count), expected);
    visits.points.merge(offsets(*part));
    return BFFT_OK;
}

} // namespace

TEST(Geometry, VolumesAndIntersections)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        const bfft_box a = random_box(2 * seed);
        const bfft_box b = random_box(2 * seed + 1);
        ASSERT_EQ(bfft_box_volume(&a), offsets(a).size());
        ASSERT_EQ(bfft_box_is_empty(&a), offsets(a).empty());
        ASSERT_EQ(bfft_box_overlaps(&a, &b), !common_points(a, b).empty());
        if (bfft_box_overlaps(&a, &b)) {
            ASSERT_EQ(offsets(bfft_box_intersection(&a, &b)), common_points(a, b));
        }
    }
}

TEST(Geometry, StridesThatNestGiveEachElementItsOwnAddress)
{
    int nested = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        const bfft_box box = random_box(seed);
        Shape stride(BFFT_BOX_DIMS, 0);
        for (uint64_t d = 0; d < 3; d++)
            stride[d] = static_cast<int64_t>(1 + scramble(seed * 3 + d) % (3U << 2 * d));
        int culprit = -1;
        if (bfft_box_is_empty(&box) || !bfft_box_strides_nest(&box, stride.data(), &culprit))
            continue;
        nested++;
        ASSERT_EQ(offsets(box, stride).size(), bfft_box_volume(&box));
    }
    EXPECT_GT(nested, 300);
}

TEST(Geometry, GridPartsStartAtTheFloor)
{
    const int64_t extent = (1L << 52) + 12345;
    const bfft_box box = make({7, 0}, {7 + extent, 5});
    const bfft_grid chosen = bfft_grid_choose(&box, bfft_dim(0), 100003, BFFT_GRID_BALANCE);
    for (const int part : {0, 1, 77777, 100002}) {
        const bfft_box got = bfft_grid_part(&chosen, &box, part);
        const auto start = [&](int i) {
            return 7 + static_cast<int64_t>(static_cast<__int128_t>(extent) * i / 100003);
        };
        EXPECT_EQ(Shape({got.lower[0], got.upper[0], got.lower[1], got.upper[1]}),
                  Shape({start(part), start(part + 1), 0, 5}));
    }
}

TEST(Geometry, GridsLookAtLengths)
{
    EXPECT_EQ(chosen_parts({64, 64, 64}, 7, 8, BFFT_GRID_LEAST_SURFACE), Shape({2, 2, 2}));
    EXPECT_EQ(chosen_parts({1, 64, 64}, 7, 16, BFFT_GRID_LEAST_SURFACE), Shape({1, 4, 4}));
    EXPECT_EQ(chosen_parts({2, 3, 1}, 7, 6, BFFT_GRID_LEAST_SURFACE), Shape({2, 3, 1}));
    EXPECT_EQ(chosen_parts({1, 1}, 3, 5, BFFT_GRID_LEAST_SURFACE), Shape({5, 1}));
    EXPECT_EQ(chosen_parts({64, 64, 64}, 6, 8, BFFT_GRID_BALANCE), Shape({1, 8, 1}));
    EXPECT_EQ(chosen_parts({4, 4, 64}, 3, 16, BFFT_GRID_BALANCE), Shape({4, 4, 1}));
}

TEST(Geometry, PartitionCoversTheRegionOnce)
{
    const bfft_box region = make({0, 0, 0}, {side, side, side});
    const std::set<int64_t> all = offsets(region);
    for (uint64_t seed = 0; seed < 60; seed++) {
        Visits visits = {{}, static_cast<bfft_dims>(seed % 8), {}};
        for (uint64_t i = 0; i < seed % 7; i++)
            visits.boxes.push_back(random_box(seed * 7 + i));
        ASSERT_EQ(bfft_partition(&region, visits.uncut, visits.boxes.data(),
                                 static_cast<int>(visits.boxes.size()), check_part, &visits),
                  BFFT_OK);
        ASSERT_EQ(visits.points, std::multiset<int64_t>(all.begin(), all.end()));
    }
}
