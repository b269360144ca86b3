find_package(LLVM 19.1 REQUIRED CONFIG PATHS /usr/lib/llvm-19/lib/cmake/llvm)
set(clang_headers ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
set(declarations ${CMAKE_CURRENT_BINARY_DIR}/declarations.txt)
set(extensions -all +cl_khr_global_int32_base_atomics +cl_khr_global_int32_extended_atomics
               +cl_khr_local_int32_base_atomics +cl_khr_local_int32_extended_atomics)
list(JOIN extensions , extensions)
add_custom_command(OUTPUT ${declarations}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -cc1 -triple spir-unknown-unknown -cl-std=CL1.2 -cl-ext=${extensions} -x cl -E -P
            "-D__attribute__(x)=" -isystem ${clang_headers} ${clang_headers}/opencl-c.h -o ${declarations}
    VERBATIM)

qpulab_test(builtins
    SOURCES accuracy_test.cpp componentwise_trials.cpp declarations.cpp float_functions.cpp memory_trials.cpp operands.cpp
            overloads_test.cpp trial.cpp whole_vector_trials.cpp ${declarations}
    USES qpulab_runtime)
set_target_properties(builtins_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(builtins_tests PRIVATE QPULAB_DECLARATIONS="${declarations}")
