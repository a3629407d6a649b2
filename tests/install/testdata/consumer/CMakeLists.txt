cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX ${LANGUAGE})

string(TOLOWER ${LANGUAGE} name)
find_package(${name}_tree REQUIRED)
set(from ${name}_tree::${name})

# A kernel of its own calls a device function of the library.
add_executable(rdc main.cc own.cu)
set_source_files_properties(own.cu PROPERTIES LANGUAGE ${LANGUAGE})
set_target_properties(rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON ${LANGUAGE}_ARCHITECTURES "${${name}_tree_${LANGUAGE}_ARCHITECTURES}")
target_link_libraries(rdc PRIVATE ${from}_weight ${from}_blur ${from}_fill)

# Plain C++ is enough for the rest.
add_executable(static fill.cc)
target_link_libraries(static PRIVATE ${from}_fill)

add_executable(shared fill.cc)
target_link_libraries(shared PRIVATE ${from}_filters)

# The vendors' tools would link this without a word of error.
add_executable(other_gpu EXCLUDE_FROM_ALL fill.cc)
set_target_properties(other_gpu PROPERTIES ${LANGUAGE}_ARCHITECTURES "${${name}_tree_${LANGUAGE}_ARCHITECTURES};${OTHER_GPU}" LINKER_LANGUAGE ${LANGUAGE})
target_link_libraries(other_gpu PRIVATE ${from}_blur ${from}_fill)

add_executable(unnamed_gpu EXCLUDE_FROM_ALL fill.cc)
set_target_properties(unnamed_gpu PROPERTIES ${LANGUAGE}_ARCHITECTURES OFF LINKER_LANGUAGE ${LANGUAGE})
target_link_libraries(unnamed_gpu PRIVATE ${from}_blur ${from}_fill)
