#include "compiler/builtins/embedded.h"

#define QPULAB_EMBED(name, path)                                                          \
    asm(".pushsection .rodata\n.balign 8\n" #name "_begin:\n.incbin \"" path "\"\n" #name \
        "_end:\n.byte 0\n"                                                                \
        ".popsection");                                                                   \
    extern "C" __attribute__((visibility("hidden"))) const char name##_begin[], name##_end[]

QPULAB_EMBED(qpulab_header, QPULAB_HEADER_FILE);
QPULAB_EMBED(qpulab_library, QPULAB_LIBRARY_FILE);

namespace qpulab::builtins {

std::string_view opencl_header() { return {qpulab_header_begin, qpulab_header_end}; }

std::string_view packed_library() { return {qpulab_library_begin, qpulab_library_end}; }

}  // namespace qpulab::builtins
