// The spectral steps of two kinds of solver, which several suites use.
#ifndef BFFT_TESTS_STEPS_H
#define BFFT_TESTS_STEPS_H

#include "harness/problem.h"

// Particle-mesh Ewald on a cube: one field in and three out, along axis 0, all with ghosts.
Problem fields_from_a_charge(int64_t points);
// Plane waves: bands along axis 0, and a sphere that is half as wide as the cube. Its sticks lie
// along axis 1, and go to the lists in turn. A real transform gets no conjugate pairs.
Problem bands_on_a_sphere(Transform transform, int64_t bands, int64_t points, int lists, int ranks);

#endif
