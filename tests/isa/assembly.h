#pragma once

// What the tests of the instruction set and of the assembler share.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/assembler/assembler.h"
#include "support/error.h"

namespace qpulab::test {

inline std::vector<std::uint64_t> words_of(std::string_view source) {
    return assembler::assemble(source).variant().code;
}

/// The message of the InputError that `action` throws.
template <typename Action>
std::string input_error(Action action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace qpulab::test
