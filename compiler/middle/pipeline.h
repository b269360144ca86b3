#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "compiler/compiler.h"
#include "compiler/frontend/frontend.h"
#include "isa/launch_contract.h"
#include "isa/program.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace qpulab::middle {

/// The passes of `optimise` and then those of `legalise`, in the order they run.
[[nodiscard]] std::vector<compiler::PassDescription> describe_passes();

struct PassControl {
    /// Asked about optional passes only.
    std::function<bool(const compiler::PassDescription&)> is_on;
    bool verify_each = false;
    /// If set, it is shown the kernel at the place of each pass, whether that ran or not.
    std::function<void(const compiler::PassDescription&, const llvm::Function&)> after;
    /// If set, it is told what each pass did, or why it could not.
    std::function<void(const compiler::PassDescription&, const SourcePosition&, const std::string&)> remark;
};

/// Inlines everything into the unit's kernels and optimises them, assuming nothing about their launch.
/// Throws InputError for what the chip cannot run, such as recursion.
void optimise(frontend::Unit& unit, const PassControl& control);

/// How one variant of a kernel fills the lanes, and what it assumes.
struct Mapping {
    isa::Guard guard;
    isa::Tiling tiling = isa::Tiling::rows;
};

/// Those of `guards` that one of an optimised unit's kernels should have variants for. The last is always among them.
[[nodiscard]] std::vector<isa::Guard> choose_guards(const frontend::Unit& unit, const isa::Kernel& kernel,
                                                    std::vector<isa::Guard> guards, const PassControl& control);

struct MappingChoice {
    std::vector<Mapping> mappings;  ///< The last is for the guard that was given; any others are for narrower ones.
    std::string warnings;           ///< Ready to print.
};

/// Chooses the variants to make of one of an optimised unit's kernels, for one guard.
[[nodiscard]] MappingChoice choose_mappings(const frontend::Unit& unit, const isa::Kernel& kernel, isa::Guard guard,
                                            compiler::LaneUse lanes, const PassControl& control);

/// One variant of a kernel in legal IR (legal_ir.h). It must not outlive its unit, whose context it shares.
struct LegalKernel {
    struct Deleter {
        void operator()(llvm::Module* module) const;
    };

    std::unique_ptr<llvm::Module, Deleter> module;  ///< Holds the function, and only the globals that it uses.
    llvm::Function* function = nullptr;
    isa::Tiling tiling = isa::Tiling::rows;
    isa::Guard guard;                  ///< With the kernel's required local size, if it has one.
    std::uint32_t lanes_per_item = 1;  ///< More only under Tiling::items.
};

/// Specialises a copy of one of an optimised unit's kernels for a mapping, and makes it legal.
/// Throws InputError, with a position, for what is not supported.
[[nodiscard]] LegalKernel legalise(const frontend::Unit& unit, const isa::Kernel& kernel, const Mapping& mapping,
                                   const PassControl& control);

}  // namespace qpulab::middle
