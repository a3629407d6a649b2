cmake_minimum_required(VERSION 3.24)
project(consumer C CXX)

find_package(tree REQUIRED)
find_package(tree REQUIRED)
add_executable(main main.c)
target_link_libraries(main PRIVATE tree::api tree::versioned)
