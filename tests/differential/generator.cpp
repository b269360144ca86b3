#include "tests/differential/generator.h"

#include <algorithm>
#include <array>

#include "tests/differential/general_kernel.h"
#include "tests/differential/motifs.h"

namespace qpulab::testing {
namespace {

struct Motif {
    void (*write)(Draft&);
    bool needs_groups = false;
};

// Those with the most forms stand twice.
constexpr auto motifs = std::to_array<Motif>({
    {contiguous_accesses}, {contiguous_accesses}, {loads_at_intervals}, {updates_at_intervals}, {adjacent_run},
    {loop_of_stores},      {loop_of_stores},      {transposition},      {invariant_loads},      {loop_of_loads},
    {loop_of_loads},       {local_array, true},   {local_array, true},  {local_array, true},    {global_atomics},
    {global_atomics},      {local_atomics, true}, {integer_vectors},    {integer_vectors},      {exact_floats},
    {private_array},
});

RandomKernel kernel_of_motifs(std::uint32_t seed) {
    RandomChoice random(seed);
    std::vector<Motif> chosen(random.pick({1, 1, 1, 2, 2, 3}));
    for (Motif& motif : chosen) motif = random.among(motifs);
    Draft draft(random, std::ranges::any_of(chosen, &Motif::needs_groups));
    for (const Motif& motif : chosen) motif.write(draft);
    return draft.finish();
}

}  // namespace

RandomKernel generate_kernel(std::uint32_t seed) {
    return seed % 2 == 0 ? general_kernel(seed) : kernel_of_motifs(seed);
}

}  // namespace qpulab::testing
