// The main file of test programs that run as one process, without MPI.
#include "harness/check.h"

#include <gtest/gtest.h>

const Group &world()
{
    static const Group alone;
    return alone;
}

int main(int argc, char **argv)
{
    testing::InitGoogleTest(&argc, argv);
    report_problem_on_signals();
    return RUN_ALL_TESTS();
}
