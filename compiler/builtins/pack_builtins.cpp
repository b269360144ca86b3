// A step of the build: pack_builtins OUTPUT LIBCLC OURS...
//
// Retargets libclc, lays our own definitions over it, and writes one bitcode file with a module for each shard.

#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "compiler/builtins/target.h"

namespace qpulab::builtins {
namespace {

using ModulePointer = std::unique_ptr<llvm::Module>;

ModulePointer retargeted(ModulePointer module, const llvm::SMDiagnostic& error) {
    if (module == nullptr) {
        error.print("pack_builtins", llvm::errs());
        std::exit(EXIT_FAILURE);
    }
    module->setTargetTriple(target_triple);
    module->setDataLayout(data_layout);
    while (!module->named_metadata_empty()) module->eraseNamedMetadata(&*module->named_metadata_begin());
    return module;
}

ModulePointer read(const char* path, llvm::LLVMContext& context) {
    llvm::SMDiagnostic error;
    return retargeted(llvm::parseIRFile(path, error, context), error);
}

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
    return llvm::join(llvm::split(text, from), to);
}

/// R600 numbers the private and constant address spaces 5 and 4, in types and in mangled names. SPIR has 0 and 2.
ModulePointer with_spir_address_spaces(const llvm::Module& libclc) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    libclc.print(stream, nullptr);
    text = replaced(replaced(text, " addrspace(5)", ""), "U3AS5", "");
    text = replaced(replaced(text, "addrspace(4)", "addrspace(2)"), "U3AS4", "U3AS2");
    llvm::SMDiagnostic error;
    return retargeted(llvm::parseAssemblyString(text, error, libclc.getContext()), error);
}

/// Leaves undefined what only an R600 could run: ours take its place, or the middle end knows it by name.
void drop_r600_functions(llvm::Module& libclc) {
    libclc.getFunction("llvm.r600.recipsqrt.ieee.f32")->replaceAllUsesWith(libclc.getFunction("_Z5rsqrtf"));
    for (llvm::Function& intrinsic : libclc) {
        if (!intrinsic.getName().starts_with("llvm.r600.")) continue;
        while (!intrinsic.use_empty())
            llvm::cast<llvm::Instruction>(intrinsic.user_back())->getFunction()->deleteBody();
    }
}

/// libclc overflows signed integers where OpenCL defines the result, as in abs(INT_MIN). LLVM must not assume
/// otherwise.
void define_overflows(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (llvm::isa<llvm::OverflowingBinaryOperator>(instruction)) instruction.dropPoisonGeneratingFlags();
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::abs) {
            call->setArgOperand(1, llvm::ConstantInt::getFalse(function.getContext()));
        }
    }
}

/// libclc's maths functions convert floats that may be out of range, and throw the result away later. With a constant
/// operand LLVM would see that, and delete the call as undefined.
void define_conversions(llvm::Function& function) {
    if (function.getName().contains("convert_")) return;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (!llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) continue;
        llvm::Value* frozen = llvm::IRBuilder<>(instruction.getNextNode()).CreateFreeze(&instruction);
        instruction.replaceUsesWithIf(frozen, [&](const llvm::Use& use) { return use.getUser() != frozen; });
    }
}

/// One of ours can call the definition that it replaces, by putting `__libclc` before the mangled name.
void keep_wrapped_functions(llvm::Module& library, const llvm::Module& ours) {
    for (const llvm::Function& wanted : ours) {
        llvm::StringRef name = wanted.getName();
        if (!name.consume_front("__libclc")) continue;
        llvm::ValueToValueMapTy clones;
        llvm::CloneFunction(library.getFunction(name), clones)->setName(wanted.getName());
    }
}

void normalise(llvm::Function& function) {
    function.setCallingConv(llvm::CallingConv::C);
    if (function.isDeclaration()) return;
    function.setLinkage(llvm::GlobalValue::ExternalLinkage);
    function.setAttributes({});
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
            call->setCallingConv(llvm::CallingConv::C);
            call->setAttributes({});
        }
    }
}

/// Shards refer to each other by name, so everything is external, under a name that no user's variable has.
void normalise(llvm::Module& library) {
    for (llvm::Function& function : library) normalise(function);
    for (llvm::GlobalVariable& table : library.globals()) {
        table.setName("__builtin." + table.getName().str());
        table.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
}

ModulePointer cut_shard(const llvm::Module& library, unsigned shard) {
    llvm::ValueToValueMapTy clones;
    ModulePointer module = llvm::CloneModule(
        library, clones, [&](const llvm::GlobalValue* symbol) { return shard_of(symbol->getName()) == shard; });
    std::vector<llvm::GlobalValue*> unused;
    for (llvm::GlobalValue& symbol : module->global_values()) {
        if (symbol.isDeclaration() && symbol.use_empty()) unused.push_back(&symbol);
    }
    for (llvm::GlobalValue* symbol : unused) symbol->eraseFromParent();
    return module;
}

llvm::Error write_shards(const llvm::Module& library, llvm::raw_ostream& output) {
    std::vector<ModulePointer> shards;  // The writer's string table points into them.
    llvm::SmallVector<char, 0> bytes;
    {
        llvm::BitcodeWriter writer(bytes);
        for (unsigned shard = 0; shard < shard_count; ++shard) {
            writer.writeModule(*shards.emplace_back(cut_shard(library, shard)));
        }
        writer.writeStrtab();
    }
    output.write(bytes.data(), bytes.size());
    return llvm::Error::success();
}

int pack(const char* output_path, const char* libclc_path, llvm::ArrayRef<char*> our_paths) {
    llvm::LLVMContext context;
    const ModulePointer library = with_spir_address_spaces(*read(libclc_path, context));
    drop_r600_functions(*library);
    for (llvm::Function& function : *library) {
        define_overflows(function);
        define_conversions(function);
    }
    for (const char* path : our_paths) {
        ModulePointer ours = read(path, context);
        keep_wrapped_functions(*library, *ours);
        if (llvm::Linker::linkModules(*library, std::move(ours), llvm::Linker::OverrideFromSrc)) return EXIT_FAILURE;
    }
    normalise(*library);
    llvm::ExitOnError("pack_builtins: ")(
        llvm::writeToOutput(output_path, [&](llvm::raw_ostream& output) { return write_shards(*library, output); }));
    return EXIT_SUCCESS;
}

}  // namespace
}  // namespace qpulab::builtins

int main(int count, char** arguments) {
    if (count < 3) return EXIT_FAILURE;
    return qpulab::builtins::pack(arguments[1], arguments[2], llvm::ArrayRef(arguments, count).drop_front(3));
}
