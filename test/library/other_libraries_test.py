from harness import CLANG, FLAGS, LINK, ScratchTest

EIGEN = ["-isystem", "/usr/include/eigen3"]
HEAD = "#include <graph/eigen.hpp>\n#include <graph/graph.hpp>\nusing graph::print, graph::Tensor;\n"


class OtherLibraries(ScratchTest):
    def prints(self, source, *flags):
        self.write("main.cpp", source)
        self.graphlift("launch", "--", CLANG, *FLAGS, *flags, "main.cpp", "-o", "main", *LINK)
        printed = self.run_as_graph("main")
        self.assertEqual(printed, self.execute("./main", GRAPH_EAGER="1"))
        return printed

    def test_advice_for_eigen_works(self):
        refused = """
            [[graph::function]] double member(const Eigen::Matrix2d& m) { return m.maxCoeff(); }
            [[graph::function]] Tensor block(const Eigen::Matrix2d& m) { return graph::from_eigen(m.col(0)); }
        """
        self.write("refused.cpp", HEAD + refused)
        printed = self.graphlift("check", "refused.cpp", "--", *EIGEN, status=1)
        errors = [line for line in printed.splitlines() if " error: " in line]
        self.assertEqual({line.split(":")[1] for line in errors}, {"5", "6"})
        for error in errors:
            self.assertIn("graph::from_eigen and go back by graph::to_eigen, or call it in a graph::host_value", error)
        advised = """
            [[graph::function]] Eigen::Vector2d scaled_column(const Eigen::Matrix2d& m) {
              const Tensor most = graph::host_value(0.0, [&] { return m.maxCoeff(); });
              return graph::to_eigen<Eigen::Vector2d>(graph::from_eigen(m).at(1, 0) * most);
            }
            int main() {
              for (const double a : {2., 5.}) print(scaled_column(Eigen::Matrix2d{{1, a}, {3, 4}}).sum());
            }
        """
        self.assertEqual(self.prints(HEAD + advised, *EIGEN), "16\n20\n")
        followed = """
            [[graph::pure]] double determinant(double a) { return (Eigen::Matrix2d::Identity() * a).trace() * a / 2; }
            [[graph::function]] Tensor scaled(const Tensor& m, double a) { return m * determinant(a); }
            int main() {
              for (const double a : {2., 3.})
                print(graph::as_eigen<double>(scaled(graph::from_eigen(Eigen::Matrix2d::Identity()), a)).trace());
            }
        """
        self.assertEqual(self.prints(HEAD + followed, *EIGEN), "8\n18\n")

    def test_function_of_system_header_is_converted(self):
        header = """
            namespace vendor {
            inline int gain = 2;
            constexpr int amplified(int x) { return x > 0 ? x * gain : 0; }
            template <class T> T halved(T x) { while (x > 4) x /= 2; return x; }
            }
        """
        self.write("system/vendor.h", header)
        source = """
            #include <graph/graph.hpp>
            #include <vendor.h>
            [[graph::function]] int f(const graph::Tensor& x) {
              return vendor::amplified(x.ndim() + 1) + vendor::halved(x.item<int>());
            }
            int main() {
              graph::print(f(20));
              vendor::gain = 10;
              graph::print(f(12));
            }
        """
        self.assertEqual(self.prints(source, "-isystem", "system"), "4\n13\n")

    def test_classes_of_system_header_are_converted(self):
        header = """
            #pragma once
            #include <cmath>
            extern "C" { typedef struct { double low, high; } vendor_limits; }
            namespace vendor {
            struct Filter { virtual double next(double x) = 0; };
            class Mean : public Filter {
             public:
              double next(double x) override { int unused; return (sum_ += x) / ++count_; }
             private:
              double sum_ = 0;
              int count_ = 0;
            };
            template <class T> class Gate {
             public:
              explicit Gate(vendor_limits limits) : low_(limits.low), high_(limits.high) {}
              T operator()(T x) const { return x < low_ ? low_ : x > high_ ? high_ : x; }
             private:
              T low_, high_;
            };
            inline double apply(double (*f)(double), double x) { return f(x); }
            inline double rounded(double x) { return apply(std::floor, x) + apply(std::ceil, x); }
            inline void unused() { delete new int; }
            }
        """
        self.write("system/vendor.h", header)
        source = """
            #include <cstdlib>
            #include <graph/graph.hpp>
            #include <vendor.h>
            [[graph::function]] double f(vendor::Filter& filter, const graph::Tensor& x) {
              const double mean = filter.next(x.item<double>());
              return vendor::Gate<double>({0, 10})(vendor::rounded(mean) / 2) + std::div(7, 2).rem;
            }
            int main() {
              vendor::Mean mean;
              for (const double x : {4., 8., 90.}) graph::print(f(mean, x));
            }
        """
        flags = ["-isystem", "system", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        self.assertEqual(self.prints(source, *flags), "5\n7\n11\n")
        self.graphlift("launch", "--", "g++", *FLAGS, *flags, "-c", "main.cpp")

    def test_wrapper_behind_pointer_is_traced_whole(self):
        source = """
            #include <functional>
            #include <graph/graph.hpp>
            using graph::Tensor;
            [[graph::function]] double inner(const Tensor& x) { return x.item<double>() * 2; }
            double by_pointer(const Tensor& x) { return inner(x) + 1; }
            double by_bind(const Tensor& x) { return inner(x) + 2; }
            int main() {
              auto* pointer = &by_pointer;
              const std::function<double(const Tensor&)> function = [](const Tensor& x) { return inner(x) + 3; };
              const Tensor x = graph::tensor({5.});
              graph::print(graph::trace(pointer, x)({x})[0], graph::trace(function, x)({x})[0],
                           graph::trace(std::bind(by_bind, std::placeholders::_1), x)({x})[0]);
            }
        """
        self.write("main.cpp", source)
        self.graphlift("launch", "--", CLANG, *FLAGS, "main.cpp", "-o", "main", *LINK)
        self.assertEqual(self.execute("./main"), "11 13 12\n")
