#include "tests/compiler/language/builtins/declarations.h"

#include <algorithm>
#include <sstream>

#include "runtime/data/scalars.h"
#include "support/files.h"

namespace qpulab::testing {
namespace {

Type parse_type(std::string text) {
    Type type;
    std::ranges::replace(text, '*', ' ');
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        if (word.starts_with("__")) type.space = word.substr(2);
        if (const auto known = runtime::builtin_type(word)) {
            type.scalar = known->scalar;
            type.width = known->count;
        }
    }
    return type;
}

}  // namespace

std::string Type::name() const {
    return std::string(runtime::name_of(scalar)) + (width == 1 ? "" : std::to_string(width));
}

Declaration parse_declaration(const std::string& text) {
    const std::size_t open = text.find('(');
    const std::size_t name = text.rfind(' ', open) + 1;
    Declaration declaration{text, text.substr(name, open - name), parse_type(text.substr(0, name))};
    std::istringstream list(text.substr(open + 1, text.find(')') - open - 1));
    for (std::string parameter; std::getline(list, parameter, ',');)
        declaration.parameters.push_back(parse_type(parameter));
    return declaration;
}

const std::vector<Declaration>& builtin_declarations() {
    static const std::vector<Declaration> all = [] {
        std::vector<Declaration> declarations;
        std::istringstream header(read_file(QPULAB_DECLARATIONS));
        for (std::string line; std::getline(header, line);) {
            if (line.find('(') != std::string::npos && !line.starts_with("typedef") &&
                line.find("image") == std::string::npos) {
                declarations.push_back(parse_declaration(line));
            }
        }
        return declarations;
    }();
    return all;
}

}  // namespace qpulab::testing
