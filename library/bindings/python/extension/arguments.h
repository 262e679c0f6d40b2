/* SciPy's arguments in their plain forms. Any other form, right or wrong, is left to the package's
 * Python, which has the messages. */
#ifndef BFFT_PYTHON_ARGUMENTS_H
#define BFFT_PYTHON_ARGUMENTS_H

#include "cache.h"

/* Each adds to a problem that has its kinds, and needs what those before it add. If it returns
 * false, it may have raised. */
bool bfft_python_read_lengths(bfft_python_problem *problem, PyArrayObject *x, PyObject *s,
                              PyObject *axes);
bool bfft_python_read_norm(bfft_python_problem *problem, PyObject *norm, bool forward);
bool bfft_python_read_workers(bfft_python_problem *problem, PyObject *workers);

/* The product of the lengths. */
double bfft_python_count_points(const bfft_python_problem *problem);

#endif
