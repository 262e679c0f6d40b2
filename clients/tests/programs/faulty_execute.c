/* Linked in with --wrap, this spoils each execution in the way that the variable FAULT names.
 * Faults that change values take the output for at least three doubles. */
#include <brickfft/brickfft.h>

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef bfft_status execute_bricks(bfft_plan *plan, int in_count, void *const *in, int out_count,
                                   void *const *out, const bfft_exec *exec);
execute_bricks __real_bfft_execute_bricks, __wrap_bfft_execute_bricks;

static bool fault_is(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

bfft_status __wrap_bfft_execute_bricks(bfft_plan *plan, int in_count, void *const *in,
                                       int out_count, void *const *out, const bfft_exec *exec)
{
    if (fault_is("crash"))
        raise(SIGKILL);
    if (fault_is("skip"))
        return BFFT_OK;
    const bfft_status status = __real_bfft_execute_bricks(plan, in_count, in, out_count, out, exec);

    double *values = out[0];
    if (fault_is("nudge"))
        values[2] += 1e-11;
    if (fault_is("imaginary-mean")) /* which a half spectrum must not have */
        values[1] += 1e-11;
    if (fault_is("swap")) {
        const double first = values[0];
        values[0] = values[2];
        values[2] = first;
    }
    if (fault_is("input"))
        *(double *)in[0] += 1;
    if (fault_is("overrun"))
        ((char *)out[0])[-1] = 0;
    return status;
}
