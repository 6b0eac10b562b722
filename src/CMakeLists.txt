add_library(tessera_settings INTERFACE)
target_include_directories(tessera_settings INTERFACE .)
target_include_directories(tessera_settings SYSTEM INTERFACE ${RANDOM123_INCLUDE_DIR})
set(fmt_library fmt::fmt$<$<BOOL:${TESSERA_STANDALONE}>:-header-only>)
target_link_libraries(tessera_settings INTERFACE ${fmt_library} xsimd nlohmann_json::nlohmann_json)
target_compile_definitions(tessera_settings INTERFACE $<$<BOOL:${TESSERA_FLOAT_STORAGE}>:TESSERA_FLOAT_STORAGE>)
target_compile_options(tessera_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                  $<$<BOOL:${TESSERA_WERROR}>:-Werror>)

# The files that include Kokkos. Only these go through a device compiler.
add_library(tessera_kernels OBJECT
  core/device.cpp core/profiler.cpp
  system/atom_store.cpp system/device_atoms.cpp
  comm/halo.cpp comm/mailbox.cpp comm/migration.cpp comm/rank_grid.cpp comm/survey.cpp
  neighbor/atom_lists.cpp neighbor/bank_order.cpp neighbor/cell_tasks.cpp neighbor/cells.cpp neighbor/task_colours.cpp
  neighbor/task_schedule.cpp neighbor/tile_lists.cpp neighbor/topology.cpp
  integrate/atom_step.cpp
  force/bonds.cpp force/contacts.cpp force/engine_forces.cpp force/engine_rebuild.cpp
  force/model_setup.cpp force/tile_traversal.cpp force/list_traversals.cpp force/cell_pair_traversal.cpp
  compute/formula_kernels.cpp compute/kinetic.cpp compute/rdf.cpp
  run/atom_vectors.cpp)
set_property(SOURCE force/tile_traversal.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # the slowest
add_library(tessera_kernel_settings INTERFACE)
target_link_libraries(tessera_kernel_settings INTERFACE tessera_settings Kokkos::kokkos)
target_compile_options(tessera_kernel_settings INTERFACE -fno-math-errno -ffp-contract=fast)
if(TESSERA_NATIVE AND NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_compile_options(tessera_kernel_settings INTERFACE -march=native)
endif()
target_link_libraries(tessera_kernels PRIVATE tessera_kernel_settings Kokkos::kokkoskernels)
# GCC reports an unset member inside Kokkos Kernels 3.4, system header though it is.
set_property(SOURCE neighbor/task_colours.cpp PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
get_target_property(kernel_sources tessera_kernels SOURCES)
list(REMOVE_ITEM host_sources ${kernel_sources} app/main.cpp)
add_library(tessera_host OBJECT ${host_sources})
target_link_libraries(tessera_host PRIVATE tessera_settings MPI::MPI_CXX ZLIB::ZLIB)
# `velocity ... loop geom` hashes the bits of positions, so set-up must round exactly as LAMMPS does.
target_compile_options(tessera_host PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O2>)
file(CONFIGURE OUTPUT version.hpp CONTENT "constexpr const char* tessera_version = \"@PROJECT_VERSION@\";")
include(../cmake/embed-inputs.cmake)
set_property(SOURCE app/built_in.cpp app/command_line.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_library(tessera STATIC $<TARGET_OBJECTS:tessera_kernels> $<TARGET_OBJECTS:tessera_host>)
add_library(tessera::tessera ALIAS tessera)
target_include_directories(tessera INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/app> $<INSTALL_INTERFACE:include>)
target_compile_features(tessera INTERFACE cxx_std_17)
target_link_libraries(tessera PRIVATE Kokkos::kokkoskernels Kokkos::kokkos MPI::MPI_CXX ZLIB::ZLIB
                                      ${fmt_library} Threads::Threads)

add_executable(tessera_program app/main.cpp)
set_target_properties(tessera_program PROPERTIES OUTPUT_NAME tessera)
target_link_libraries(tessera_program PRIVATE tessera)
