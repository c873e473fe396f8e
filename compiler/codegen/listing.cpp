#include "compiler/codegen/listing.h"

#include <unordered_map>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <mlir/Dialect/LLVMIR/LLVMAttrs.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/Operation.h>

#include "compiler/codegen/backend.h"

namespace jit::codegen {
namespace {

namespace LLVM = mlir::LLVM;
using llvm::StringRef;

std::uint32_t column_of(mlir::Operation* op) {
  const auto place = llvm::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
  return place ? place.getColumn() : 0;
}

auto lines_of(StringRef text) { return llvm::split(text.rtrim('\n'), '\n'); }

/// The number that a text starts with, or 0.
std::uint32_t number_at(StringRef text) {
  std::uint32_t number = 0;
  return text.consumeInteger(10, number) ? 0 : number;
}

Listing list_mlir(mlir::Operation* module) {
  const auto flags = mlir::OpPrintingFlags().assumeVerified();
  mlir::AsmState::LocationMap places;
  mlir::AsmState state(module, flags, &places);
  std::string text;
  llvm::raw_string_ostream out(text);
  module->print(out, state);

  Listing listing;
  for (const StringRef line : lines_of(text)) listing.push_back({line.str()});
  for (const auto& [op, place] : places) listing.at(place.first - 1).column = column_of(op);
  return listing;
}

/// Makes each column a line of debug information, since LLVM keeps only 16 bits of a column.
void add_line_tables(mlir::Operation* module) {
  mlir::MLIRContext* context = module->getContext();
  const auto name = mlir::StringAttr::get(context, "origins");
  const auto file = LLVM::DIFileAttr::get(context, name, mlir::StringAttr::get(context, ""));
  const auto distinct = [&] { return mlir::DistinctAttr::create(mlir::UnitAttr::get(context)); };
  const auto unit = LLVM::DICompileUnitAttr::get(distinct(), llvm::dwarf::DW_LANG_C, file, name,
                                                 true, LLVM::DIEmissionKind::DebugDirectivesOnly);
  for (mlir::Operation& function : module->getRegion(0).front()) {
    if (function.getName().getStringRef() != "llvm.func" || function.getRegion(0).empty()) continue;
    function.walk([&](mlir::Operation* op) {
      op->setLoc(mlir::FileLineColLoc::get(name, column_of(op), 0));
    });
    const auto subprogram = LLVM::DISubprogramAttr::get(
        context, distinct(), unit, file, name, name, file, 0, 0,
        LLVM::DISubprogramFlags::Definition | LLVM::DISubprogramFlags::Optimized,
        LLVM::DISubroutineTypeAttr::get(context, {}), {}, {});
    function.setLoc(mlir::FusedLoc::get({function.getLoc()}, subprogram, context));
  }
}

/// Takes `!dbg !7` off each line, and reads `!7 = !DILocation(line: 3, ...)` for its origin.
Listing list_llvm(StringRef text) {
  std::unordered_map<std::uint32_t, std::uint32_t> columns;
  for (StringRef line : lines_of(text)) {
    if (line.consume_front("!") && line.contains("!DILocation("))
      columns[number_at(line)] = number_at(line.split("line: ").second);
  }
  Listing listing;
  for (const StringRef line : lines_of(text)) {
    if (line.starts_with("!") && (line.contains("!DI") || line.starts_with("!llvm.dbg"))) continue;
    auto [before, after] = line.split(" !dbg !");
    if (!after.empty()) before.consume_back(",");
    const auto column = columns.find(number_at(after));
    listing.push_back({(before + after.drop_while(llvm::isDigit)).str(),
                       after.empty() || column == columns.end() ? 0 : column->second});
  }
  return listing;
}

/// `.loc 1 3 0` gives the origin of the instructions after it.
Listing list_assembly(StringRef text) {
  Listing listing;
  std::uint32_t column = 0;
  for (const StringRef line : lines_of(text)) {
    const StringRef content = line.ltrim();
    if (content.starts_with(".loc\t")) column = number_at(content.split(' ').second);
    if (content.contains("-- End function")) column = 0;
    const bool is_instruction = line.starts_with("\t") && !content.empty() &&
                                (llvm::isAlpha(content.front()) || content.front() == '@');
    listing.push_back({line.str(), is_instruction ? column : 0});
  }
  return listing;
}

/// Line tables bring directives with them, around which a few instructions may be scheduled in
/// another order. So this lists the text without them, and gives the nth of its equal lines the
/// origin of the nth in `annotated`, if the two have as many.
Listing with_origins(StringRef text, const Listing& annotated) {
  Listing listing;
  llvm::StringMap<std::vector<std::size_t>> places;
  for (const StringRef line : lines_of(text)) {
    places[line].push_back(listing.size());
    listing.push_back({line.str()});
  }
  llvm::StringMap<std::vector<std::uint32_t>> columns;
  for (const ListedLine& line : annotated) columns[line.text].push_back(line.column);
  for (const auto& entry : places) {
    const std::vector<std::uint32_t>& found = columns[entry.first()];
    if (found.size() != entry.second.size()) continue;
    for (std::size_t i = 0; i < found.size(); ++i) listing[entry.second[i]].column = found[i];
  }
  return listing;
}

}  // namespace

Listings list_code(const compiler::Target& target, const std::function<void(CodeBuilder&)>& emit) {
  Listings listings;
  const auto with_line_tables = [&](Form form) {
    return generate(target, form, [&](CodeBuilder& builder) {
      emit(builder);
      if (listings.mlir.empty()) listings.mlir = list_mlir(builder.module());
      add_line_tables(builder.module());
    });
  };
  listings.llvm = list_llvm(with_line_tables(Form::llvm));
  listings.assembly = with_origins(generate(target, Form::assembly, emit),
                                   list_assembly(with_line_tables(Form::assembly)));
  return listings;
}

}  // namespace jit::codegen
