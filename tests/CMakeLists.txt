option(TESSERA_FUZZ "Build the libFuzzer harnesses; needs clang" OFF)

# The system's Python comes first, since it is the one that sees the system's ASE and MDAnalysis.
find_program(TESSERA_PYTHON python3 HINTS /usr/bin REQUIRED)

# Tests run on one node, on more ranks than it may have cores, and perhaps as root in a container.
set(test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
  OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
  KOKKOS_DISABLE_WARNINGS=1 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive PYTHONDONTWRITEBYTECODE=1
  ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=print_stacktrace=1:exitcode=99)

# Sanitizers and GPU drivers reserve far more address space than they use, and start slowly.
if(TESSERA_FUZZ OR CMAKE_CXX_FLAGS MATCHES "sanitize" OR Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  set(case_limits --memory-mb 0 --seconds 600)
endif()

# tessera_add_cases(NAME FOLDER [RANKS n] [THREADS n] [RTOL x] [ONLY prefix...] [SKIP name...]
#                   [ARGS argument...])
# One test that runs the cases in cases/FOLDER, with ARGS added to tessera's command line.
function(tessera_add_cases name folder)
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "RANKS;THREADS;RTOL" "ONLY;SKIP;ARGS")
  if(_RANKS)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${_RANKS})
  endif()
  if(NOT _THREADS)
    set(_THREADS 1)
  endif()
  list(TRANSFORM _RTOL PREPEND --rtol=)
  list(TRANSFORM _ONLY PREPEND --only=)
  list(TRANSFORM _SKIP PREPEND --skip=)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_test(NAME ${name}
    COMMAND ${TESSERA_PYTHON} ${here}/run_cases.py ${case_limits} ${_RTOL} ${_ONLY} ${_SKIP}
            ${here}/cases/${folder} -- ${launcher} $<TARGET_FILE:tessera_program> ${_ARGS})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment};OMP_NUM_THREADS=${_THREADS}")
endfunction()

tessera_add_cases(conformance conformance)
tessera_add_cases(conformance.2-threads conformance THREADS 2)
foreach(ranks 2 3 4)
  tessera_add_cases(conformance.${ranks}-ranks conformance RANKS ${ranks})
endforeach()
tessera_add_cases(robustness robustness)
tessera_add_cases(robustness.3-ranks robustness RANKS 3)

# Spheres run under `atom` alone, and core-check-no pins the pairs that a per-atom list misses.
set(granular atoms-chute-history atoms-discs-2d atoms-granular-options atoms-si-units atoms-sphere-hooke
             thermo-per-atom-contacts)
# Four ranks start slowly, so they take the cases in which ghosts meet tilts, bonds and tallies.
set(scope_1 RANKS 1)
set(scope_4 RANKS 4 ONLY core- atoms-triclinic atoms-full atoms-exclude thermo-per-atom)
foreach(ranks 1 4)
  tessera_add_cases(force.atom.${ranks}-ranks conformance ${scope_${ranks}} ARGS --force atom)
  foreach(name team half)
    tessera_add_cases(force.${name}.${ranks}-ranks conformance ${scope_${ranks}} SKIP ${granular} ARGS --force ${name})
  endforeach()
  foreach(name cell-pair cell-pair-verlet)
    tessera_add_cases(force.${name}.${ranks}-ranks conformance ${scope_${ranks}} SKIP ${granular} core-check-no
                      ARGS --force ${name})
  endforeach()
endforeach()
foreach(name steal colour)
  tessera_add_cases(schedule.${name} conformance THREADS 2 ONLY core- SKIP core-check-no
                    ARGS --force cell-pair-verlet --schedule ${name})
endforeach()

set(scenario_environment ${test_environment} OMP_NUM_THREADS=1 PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}
  TESSERA=$<TARGET_FILE:tessera_program> "MPIEXEC=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}"
  BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}")
foreach(name restart faults output readers install testbed)
  add_test(NAME ${name} COMMAND ${TESSERA_PYTHON} -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/scenarios)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${scenario_environment}")
endforeach()

if(TESSERA_FUZZ)
  add_subdirectory(fuzz)
else()
  add_subdirectory(unit)
endif()
