#pragma once

// The optimisations that happen during instruction selection. Each is listed, and switched off, like a pass.

#include <array>

#include "compiler/compiler.h"
#include "compiler/mir/pass.h"

namespace qpulab::select {

struct Choices {
    compiler::LoadPath loads = compiler::LoadPath::automatic;
    bool fold_offsets = false;
    bool combine_dma = false;
    bool mirror_idle_lanes = false;
};

struct ChoiceRemarks {
    mir::Remarks selection;
    mir::Remarks fold_offsets;
    mir::Remarks combine_dma;
    mir::Remarks mirror_idle_lanes;
};

struct Choice {
    compiler::PassDescription description;
    bool Choices::* is_on;
    mir::Remarks ChoiceRemarks::* remarks;
};

inline constexpr std::array optional_choices{
    Choice{{"fold-offsets", "Reads the fields of a by-value struct from the uniforms", true, 1,
            compiler::Language::machine_ir},
           &Choices::fold_offsets,
           &ChoiceRemarks::fold_offsets},
    Choice{
        {"combine-dma", "Makes one transfer of stores to adjacent addresses", true, 1, compiler::Language::machine_ir},
        &Choices::combine_dma,
        &ChoiceRemarks::combine_dma},
    Choice{{"mirror-idle-lanes", "Lets lanes past the end repeat the last work-item, so that loads need no mask", true,
            1, compiler::Language::machine_ir},
           &Choices::mirror_idle_lanes,
           &ChoiceRemarks::mirror_idle_lanes},
};

}  // namespace qpulab::select
