#include "isa/operations.h"

namespace qpulab::isa {
namespace {

std::string numbered(File file, std::uint8_t address) {
    return (file == File::a ? "ra" : "rb") + std::to_string(address);
}

}  // namespace

std::string read_name(File file, std::uint8_t address) {
    if (address < file_registers) return numbered(file, address);
    const AddressNames& names = address_names.at(address - file_registers);
    const std::string_view known = file == File::a ? names.read_a : names.read_b;
    return known.empty() ? numbered(file, address) : std::string(known);
}

std::string write_name(File file, std::uint8_t address) {
    if (address < file_registers) return numbered(file, address);
    const AddressNames& names = address_names.at(address - file_registers);
    return std::string(file == File::a ? names.write_a : names.write_b);
}

}  // namespace qpulab::isa
