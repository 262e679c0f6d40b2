/* What SciPy's transforms do to an array, of either precision, beyond the library's. These release
 * the GIL. */
#ifndef BFFT_PYTHON_TOUCHES_H
#define BFFT_PYTHON_TOUCHES_H

#include "core.h"

enum { BFFT_PYTHON_FIRST = 1, BFFT_PYTHON_LAST = 2 };

/* `axes` has a bit for each. Multiplies those `ends` of every line along each of them. */
void bfft_python_weigh(PyArrayObject *array, unsigned axes, unsigned ends, double weight);

/* The rest take a complex array that is dense in C order. */
void bfft_python_conjugate(PyArrayObject *array);
/* Completes the spectrum of real data, of which the lower half along the highest of `axes` is
 * there. */
void bfft_python_mirror(PyArrayObject *array, unsigned axes, int threads);

#endif
