#include "harness/steps.h"

Problem fields_from_a_charge(int64_t points)
{
    Problem problem({BFFT_R2C, BFFT_F64}, {3, points, points, points});
    problem.with_coupled(0).convolving(BFFT_MULTIPLIER_REAL, Callbacks::stored);
    problem.with_extents(BFFT_INPUT, {1, points, points, points});
    for (const bfft_side side : both_sides)
        for (const int axis : {1, 2, 3})
            problem.with_ghosts(side, axis, {3, 0, true});
    return problem.with_layouts(BFFT_LAYOUT_PENCILS, BFFT_LAYOUT_PENCILS);
}

Problem bands_on_a_sphere(Transform transform, int64_t bands, int64_t points, int lists, int ranks)
{
    Problem problem(transform, {bands, points, points, points});
    problem.with_batch(0).with_shared(0).convolving(BFFT_MULTIPLIER_REAL);
    const int64_t radius = points / 4;
    const bool is_halved = transform.kind == BFFT_C2R;
    std::vector<Shape> indices(lists);
    int64_t stick = 0;
    for (int64_t z = is_halved ? 0 : -radius; z <= radius; z++)
        for (int64_t y = -radius; y <= radius; y++) {
            Shape &list = indices[stick++ % lists];
            for (int64_t x = -radius; x <= radius; x++)
                if (x * x + y * y + z * z <= radius * radius &&
                    !(is_halved && Shape{z, y, x} < Shape{0, 0, 0}))
                    list.insert(list.end(), {x, y, z});
        }
    for (int i = 0; i < lists; i++)
        problem.with_list(BFFT_INPUT, i % ranks, indices[i]);
    return problem;
}
