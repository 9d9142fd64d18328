# A team's project, which knows nothing of treeprof: ten tests of different sizes.
cmake_minimum_required(VERSION 3.18)
project(suite C)
enable_testing()

set(sizes 8 10 11 12 14 16 18 22 28 40)
foreach(size IN LISTS sizes)
  add_test(NAME size_${size} COMMAND check ${size} ${PROJECT_SOURCE_DIR}/check.c)
endforeach()
add_executable(check check.c)
