cmake_minimum_required(VERSION 3.21)
project(where LANGUAGES C)

find_package(dla REQUIRED COMPONENTS serial cuda)
add_executable(where where.c)
target_link_libraries(where PRIVATE dla::serial dla::cuda)
