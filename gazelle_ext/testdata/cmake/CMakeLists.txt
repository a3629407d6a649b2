cmake_minimum_required(VERSION 3.24)
project(wave VERSION 1.4 LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)

set(BACKEND SERIAL CACHE STRING "CUDA, HIP or SERIAL")
set(WAVE_${BACKEND} ON)
if(NOT WAVE_SERIAL)
  enable_language(${BACKEND})
endif()
configure_file(include/wave/config.h.in include/wave/config.h)

add_subdirectory(src)

add_executable(ripple app/main.cc)
target_compile_definitions(ripple PRIVATE "GREETING=\"it's $5, or so\"")
target_link_libraries(ripple wave)

add_executable(sum_test tests/sum.cc)
target_link_libraries(sum_test wave)
