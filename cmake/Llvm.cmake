# Finds LLVM and Clang 19, and declares two targets: qpulab_llvm (their headers) and qpulab_llvm_archives.

find_package(LLVM 19.1 REQUIRED CONFIG PATHS /usr/lib/llvm-19/lib/cmake/llvm)
find_package(ZLIB REQUIRED)
find_library(QPULAB_ZSTD zstd REQUIRED)

add_library(qpulab_llvm INTERFACE)
target_include_directories(qpulab_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# The archives are named by file, since Debian's CMake targets for Clang pull in the shared libLLVM.
execute_process(
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles
            passes irreader linker coverage lto option
            frontendopenmp frontendhlsl frontenddriver frontendoffloading windowsdriver
    OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives)
list(FILTER llvm_archives EXCLUDE REGEX Polly)  # Listed, but not installed.

set(clang_archives CodeGen Frontend Driver Parse Serialization Sema APINotes Edit Analysis ASTMatchers AST Lex
                   Basic Support)
list(TRANSFORM clang_archives REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")

add_library(qpulab_llvm_archives INTERFACE)
target_link_libraries(qpulab_llvm_archives INTERFACE
    -Wl,--start-group ${clang_archives} ${llvm_archives} -Wl,--end-group ZLIB::ZLIB ${QPULAB_ZSTD})
