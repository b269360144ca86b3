#pragma once

// For writing the tables of passes.

#include <string_view>

#include "compiler/compiler.h"

namespace qpulab::compiler {

template <Language makes>
struct PassesMaking {
    static constexpr PassDescription required(std::string_view name, std::string_view summary) {
        return {name, summary, false, 0, makes};
    }

    static constexpr PassDescription from_level(int level, std::string_view name, std::string_view summary) {
        return {name, summary, true, level, makes};
    }
};

namespace on_llvm_ir {
inline constexpr auto required = PassesMaking<Language::llvm_ir>::required;
inline constexpr auto from_level = PassesMaking<Language::llvm_ir>::from_level;
}  // namespace on_llvm_ir

namespace on_machine_ir {
inline constexpr auto required = PassesMaking<Language::machine_ir>::required;
inline constexpr auto from_level = PassesMaking<Language::machine_ir>::from_level;
}  // namespace on_machine_ir

}  // namespace qpulab::compiler
