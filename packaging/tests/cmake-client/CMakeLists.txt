cmake_minimum_required(VERSION 3.10)
project(client C)

find_package(libpfm ${WANTED} CONFIG REQUIRED)

foreach(library pfm pfm_static)
  add_executable(with_${library} ../../../examples/count.c)
  target_compile_options(with_${library} PRIVATE -Wall -Wextra -Werror)
  target_link_libraries(with_${library} PRIVATE libpfm::${library})
endforeach()
