# Helpers for the test scripts, which run under `cmake -P`. A failed expectation is an error, and
# the script goes on.
cmake_minimum_required(VERSION 3.21)

# run(STATUS command...) runs the command, and sets `out` and `err`.
function(run expected)
  execute_process(COMMAND ${ARGN} TIMEOUT 120
    RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
  list(JOIN ARGN " " command)
  if(NOT status STREQUAL expected)
    message(SEND_ERROR "${command}\nended with ${status}, not ${expected}:\n${out}${err}")
  endif()
  set(command "${command}" PARENT_SCOPE)
  set(out "${out}" PARENT_SCOPE)
  set(err "${err}" PARENT_SCOPE)
endfunction()

function(expect_match variable pattern)
  if(NOT "${${variable}}" MATCHES "${pattern}")
    message(SEND_ERROR "${command}\n${variable} does not match '${pattern}':\n${${variable}}")
  endif()
endfunction()

# expect_json(COMPARISON VALUE key...) looks into `out`. A key of LENGTH asks for a list's length.
function(expect_json comparison expected)
  set(keys ${ARGN})
  set(query GET)
  if(LENGTH IN_LIST keys)
    list(REMOVE_ITEM keys LENGTH)
    set(query LENGTH)
  endif()
  string(JSON value ERROR_VARIABLE problem ${query} "${out}" ${keys})
  if(problem OR NOT value ${comparison} "${expected}")
    message(SEND_ERROR "${command}\n${ARGN} is '${value}', not ${comparison} ${expected}:\n${out}")
  endif()
endfunction()
