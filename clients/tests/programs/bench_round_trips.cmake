# The bench's round trips, lists and ghosts: right results pass --verify, the peers' too, and wrong
# ones do not.
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

set(split "--devices;cpu,cpu,cpu")
set(bands "12x10x9;--convolve;real;--sphere;6;--batch;5;--shared")
set(mesh "3x8x6x10;--kind;r2c;--convolve;real;--axes;coupled,dft,dft,dft;--in-extents;1x8x6x10")
set(vortex "6x9x8x10;--kind;c2r;--convolve;real;--axes;coupled,dft,dft,dft")
foreach(problem
    "12x10;--kind;c2c-backward;--convolve;complex;--out-extents;7x5"
    "${vortex};--in-extents;6x5x5x4;--out-extents;3x5x5x4;${split}"
    "${bands};--kind;c2r;--precision;f32;${split}"
    "9x8x7;--kind;c2r;--sphere;5"
    "9x8;--sphere;7;${split}"
    "9x8x7;--kind;c2r;--ghosts;4,0,1;--in-layout;fastest-c-order;${split}"
    "${mesh};--ghosts;0,3,1,2;${split}")
  run(0 ${BENCH} ${problem} --verify --json --rounds 1)
  expect_json(STREQUAL ON verified)
endforeach()

foreach(problem "${bands};--kind;c2r" "${mesh};--ghosts;0,2,2,2")
  foreach(fault swap skip)
    run(1 ${CMAKE_COMMAND} -E env FAULT=${fault} ${FAULTY_BENCH} ${problem} --verify --json
      --rounds 1)
    expect_json(STREQUAL OFF verified)
  endforeach()
endforeach()

foreach(refusal "--shared needs;--shared" "--sphere needs DFT;--sphere;8"
    "--sphere needs a side;--sphere;4;--convolve;real" "--ghosts takes;--ghosts;1,1,1"
    "coupled axis needs;--axes;coupled,dft" "real space;--kind;c2r;--convolve;real;--ghosts;1")
  list(POP_FRONT refusal pattern)
  run(2 ${BENCH} 8x8 ${refusal})
  expect_match(err "${pattern}")
endforeach()

function(race peer)
  execute_process(COMMAND ${ARGN} --compare ${peer} --verify --json --rounds 1 TIMEOUT 120
    OUTPUT_VARIABLE out ERROR_VARIABLE err)
  if(err MATCHES "cannot open|another MPI" AND NOT "$ENV{CI}" STREQUAL "true")
    message("skipped: the race with ${peer}: ${err}")
    return()
  endif()
  set(command "${ARGN} --compare ${peer}\n${err}")
  expect_json(STREQUAL ON verified)
  expect_json(LESS 4e-15 peer error)
endfunction()

race(spfft ${BENCH} ${bands} --kind c2r)
race(fftw ${BENCH} ${mesh} --ghosts 0,2,0,0)
race(fftw ${BENCH} 8x6x10 --kind c2r --convolve real)
if(LAUNCH)
  race(spfft ${LAUNCH} 2 ${BENCH} ${bands} --kind c2c-backward)
  race(spfft ${LAUNCH} 2 ${BENCH} ${bands} --kind c2r)
  race(fftw ${LAUNCH} 2 ${BENCH} ${mesh} --ghosts 0,2,0,0)
  race(fftw ${LAUNCH} 3 ${BENCH} ${mesh} --ghosts 0,2,3,1)
endif()
