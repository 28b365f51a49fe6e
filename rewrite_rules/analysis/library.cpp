#include "analysis/library.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>

#include <array>
#include <optional>

#include "analysis/types.h"
#include "clang_versions.h"

namespace graphlift {
namespace {

using namespace clang;
using Part = WrittenOperand::Part;

/// Names between spaces. A `*` at the start or the end of one stands for any text.
class Names {
 public:
  constexpr explicit Names(llvm::StringRef text = "") : text_(text) {}

  bool has(llvm::StringRef name) const {
    for (llvm::StringRef rest = name.empty() ? "" : text_; !rest.empty();) {
      llvm::StringRef entry;
      std::tie(entry, rest) = rest.split(' ');
      if (entry == name || (!entry.starts_with("operator") && matches(entry, name))) return true;
    }
    return false;
  }

 private:
  static bool matches(llvm::StringRef pattern, llvm::StringRef name) {
    const bool open_start = pattern.consume_front("*");
    const bool open_end = pattern.consume_back("*");
    if (open_start && open_end) return name.contains(pattern);
    return (open_start && name.ends_with(pattern)) || (open_end && name.starts_with(pattern));
  }

  llvm::StringRef text_;
};

struct HostEffect {
  Behaviour behaviour;
  Names functions;  ///< Of C, of `std` and of GraphLift.
  Names scopes;     ///< Classes and namespaces in `std`, with all their members.
  Names headers;    ///< C headers, with all their functions but the pure ones.
};

constexpr std::array kHostEffects{
    HostEffect{Behaviour::input_output,
               Names("load_npy save_npy load_safetensors save_safetensors from_span as_span from_eigen as_eigen "
                     "from_dlpack to_dlpack print println vprint_* sync_with_stdio"),
               Names("*fstream *filebuf *syncbuf *syncstream filesystem"),
               Names("stdio.h stdio2.h unistd.h fcntl.h dirent.h stat.h socket.h syslog.h")},
    HostEffect{Behaviour::clock, Names("now current_zone locate_zone *tzdb* __rdtsc* __builtin_readcyclecounter"),
               Names(), Names("time.h times.h")},
    HostEffect{Behaviour::random, Names("rand srand rand_r random srandom *rand48 arc4random* random_shuffle"),
               Names("random_device"), Names("random.h")},
    HostEffect{Behaviour::threads,
               Names("async call_once lock try_lock atomic_* notify_all_at_thread_exit __sync_* __atomic_* omp_*"),
               Names("*atomic* *mutex* *thread *_lock lock_guard condition_variable* *future promise packaged_task "
                     "latch barrier *semaphore stop_*"),
               Names("pthread.h threads.h semaphore.h sched.h")},
    HostEffect{
        Behaviour::process,
        Names("run_eagerly trace abort exit _Exit quick_exit atexit at_quick_exit terminate __builtin_trap system "
              "*getenv setenv putenv unsetenv setlocale global *_terminate *_new_handler *_default_resource "
              "uncaught_exception* current_exception __errno_location *setjmp *longjmp"),
        Names("stacktrace_entry basic_stacktrace"), Names("signal.h fenv.h")},
};

/// Each also with the suffixes `f` and `l`.
constexpr Names kMath(
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 exp10 expm1 fabs fdim floor "
    "fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan "
    "nearbyint nextafter nexttoward pow remainder remquo rint round scalbln scalbn sin sinh sqrt tan tanh tgamma trunc "
    "inf huge_val isnan isinf isinf_sign isfinite isnormal signbit fpclassify");
constexpr Names kPureC(
    "abs labs llabs div ldiv lldiv atoi atol atoll atof strtol strtoll strtoul strtoull strtod strtof strtold "
    "strlen strcmp strncmp strchr strrchr strstr strspn strcspn strcpy strncpy strcat strncat "
    "memcmp memchr memcpy memmove memset snprintf sprintf isalnum isalpha isblank iscntrl isdigit isgraph islower "
    "isprint ispunct isspace isupper isxdigit tolower toupper expect* *_overflow is_constant_evaluated addressof "
    "launder unreachable assume __assert*");
/// The free functions of `std` that are compiled into its library and are pure. Any other such one is unknown.
constexpr Names kPureCompiled("to_chars from_chars rethrow_exception *_category __throw_*");

constexpr Names kAccessors(
    "operator[] operator* operator-> at front back top data get value begin end rbegin rend find lower_bound "
    "upper_bound equal_range base shared_from_this weak_from_this and_then transform");
/// They take a non-const reference only to hand it on.
constexpr Names kForwarders("get begin end rbegin rend data size ref tie forward addressof as_const any_cast to_array");
constexpr Names kAssigners("operator= swap exchange");
constexpr Names kVariableWriters("assign operator+= operator-= operator*= operator/=");
/// Classes whose every method leaves the structure as it is.
constexpr Names kFixedStructures("array pair tuple complex duration");
constexpr Names kWriteFirstRange(
    "fill fill_n generate generate_n iota sort stable_sort partial_sort nth_element reverse rotate shuffle unique "
    "remove remove_if replace replace_if partition stable_partition *_heap next_permutation prev_permutation "
    "shift_left shift_right inplace_merge swap_ranges iter_swap to_chars memcpy memmove memset strcpy strncpy strcat "
    "strncat snprintf sprintf");
constexpr Names kWriteLastRange(
    "copy copy_n copy_if *_backward *_copy *_copy_if move transform partial_sum adjacent_difference *_scan merge "
    "set_* sample swap_ranges iter_swap frexp* modf* remquo*");
constexpr Names kVisitFirstRange("for_each for_each_n transform");
constexpr Names kSizedContainers("vector deque list basic_string valarray");

llvm::StringRef without_builtin_prefix(llvm::StringRef name) {
  name.consume_front("__builtin_");
  return name;
}

bool is_pure_c_function(const FunctionDecl* callee, llvm::StringRef spelled) {
  const llvm::StringRef name = without_builtin_prefix(spelled);
  const bool suffixed = name.ends_with("f") || name.ends_with("l");
  if (kPureC.has(name) || kMath.has(name) || (suffixed && kMath.has(name.drop_back()))) return true;
  const unsigned builtin = callee->getBuiltinID();
  return builtin != 0 && name != spelled && callee->getASTContext().BuiltinInfo.isConst(builtin);
}

bool is_member_of(const FunctionDecl* callee, const Names& scopes) {
  for (const DeclContext* scope = callee->getDeclContext(); scope != nullptr; scope = scope->getParent()) {
    const auto* named = dyn_cast<NamedDecl>(scope);
    if (named != nullptr && named->getIdentifier() != nullptr && scopes.has(named->getName())) return true;
  }
  return false;
}

std::optional<Behaviour> host_effect_of(const FunctionDecl* callee, const std::string& name) {
  const SourceManager& sources = callee->getASTContext().getSourceManager();
  const llvm::StringRef header =
      llvm::sys::path::filename(sources.getFilename(sources.getExpansionLoc(callee->getLocation())));
  const bool standard = in_standard_library(callee);
  for (const HostEffect& effect : kHostEffects) {
    if (effect.functions.has(name) && !callee->isCXXInstanceMember()) return effect.behaviour;
    if (standard ? is_member_of(callee, effect.scopes) : effect.headers.has(header)) return effect.behaviour;
  }
  return std::nullopt;
}

/// A parameter declared `T&`. A forwarding reference binds alike, but says nothing about writing.
bool is_output_parameter(const FunctionDecl* callee, unsigned index, const Program& program) {
  if (index >= callee->getNumParams()) return false;
  const QualType type = callee->getParamDecl(index)->getType();
  if (!type->isReferenceType() || type->getPointeeType().isConstQualified() ||
      type->getPointeeType()->isFunctionType()) {
    return false;
  }
  if (type->isRValueReferenceType()) return library_name(callee) == "swap" && program.is_tensor(type);
  const FunctionTemplateDecl* primary = callee->getPrimaryTemplate();
  if (primary == nullptr) return true;
  const llvm::ArrayRef<ParmVarDecl*> declared = primary->getTemplatedDecl()->parameters();
  if (declared.empty()) return false;
  const QualType spelled = declared[std::min<std::size_t>(index, declared.size() - 1)]->getType();
  return spelled.getNonPackExpansionType()->isLValueReferenceType();
}

/// A tensor, a list or a smart pointer after `std::move`. Other types do not say what is left.
bool is_emptied(const Expr* argument, const Program& program) {
  const auto* call = dyn_cast<CallExpr>(argument->IgnoreParens());
  return call != nullptr && call->isCallToStdMove() &&
         (is_staged_whole(call->getType(), program) || standard_class(call->getType()).ends_with("_ptr"));
}

std::optional<Part> written_part_of_object(const CXXMethodDecl* method, const std::string& name,
                                           const Program& program) {
  const bool is_variable = api_class(type_of(method->getParent()), program) == "Variable";
  if (is_variable && kVariableWriters.has(name)) return Part::state;
  if (method->isConst() || method->isStatic() || isa<CXXConversionDecl>(method) || kAccessors.has(name)) return {};
  const QualType type = method->getFunctionObjectParameterType();
  const llvm::StringRef owner = standard_class(type);
  const bool stands_for_elements = owner == "tuple" || owner == "pair" || owner.ends_with("it_reference");
  if (stands_for_elements && is_view(type)) return Part::elements;
  const bool empties = owner == "optional" && method->getNumParams() == 1 &&
                       standard_class(method->getParamDecl(0)->getType()) == "nullopt_t";
  if (empties) return Part::shape;
  if (kAssigners.has(name) || is_staged_whole(type, program) || kFixedStructures.has(owner)) return Part::whole;
  if (owner == "valarray" && name != "resize") return Part::whole;
  if (method->getParent()->isEmpty()) return {};
  return Part::shape;
}

}  // namespace

std::string library_name(const FunctionDecl* callee) {
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method != nullptr && method->getOverloadedOperator() == OO_Call && in_standard_library(method)) {
    llvm::StringRef algorithm = method->getParent()->getName();
    if (algorithm.consume_front("__") && algorithm.consume_back("_fn")) return algorithm.str();
  }
  return callee->getNameAsString();
}

Behaviour behaviour_of(const FunctionDecl* callee, const Program& program) {
  const Origin origin = program.origin(callee);
  if (is_pure(callee) || is_graph_function(callee) || callee->isTrivial()) return Behaviour::pure;
  if (origin == Origin::opaque) return Behaviour::unknown;
  const std::string name = library_name(callee);
  // GraphLift's `print` is part of the graph, unlike the standard one.
  if (origin == Origin::graph_api) {
    return name == "print" ? Behaviour::pure : host_effect_of(callee, name).value_or(Behaviour::pure);
  }
  const bool is_c = callee->getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (is_c && is_pure_c_function(callee, name)) return Behaviour::pure;
  if (const auto effect = host_effect_of(callee, name)) return *effect;
  if (callee->isConstexpr() || callee->isDefaulted() || callee->isReplaceableGlobalAllocationFunction()) {
    return Behaviour::pure;
  }
  // The editor skips most bodies of the standard library.
  const bool in_header = callee->isDefined() || callee->isTemplateInstantiation() || isa<CXXMethodDecl>(callee);
  return in_standard_library(callee) && (in_header || kPureCompiled.has(name)) ? Behaviour::pure : Behaviour::unknown;
}

bool makes_variable(const FunctionDecl* callee, const Program& program) {
  const auto* constructor = dyn_cast<CXXConstructorDecl>(callee);
  return constructor != nullptr && constructor->getNumParams() > 0 &&
         api_class(constructor->getFunctionObjectParameterType(), program) == "Variable" &&
         program.is_tensor(constructor->getParamDecl(0)->getType());
}

bool runs_host_function(const FunctionDecl* callee, const Program& program) {
  return callee != nullptr && callee->getIdentifier() != nullptr &&
         (callee->getName() == "host_call" || callee->getName() == "trace_time") && program.in_graph_api(callee);
}

llvm::SmallVector<WrittenOperand, 2> written_operands(const FunctionDecl* callee, const Operands& operands,
                                                      const Program& program) {
  llvm::SmallVector<WrittenOperand, 2> written;
  const std::string name = without_builtin_prefix(library_name(callee)).str();
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method != nullptr && operands.object != nullptr) {
    if (const auto part = written_part_of_object(method, name, program)) written.push_back({operands.object, *part});
  }
  for (const Expr* argument : operands.arguments) {
    if (is_emptied(argument, program)) written.push_back({argument, Part::whole});
  }
  if (kForwarders.has(name) || isa<CXXConstructorDecl>(callee) || operands.arguments.empty()) return written;

  for (unsigned index = 0; index < operands.arguments.size(); ++index) {
    const Expr* argument = operands.arguments[index];
    if (!is_output_parameter(callee, index, program)) continue;
    if (program.in_graph_api(callee) && api_class(argument->getType(), program) == "Generator") {
      written.push_back({argument, Part::state});
      continue;
    }
    const bool whole = kAssigners.has(name) || is_number(argument->getType()) || program.is_tensor(argument->getType());
    written.push_back({argument, whole ? Part::whole : Part::shape});
  }
  const bool is_algorithm = method == nullptr || method->getOverloadedOperator() == OO_Call;
  if (!is_algorithm || program.origin(callee) != Origin::library) return written;
  if (kWriteFirstRange.has(name) && !name.starts_with("is_")) {
    written.push_back({operands.arguments.front(), Part::elements});
  }
  if (kWriteLastRange.has(name)) {
    const auto later = llvm::reverse(operands.arguments.drop_front());
    const auto last = llvm::find_if(later, [](const Expr* argument) {
      return is_view(argument->getType()) && !argument->getType()->isFunctionPointerType();
    });
    if (last != later.end()) written.push_back({*last, Part::elements});
  }
  return written;
}

const Expr* handed_to_callback(const CallExpr* call, unsigned parameter) {
  const FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || !in_standard_library(callee)) return nullptr;
  const std::string name = library_name(callee);
  const llvm::ArrayRef<const Expr*> arguments = Operands(call).arguments;
  const auto argument = [&](std::size_t index) { return index < arguments.size() ? arguments[index] : nullptr; };
  if (name == "invoke" || name == "visit" || name == "operator()") {
    return argument(name == "operator()" ? parameter : parameter + 1);
  }
  if (name == "apply") return argument(1);
  return parameter == 0 && kVisitFirstRange.has(name) ? argument(0) : nullptr;
}

llvm::StringRef host_role(const FunctionDecl* callee, unsigned argument, const Program& program) {
  if (argument >= callee->getNumParams() || !is_number(callee->getParamDecl(argument)->getType())) return "";
  const std::string name = library_name(callee);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const QualType owner = method != nullptr ? type_of(method->getParent()) : QualType();
  if (argument == 0 && method != nullptr && (name == "operator[]" || name == "at")) return "the index of a container";
  if (program.origin(callee) == Origin::graph_api) {
    const bool becomes_tensor = isa<CXXConstructorDecl>(callee) && program.is_tensor(owner);
    return becomes_tensor || name == "print" || name == "host_call"
               ? ""
               : "a shape, a length, an axis or another setting of an op";
  }
  if (is_pure(callee)) return "an argument of a function whose body cannot be seen";
  if (name == "to_string") return "text";
  const bool sizes = isa<CXXConstructorDecl>(callee) || name == "resize" || name == "assign";
  return argument == 0 && method != nullptr && sizes && kSizedContainers.has(standard_class(owner))
             ? "the size of a container"
             : "";
}

}  // namespace graphlift
