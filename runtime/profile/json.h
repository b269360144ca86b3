#pragma once

// Profiles and timelines as JSON. The keys are public: add to them, but never rename or remove one.

#include <string>

#include "runtime/profile/profile.h"
#include "runtime/profile/timeline.h"

namespace qpulab::profile {

/// The report, with one more key, `profile`.
[[nodiscard]] std::string to_json(const runtime::Report& report, const Profile& profile);

/// The same, with only the limit and the floor in it.
[[nodiscard]] std::string to_json(const runtime::Report& report, const Bound& bound);

/// In Chrome's trace event format, which Perfetto opens.
[[nodiscard]] std::string to_trace(const Timeline& timeline, const Subject& subject, const runtime::Report& report);

}  // namespace qpulab::profile
