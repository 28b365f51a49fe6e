#include "backends/cuda/cuda_graph.h"

#include <bit>

#include "core/raise.h"

namespace graph::backends::gpu {
namespace {

/// Adds nodes to one graph, each after the last.
class Chain {
 public:
  Chain(const Compiled& compiled, const SizedFrame& frame, CUgraph graph)
      : compiled_(compiled), frame_(frame), graph_(graph) {}

  /// `own` is the handle of the node whose body this is.
  void add(const Launches& launches, CUgraphConditionalHandle own) {
    CUgraphConditionalHandle handle = 0;
    for (auto launch = launches.begin(); launch != launches.end(); ++launch) {
      if (launch->is_conditional()) {
        add_conditional(*launch, handle);
      } else if (launch->kind == Launch::Kind::product) {
        const OwnedGraph child = captured(product_in(compiled_, frame_, *launch, /*uses_table=*/true));
        append([&](auto... place) { return driver().add_child_node(place..., child.get()); });
      } else {
        handle = own;
        if (launch->decides && launch + 1 != launches.end()) {
          check(driver().new_handle(&handle, graph_, the_gpu().context, 0, 0), "build a graph");
        }
        add_kernel(*launch, handle);
      }
    }
  }

 private:
  template <class Add>
  void append(Add add_node) {
    CUgraphNode node = nullptr;
    const bool is_first = last_ == nullptr;
    check(add_node(&node, graph_, is_first ? nullptr : &last_, is_first ? std::size_t{0} : 1), "build a graph");
    last_ = node;
  }

  void add_kernel(const Launch& launch, CUgraphConditionalHandle handle) {
    SizedFrame frame = frame_;
    frame.condition = handle;
    void* parameters = &frame;
    CUDA_KERNEL_NODE_PARAMS node{};
    node.func = compiled_.kernels.at(launch.kernel);
    node.gridDimX = launch.grid.blocks;
    node.blockDimX = launch.grid.threads;
    node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
    node.kernelParams = &parameters;
    append([&](auto... place) { return driver().add_kernel_node(place..., &node); });
    if (!launch.grid.is_cooperative) return;
    CUkernelNodeAttrValue value{};
    value.cooperative = 1;
    check(driver().set_attribute(last_, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value), "build a graph");
  }

  void add_conditional(const Launch& launch, CUgraphConditionalHandle handle) {
    CUgraphNodeParams node{};
    node.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    node.conditional.handle = handle;
    node.conditional.type = launch.kind == Launch::Kind::loop ? CU_GRAPH_COND_TYPE_WHILE : CU_GRAPH_COND_TYPE_IF;
    node.conditional.size = 1;
    node.conditional.ctx = the_gpu().context;
    append([&](CUgraphNode* made, CUgraph graph, const CUgraphNode* after, std::size_t count) {
      return driver().add_node(made, graph, after, nullptr, count, &node);
    });
    Chain(compiled_, frame_, node.conditional.phGraph_out[0]).add(launch.body, handle);
  }

  const Compiled& compiled_;
  const SizedFrame& frame_;
  CUgraph graph_;
  CUgraphNode last_ = nullptr;
};

}  // namespace

CudaGraph::CudaGraph(const Compiled& compiled, const SizedFrame& frame) {
  CUgraph graph = nullptr;
  check(driver().create_graph(&graph, 0), "create a graph");
  graph_.reset(graph);
  Chain(compiled, frame, graph).add(compiled.launches, 0);
  CUDA_GRAPH_INSTANTIATE_PARAMS outcome{};
  CUgraphExec executable = nullptr;
  const CUresult result = driver().instantiate(&executable, graph, &outcome);
  check(
      result,
      detail::concatenate("instantiate a graph (reason ", outcome.result_out, "; try GRAPH_CUDA_ROUTE=host)").c_str());
  executable_.reset(executable);
}

void CudaGraph::launch() const { check(driver().launch_graph(executable_.get(), the_gpu().stream), "launch a graph"); }

void CudaGraph::Destroy::operator()(CUgraphExec executable) const noexcept {
  release_quietly([&](const Driver& cuda) { cuda.destroy_executable(executable); });
}

Product product_in(const Compiled& compiled, const Frame& frame, const Launch& launch, bool uses_table) {
  const Mailbox& mailbox = compiled.places.mailbox();
  const auto writable = [&](const Range& range) {
    if (range.space == Space::result) return std::bit_cast<char*>(frame.mailbox[mailbox.result(range.which)]);
    return frame.arena + (range.space == Space::scratch ? compiled.places.scratch_offset() : 0) + range.begin;
  };
  const auto address = [&](const Range& range) {
    if (range.space == Space::input) return std::bit_cast<const char*>(frame.mailbox[mailbox.input(range.which)]);
    return range.space == Space::constants ? frame.constants + range.begin : writable(range);
  };
  const PlacedProduct& placed = launch.code[0].product;
  Product product = placed.product;
  product.left.address = address(placed.left);
  product.right.address = address(placed.right);
  product.result = writable(placed.result);
  if (uses_table && placed.table) product.table = writable(*placed.table);
  return product;
}

}  // namespace graph::backends::gpu
