#pragma once

// The functions through which LLVM IR reaches the chip. Built-ins call them as `__qpu_<name>`.

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "isa/launch_contract.h"

namespace llvm {
class CallInst;
class Function;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace qpulab::middle {

/// All but the last three are pure, and safe to run in any lane.
enum class Primitive : std::uint8_t {
    uniform,       ///< i32 (kind, index, offset), all constant: one isa::Uniform.
    tile,          ///< i32 (constant dimension): the current tile's coordinate.
    lane,          ///< i32 (): 0 to 15.
    mul24,         ///< i32 (a, b): the low 32 bits of the unsigned product of the low 24 bits of each.
    rotate_right,  ///< i32 (a, n): by n & 31.
    recip,         ///< float (x). These four are the raw SFU, with about 13 good bits.
    rsqrt,
    exp2,
    log2,
    /// float (i32) and i32 (float), toward zero, and 0 when out of range. They hide the chip's behaviour from LLVM,
    /// which would assume IEEE's. Legal IR has sitofp and fptosi in their place.
    itof,
    ftoi,
    /// These two look at other lanes, whatever their mask. They are convergent, so that LLVM does not apply to their
    /// operands what a condition says of this lane alone.
    rotate_lanes,      ///< i32 (x, n): lane i gets the x of lane (i - n) mod 16, where n is the same in all lanes.
    first_lane,        ///< i32 (x): the x of lane 0.
    compare_exchange,  ///< i32 (pointer, expected, desired): the old word.
    barrier,           ///< void (). Convergent, and a fence too.
    fence,             ///< void ().
};

llvm::CallInst* make_call(llvm::IRBuilderBase& builder, Primitive primitive,
                          std::initializer_list<llvm::Value*> operands = {});
llvm::CallInst* make_uniform(llvm::IRBuilderBase& builder, const isa::Uniform& uniform);

/// Which primitive a value is a call of, if any.
[[nodiscard]] std::optional<Primitive> called_primitive(const llvm::Value& value);

/// The word that a value reads, if it is a call of Primitive::uniform.
[[nodiscard]] std::optional<isa::Uniform> called_uniform(const llvm::Value& value);

/// If the function declares a primitive with the right type, gives it its attributes and returns true.
bool adopt_primitive(llvm::Function& function);

}  // namespace qpulab::middle
