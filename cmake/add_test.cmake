if(TREEPROF_ENABLE)
  set(TREEPROF_BASELINE_DIR "${CMAKE_SOURCE_DIR}/treeprof-baselines" CACHE PATH
    "Where the tests of treeprof_add_test keep their baselines")
endif()

# Sets `result` to a list's items as CMake source, in which empty ones and semicolons survive.
function(_treeprof_quote list result)
  set(text "")
  foreach(word IN LISTS ${list})
    string(APPEND text " [=====[${word}]=====]")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Baselines are stored through ctest, so that they get the tests' environment and fixtures.
function(_treeprof_add_baseline_target)
  if(NOT TARGET treeprof_baseline)
    add_custom_target(treeprof_baseline
      COMMAND "${CMAKE_COMMAND}" -E env TREEPROF_STORE_BASELINE=1 "${CMAKE_CTEST_COMMAND}"
        --label-regex "^treeprof$" --build-config "$<IF:$<BOOL:$<CONFIG>>,$<CONFIG>,None>"
        --no-tests=error --output-on-failure
      WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
      COMMENT "Storing baselines in ${TREEPROF_BASELINE_DIR}"
      USES_TERMINAL VERBATIM)
  endif()
endfunction()

# treeprof_add_test(NAME NAME COMMAND PROGRAM [ARGUMENT...] [RUNS N] [METRIC M] [FAIL_ABOVE PCT]
#   [WORKING_DIRECTORY FOLDER] [RUN_OPTIONS ...] [DIFF_OPTIONS ...] [PROPERTIES NAME VALUE...])
function(treeprof_add_test)
  if(NOT TREEPROF_ENABLE)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 0 given "" "NAME;RUNS;METRIC;FAIL_ABOVE;WORKING_DIRECTORY"
    "COMMAND;RUN_OPTIONS;DIFF_OPTIONS;PROPERTIES")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    list(GET given_UNPARSED_ARGUMENTS 0 word)
    message(FATAL_ERROR "treeprof_add_test: unknown argument '${word}'")
  elseif(given_KEYWORDS_MISSING_VALUES MATCHES "(NAME|RUNS|METRIC|FAIL_ABOVE|WORKING_DIRECTORY)")
    message(FATAL_ERROR "treeprof_add_test: ${CMAKE_MATCH_1} needs a value")
  elseif(NOT DEFINED given_NAME OR NOT DEFINED given_COMMAND)
    message(FATAL_ERROR "treeprof_add_test needs NAME and COMMAND")
  elseif(given_NAME MATCHES "(^|/)\\.?\\.?(/|$)")
    message(FATAL_ERROR "treeprof_add_test: '${given_NAME}' can't be the name of a baseline's file")
  endif()
  set(keywords RUNS METRIC FAIL_ABOVE WORKING_DIRECTORY)
  set(defaults 5 cpu 10 "${CMAKE_CURRENT_BINARY_DIR}")
  foreach(keyword default IN ZIP_LISTS keywords defaults)
    if(NOT DEFINED given_${keyword})
      set(given_${keyword} "${default}")
    endif()
  endforeach()

  # ctest allows one name in two folders, but the tests would share a baseline.
  get_property(is_taken GLOBAL PROPERTY "_treeprof_test ${given_NAME}" SET)
  if(is_taken)
    message(FATAL_ERROR "treeprof_add_test: there is already a test named '${given_NAME}'")
  endif()
  set_property(GLOBAL PROPERTY "_treeprof_test ${given_NAME}" TRUE)

  list(GET given_COMMAND 0 program)
  if(TARGET "${program}")
    # list() would split the arguments that hold a semicolon.
    string(REGEX REPLACE "^([^;]+)(.*)$" "$<TARGET_FILE:\\1>\\2" given_COMMAND "${given_COMMAND}")
  endif()
  _treeprof_add_baseline_target()
  string(REGEX MATCHALL "<TARGET_FILE:[^$>]+" targets "${given_COMMAND}")
  list(TRANSFORM targets REPLACE "<TARGET_FILE:" "")
  if(targets)
    add_dependencies(treeprof_baseline ${targets})
  endif()

  foreach(keyword COMMAND RUN_OPTIONS DIFF_OPTIONS)
    _treeprof_quote(given_${keyword} ${keyword})
  endforeach()
  get_property(treeprof GLOBAL PROPERTY _treeprof_command)
  get_filename_component(baseline "${TREEPROF_BASELINE_DIR}/${given_NAME}.treeprof" ABSOLUTE
    BASE_DIR "${CMAKE_SOURCE_DIR}")
  set(results "${CMAKE_BINARY_DIR}/treeprof/${given_NAME}")
  set(script "${results}.$<CONFIG>.cmake")
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_test.cmake.in" template)
  string(CONFIGURE "${template}" text @ONLY)
  file(GENERATE OUTPUT "${script}" CONTENT "${text}")

  add_test(NAME "${given_NAME}" COMMAND "${CMAKE_COMMAND}" -P "${script}"
    WORKING_DIRECTORY "${given_WORKING_DIRECTORY}")
  # Other tests would disturb the times.
  set_tests_properties("${given_NAME}" PROPERTIES RUN_SERIAL TRUE ${given_PROPERTIES})
  set_property(TEST "${given_NAME}" APPEND PROPERTY LABELS treeprof)
endfunction()
