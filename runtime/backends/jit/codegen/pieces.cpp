#include "backends/jit/codegen/pieces.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "backends/jit/abi.h"

namespace graph::backends::jit {
namespace {

/// Handing a piece to another thread costs about a quarter of this.
constexpr double kCyclesPerPiece = 4000;
constexpr std::int64_t kMaxPieces = 256;
/// A step with fewer may have all its data in one core's cache, so the pool measures whether sharing it pays.
constexpr std::int64_t kLeastPiecesOfLongStep = 2 * parallel::kPiecesWorthWaking;
constexpr double kInstructionsPerCycle = 2;
constexpr double kBytesPerCycle = 24;

}  // namespace

Stretch Share::of(Code& code, llvm::Value* total) const {
  const auto scaled = [&](llvm::Value* piece) { return code.CreateUDiv(code.CreateNUWMul(total, piece), count); };
  return {scaled(pieces.begin), scaled(pieces.end)};
}

void Share::each_piece(Code& code, std::int64_t most, llvm::function_ref<void(const Share&, const Index&)> body) const {
  code.loop(pieces.begin, pieces.end, [&](llvm::Value* piece) {
    body({{piece, code.CreateNSWAdd(piece, code.integer(1))}, count}, Index::variable(piece, 0, most - 1));
  });
}

// A power of two divides evenly among the usual numbers of threads.
std::int64_t Cost::pieces() const {
  if (!work.is_fixed()) return kMaxPieces;
  const double worth = std::clamp<double>(cycles / kCyclesPerPiece, 1, kMaxPieces);
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(worth)));
}

llvm::Value* Cost::pieces(Code& code, std::int64_t most) const {
  if (work.is_fixed()) return code.integer(std::min(pieces(), most));
  llvm::Value* each = llvm::ConstantFP::get(code.getDoubleTy(), cycles / work.typical() / kCyclesPerPiece);
  llvm::Value* worth = code.CreateFMul(code.CreateSIToFP(code.size(work), code.getDoubleTy()), each);
  worth = code.CreateMinNum(worth,
                            llvm::ConstantFP::get(code.getDoubleTy(), static_cast<double>(std::min(kMaxPieces, most))));
  return code.greater(code.CreateFPToSI(worth, code.getInt64Ty()), code.integer(1));
}

Cost cost_of(const Elements& elements, const plan::Expression& expression, const Size& size,
             std::size_t written_bytes) {
  const double points = size.typical();
  double bytes = points * static_cast<double>(written_bytes);
  for (const plan::Read& read : expression.reads) {
    bytes += std::min(elements.count(read.value).typical(), points) *
             static_cast<double>(dtype_size(read.value->type.dtype));
  }
  const double vectors =
      points * static_cast<double>(expression.widest_element()) / elements.code().target().vector_bytes;
  return {vectors * expression.work / kInstructionsPerCycle + bytes / kBytesPerCycle, size};
}

void in_parallel(Elements& elements, const Cost& cost, llvm::Value* pieces, llvm::Value* scratch, Worker worker) {
  Code& code = elements.code();
  llvm::Type* word = code.getInt64Ty();
  std::vector<llvm::Value*> captures;
  for (llvm::Argument& argument : code.function().args()) captures.push_back(&argument);
  const std::size_t extras = captures.size();
  captures.push_back(scratch != nullptr ? scratch : llvm::ConstantPointerNull::get(code.getPtrTy()));
  captures.push_back(pieces);

  // The pool calls `task`, which unpacks the captures. As parameters, buffers are known not to overlap.
  std::vector<llvm::Type*> types = types_of(captures);
  llvm::StructType* layout = llvm::StructType::get(code.getContext(), types);
  types.insert(types.end(), {word, word});
  llvm::Function& part = declare_private(code.module(), "part", types);
  for (const llvm::Argument& argument : code.function().args()) {
    if (argument.hasAttribute(llvm::Attribute::NoFPClass))
      part.addParamAttr(argument.getArgNo(), argument.getAttribute(llvm::Attribute::NoFPClass));
  }
  llvm::Function& task = declare_private(code.module(), "task", {code.getPtrTy(), word, word});

  llvm::AllocaInst* context = code.aligned_local(layout);
  Code unpacking(task, code.target());
  std::vector<llvm::Value*> arguments;
  for (unsigned field = 0; field < captures.size(); ++field) {
    code.CreateStore(captures[field], code.CreateStructGEP(layout, context, field));
    arguments.push_back(unpacking.CreateLoad(types[field], unpacking.CreateStructGEP(layout, task.getArg(0), field)));
  }
  arguments.insert(arguments.end(), {task.getArg(1), task.getArg(2)});
  unpacking.CreateCall(&part, arguments);
  unpacking.CreateRetVoid();
  llvm::Value* is_brief = code.CreateICmpSLT(cost.pieces(code, kMaxPieces), code.integer(kLeastPiecesOfLongStep));
  code.call(kRunPieces, code.getVoidTy(), {pieces, &task, context, code.CreateZExt(is_brief, word)});

  Code inner(part, code.target());
  Addresses addresses;
  Elements moved = elements.moved_to(inner, addresses);
  const Share share{{part.getArg(extras + 2), part.getArg(extras + 3)},
                    llvm::isa<llvm::Constant>(pieces) ? pieces : part.getArg(extras + 1)};
  worker(moved, share, part.getArg(extras));
  inner.CreateRetVoid();
}

}  // namespace graph::backends::jit
