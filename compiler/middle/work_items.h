#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace qpulab::middle {

/// If the function declares `get_global_id` or one of its kind, gives it its attributes and returns true.
bool adopt_work_item_function(llvm::Function& function);

}  // namespace qpulab::middle
