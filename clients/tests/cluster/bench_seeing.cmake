include("${CMAKE_CURRENT_LIST_DIR}/../programs/expect.cmake")

foreach(refusal "--sweep takes;--sweep;chunks" "--sweep takes;--sweep;chunks=1,,2"
    "one size;--sweep;exchange;--compile-for;sm_90" "cannot go with;--sweep;exchange;--trace;x"
    "needs 2 counts;--in-layout;1x1x1" "needs 3 counts;--in-layout;1x1;--batch;2"
    "count of parts must be;--out-layout;1x0" "no peer;--out-layout;replicated;--compare;fftw")
  list(POP_FRONT refusal pattern)
  run(2 ${BENCH} 8x8 ${refusal})
  expect_match(err "${pattern}")
endforeach()
run(1 ${BENCH} 8x8 --rounds 1 --trace "${SCRATCH}/missing/trace.json")
expect_match(err "cannot write .*trace.json")
run(1 ${BENCH} 8x8 --rounds 1 --sweep chunks=2,many)
expect_match(out "chunks=many FAILED")

run(0 ${BENCH} 6x8 --batch 2 --devices cpu,cpu --in-layout 1x1x2 --out-layout replicated --verify
  --describe --json --rounds 1)
expect_json(STREQUAL "c2c f64 6x8 batch 2 in=1x1x2 out=replicated" name)
expect_json(MATCHES "input brick 1 on cpu: .0, 2. x .0, 6. x .4, 8." description)
expect_json(STREQUAL ON verified)

if(NOT LAUNCH)
  message("skipped: the sweep and the trace on several ranks, since there is no MPI")
  return()
endif()

run(0 ${LAUNCH} 2 ${BENCH} 12x10x8 --kind r2c --in-layout 1,2,1 --out-layout replicated
  --sweep exchange --verify --json --rounds 1)
set(index 0)
foreach(transport auto p2p alltoall get shared)
  expect_json(STREQUAL ${transport} cases ${index} value)
  expect_json(STREQUAL ON cases ${index} verified)
  math(EXPR index "${index} + 1")
endforeach()
run(0 ${LAUNCH} 2 ${BENCH} 12x10x8 --sweep exchange=p2p,shared --rounds 1)
set(cell " +[0-9.]+ [mun]?s")
expect_match(out "exchange +p2p +shared\n  best${cell}${cell}\n")
expect_match(out "\n  release +-${cell}\n.*\n  exchange${cell}${cell}\n")

# Each rank computes its second chunk while its first is in flight.
file(MAKE_DIRECTORY "${SCRATCH}")
file(REMOVE "${SCRATCH}/trace.json")
run(0 ${LAUNCH} 2 ${BENCH} 16x16x16 --out-layout fastest --option exchange=p2p --option chunks=2
  --rounds 1 --trace "${SCRATCH}/trace.json")
file(READ "${SCRATCH}/trace.json" out)
expect_json(GREATER 20 traceEvents LENGTH)

# Sets `begin` and `end`, in nanoseconds.
function(find_slice rank track node)
  set(time "([0-9]+)\\.([0-9]+)")
  if(NOT out MATCHES
      "\"pid\": ${rank}, \"tid\": ${track}, \"ts\": ${time}, \"dur\": ${time}, [^\n]* ${node}}")
    message(FATAL_ERROR "Rank ${rank} has no node ${node} on track ${track}:\n${out}")
  endif()
  math(EXPR begin "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
  math(EXPR end "${begin} + ${CMAKE_MATCH_3}${CMAKE_MATCH_4}")
  set(begin ${begin} PARENT_SCOPE)
  set(end ${end} PARENT_SCOPE)
endfunction()

foreach(rank 0 1)
  find_slice(${rank} 0 2)
  set(pass_begin ${begin})
  set(pass_end ${end})
  find_slice(${rank} 1 1)
  if(begin GREATER pass_begin OR end LESS pass_end)
    message(SEND_ERROR "On rank ${rank}, node 2 does not run during node 1:\n${out}")
  endif()
endforeach()
