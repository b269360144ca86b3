#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.h"
#include "compiler/options.h"
#include "isa/data_type.h"
#include "isa/program.h"
#include "support/error.h"

namespace llvm {
class DIType;
class Function;
class Instruction;
class LLVMContext;
class Module;
}  // namespace llvm

namespace qpulab::frontend {

/// How LLVM IR numbers OpenCL's address spaces.
enum AddressSpace : std::uint8_t { private_space = 0, global_space = 1, constant_space = 2, local_space = 3 };

/// One source as LLVM IR, with the built-ins that it calls linked in.
class Unit {
public:
    /// Reads OpenCL C, or LLVM IR as text or bitcode. Uses the options' `build_options` and `kernel`.
    /// Throws InputError if the source or an option is unusable, or if there is no kernel of that name.
    Unit(const compiler::Source& source, const compiler::Options& options);
    ~Unit();
    Unit(const Unit&) = delete;
    Unit& operator=(const Unit&) = delete;

    [[nodiscard]] llvm::Module& module() { return *module_; }
    [[nodiscard]] const llvm::Module& module() const { return *module_; }

    /// The signatures, without variants, in the order of the source. Parameter i is the function's argument i.
    [[nodiscard]] const std::vector<isa::Kernel>& kernels() const { return kernels_; }

    /// Ready to print.
    [[nodiscard]] const std::string& warnings() const { return warnings_; }

private:
    std::unique_ptr<llvm::LLVMContext> context_;
    std::unique_ptr<llvm::Module> module_;
    std::vector<isa::Kernel> kernels_;
    std::string warnings_;
};

/// The module as text, which is a source in its turn.
[[nodiscard]] std::string print(const llvm::Module& module);
/// One function as text, to look at.
[[nodiscard]] std::string print(const llvm::Function& function);
[[nodiscard]] std::string_view name_of(const llvm::Function& function);

/// The layout that debug information describes. Null stands for `void`.
[[nodiscard]] isa::DataType data_type_of(const llvm::DIType* type);

/// Where the user wrote what became this instruction: the call, if it is part of a built-in.
[[nodiscard]] SourcePosition position_of(const llvm::Instruction& instruction);
[[nodiscard]] SourcePosition position_of(const llvm::Function& function);

/// Throws InputError at position_of(instruction).
[[noreturn]] void fail_at(const llvm::Instruction& instruction, std::string_view message);

}  // namespace qpulab::frontend
