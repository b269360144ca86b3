#pragma once

#include <cstdint>
#include <optional>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace qpulab::middle {

/// If the function declares `get_global_id` or one of its kind, gives it its attributes and returns true.
bool adopt_work_item_function(llvm::Function& function);

/// Whether it has a barrier or uses local memory.
[[nodiscard]] bool works_as_group(const llvm::Function& kernel);

/// The dimension that a value asks for, if it is a call of `get_global_id` or `get_local_id`.
[[nodiscard]] std::optional<std::uint32_t> dimension_of_id(const llvm::Value& value);

}  // namespace qpulab::middle
