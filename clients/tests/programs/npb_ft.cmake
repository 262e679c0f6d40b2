# The class S checksums of NPB 3.4, in units of 1e-10.
# Their relative tolerance of 1e-12 is more than 4 units.
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

set(published
  5546087004964 4845363331978  5546385409189 4865304269511  5546148406171 4883910722336
  5545423607415 4901273169046  5544255039624 4917475857993  5542683411902 4932597244941)

run(0 ${LAUNCH} ${RANKS} ${NPB_FT} S)
string(REGEX MATCHALL "checksum [0-9.]+ [0-9.]+" lines "${out}")
string(REPLACE "." "" lines "${lines}")
string(REGEX MATCHALL "[0-9]+" computed "${lines}")
foreach(value expected IN ZIP_LISTS computed published)
  math(EXPR difference "${value} - ${expected}")
  if(difference LESS -4 OR difference GREATER 4)
    message(SEND_ERROR "${value} should be ${expected}:\n${out}")
  endif()
endforeach()
