#include "compiler/select/source_map.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace qpulab::select {

SourceMap::SourceMap(const BlockOrder& order, std::vector<std::string>& files) : files_(files) {
    const llvm::Function& kernel = *order.block(0).getParent();
    if (const llvm::DISubprogram* source = kernel.getSubprogram()) {
        kernel_.line = {file_number(source->getFile()), source->getLine()};
    } else {
        files.push_back(kernel.getParent()->getSourceFileName());
    }

    mir::Origin origin = kernel_;
    for (Place place = 0; place < order.end(); ++place) {
        first_steps_.push_back(origin.step + 1);
        for (const llvm::Instruction& instruction : order.block(place)) {
            ++origin.step;
            // What LLVM merged from several lines, or made up, goes with the instruction before it.
            const llvm::DILocation* location = instruction.getDebugLoc();
            while (location != nullptr && location->getLine() == 0) location = location->getInlinedAt();
            if (location != nullptr) {
                origin.line = {file_number(location->getFile()), location->getLine(), location->getColumn()};
            }
            origins_[&instruction] = origin;
        }
    }
    first_steps_.push_back(origin.step + 1);
}

std::uint32_t SourceMap::file_number(const llvm::DIFile* file) {
    if (file == nullptr) return 0;
    const auto known = std::ranges::find(files_, file->getFilename());
    if (known != files_.end()) return known - files_.begin();
    files_.push_back(file->getFilename().str());
    return files_.size() - 1;
}

}  // namespace qpulab::select
