#pragma once

#include <functional>
#include <string>

namespace llvm {
class Instruction;
}  // namespace llvm

namespace qpulab::middle {

/// How a pass says what it did to an instruction, or why it could not.
using Remark = std::function<void(const llvm::Instruction&, const std::string&)>;

}  // namespace qpulab::middle
