#pragma once

// The optimisations that happen during instruction selection. Each is listed, and switched off, like a pass.

#include <array>

#include "compiler/mir/pass.h"
#include "compiler/pass_descriptions.h"

namespace qpulab::select {

struct Choices {
    compiler::LoadPath loads = compiler::LoadPath::automatic;
    bool has_general_variant = false;  ///< One that assumes nothing comes last.
    bool fold_offsets = false;
    bool combine_dma = false;
    bool transpose_lanes = false;
    bool batch_stores = false;
    bool stream_uniforms = false;
    bool local_in_vpm = false;
    bool combine_atomics = false;
    bool defer_atomics = false;
    bool mirror_idle_lanes = false;
};

struct ChoiceRemarks {
    mir::Remarks selection;
    mir::Remarks fold_offsets;
    mir::Remarks combine_dma;
    mir::Remarks transpose_lanes;
    mir::Remarks batch_stores;
    mir::Remarks stream_uniforms;
    mir::Remarks local_in_vpm;
    mir::Remarks combine_atomics;
    mir::Remarks defer_atomics;
    mir::Remarks mirror_idle_lanes;
};

struct Choice {
    compiler::PassDescription description;
    bool Choices::* is_on;
    mir::Remarks ChoiceRemarks::* remarks;
};

using compiler::on_machine_ir::from_level;

inline constexpr std::array optional_choices{
    Choice{from_level(1, "fold-offsets", "Reads the fields of a by-value struct from the uniforms"),
           &Choices::fold_offsets, &ChoiceRemarks::fold_offsets},
    Choice{from_level(2, "stream-uniforms", "Reads adjacent words that all lanes want from the uniform stream"),
           &Choices::stream_uniforms, &ChoiceRemarks::stream_uniforms},
    Choice{from_level(1, "combine-dma", "Makes one transfer of loads, or of stores, at regular intervals"),
           &Choices::combine_dma, &ChoiceRemarks::combine_dma},
    Choice{
        from_level(2, "transpose-lanes", "Moves a work-item's adjacent words across the lanes, to touch fewer lines"),
        &Choices::transpose_lanes, &ChoiceRemarks::transpose_lanes},
    Choice{from_level(2, "batch-stores", "Lets the rows that a loop stores wait in the VPM, and go together"),
           &Choices::batch_stores, &ChoiceRemarks::batch_stores},
    Choice{from_level(2, "local-in-vpm", "Keeps local memory in the VPM, for launches in which it fits"),
           &Choices::local_in_vpm, &ChoiceRemarks::local_in_vpm},
    Choice{from_level(1, "combine-atomics", "Makes one atomic update for all lanes that share an address"),
           &Choices::combine_atomics, &ChoiceRemarks::combine_atomics},
    Choice{from_level(2, "defer-atomics", "Adds up updates that nobody reads on each QPU, and makes them at its end"),
           &Choices::defer_atomics, &ChoiceRemarks::defer_atomics},
    Choice{from_level(1, "mirror-idle-lanes",
                      "Lets lanes past the end repeat the last work-item, so that loads need no mask"),
           &Choices::mirror_idle_lanes, &ChoiceRemarks::mirror_idle_lanes},
};

}  // namespace qpulab::select
