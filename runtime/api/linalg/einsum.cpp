// `einsum` and `tensordot`: reading an equation, and reducing it to products of two tensors.
#include "primitives/linalg/einsum.h"

#include <algorithm>
#include <map>
#include <optional>

#include "api/linalg/arguments.h"
#include "graph/contractions.hpp"

namespace graph {

using namespace ops;

namespace {

constexpr std::size_t kAbsent = std::string::npos;

struct Term {
  Dim size(char label) const { return shape(x)[labels.find(label)]; }

  Operand x;
  std::string labels;
};

/// An equation whose ellipses have become labels.
class Notation {
 public:
  Notation(std::string_view equation, std::span<const Operand> operands) : equation_(equation) {
    std::string text(equation);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    const std::string inputs = text.substr(0, arrow), spare = labels_outside(kLabels, text);
    const auto listed = static_cast<std::size_t>(std::ranges::count(inputs, ',')) + 1;
    if (listed != operands.size()) fail("is for ", listed, " operands, but got ", operands.size());

    std::string broadcast_labels;
    std::size_t begin = 0;
    for (const Operand& x : operands) {
      const std::size_t end = std::min(inputs.find(',', begin), inputs.size());
      const std::string given = inputs.substr(begin, end - begin);
      begin = end + 1;
      auto [labels, ellipsis] = split(given);
      if (ellipsis == kAbsent ? labels.size() != rank(x) : labels.size() > rank(x))
        fail("has \"", given, "\" for shape ", shape(x));
      const std::size_t unnamed = rank(x) - labels.size();
      if (unnamed > spare.size()) fail("has more than ", kLabels.size(), " axes");
      // The last axes of the ellipses meet, as in broadcasting.
      const std::string own(spare.rend() - static_cast<std::ptrdiff_t>(unnamed), spare.rend());
      if (unnamed > broadcast_labels.size()) broadcast_labels = own;
      terms.push_back({x, ellipsis == kAbsent ? labels : labels.insert(ellipsis, own)});
    }
    output = arrow == kAbsent ? broadcast_labels + used_once(inputs)
                              : stated(text.substr(arrow + 2), inputs, broadcast_labels);
    if (output.size() > Shape::kMaxRank) fail("has a result of more than ", Shape::kMaxRank, " axes");
  }

  std::vector<Term> terms;
  std::string output;

 private:
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    raise("einsum: \"", equation_, "\" ", parts...);
  }

  /// Its letters, and where among them the ellipsis was.
  std::pair<std::string, std::size_t> split(std::string part) const {
    const std::size_t ellipsis = part.find("...");
    if (ellipsis != kAbsent) part.erase(ellipsis, 3);
    if (const std::size_t odd = part.find_first_not_of(kLabels); odd != kAbsent)
      fail("has \"", labels_outside(part, kLabels), "\" where only letters and one ellipsis may stand");
    return {part, ellipsis};
  }

  static std::string used_once(const std::string& inputs) {
    std::string labels(kLabels);
    std::erase_if(labels, [&](char label) { return std::ranges::count(inputs, label) != 1; });
    return labels;
  }

  std::string stated(const std::string& part, const std::string& inputs, const std::string& broadcast_labels) const {
    auto [labels, ellipsis] = split(part);
    for (const char label : labels) {
      if (inputs.find(label) == kAbsent) fail("has '", label, "' in its result, but in no operand");
      if (std::ranges::count(labels, label) > 1) fail("has '", label, "' twice in its result");
    }
    if (ellipsis == kAbsent && !broadcast_labels.empty()) fail("needs an ellipsis in its result too");
    return ellipsis == kAbsent ? labels : labels.insert(ellipsis, broadcast_labels);
  }

  std::string_view equation_;
};

/// Takes the diagonal of each label that the term repeats.
void merge_repeats(std::string_view equation, Term& term) {
  const Dims given = shape(term.x);
  for (const char label : std::string(term.labels)) {
    for (std::size_t first = 0, last = 0; (first = term.labels.find(label)) != (last = term.labels.rfind(label));) {
      require_sizes(are_equal(shape(term.x)[first], shape(term.x)[last]), "einsum: \"", equation, "\" repeats '", label,
                    "' for axes of shape ", given, " that differ");
      term.labels[last] = '.';
      const std::string others = labels_outside(term.labels, ".").erase(first, 1);
      Shape axes;
      for (std::size_t axis = 0; axis < rank(term.x); ++axis) {
        if (axis != first && axis != last) axes.push_back(static_cast<std::int64_t>(axis));
      }
      term.x = autodiff::diagonal_of(as_square("einsum", ops::transpose(term.x, detail::joined(axes, {first, last}))));
      term.labels = others + label;
    }
  }
}

/// Gives each label one size. An axis that is a fixed 1 where others are longer is dropped.
void broadcast_labels(std::string_view equation, std::vector<Term>& terms) {
  std::map<char, Dim> sizes;
  std::map<char, Dims> first_shapes;
  for (const Term& term : terms) {
    for (const char label : term.labels) {
      Dim& size = sizes.try_emplace(label, 1).first->second;
      if (size == 1) first_shapes[label] = shape(term.x);
      const Broadcast common({size}, {term.size(label)});
      require_sizes(common.fits, "einsum: \"", equation, "\" joins axes of size ", size, " and ", term.size(label),
                    ", of shapes ", first_shapes[label], " and ", shape(term.x));
      size = common.shape[0];
    }
  }
  for (Term& term : terms) {
    Dims own, wanted;
    std::string kept;
    for (const char label : term.labels) {
      if (term.size(label) == 1 && sizes[label] != 1) continue;
      kept += label;
      own.push_back(term.size(label));
      wanted.push_back(sizes[label]);
    }
    term = {stretched(ops::reshape(term.x, own), wanted), kept};
  }
}

void sum_out(Term& term, std::string_view needed) {
  for (const char label : labels_outside(term.labels, needed)) {
    term.x = along(Op::reduce_sum, term.x, static_cast<int>(term.labels.find(label)));
    std::erase(term.labels, label);
  }
}

/// The labels of the result and of the terms other than these.
std::string needed_beside(const std::vector<Term>& terms, std::size_t first, std::size_t second, std::string output) {
  for (std::size_t i = 0; i < terms.size(); ++i) output += i != first && i != second ? terms[i].labels : "";
  return output;
}

/// The labels of the product, in the order in which a `matmul` leaves them.
std::string product_labels(const Term& a, const Term& b, std::string_view needed) {
  const std::string common = shared_labels(a.labels, b.labels);
  return shared_labels(common, needed) + labels_outside(a.labels + b.labels, common);
}

Operand product_of(const Term& a, const Term& b, const std::string& labels) {
  if (labels_outside(a.labels, labels).empty()) {
    const auto aligned = [&](const Term& term) {
      Dims sizes;
      for (const char label : labels) sizes.push_back(term.labels.find(label) != kAbsent ? term.size(label) : 1);
      return ops::reshape(reordered(term.x, term.labels, shared_labels(labels, term.labels)), sizes);
    };
    return map(Op::multiply, aligned(a), aligned(b));
  }
  const bool may_be_exported = !(is_known(a.x) && is_known(b.x)) && !is_complex(dtype(a.x));
  return (may_be_exported ? einsum_node : einsum_by_matmul)({a.labels, b.labels, labels}, a.x, b.x);
}

/// The two terms whose product grows the tensors least, and of those the cheapest. Outer products come last.
std::pair<std::size_t, std::size_t> next_pair(const std::vector<Term>& terms, const std::string& output) {
  constexpr double kUsualLength = 64;
  std::pair<std::size_t, std::size_t> best;
  std::optional<std::tuple<bool, bool, double, double>> least;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (std::size_t j = i + 1; j < terms.size(); ++j) {
      const Term &a = terms[i], &b = terms[j];
      const auto elements = [&](std::string_view labels) {
        double all = 1;
        for (const char label : labels) {
          const Dim size = (a.labels.find(label) != kAbsent ? a : b).size(label);
          all *= is_open(size) ? kUsualLength : static_cast<double>(size.fixed());
        }
        return all;
      };
      const std::string labels = product_labels(a, b, needed_beside(terms, i, j, output));
      const std::tuple cost(labels.size() > Shape::kMaxRank, shared_labels(a.labels, b.labels).empty(),
                            elements(labels) - elements(a.labels) - elements(b.labels),
                            elements(a.labels + labels_outside(b.labels, a.labels)));
      if (least && !(cost < *least)) continue;
      least = cost;
      best = {i, j};
    }
  }
  return best;
}

/// Of terms that repeat no label, and agree on each one's size.
Operand contracted(std::vector<Term> terms, const std::string& output) {
  for (std::size_t i = 0; i < terms.size(); ++i) sum_out(terms[i], needed_beside(terms, i, i, output));
  while (terms.size() > 1) {
    const auto [i, j] = next_pair(terms, output);
    const std::string labels =
        terms.size() == 2 ? output : product_labels(terms[i], terms[j], needed_beside(terms, i, j, output));
    if (labels.size() > Shape::kMaxRank) raise("einsum: a product on the way has more than ", Shape::kMaxRank, " axes");
    terms[i] = {product_of(terms[i], terms[j], labels), labels};
    terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(j));
  }
  return reordered(terms[0].x, terms[0].labels, output);
}

/// A narrow dtype is rounded once, at the end.
Operand widened(const Operand& x, ElementType type) {
  return cast(cast(x, type.dtype), detail::computed_as(type.dtype));
}

}  // namespace

template <>
Tensor einsum(std::string_view equation, const std::vector<Tensor>& operands) {
  std::vector<Operand> given;
  for (const Tensor& each : operands) given.push_back(read(each, "einsum"));
  Notation notation(equation, given);
  ElementType type = element_type(given.front());
  for (const Operand& each : given) type = detail::promote(type, element_type(each));
  const bool only_moves = given.size() == 1 && labels_outside(notation.terms[0].labels, notation.output).empty();
  if (!only_moves) type = arithmetic_type(type);
  for (Term& term : notation.terms) {
    if (!only_moves) term.x = widened(term.x, type);
    merge_repeats(equation, term);
  }
  broadcast_labels(equation, notation.terms);
  return result(cast(contracted(std::move(notation.terms), notation.output), type.dtype), type.weak);
}

template <>
Tensor tensordot(const TensorArgument& a, const TensorArgument& b, const std::pair<Shape, Shape>& axes) {
  const Operand first = read(a, "tensordot"), second = read(b, "tensordot");
  const ElementType type = arithmetic_type(common_type(first, second));
  const std::string_view own = kLabels.substr(kLabels.find('a'), rank(first) + rank(second));
  Term left{widened(first, type), std::string(own.substr(0, rank(first)))};
  Term right{widened(second, type), std::string(own.substr(rank(first)))};
  Dims left_shape = shape(first), right_shape = shape(second);
  const auto require_pairs = [&](const Operand& holds) {
    require_sizes(holds, "tensordot: axes ", axes.first, " of shape ", shape(first), " do not pair off with axes ",
                  axes.second, " of shape ", shape(second));
  };
  require_pairs(constant(axes.first.size() == axes.second.size(), boolean));
  for (std::size_t pair = 0; pair < axes.first.size(); ++pair) {
    const int i = detail::resolve_axis("tensordot", axes.first[pair], left_shape);
    const int j = detail::resolve_axis("tensordot", axes.second[pair], right_shape);
    const bool are_free = right.labels.find(left.labels[i]) == kAbsent && left.labels.find(right.labels[j]) == kAbsent;
    require_pairs(both(constant(are_free, boolean), are_equal(left_shape[i], right_shape[j])));
    left_shape[i] = right_shape[j] = is_open(left_shape[i]) ? right_shape[j] : left_shape[i];
    right.labels[j] = left.labels[i];
  }
  left.x = conformed(left.x, left_shape);
  right.x = conformed(right.x, right_shape);
  const std::string output = product_labels(left, right, "");
  if (output.size() > Shape::kMaxRank)
    raise("tensordot: shapes ", shape(first), " and ", shape(second), " give more than ", Shape::kMaxRank, " axes");
  return result(cast(product_of(left, right, output), type.dtype), type.weak);
}

template <>
Tensor tensordot(const TensorArgument& a, const TensorArgument& b, HostInt axes) {
  const Dims first = read_shape(a, "tensordot"), second = read_shape(b, "tensordot");
  if (axes < 0 || std::cmp_greater(std::int64_t{axes}, std::min(first.size(), second.size())))
    raise("tensordot: cannot sum over ", axes, " axes of shapes ", first, " and ", second);
  std::pair<Shape, Shape> listed;
  for (std::int64_t axis = 0; axis < axes; ++axis) {
    listed.first.push_back(axis - axes);
    listed.second.push_back(axis);
  }
  return tensordot(a, b, listed);
}

}  // namespace graph
