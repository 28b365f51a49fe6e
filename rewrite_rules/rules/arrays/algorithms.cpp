// The algorithms of `analysis/library/algorithms.def`.
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringSet.h>

#include "analysis/call_graph.h"
#include "analysis/function_targets.h"
#include "analysis/library/algorithms.h"
#include "analysis/library/arrays.h"
#include "analysis/library/library_table.h"
#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/ranges.h"
#include "rules/arrays/subranges.h"
#include "rules/emission/text.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/function_objects.h"
#include "rules/expressions/variables.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

using Result = Algorithm::Result;

/// The vector of `std::back_inserter(vector)`.
const Expr* appended_to(const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(e));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  const bool is_inserter =
      callee != nullptr && callee->isInStdNamespace() && callee->getNameAsString() == "back_inserter";
  return is_inserter && is_staged_array(call->getArg(0)->getType()) ? call->getArg(0) : nullptr;
}

bool is_position(const Expr* e) { return is_staged_position(e->getType()); }

/// The same, also of an array whose elements the host has to index.
bool is_any_position(const Expr* e) {
  QualType type = e->getType();
  if (standard_class(type) == "reverse_iterator") type = type_argument(type, 0);
  return standard_class(type) == "__normal_iterator" || type->isObjectPointerType();
}

/// A step with the arguments that it takes.
struct Step {
  char letter;
  std::vector<const Expr*> arguments;
};

/// Shares a call's arguments out among the steps of a row, by their types alone.
class Matcher {
 public:
  /// With `takes_objects`, the elements need not be flat.
  Matcher(const Twin& twin, const CallParts& parts, bool takes_objects)
      : twin_(twin),
        is_of_ranges_(parts.object != nullptr),
        takes_objects_(takes_objects),
        takes_whole_(is_of_ranges_ || callee_name(parts) == "minmax") {
    for (const auto [index, argument] : llvm::enumerate(parts.arguments)) {
      const bool is_given = !isa<CXXDefaultArgExpr>(argument);
      if (is_of_ranges_ && parts.callee->getParamDecl(index)->getName().starts_with("__proj")) {
        projections.push_back(is_given ? argument : nullptr);
      } else if (is_given) {
        rest_.push_back(argument);
      }
    }
    projections.resize(2);
  }

  std::optional<std::vector<Step>> match(StringRef letters) && {
    std::vector<Step> steps;
    for (bool repeats = false; const char letter : letters) {
      if (letter == '^' && rest_.size() >= 2) std::swap(rest_[0], rest_[1]);
      if (letter == '.' && !steps.back().arguments.empty() && !can_repeat(steps.back().arguments[0]))
        return std::nullopt;
      if (std::exchange(repeats, letter == '.')) {
        steps.push_back({letter, steps.back().arguments});
      } else if (letter != '^' && letter != '.') {
        const std::optional<std::size_t> count = count_for(letter);
        if (!count) return std::nullopt;
        steps.push_back({letter, {rest_.begin(), rest_.begin() + static_cast<std::ptrdiff_t>(*count)}});
        rest_.erase(rest_.begin(), rest_.begin() + static_cast<std::ptrdiff_t>(*count));
      }
    }
    const auto can_project = [&](const Expr* each) {
      return each == nullptr || (is_function_for_algorithm(twin_, each) && can_repeat(each));
    };
    if (letters.contains('*') && projections[1] != nullptr) return std::nullopt;
    return rest_.empty() && llvm::all_of(projections, can_project) ? std::optional(steps) : std::nullopt;
  }

  std::vector<const Expr*> projections;

 private:
  /// Whether two copies of the function do what one does.
  bool can_repeat(const Expr* function) const {
    const CXXRecordDecl* record = function->getType()->getAsCXXRecordDecl();
    const auto changes_it = [](const CXXMethodDecl* each) {
      return each->getOverloadedOperator() == OO_Call && !each->isConst();
    };
    return twin_.unit.effects.of(function) < OperandEffects::Level::throws &&
           (record == nullptr || record->isEmpty() ||
            (!record->hasMutableFields() && llvm::none_of(record->methods(), changes_it)));
  }

  bool has(std::size_t index, bool (*test)(const Expr*)) const { return index < rest_.size() && test(rest_[index]); }

  std::optional<std::size_t> range_count(std::size_t inner) const {
    if (takes_objects_) return has(0, is_any_position) && has(1, is_any_position) ? 2 : 1;
    const bool is_whole = takes_whole_ && !rest_.empty() && !is_staged_position(rest_[0]->getType()) &&
                          (is_flat(array_element_type(rest_[0]->getType())) || is_staged_view(twin_, rest_[0]));
    if (is_whole) return inner == 0 || has(1, is_position) ? std::optional(1 + inner) : std::nullopt;
    const bool fits = has(0, is_position) && has(inner, is_position) && has(1 + inner, is_position);
    return fits ? std::optional(2 + inner) : std::nullopt;
  }

  std::optional<std::size_t> count_for(char letter) const {
    const auto one_if = [](bool fits) { return fits ? std::optional<std::size_t>(1) : std::nullopt; };
    const auto is_count = [](const Expr* e) { return e->getType()->isIntegerType(); };
    const bool has_function = !rest_.empty() && is_function_for_algorithm(twin_, rest_[0]);
    if (letter == 'r' || letter == 's' || letter == 'R') return range_count(letter == 'R' ? 1 : 0);
    if (letter == 'u') return one_if(has(0, is_position));
    if (letter == 'V') return one_if(!is_of_ranges_ && standard_class(rest_[0]->getType()) == "vector");
    if (letter == 'c') return has(0, is_position) && has(1, is_count) ? std::optional<std::size_t>(2) : std::nullopt;
    if (letter == '1' || letter == '2')
      return is_of_ranges_ || (letter == '2' && has(1, is_position)) ? range_count(0) : one_if(has(0, is_position));
    if (letter == 'o') return one_if(has(0, is_position) || (!rest_.empty() && appended_to(rest_[0]) != nullptr));
    if (letter == 'n') return one_if(has(0, is_count));
    if (StringRef("vweNai").contains(letter)) {
      // Any class of the user's may be a function.
      const bool is_value =
          !rest_.empty() && (!has_function || user_class(twin_.program, rest_[0]->getType()) != nullptr) &&
          !has(0, is_position) &&
          (is_held(role_of(twin_.program, rest_[0]->getType())) || twin_.program.is_tensor(rest_[0]->getType()));
      return letter == 'a' && rest_.empty() ? std::optional<std::size_t>(0) : one_if(is_value);
    }
    if (StringRef("?!fmt").contains(letter)) return one_if(has_function);
    return StringRef("<lg=*+-").contains(letter) && has_function ? 1 : 0;
  }

  const Twin& twin_;
  const bool is_of_ranges_, takes_objects_, takes_whole_;
  std::vector<const Expr*> rest_;
};

/// Writes the arguments of a form.
class Writer {
 public:
  Writer(Twin& twin, Expressions projections, bool moves_total)
      : twin_(twin), projections_(projections), moves_total_(moves_total) {}

  std::vector<std::string> write(llvm::ArrayRef<Step> steps) && {
    for (const Step& step : steps) {
      const Expr* argument = step.arguments.empty() ? nullptr : step.arguments[0];
      if (!take_range(step) && !take_value(step.letter, argument)) texts_.push_back(operation(step.letter, argument));
    }
    if (second_) texts_.insert(texts_.begin(), second_->text);
    texts_.insert(texts_.begin(), first_.text);
    return std::move(texts_);
  }

 private:
  Range range(Expressions ends) {
    if (ends.size() == 1 && !is_any_position(ends[0])) return range_of(twin_, ends[0]);
    std::vector arguments{placed(twin_, ends.front())};
    if (ends.size() > 1) arguments.push_back(plain(twin_, ends.back()));
    return range_like(twin_, algorithm(ends.size() > 1 ? "between" : "from", arguments), ends.front()->getType());
  }

  bool take_range(const Step& step) {
    const Expressions given = step.arguments;
    switch (step.letter) {
      case 'r':
        first_ = range(given);
        break;
      case 'R':
        first_ = given.size() == 2 ? range(given[0]) : range({given[0], given[2]});
        texts_.push_back(placed(twin_, given[1]) + ".position");
        break;
      case 'c': {
        const std::string first = placed(twin_, given[0]);
        first_ = range_like(twin_, algorithm("counted", {first, offset_of(twin_, given[1])}), given[0]->getType());
        break;
      }
      case 'u':
        first_ = range_like(twin_, algorithm("counted", {placed(twin_, given[0]), "1"}), given[0]->getType());
        break;
      case 'V':
        first_ = {items_of(twin_, given[0]), operand(twin_, "", array_element_type(given[0]->getType()))};
        break;
      case 's':
      case '1':
      case '2':
        second_ = range(given);
        break;
      case 'o':
        take_output(given[0]);
        break;
      case 'b':
        first_.text = algorithm("reverse_view", {first_.text});
        break;
      case 't':
        first_ = transformed(twin_, {first_}, given[0], projections_[0]);
        break;
      case '*':
        first_ = transformed(twin_, {first_, std::exchange(second_, std::nullopt).value()},
                             given.empty() ? nullptr : given[0], projections_[0]);
        break;
      default:
        return false;
    }
    return true;
  }

  void take_output(const Expr* output) {
    const Expr* vector = appended_to(output);
    output_ = vector != nullptr ? array_element_type(vector->getType()) : iterated_type(output->getType());
    texts_.push_back(vector != nullptr ? algorithm("appender", {items_of(twin_, vector)})
                                       : algorithm("from", {placed(twin_, output)}));
  }

  QualType output_type() const { return output_.isNull() ? first_.element->getType() : output_; }

  std::string conversion(const Expr* like) {
    return operand_lambda(twin_, "", {like},
                          [&](Expressions each) { return returning(twin_, each[0], output_type()); });
  }

  /// It stays where it is, since it may be an element.
  std::string value(const Expr* e) {
    other_ = operand(twin_, "", e->getType().withConst());
    if (e->isGLValue() && as_written(e)->isGLValue()) return expression(twin_, e).text;
    return held(twin_, as_written(e), e->getType()) + ".object";
  }

  bool take_value(char letter, const Expr* e) {
    if (letter == 'n') {
      texts_.push_back(offset_of(twin_, e));
    } else if (letter == 'v') {
      texts_.push_back(value(e));
    } else if (letter == 'w') {
      const QualType type = output_type().getUnqualifiedType();
      texts_.push_back(held(twin_, resolve_conversion(twin_, e, type), type));
    } else if (letter == 'a' || letter == 'i') {
      const QualType type = (e != nullptr ? e : first_.element)->getType().getUnqualifiedType();
      texts_.push_back(e != nullptr ? held(twin_, e, type) : member_value(twin_, type, nullptr));
      other_ = operand(twin_, "", type);
    } else {
      return false;
    }
    if (letter != 'i') return true;
    texts_.push_back(conversion(other_));
    texts_.push_back(operand_lambda(twin_, "", {other_}, [&](Expressions each) {
      return discarded(twin_, resolve_operator(twin_, UO_PreInc, each[0])) + ';';
    }));
    return true;
  }

  std::string answer(const Expr* condition) {
    return cat("return ", number(twin_, resolve_condition(twin_, condition)), ';');
  }

  /// With `among_first`, both operands are the first range's.
  std::string comparison(const Expr* function, BinaryOperatorKind op, bool among_first, bool is_exchanged) {
    Functions functions(twin_);
    function = functions.keep(function);
    among_first = among_first || (!second_ && other_ == nullptr);
    const Expr* own = functions.keep(projections_[0]);
    const Expr* others = among_first ? own : functions.keep(second_ ? projections_[1] : nullptr);
    const Expr* second = second_ ? second_->element : other_;
    return functions.lambda({first_.element, among_first ? first_.element : second}, [&](Expressions pair) {
      const Expr *a = functions.project(own, pair[0]), *b = functions.project(others, pair[1]);
      return answer(is_exchanged ? functions.apply(function, op, b, a) : functions.apply(function, op, a, b));
    });
  }

  std::string call(char letter, const Expr* function) {
    Functions functions(twin_);
    function = functions.keep(function);
    const Expr* projection = functions.keep(projections_[0]);
    if (letter == 'm') {
      return functions.lambda(
          {}, [&](Expressions) { return returning(twin_, resolve_call(twin_, function, {}), output_type()); });
    }
    return functions.lambda({first_.element}, [&](Expressions each) {
      const Expr* result = resolve_call(twin_, function, {functions.project(projection, each[0])});
      return letter == 'f' ? discarded(twin_, result) + ';' : answer(result);
    });
  }

  std::string arithmetic(const Expr* function, BinaryOperatorKind op, Expressions like, QualType result) {
    Functions functions(twin_);
    function = functions.keep(function);
    return functions.lambda(like, [&](Expressions pair) {
      return returning(twin_, functions.apply(function, op, pair[0], pair[1]), result);
    });
  }

  std::string operation(char letter, const Expr* given) {
    const Expr* element = first_.element;
    const QualType total = (other_ != nullptr ? other_ : element)->getType().getUnqualifiedType();
    switch (letter) {
      case '<':
      case 'l':
      case 'g':
        return comparison(given, BO_LT, letter == '<', letter == 'g');
      case '=':
      case 'E':
        return comparison(given, BO_EQ, letter == 'E', false);
      case 'e':
      case 'N': {
        const std::string sought = value(given);
        const std::string test = algorithm("is", {sought, comparison(nullptr, BO_EQ, false, false)});
        return letter == 'e' ? test : algorithm("is_not", {test});
      }
      case '!':
        return algorithm("is_not", {call(letter, given)});
      case '+':
        return arithmetic(given, BO_Add, {operand(twin_, "", total, moves_total_ ? VK_XValue : VK_LValue), element},
                          total);
      case '4':
        texts_.push_back(arithmetic(given, BO_Add, {element, element}, total));
        return arithmetic(given, BO_Add, {other_, other_}, total);
      case '-':
        return arithmetic(given, BO_Sub, {operand(twin_, "", total), operand(twin_, "", total, VK_XValue)},
                          output_type());
      case 'x':
        return conversion(element);
      case 'y':
        return conversion(second_.value().element);
      case 'z':
        return conversion(other_);
      default:
        return call(letter, given);
    }
  }

  Twin& twin_;
  Expressions projections_;
  bool moves_total_;
  Range first_{};
  std::optional<Range> second_;
  const Expr* other_ = nullptr;  ///< Like the value or the total.
  QualType output_;
  std::vector<std::string> texts_;
};

/// Whether the forms, which copy elements as bytes, would skip an assignment or a swap of the user's.
bool assigns_by_own_code(const Twin& twin, const FunctionDecl* callee) {
  return llvm::any_of(twin.program.call_graph().operations_behind(callee), [](const FunctionDecl* each) {
    return each->getOverloadedOperator() == OO_Equal || each->getNameAsString() == "swap" ||
           each->getNameAsString() == "iter_swap";
  });
}

/// `fill` converts its value for each element, and its form only once.
bool may_show_conversions(Twin& twin, StringRef name, const CallParts& parts) {
  if (!name.starts_with("fill")) return false;
  const bool is_read_once = role_of(twin.program, parts.arguments.back()->getType()) == Role::number;
  return llvm::any_of(twin.program.call_graph().operations_behind(parts.callee), [&](const FunctionDecl* each) {
    return !is_read_once || twin.unit.effects.of_function(each) >= OperandEffects::Level::throws;
  });
}

/// These compare in an order of their own, which no function with an effect must get to see.
bool may_show_order(Twin& twin, StringRef name, const CallParts& parts) {
  const bool has_own_order = llvm::is_contained(
      {"search", "find_end", "search_n", "is_permutation", "reduce", "transform_reduce", "minmax", "includes"}, name);
  const auto has_view = [&](const Expr* each) { return is_staged_view(twin, each); };
  if (!has_own_order && llvm::none_of(parts.arguments, has_view)) return false;
  return llvm::any_of(twin.program.call_graph().operations_behind(parts.callee), [&](const FunctionDecl* each) {
    return twin.unit.effects.of_function(each) >= OperandEffects::Level::throws;
  });
}

/// What a `std::function` of this type may call. Nothing for another type.
void add_targets(const Twin& twin, QualType type, std::vector<const FunctionDecl*>& functions) {
  if (type->isReferenceType() || !is_function_object(type)) return;
  for (const FunctionTarget& target : find_function_targets(twin.program, type.getUnqualifiedType().getCanonicalType()))
    llvm::append_range(functions, target.callees);
  // Those were the ones from outside.
  const CallGraph& graph = twin.program.call_graph();
  for (const FunctionDecl* caller : graph.functions()) {
    for (const Call& call : graph.calls_in(caller)) {
      const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
      if (method == nullptr || !twin.context.hasSameUnqualifiedType(type_of(method->getParent()), type)) continue;
      for (const Call* made : graph.calls_at(caller, call.site)) functions.push_back(made->callee);
    }
  }
}

/// Whether a call of the function, or of one that it holds, may change its own object.
bool changes_itself(Twin& twin, const FunctionDecl* function, llvm::DenseSet<const FunctionDecl*>& seen) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(function);
  if (method == nullptr || method->getOverloadedOperator() != OO_Call || !twin.program.in_user_code(method) ||
      !seen.insert(method).second) {
    return false;
  }
  const CXXRecordDecl* record = method->getParent();
  const auto is_reference = [](const FieldDecl* each) { return each->getType()->isReferenceType(); };
  if (record->isEmpty() || (record->getNumBases() == 0 && llvm::all_of(record->fields(), is_reference))) return false;
  if (!method->isConst() || record->hasMutableFields())
    return record->isLambda() || twin.unit.effects.of_function(method) == OperandEffects::Level::writes;
  std::vector<const FunctionDecl*> held;
  for (const FieldDecl* field : record->fields()) add_targets(twin, field->getType(), held);
  return llvm::any_of(held, [&](const FunctionDecl* each) { return changes_itself(twin, each, seen); });
}

/// The library may hand copies of a function from one of its steps to the next, where a form keeps one.
bool may_show_copies(Twin& twin, StringRef name, const CallParts& parts) {
  static const llvm::StringSet<> kKeepOne{"for_each",       "for_each_n",    "generate",        "generate_n",
                                          "transform",      "find_if",       "find_if_not",     "any_of",
                                          "all_of",         "none_of",       "count_if",        "copy_if",
                                          "remove_copy_if", "replace_if",    "replace_copy_if", "partition_copy",
                                          "accumulate",     "inner_product", "partial_sum",     "adjacent_difference",
                                          "min_element",    "max_element"};
  const auto is_shared = [](const Expr* each) { return standard_class(each->getType()) == "reference_wrapper"; };
  if (kKeepOne.contains(name) || llvm::any_of(parts.arguments, is_shared)) return false;
  std::vector<const FunctionDecl*> functions;
  for (const Call* call : twin.program.call_graph().calls_at(representative(twin.current), parts.call))
    functions.push_back(call->callee);
  for (const Expr* argument : parts.arguments) add_targets(twin, argument->getType(), functions);
  llvm::DenseSet<const FunctionDecl*> seen;
  return llvm::any_of(functions, [&](const FunctionDecl* each) { return changes_itself(twin, each, seen); });
}

/// Whether it searches an array of objects that are not flat, in a way that no other rule takes. Its loop is unrolled.
bool searches_objects(const Twin& twin, const CallParts& parts) {
  if (parts.arguments.empty() || !in_standard_library(parts.callee)) return false;
  const std::string name = library_name(parts.callee);
  const Expr* first = parts.arguments[0];
  const bool is_of_ranges = parts.object != nullptr;
  const QualType element =
      is_any_position(first) ? iterated_type(first->getType()) : array_element_type(first->getType());
  if (element.isNull() || is_flat(element) || element->isCharType()) return false;
  const auto is_users = [&](QualType part) { return user_class(twin.program, part) != nullptr; };
  const auto is_function = [&](const Expr* each) {
    return !isa<CXXDefaultArgExpr>(each) && is_function_for_algorithm(twin, each);
  };
  if (llvm::is_contained({"for_each", "any_of", "all_of", "none_of", "count_if"}, name))
    return is_of_ranges || is_staged_iterator(first->getType());
  return llvm::is_contained({"count", "find", "find_if", "find_if_not", "min_element", "max_element"}, name) &&
         (any_part(twin.program, element, is_users) || (is_of_ranges && llvm::any_of(parts.arguments, is_function)));
}

/// Whether the form has the result that the call needs, and the iterators and writes that it takes for that.
bool fits(const Twin& twin, StringRef name, Result result, const CallParts& parts) {
  const QualType type = parts.call->getType();
  const bool has_view = llvm::any_of(parts.arguments, [&](const Expr* each) { return is_staged_view(twin, each); });
  // `std::minmax` of two pointers is no algorithm on a range.
  if (name == "minmax" && is_staged_position(parts.arguments[0]->getType())) return false;
  if (name == "partial_sort_copy" &&
      (parts.object != nullptr ||
       !twin.context.hasSameUnqualifiedType(iterated_type(parts.arguments[0]->getType()), iterated_type(type)))) {
    return false;
  }
  if (result == Result::value) {
    return parts.call->isPRValue() && (is_held(role_of(twin.program, type)) || twin.program.is_tensor(type)) &&
           !(has_view && llvm::is_contained({"next_permutation", "prev_permutation"}, name));
  }
  if (has_view && !llvm::is_contained({"for_each", "copy", "copy_if", "transform", "minmax"}, name)) return false;
  if (type->isVoidType() || twin.uses.unused == parts.call) return true;
  if (result == Result::position) return is_any_position(parts.call);
  if (result != Result::pair) return false;
  if (standard_class(type) == "pair" && name == "minmax") return !type_argument(type, 0)->isReferenceType();
  if (standard_class(type) == "pair")
    return is_staged_position(type_argument(type, 0)) && is_staged_position(type_argument(type, 1));
  return standard_class(type) == "min_max_result" || is_subrange(type);
}

}  // namespace

std::optional<Code> algorithm_call(Twin& twin, const CallParts& parts) {
  const bool takes_objects = searches_objects(twin, parts);
  const auto rows = takes_objects ? algorithm_rows(parts.callee) : staged_algorithms(parts.callee);
  const std::string name = rows.empty() ? "" : library_name(parts.callee);
  if (twin.uses.is_in_library_call) return std::nullopt;
  for (const Algorithm& row : rows) {
    Matcher matcher(twin, parts, takes_objects);
    const std::vector<const Expr*> projections = matcher.projections;
    const std::optional<std::vector<Step>> steps = std::move(matcher).match(row.steps);
    if (!steps || !fits(twin, name, row.result, parts)) continue;
    if (assigns_by_own_code(twin, parts.callee) || may_show_order(twin, name, parts) ||
        may_show_copies(twin, name, parts) || may_show_conversions(twin, name, parts))
      return std::nullopt;
    const bool is_unused = twin.uses.unused == parts.call;
    Writer writer(twin, projections, llvm::is_contained({"accumulate", "inner_product", "partial_sum"}, name));
    const StringRef form = row.form.empty() ? StringRef(name) : row.form;
    const std::string text =
        cat("gl_::algorithms::", form, form.contains('(') ? "" : "(", commas(std::move(writer).write(*steps)), ')');
    const QualType type = parts.call->getType();
    if (row.result == Result::value) return twin_result(twin, text, type);
    if (is_unused || type->isVoidType()) return Code{cat("(void)", text)};
    if (row.result == Result::pair) return Code{cat(text, ".template as<", value_type_name(twin, type), ">()"), true};
    return Code{text};
  }
  return std::nullopt;
}

}  // namespace graphlift::rules
