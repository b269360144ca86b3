#include "compiler/select/struct_fields.h"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

#include <set>

namespace qpulab::select {

FieldLoads find_field_loads(const BlockOrder& order, const SourceMap& sources, mir::Remarks& remarks) {
    // Each uniform holds a register for the whole launch.
    constexpr std::size_t max_words = 32;
    FieldLoads fields;
    std::set<std::pair<unsigned, std::uint64_t>> words;
    for (Place place = 0; place < order.end(); ++place) {
        for (const llvm::Instruction& instruction : order.block(place)) {
            const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
            const auto* argument =
                load == nullptr
                    ? nullptr
                    : llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(load->getPointerOperand(), 0));
            if (argument == nullptr || !argument->hasByValAttr()) continue;

            const llvm::DataLayout& layout = load->getDataLayout();
            llvm::APInt offset(32, 0);
            const bool is_fixed =
                load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true) == argument;
            const std::pair word(argument->getArgNo(), offset.getZExtValue() / 4);
            if (!is_fixed || offset.uge(layout.getTypeAllocSize(argument->getParamByValType()))) {
                remarks.add(sources.origin_of(*load), "read from memory: the field is chosen at run time");
            } else if (words.size() == max_words && !words.contains(word)) {
                remarks.add(sources.origin_of(*load),
                            "read from memory: other fields hold all the registers that can be spared");
            } else {
                words.insert(word);
                remarks.add(sources.origin_of(*load),
                            fmt::format("the field at byte {} is read from the uniforms", offset.getZExtValue()));
                fields[load] = {isa::UniformKind::argument, word.first,
                                static_cast<std::uint32_t>(offset.getZExtValue())};
            }
        }
    }
    return fields;
}

}  // namespace qpulab::select
