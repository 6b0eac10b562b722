find_package(GTest REQUIRED)

add_library(unit_kernels OBJECT bank_order_test.cpp exchange_test.cpp labels_test.cpp)
target_link_libraries(unit_kernels PRIVATE tessera_kernel_settings GTest::gtest)
add_library(unit_host OBJECT main.cpp box_test.cpp dynamics_test.cpp forces_test.cpp)
target_link_libraries(unit_host PRIVATE tessera_settings GTest::gtest)
foreach(part unit_kernels unit_host)
  target_compile_options(${part} PRIVATE -O0)
endforeach()
add_executable(unit_tests $<TARGET_OBJECTS:unit_kernels> $<TARGET_OBJECTS:unit_host>)
target_link_libraries(unit_tests PRIVATE tessera GTest::gtest)

function(add_unit_test name ranks threads filter)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                $<TARGET_FILE:unit_tests> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment};OMP_NUM_THREADS=${threads}")
endfunction()

add_unit_test(unit 1 1 *)
add_unit_test(unit.3-threads 1 3 Forces.*:Exchange.*)
add_unit_test(unit.3-ranks 3 1 -Box.*)
foreach(ranks 2 4 5 6 7 8)
  add_unit_test(unit.exchange.${ranks}-ranks ${ranks} 1 Exchange.*)
endforeach()
