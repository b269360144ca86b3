# The library of built-ins is libclc with our own definitions over it, packed at build time and embedded.

# Of libclc's targets in Debian 12, this one has a 32-bit size_t, no doubles and no fused multiply-add.
find_file(QPULAB_LIBCLC cedar-r600--.bc PATHS /usr/lib/clc /usr/share/clc REQUIRED)
set(clang_headers ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)

set(modules)
foreach(name common conversions exact expand_float expand_integer exponential geometric halves native synchronisation
             trigonometric wrapped)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
    add_custom_command(OUTPUT ${module}
        COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -cc1 -triple spir-unknown-unknown -cl-std=CL1.2 -cl-ext=-all
                -finclude-default-header -fdeclare-opencl-builtins -isystem ${clang_headers}
                -O2 -ffp-contract=off -disable-lifetime-markers -relaxed-aliasing -discard-value-names
                -Wall -Wextra -Werror -emit-llvm-bc ${CMAKE_CURRENT_SOURCE_DIR}/opencl/${name}.cl -o ${module}
        DEPENDS opencl/${name}.cl opencl/prelude.cl VERBATIM)
    list(APPEND modules ${module})
endforeach()

add_executable(qpulab_pack_builtins pack_builtins.cpp)
target_include_directories(qpulab_pack_builtins PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(qpulab_pack_builtins PRIVATE qpulab_llvm LLVM)
set_target_properties(qpulab_pack_builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(QPULAB_LIBRARY_FILE ${CMAKE_CURRENT_BINARY_DIR}/library.bc)
set(QPULAB_HEADER_FILE ${clang_headers}/opencl-c-base.h)
add_custom_command(OUTPUT ${QPULAB_LIBRARY_FILE}
    COMMAND qpulab_pack_builtins ${QPULAB_LIBRARY_FILE} ${QPULAB_LIBCLC} ${modules}
    DEPENDS qpulab_pack_builtins ${QPULAB_LIBCLC} ${modules} VERBATIM)

# Compiler caches cannot see what `.incbin` reads, so this one file goes round them.
add_library(qpulab_embedded OBJECT embedded.cpp ${QPULAB_LIBRARY_FILE})
set_target_properties(qpulab_embedded PROPERTIES CXX_COMPILER_LAUNCHER "")
target_include_directories(qpulab_embedded PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(qpulab_embedded PRIVATE
    QPULAB_LIBRARY_FILE="${QPULAB_LIBRARY_FILE}" QPULAB_HEADER_FILE="${QPULAB_HEADER_FILE}")
set_source_files_properties(embedded.cpp PROPERTIES OBJECT_DEPENDS "${QPULAB_LIBRARY_FILE};${QPULAB_HEADER_FILE}")

target_sources(qpulab_compiler PRIVATE library.cpp $<TARGET_OBJECTS:qpulab_embedded>)
