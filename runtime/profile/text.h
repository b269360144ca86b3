#pragma once

#include <string>

#include "isa/disassembler.h"
#include "runtime/profile/profile.h"

namespace qpulab::profile {

enum class Instructions : std::uint8_t { costliest, all };

/// The limit, the floor, the what-ifs, the annotated source and the instructions, to follow the report's own text.
[[nodiscard]] std::string to_text(const Profile& profile, const emulator::Board& board, Instructions instructions,
                                  const isa::SourceReader& source);

}  // namespace qpulab::profile
