# The GPU checker, on the CPU: it passes right results, and goes on after wrong ones and crashes.
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

run(0 ${CHECK} --backend cpu --count 200 --points 5000)
expect_match(out "200 passed, 0 failed")

foreach(fault_and_report "skip=relative L2 error" "overrun=byte -1 of output brick 0" "crash=Killed")
  string(REPLACE "=" ";" fault_and_report "${fault_and_report}")
  list(POP_FRONT fault_and_report fault report)
  run(1 ${CMAKE_COMMAND} -E env FAULT=${fault} ${FAULTY_CHECK} --backend cpu --first 10 --count 5
    --points 100 --jobs 2)
  expect_match(out "FAILED seed 14: .*${report}.*--seed SEED\n0 passed, 5 failed")
endforeach()
