"""The rows of the matrix: statements that use the library on a type `T`. matrix.py declares their variables."""

from dataclasses import dataclass

COLUMNS = ("int", "Level", "Spy", "Owner")
NUMBERS = ("int", "Level")
COPYABLE = ("int", "Level", "Spy")
CLASSES = ("Spy", "Owner")
WITH_RANK = (*COLUMNS, "Rank")


@dataclass(frozen=True)
class Row:
    code: str
    works: tuple[str, ...]  # The columns in which it may not be refused.
    columns: tuple[str, ...] = COLUMNS


ROWS: list[Row] = []


def each(code: str, names: str = "-", works: tuple[str, ...] = ("int",), columns: tuple[str, ...] = COLUMNS) -> None:
    """A row for each name, which takes the place of `@`."""
    ROWS.extend(Row(code.replace("@", name), works, columns) for name in names.split())


def together(code: str, names: str) -> None:
    """One row for functions whose parameters are no templates, so that only the call itself can convert a spy."""
    ROWS.append(Row(" ".join(code.replace("@", name) for name in names.split()), ("Spy",), ("Spy",)))


def once(code: str, names: str = "-") -> None:
    """Rows that no spy can be put into, and that may be refused."""
    each(code, names, (), ("int",))


# Numbers and C
together(
    "SHOW(std::@(double(a) / 8));",
    "acos asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor lgamma log log10 log1p log2 logb "
    "nearbyint rint round sin sinh sqrt tan tanh tgamma trunc lround llround lrint llrint fabs fpclassify ilogb "
    "isfinite isinf isnan isnormal signbit expint riemann_zeta comp_ellint_1",
)
together(
    "SHOW(std::@(double(a), 0.5));",
    "atan2 copysign fdim fmax fmin fmod nextafter pow remainder hypot isgreater isgreaterequal isless islessequal "
    "islessgreater isunordered beta cyl_bessel_j midpoint",
)
together("SHOW(std::@(a, 0.5));", "hermite laguerre legendre sph_bessel")
together("SHOW(std::@(1.5, a));", "ldexp scalbn scalbln")
together("SHOW(std::@(double(a), 2., 0.5));", "fma lerp")
together("SHOW(std::@(int(a)));", "abs labs llabs acosh real imag arg norm in_range<short>")
together(
    "SHOW(std::@(int(a), 4));", "gcd lcm cmp_equal cmp_greater cmp_greater_equal cmp_less cmp_less_equal cmp_not_equal"
)
together(
    "SHOW(std::@(unsigned(a)));",
    "bit_ceil bit_floor bit_width countl_one countl_zero countr_one countr_zero has_single_bit popcount bit_cast<int>",
)
together("SHOW(std::@(5U, a));", "rotl rotr")
together("SHOW(__builtin_@(a));", "popcountll clz clzll ctz ctzll exp10")
together(
    "SHOW(std::@(a + T(60)) != 0);",
    "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper",
)
together('SHOW(std::@("12"));', "atoi atol atoll atof strlen stoi stol stoll stoul stoull stof stod")
together('SHOW(std::@("12", "13") < 0);', "strcmp strspn strcspn")
together("SHOW(__builtin_@);", "expect(a,1) inf()>0 huge_val()>0 isinf_sign(double(a))")
once('SHOW(std::strncmp("12", "13", a) < 0); SHOW(std::stold("12") > 0);')
once("SHOW(std::@(7, a).rem);", "div ldiv lldiv")
once('SHOW(std::@("12", nullptr, 10));', "strtol strtoll strtoul strtoull")
once('SHOW(std::@("12", nullptr));', "strtod strtof strtold")
once('SHOW(std::@("12", 49) != nullptr);', "strchr strrchr")
once('SHOW(std::strstr("12", "2") != nullptr); SHOW(std::memcmp("1", "2", 1) < 0); SHOW(!std::memchr("1", a, 1));')
once('std::@(s.data(), "x"); graph::print(s);', "strcpy sprintf")
once('std::@(s.data(), "x", 1); graph::print(s);', "strncpy memcpy memmove")
once('s.front() = 0; std::strcat(s.data(), "x"); std::strncat(s.data(), "y", 1); SHOW(s[1]);')
once('std::memset(s.data(), 65, 1); std::snprintf(s.data() + 1, 2, "%d", a); SHOW(s[1]);')
once("double whole = 0; SHOW(std::frexp(2.5, &a)); SHOW(std::modf(2.5, &whole)); SHOW(std::remquo(7., 2., &b));")
once('SHOW(std::isnan(std::nan(""))); SHOW(std::nexttoward(1.F, 2));')
once("SHOW(std::assoc_legendre(2, 1, 0.5)); SHOW(std::ellint_1(0.5, a));")
once("SHOW(__builtin_add_overflow(a, b, &b));")
once("SHOW(std::is_constant_evaluated()); if (a < 0) __builtin_unreachable(); assert(a > 0); /* ::__assert_fail */")
once("SHOW(std::@(std::complex<double>(a, 1)).imag());", "conj proj")
once("SHOW(std::polar(2., 0.).real()); SHOW(std::to_integer<int>(std::byte(a)));")
once("std::to_chars(s.data(), s.data() + 2, a); std::from_chars(s.data(), s.data() + 1, b);")
once("/* With later libraries: std::byteswap std::to_underlying std::format __builtin_assume */ SHOW(a);")

# GraphLift
together(
    "graph::print(graph::@(graph::full({2, 2}, int(a)) + graph::eye(2)));",
    "abs all any argmax argmin argsort ceil cholesky cos cumsum diag erf exp flip floor isfinite isnan log log1p "
    "log_softmax logsumexp max mean min norm ones_like prod relu round rsqrt sigmoid sign sin softmax sort sqrt square "
    "stop_gradient sum tanh transpose tril triu zeros_like",
)
together(
    "graph::print(graph::@(graph::full({2}, int(a)) / 9.0));",
    "acos acosh asin asinh atan atanh cosh count_nonzero cumprod diff erfc erfinv expm1 isinf lgamma log10 log2 "
    "logical_not reciprocal signbit sinh stddev tan trunc unique_values var",
)
together(
    "graph::print(graph::@(graph::arange(2), int(a) * int(a) + 1));",
    "atan2 copysign floor_divide full_like hypot isin logaddexp logical_and logical_or logical_xor mod nextafter "
    "repeat roll searchsorted",
)
together("graph::print(graph::@(graph::eye(2) * int(a), 0, 1));", "moveaxis swapaxes")
together("graph::print(graph::@(graph::arange(2) * int(a), 2));", "tile")
together("graph::print(graph::@(graph::arange(2), graph::arange(2), graph::arange(2) * int(a)));", "interp")
together("graph::print(graph::@(graph::arange(2), 1 + graph::arange(1), int(a), 0));", "put_along_axis")
together("graph::print(graph::@(graph::arange(2) * int(a) % 2 != 0, 2));", "bincount")
together("graph::print(graph::@(graph::arange(2) * int(a)).values);", "unique_all unique_counts unique_inverse")
together("graph::print(graph::@(graph::arange(2) * int(a))[0]);", "nonzero unstack")
together("graph::print(graph::@(graph::arange(2) * int(a), 2)[0]);", "broadcast_arrays meshgrid split")
together(
    "{ graph::Generator g(int{a}); graph::print(graph::random::@); }",
    "integers(g,0,9,{2}) bernoulli(g,0.5,{2}) categorical(g,graph::ones({3})) permutation(g,3)",
)
together(
    "graph::Tensor t = graph::eye(3); const graph::Slice part(graph::SliceBound(int(a) % 2), graph::None()); "
    "t(part, int(b) % 3) += 1; graph::print(t(graph::Ellipsis(), graph::NewAxis()), "
    "graph::cumsum(graph::TensorArgument(t), graph::Setting<graph::HostInt>(0), graph::f64), "
    "graph::sum(t, graph::Axes({0, 1})), graph::clip(t, graph::OptionalTensor(int(a))));",
    "-",
)
together("graph::print(graph::@(graph::eye(2), graph::ones({2}) * int(a)));", "dot matmul maximum minimum pow solve")
once("graph::print(graph::linalg::qr(graph::eye(2) * int(a)).second);")
together(
    "graph::print(graph::linalg::@(graph::eye(2) + int(a) * int(a)));",
    "det diagonal eigvalsh inv matrix_norm matrix_rank pinv svdvals trace vector_norm",
)
together("graph::print(graph::linalg::@(graph::eye(3), graph::eye(3) * int(a)));", "cholesky_solve cross lstsq")
together(
    "graph::Tensor m = graph::eye(2) + int(a) * int(a); "
    "graph::print(graph::linalg::svd(m).s, graph::linalg::eigh(m).eigenvalues, graph::linalg::slogdet(m).sign); "
    "graph::print(graph::linalg::try_cholesky(m).exists, graph::linalg::lu_solve(graph::linalg::lu_factor(m), m)); "
    "graph::print(graph::linalg::solve_triangular(m, m, true), graph::linalg::matrix_power(m, int(a) & 3)); "
    'graph::print(graph::einsum("ij,jk", m, m), graph::matrix_transpose(m)); '
    "graph::print(graph::tensordot(m, m), graph::vecdot(m, m));",
    "-",
)
together("graph::print(graph::nn::@(graph::ones({2}) * int(a)));", "gelu log_sigmoid silu softplus")
together(
    "graph::print(graph::nn::@(graph::ones({1, 3}), graph::ones({1, 1, 2}), {.stride = 1 + (int(a) & 1)}));",
    "conv conv_transpose",
)
together("graph::print(graph::nn::@(graph::ones({1, 3}), graph::nn::PerAxis(1 + (int(a) & 1))));", "avg_pool max_pool")
together("graph::print(graph::@(graph::zeros({1, 2}), 0));", "expand_dims squeeze pad take")
together("graph::print(graph::@(graph::arange(2), {1, 2}));", "broadcast_to reshape")
together("graph::print(graph::@(graph::linspace(0, 1, 3), 0, 1, 2));", "narrow slice")
together("graph::print(graph::@(x, 0, 0, graph::WindowBound(int(a) % 2)));", "narrow slice")
together("graph::print(graph::@({graph::tensor({1}), graph::tensor({int(a)})}));", "concat stack")
together("graph::print(graph::@(graph::arange(3), 1, int(a)));", "clip where")
together(
    "graph::print(graph::@(graph::f32));", "dtype_name dtype_size is_complex is_floating is_integer is_signed_integer"
)
together("graph::print(graph::@(graph::ones({2}, graph::c64) * int(a)));", "real imag conj")
once("graph::print(graph::bitcast(graph::full({2}, int(a)), graph::u32));")
together(
    "graph::print(graph::fft::@(graph::ones({2}) * int(a)));",
    "fft ifft rfft irfft hfft ihfft fftn ifftn rfftn irfftn fftshift ifftshift",
)
together("graph::print(graph::distributed::@(int(a)));", "all_sum all_max all_min all_gather")
once(
    "graph::print(graph::distributed::broadcast(int(a), graph::distributed::rank()), "
    "graph::distributed::send_receive(x, int(a) % 2 - graph::distributed::size(), int(a) % 2 - 1));"
)
together("graph::print(graph::fft::@(4, int(a)));", "fftfreq rfftfreq")
together("{ graph::Generator g(int{a}); graph::print(graph::@(g, {2})); }", "uniform normal")
together(
    "graph::Tensor t = graph::astype(graph::arange(2), graph::dtype_of<int>()), u = graph::operator+(t, int(a)); "
    'graph::swap(t, u); graph::check(graph::all(t > 0), "positive"); graph::open_size(x); graph::trace_time([] {}); '
    "graph::print(graph::outer(t, t), graph::one_hot(u, 2), graph::scatter_add(t, u, t), graph::top_k(t, 1).first); "
    "graph::Element e = t[0]; graph::Shape shape = t.shape(graph::HostInt(0)) > 0 ? t.shape() : u.shape(); "
    "const graph::Range r = graph::range(2); graph::TensorList list; "
    "for (const graph::Tensor& i : r) list.push_back(i); "
    "graph::print(graph::take_along_axis(t, u, 0), e, shape, list.size()); /* graph::IndexIterator */",
    "-",
)
each("static graph::Variable total(0); total += int(a); graph::print(total.value());", works=COLUMNS)
once('if (a < 0) throw graph::@("negative");', "Error InternalError")
each("graph::print(a, std::setw(4), b);", works=COPYABLE)
each("graph::print(mark, a);", works=COPYABLE)
each("graph::host_call([](const graph::Tensor& t) { graph::print(t); }, a);", works=NUMBERS, columns=NUMBERS)
each("graph::print(graph::host_value(0, [](const graph::Tensor& t) { return t + 1; }, int(a)));", works=COLUMNS)
each("graph::print(graph::from_span(std::span<const int>(n).first(int(a) & 3)));", works=COLUMNS)
each("graph::print(graph::from_eigen(graph::to_eigen<Eigen::Vector2d>(x) * int(a)));", works=NUMBERS)
each("graph::print(graph::grad([&](const graph::Tensor& t) { return t * t * int(a); }, 2.));", works=COLUMNS)
each("graph::print(std::get<1>(graph::value_and_grad([](const graph::Tensor& t) { return t * t; }, 1. * int(a))));")
SCALED = "[&](const graph::Tensor& t) { return t * t * int(a); }"
each(f"graph::print(graph::@({SCALED}, 2., 1.).second);", "jvp vjp", COLUMNS)
each(f"graph::print(graph::@({SCALED}, 2.));", "jacobian hessian checkpoint map_tensors", COLUMNS)
each(f"graph::print(graph::vmap({SCALED}, x));", works=COLUMNS)
each(f"graph::print(graph::custom_gradient({SCALED}, [](auto c, auto, auto) {{ return c; }}, x));", works=COLUMNS)
together(
    "graph::print(std::@, x[0].item<short>(), x[1].item<unsigned short>(), x[1].item<float>(), x[1].item<bool>());",
    "noboolalpha boolalpha showbase noshowbase showpoint noshowpoint showpos noshowpos skipws noskipws uppercase "
    "nouppercase unitbuf nounitbuf internal left right dec hex oct fixed scientific hexfloat defaultfloat setw(a) "
    "setprecision(a) setfill('.') setbase(8) setiosflags(std::ios_base::showpos) resetiosflags(std::ios_base::dec)",
)
together("graph::print(std::@<char, std::char_traits<char>>, int(a));", "endl ends flush")
together("graph::print(std::quoted(s), a);", "-")

# Algorithms
ODD = '[](int e) { return spy("odd", e) % 2 == 1; }'
each("SHOW(std::@(a, b));", "min max", COLUMNS)
each("SHOW(std::@({a, b, c}));", "min max", COPYABLE)
each("SHOW(std::@(a, b, [](int l, int r) { return l > r; }));", "min max", COLUMNS)
each("SHOW(std::max(a, b, std::greater<>()));", works=COLUMNS)
each("SHOW(std::clamp(c, a, a));", works=COLUMNS)
each("SHOW(std::minmax(a, b).first);", works=NUMBERS)
each("SHOW(std::accumulate(ALL(v), T(1)));", works=COPYABLE)
each("SHOW(std::accumulate(ALL(v), T(1), std::multiplies<>()));", works=COPYABLE)
each("SHOW(std::accumulate(ALL(v), 0, std::plus<int>()));", works=COLUMNS)
each("SHOW(std::accumulate(ALL(n), a, [](int l, int r) { return T(l + r); }));", works=COPYABLE)
each("std::fill(ALL(v), a);", works=COLUMNS)
each("std::fill(ALL(v), 7);", works=("Spy",), columns=CLASSES)
each("std::fill(ALL(n), a);", works=COLUMNS)
each("std::copy(ALL(v), w.begin());", works=COLUMNS)
each("std::copy(ALL(n), v.begin());", works=("Spy",), columns=CLASSES)
each("std::copy(ALL(v), n.begin());", works=COLUMNS)
each("std::copy(ALL(v), std::back_inserter(n));", works=COLUMNS)
each("std::transform(ALL(v), n.begin(), Counter());", works=COLUMNS)
each("std::transform(ALL(n), v.begin(), Counter());", works=("Spy",), columns=CLASSES)
each("std::transform(ALL(n), std::back_inserter(v), Counter());", works=("Spy",), columns=CLASSES)
each("std::transform(ALL(v), w.begin(), v.begin(), std::minus<T>());", works=COPYABLE)
each("std::reverse(ALL(v));", works=COLUMNS)
each("std::for_each(ALL(v), [](int e) { SHOW(e); });", works=COLUMNS)
each("std::for_each(ALL(n), [](const T& e) { SHOW(e); });", works=("Spy",), columns=CLASSES)
each("std::for_each_n(v.begin(), 2, [](int e) { SHOW(e); });", works=())
each(f"SHOW(std::@(ALL(v), {ODD}));", "all_of any_of none_of count_if", COLUMNS)
each("SHOW(std::any_of(ALL(n), [](int e) { return T(e - 5); }));", works=COPYABLE)
each(
    f"SHOW(std::@(ALL(v), {ODD}) - v.begin());",
    "find_if find_if_not partition_point remove_if partition stable_partition",
)
each(f"SHOW(std::is_partitioned(ALL(v), {ODD}));")
each("std::@(ALL(v));", "sort stable_sort make_heap push_heap pop_heap sort_heap", ("int", "Rank"), WITH_RANK)
each("std::sort(ALL(v), std::less<>());", works=("int", "Rank"), columns=WITH_RANK)
each("std::sort(ALL(v), [](int l, int r) { return goes_before(l, r); });")
each("SHOW(std::@(ALL(v)));", "is_sorted is_heap next_permutation prev_permutation", ("int", "Rank"), WITH_RANK)
each("SHOW(std::@(ALL(v)) - v.begin());", "is_sorted_until is_heap_until min_element max_element", NUMBERS)
each("SHOW(std::@(ALL(v)) - v.begin());", "adjacent_find unique")
each("SHOW(*std::minmax_element(ALL(v)).first);", works=())
each("SHOW(std::@(ALL(w), b) - w.begin());", "lower_bound upper_bound", NUMBERS)
each("SHOW(std::@(ALL(v), b) - v.begin());", "find remove")
each("SHOW(std::@(ALL(v), b));", "count binary_search reduce")
each("SHOW(std::equal_range(ALL(w), b).first - w.begin());", works=())
each("SHOW(std::search_n(ALL(v), 2, c) - v.begin());")
each("std::@(v.begin(), v.begin() + 2, v.end());", "partial_sort nth_element inplace_merge rotate")
each("SHOW(std::@(ALL(v), ALL(w)));", "includes lexicographical_compare equal is_permutation")
each("SHOW(std::@(ALL(v), ALL(w)) - v.begin());", "find_end find_first_of search")
each("SHOW(std::mismatch(ALL(v), ALL(w)).first - v.begin());", works=())
once("SHOW(std::is_lt(std::lexicographical_compare_three_way(ALL(v), ALL(w))));")
each("SHOW(std::@(ALL(v), w.begin(), a));", "inner_product transform_reduce")
each(
    "std::@(ALL(w), ALL(w), room.begin());", "merge set_union set_intersection set_difference set_symmetric_difference"
)
each(
    "std::@(ALL(v), w.begin());",
    "reverse_copy unique_copy partial_sum adjacent_difference inclusive_scan swap_ranges move",
)
each("std::@(ALL(v), w.end());", "copy_backward move_backward")
each("std::@(ALL(v), w.begin(), c);", "remove_copy exclusive_scan")
each(f"std::@(ALL(v), w.begin(), {ODD});", "copy_if remove_copy_if")
each(f"std::replace_if(ALL(v), {ODD}, a);", works=())
each(f"std::replace_copy_if(ALL(v), w.begin(), {ODD}, a);")
each(f"std::partition_copy(ALL(v), w.begin(), room.begin(), {ODD});")
each("std::replace(ALL(v), c, a);")
each("std::replace_copy(ALL(v), w.begin(), c, a);")
each("std::partial_sort_copy(ALL(v), ALL(w));")
each("std::rotate_copy(v.begin(), v.begin() + 1, v.end(), w.begin());")
each("std::copy_n(v.begin(), 2, w.begin());")
each("std::fill_n(v.begin(), 2, a);")
each("std::iota(ALL(v), a);")
each("std::@(ALL(v), 1);", "shift_left shift_right")
each("std::iter_swap(v.begin(), w.begin());")
each('std::generate(ALL(v), [] { return T(spy("next", 1)); });')
each('std::generate_n(v.begin(), 2, [] { return T(spy("next", 1)); });')
each("std::shuffle(ALL(v), std::minstd_rand(1)); /* std::linear_congruential_engine */")
each("std::sample(ALL(v), w.begin(), 2, std::minstd_rand(1));")
each("std::transform_inclusive_scan(ALL(v), w.begin(), std::plus<>(), std::identity());")
each("std::transform_exclusive_scan(ALL(v), w.begin(), a, std::plus<>(), std::identity());")
each("std::ranges::@(v); /* std::ranges */", "sort reverse")
each("SHOW(std::ranges::@(v));", "max is_sorted")
each("std::ranges::fill(v, a);")
each("std::ranges::partial_sort(v, std::ranges::next(v.begin(), 2));")
each("SHOW(std::ranges::@.size());", "unique(v) remove(v,c) rotate(v,v.begin()+1) equal_range(w,b)")
each(f"SHOW(std::ranges::@(v, {ODD}).begin() - v.begin());", "remove_if partition")
each(f"SHOW(std::ranges::@(v, {ODD}));", "any_of all_of none_of count_if")
each(f"SHOW(std::ranges::distance(v.begin(), std::ranges::find_if(v, {ODD})));")
each("std::ranges::sort(std::span(v));")
each("SHOW(std::@<>()(a, b));", "plus minus multiplies equal_to less less_equal greater greater_equal", COPYABLE)
each(
    "SHOW(std::@<int>()(a, b));", "divides modulus not_equal_to logical_and logical_or bit_and bit_or bit_xor", COLUMNS
)
each("SHOW(std::@<>()(a));", "negate logical_not bit_not", COLUMNS)
each("SHOW(std::hash<T>()(a));")

# Utilities
each("std::swap(a, b);", works=COPYABLE)
each("std::swap(v, w);", works=COPYABLE)
each("std::@ l{a, b}, r{c, a}; std::swap(l, r); l.swap(r); SHOW(std::get<1>(l));", "pair tuple array", COPYABLE)
each("std::optional<T> l = a, r = b; std::swap(l, r); SHOW(*l);", works=COPYABLE)
each("SHOW(std::exchange(a, b));", works=COPYABLE)
each("SHOW(std::exchange(a, 7));", works=("Spy",), columns=CLASSES)
each("SHOW(std::invoke([](int e) { return e; }, a));", works=COLUMNS)
each("Counter f; SHOW(std::invoke(f, a)); SHOW(f.calls);", works=COLUMNS)
each("SHOW(std::apply([](int l, int r) { return l - r; }, std::@(a, b)));", "make_pair make_tuple", COPYABLE)
each("SHOW(std::apply([](int l, int r) { return l - r; }, std::@(a, b)));", "tie forward_as_tuple", ())
each("std::function<int(const T&)> f = [](int e) { return e; }; SHOW(f.operator()(a));", works=COLUMNS)
each("std::function<int(const T&)> f; f = [](int e) { return e; }; const auto g = f; SHOW(g(a));", works=COLUMNS)
each("std::ostringstream out; out << std::hex << 255 << s; graph::print(out.str());", columns=("int",))
each("SHOW(std::is_lt(x[0].item<int>() <=> 2)); SHOW((x[1].item<double>() <=> 2.0) >= 0);", columns=("int",))
each("std::function<T(int)> f = Counter(); SHOW(f(1));", works=("Spy",), columns=CLASSES)
each("SHOW(std::@(a));", "move forward<T&> as_const", COPYABLE)
each("SHOW(*std::@(std::addressof(a)));", "launder to_address", ())
each("SHOW(std::@(a).get()); /* std::reference_wrapper */", "ref cref")
each("SHOW(*std::@<T>(a)); /* std::shared_ptr std::unique_ptr std::default_delete */", "make_shared make_unique", ())
each("SHOW(*std::make_optional(a));")
each("SHOW(std::to_array({a, b})[1]);", works=())
each("SHOW(std::get<1>(std::tuple_cat(std::tuple(a), std::tuple(b))));")
each("SHOW(std::make_from_tuple<int>(std::tuple(a)));")
each("SHOW(*std::@(v));", "begin cbegin rbegin crbegin data")
each("SHOW(*std::prev(std::@(v)));", "end cend rend crend")
each("SHOW(std::@(v));", "size ssize empty", COLUMNS)
each("auto i = v.begin(); std::advance(i, 1); SHOW(*std::next(i)); SHOW(std::distance(v.begin(), i));")
each("*std::inserter(v, v.begin()) = a; /* std::insert_iterator */", works=())
each("std::deque<T> d; *std::front_inserter(d) = a; dump(d);", works=())
each("SHOW(*std::@(v.begin() + 1));", "make_move_iterator make_reverse_iterator", ())
each("SHOW(std::erase(v, c));")
each(f"SHOW(std::erase_if(v, {ODD}));")
once("SHOW(std::@(a <=> b)); /* std::strong_ordering */", "is_eq is_neq is_lteq is_gt is_gteq")
together("graph::print(std::operator+(s, std::to_string(int(a)))); /* std::basic_string */", "-")

# Classes
each("std::vector<T> made(2); dump(made);", works=COPYABLE)
each("std::vector<T> made(2, a); made = v; made.operator=({b}); dump(made);", works=COPYABLE)
each("std::vector<int> made(ALL(v), std::allocator<int>()); dump(made);", works=NUMBERS)
each(
    "std::@<T> made; made.push_back(a); made.emplace_back(7); made.emplace_back(); dump(made);",
    "vector deque",
    ("int", "Spy"),
    ("int", *CLASSES),
)
each("std::deque<int> made, other; made.emplace_back(a); other.operator=(made); dump(other);", works=COLUMNS)
each("v.@;", "resize(6) insert(v.begin(),a) emplace(v.begin(),a) erase(v.begin()) assign(2,a) shrink_to_fit()")
each("v.@;", "pop_back() clear() reserve(9) swap(w)", COPYABLE)
each("SHOW(v @ w);", "== <")
each("T made[2][2] = {{a, b}, {c, a}}; auto [row, other] = made; dump(other);", works=COPYABLE)
each("std::array<T, 2> made{a, b}; made.fill(c); dump(made);", works=COPYABLE)
each(
    "std::optional<T> made = 7; made.operator=(8); SHOW(*made); made.reset(); made = 9; SHOW(*made);",
    works=("Spy",),
    columns=CLASSES,
)
each("std::optional<int> made = a; SHOW(*made); made = b; SHOW(*made); made.emplace(c); SHOW(*made);", works=COLUMNS)
each(
    "std::optional<T> from = a; std::optional<int> made = from; SHOW(*made); made = from; SHOW(*made);", works=COPYABLE
)
each(
    "std::optional<int> from = 7; std::optional<T> made = from; made = from; SHOW(*made);",
    works=("Spy",),
    columns=CLASSES,
)
each("std::optional<T> made = a; SHOW(made @ b); SHOW(made.value_or(c));", "== <")
each(
    "std::@<T, int> made(7, a); made.operator=(std::pair(8, b)); SHOW(std::get<0>(made));",
    "pair tuple",
    ("Spy",),
    ("Spy",),
)
each("std::@<int, int> made = std::pair(a, b); SHOW(std::get<1>(made));", "pair tuple", COPYABLE)
each("int k = 0; std::tie(a, k) = std::pair(7, b); SHOW(k);", works=("Spy",), columns=("Spy",))
each("SHOW(std::pair(a, b) @ std::pair(a, c));", "== <")
each("SHOW(std::tie(a, b) @ std::tie(a, c));", "== <")
each("std::@<T, int> made; made[a] = 1; made[b] = 2; SHOW(made.count(a));", "map unordered_map")
each("std::map<int, T> made; made[1] = a; made.emplace(2, b); SHOW(made.at(2));")
each("std::vector<bool> bits(2); bits[1] = a; SHOW(bool(bits.at(1))); /* std::_Bit_reference */", works=COLUMNS)
each("SHOW(std::@<T>({a, b}).size()); /* std::initializer_list */", "list set valarray", ())
each("SHOW(std::forward_list<T>{a, b}.front()); SHOW(std::multimap<T, int>{{a, 1}, {b, 2}}.size());", works=())
each("SHOW(std::@<T>(std::deque<T>{a, b}).size());", "stack queue", ())
each("SHOW(std::priority_queue<T>(ALL(v)).top());", works=())
each(
    "SHOW(std::holds_alternative<T>(std::variant<T, char>(a))); SHOW(std::get<0>(std::variant<T, char>(a)));", works=()
)
each("std::variant<T, char> either(a); SHOW(*std::get_if<0>(&either));", works=())
each("SHOW(std::visit([](int e) { return e; }, std::variant<T, char>(a)));", works=())

# Types with rules of their own. `K` is a number that depends on a tensor.
K = "x[1].item<int>()"
each(f"std::complex<double> z(a, {K}); z *= z; SHOW((std::@(z) / z).imag());", "sqrt exp log conj", COPYABLE)
each(f"SHOW(std::@(std::polar(double(a), double({K}))));", "abs arg norm real imag", COPYABLE)
each(
    f"std::chrono::milliseconds t({K}); t += std::chrono::seconds(int(a)); "
    "SHOW(std::chrono::@<std::chrono::seconds>(t).count());",
    "duration_cast floor ceil round",
    COPYABLE,
)
each("std::variant<char, T> e; e.operator=(a); SHOW(std::get<T>(e)); SHOW(e.emplace<1>(b));", works=COPYABLE)
each("std::variant<char, T> l = a, r; std::swap(l, r); SHOW(r.index());")
each("std::@<T> made; made.push_front(a); made.emplace_front(b); SHOW(made.front());", "list deque", COPYABLE)
each("std::list<T> made{a}; made.push_back(b); made.emplace_back(c); made.pop_front(); dump(made);", works=COPYABLE)
each("std::@<T> made; made.push(a); made.emplace(b); made.pop(); SHOW(made.size());", "stack queue", COPYABLE)
each(f"std::@<T> made{{a, b}}; SHOW(made.contains(T({K}))); SHOW(made.count(c));", "set unordered_set")
each(
    "std::@<int, T> made; made.emplace(1, a); made.try_emplace(1, b); made.insert_or_assign(2, c); SHOW(made.at(1));",
    "map unordered_map",
)
each("std::bitset<8> bits; bits[1] = true; bits.flip(a); SHOW(bool(bits[1])); SHOW(bits.count());")
each(
    "const std::bitset<4> bits(x[1].item<int>() + 1); SHOW(bits[x[1].item<int>() - 2]); SHOW(bits.test(bias)); "
    "SHOW(bits.count()); SHOW(bits.any()); SHOW(bits.all()); SHOW(bits.none()); SHOW(bits.to_ulong());",
    columns=("int",),
)
each("int* p = bias == 0 ? nullptr : &n[1]; if (p) *p += 1; SHOW(p == nullptr);", columns=("int",))
for change in (
    "s = std::string(a + k, 'x') + s.substr(k, 2) + std::to_string(k - 1); s += 'y'; s.append(\"z\");",
    "s.insert(k, \"in\"); s.erase(1, k); s.replace(k, 2, s); s.push_back('y'); s.pop_back();",
    "std::string t(s.rbegin(), s.rend()); t.reserve(9); t.resize(a + k, '.'); s.swap(t); t.clear(); s += t;",
    's += std::to_string(k); SHOW(s.find(\'1\')); SHOW(s == "text0"); SHOW(s < "text1"); SHOW(s.at(a + k));',
):
    # The host decides a function's first traces, unless the numbers come from a staged loop.
    each(f"for (int k = 0; k <= bias; ++k) {{ {change} }} for (char each : s) SHOW(int(each));", columns=("int",))
each("auto p = std::make_unique<T>(a); auto q = std::move(p); SHOW(*q); SHOW(!p);", works=COPYABLE)
each("SHOW(std::identity().operator()(a));", works=COLUMNS)
each("SHOW(std::bind(std::minus<>(), std::placeholders::_1, b).operator()(a)); /* std::_Bind */", works=COPYABLE)
each("SHOW(std::bind_front(std::minus<>(), b).operator()(a)); /* std::_Bind_front */", works=COPYABLE)
each("SHOW(std::not_fn(std::less<>()).operator()(a, b)); /* std::_Not_fn */", works=COPYABLE)
each("Counter f; f(a); SHOW(std::mem_fn(&Counter::calls).operator()(f)); /* std::_Mem_fn_base */", works=COPYABLE)
each("Counter f; f(a); SHOW(std::invoke(&Counter::calls, &f));", works=COPYABLE)
each(
    "std::optional<T> made; if (x[1] > 0) made = a; if (x[0] > 0) made.reset(); "
    "SHOW(made.value_or(b)); SHOW(made == c);",
    works=COPYABLE,
)
each("std::optional<T> l, r = a; if (x[1] > 0) l.emplace(b); std::swap(l, r); SHOW(r.value());", works=COPYABLE)
each("std::reference_wrapper<T> r = a; r.get() = b;", works=COPYABLE)
each("Counter f; SHOW(std::reference_wrapper(f).operator()(a)); SHOW(f.calls);", works=COPYABLE)

each("SHOW(std::any_cast<T>(std::any(a)));", works=())
each("graph::print((std::ostringstream() << a).str()); /* std::basic_ios */", works=())
once('std::getline(std::istringstream("line"), s); graph::print(s, std::stringbuf("x").str()); /* std::streambuf */')
once(
    "SHOW(std::@);",
    "numeric_limits<T>::max() char_traits<char>::eof() integral_constant<int,1>()() bitset<4>(a).count()",
)
once("SHOW(std::basic_string_view<char>(s).size()); SHOW(std::chrono::seconds(a).count());")
once("SHOW(std::source_location::current().line() > 0); SHOW(std::seed_seq{a}.size());")
once("std::minstd_rand g; SHOW(std::generate_canonical<float, 8>(g)); SHOW(std::uniform_int_distribution<>(0, a)(g));")
once("SHOW(*std::static_pointer_cast<int>(std::weak_ptr<int>(std::make_shared<int>(a)).lock()));")
once("SHOW(std::make_error_code(std::errc::io_error) == std::error_code(a, std::generic_category()));")
once('SHOW(std::regex_match(s, std::basic_regex<char>("t.*")));')
once('if (a < 0) throw std::@("negative");', "runtime_error invalid_argument out_of_range")
once("if (a < 0) throw std::@();", "exception bad_alloc")
once("struct Shared : std::enable_shared_from_this<Shared> {}; SHOW(Shared().weak_from_this().expired());")
each(f"std::span<T> part = std::span<T>(v).subspan({K} & 1, 2); SHOW(part.@);", "front() back() size()", NUMBERS)
each(f"T* at = v.data() + ({K} & 3); *at = a; SHOW(at - v.data());", works=NUMBERS)
each(f"SHOW(std::@(ALL(w), T({K})) - w.begin());", "find lower_bound upper_bound", NUMBERS)
each(f"v[0] = T({K}); std::@(ALL(v));", "sort make_heap next_permutation")
each(f"for (int e : v | std::views::@({K} & 3)) SHOW(e);", "take drop", NUMBERS)
