// CUDA graphs, held to the rules for conditional nodes that docs/cuda.md lists.
#include "cuda/stand_in/graphs.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "cuda/stand_in/device.h"
#include "cuda/stand_in/kernels.h"

struct CUgraphNode_st {
  CUgraphNodeType type{};
  std::vector<CUgraphNode> after{};
  std::function<void()> work{};
  std::optional<stand_in::KernelLaunch> kernel{};
  std::shared_ptr<CUgraph_st> body{};  ///< Of a conditional node or a child.
  CUgraph body_handle = nullptr;       ///< What `phGraph_out` points to.
  CUgraphConditionalHandle handle = 0;
  bool repeats = false;
};

struct CUgraph_st {
  std::vector<std::shared_ptr<CUgraphNode_st>> nodes;
  std::map<CUgraphConditionalHandle, bool> handles;  ///< Whether a node has each.
  bool is_body = false;
  std::weak_ptr<CUgraph_st> instance{};
};

struct CUgraphExec_st {
  std::shared_ptr<CUgraph_st> graph;
};

namespace stand_in {
namespace {

CUgraphNode add(CUgraph graph, const CUgraphNode* after, std::size_t count, CUgraphNode_st node) {
  node.after.assign(after, after + count);
  for (CUgraphNode earlier : node.after) {
    require(std::ranges::any_of(graph->nodes, [&](const auto& own) { return own.get() == earlier; }),
            "an edge from another graph");
  }
  return graph->nodes.emplace_back(std::make_shared<CUgraphNode_st>(std::move(node))).get();
}

void verify(const CUgraph_st& graph, bool is_in_body, std::set<CUgraphConditionalHandle>& handles) {
  for (const auto& [handle, is_used] : graph.handles) {
    require(is_used, "a conditional handle has no node");
    handles.insert(handle);
  }
  for (const auto& node : graph.nodes) {
    require(!is_in_body || node->type != CU_GRAPH_NODE_TYPE_MEM_ALLOC, "a conditional node's body holds an allocation");
    require(node->type != CU_GRAPH_NODE_TYPE_GRAPH || !node->body->nodes.empty(), "a child graph is empty");
    if (node->body) verify(*node->body, is_in_body || node->type == CU_GRAPH_NODE_TYPE_CONDITIONAL, handles);
  }
}

/// One launch of a graph. A handle has no value until a kernel sets it, and none again once its node has read it.
class Launch {
 public:
  explicit Launch(const CUgraph_st& graph) { verify(graph, false, handles_); }

  /// Later nodes run first wherever the edges allow, so that a missing edge shows.
  void run(const CUgraph_st& graph) {
    std::set<CUgraphNode> done;
    for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) run(node->get(), done);
  }

 private:
  void run(CUgraphNode node, std::set<CUgraphNode>& done) {
    if (!done.insert(node).second) return;
    for (CUgraphNode earlier : node->after) run(earlier, done);
    if (node->work) node->work();
    if (node->kernel) run_kernel(*node->kernel, [this](auto handle, auto value) { return set(handle, value); });
    if (node->type == CU_GRAPH_NODE_TYPE_GRAPH) run(*node->body);
    if (node->type != CU_GRAPH_NODE_TYPE_CONDITIONAL || controls().instead_of_work != nullptr) return;
    for (bool may_run = true; may_run && take(node->handle); may_run = node->repeats) run(*node->body);
  }

  const char* set(CUgraphConditionalHandle handle, unsigned value) {
    if (!handles_.contains(handle)) return "a kernel sets a handle that its graph does not have";
    return values_.emplace(handle, value != 0).second ? nullptr : "a handle is set twice before its node reads it";
  }

  bool take(CUgraphConditionalHandle handle) {
    const auto value = values_.extract(handle);
    require(!value.empty(), "a conditional node reads a handle that no kernel has set", CUDA_ERROR_LAUNCH_FAILED);
    return value.mapped();
  }

  std::set<CUgraphConditionalHandle> handles_;
  std::map<CUgraphConditionalHandle, bool> values_;
};

CUgraphNode_st conditional_node(CUgraph graph, const CUDA_CONDITIONAL_NODE_PARAMS& given) {
  const auto handle = graph->handles.find(given.handle);
  require(handle != graph->handles.end(), "a conditional handle was not made on the graph that holds its node");
  require(!std::exchange(handle->second, true), "a conditional handle is used by two nodes");
  require(given.size == 1 && given.ctx != nullptr, "the stand-in's conditional nodes have one body, and a context");
  auto body = std::make_shared<CUgraph_st>();
  body->is_body = true;
  return {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL,
          .body = body,
          .body_handle = body.get(),
          .handle = given.handle,
          .repeats = given.type == CU_GRAPH_COND_TYPE_WHILE};
}

}  // namespace

void capture(CUstream stream, CUgraphNodeType type, std::function<void()> work) {
  const auto& nodes = stream->capture->nodes;
  CUgraphNode last = nodes.empty() ? nullptr : nodes.back().get();
  add(stream->capture, &last, last != nullptr ? 1 : 0, {.type = type, .work = std::move(work)});
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) {
  return call([&] { *graph = new CUgraph_st; });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return call([&] {
    require(!graph->is_body, "a conditional node's body belongs to the driver");
    delete graph;
  });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph, CUcontext /*context*/,
                                        unsigned /*default_value*/, unsigned flags) {
  return call([&] {
    require(!lacks("conditions"), "no conditional nodes", CUDA_ERROR_NOT_SUPPORTED);
    require(flags == 0, "a default is not applied when a loop is entered again");
    static CUgraphConditionalHandle count = 0;
    graph->handles[*handle = ++count] = false;
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, std::size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* given) {
  return call([&] {
    *node =
        add(graph, after, count,
            {.type = CU_GRAPH_NODE_TYPE_KERNEL,
             .kernel = prepare_launch(given->func, {given->gridDimX, given->gridDimY, given->gridDimZ},
                                      {given->blockDimX, given->blockDimY, given->blockDimZ}, given->kernelParams)});
  });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue* value) {
  return call([&] {
    require(node->kernel && attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && value->cooperative != 0,
            "the stand-in can only make a kernel cooperative");
    make_cooperative(*node->kernel);
  });
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, std::size_t count,
                                  CUgraph child) {
  return call([&] {
    require(child->handles.empty(), "a graph with a conditional node cannot be a child");
    *node = add(graph, after, count, {.type = CU_GRAPH_NODE_TYPE_GRAPH, .body = std::make_shared<CUgraph_st>(*child)});
  });
}

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, const CUgraphEdgeData* /*edges*/,
                        std::size_t count, CUgraphNodeParams* given) {
  return call([&] {
    require(given->reserved0[0] == 0 && given->reserved2 == 0, "a node's parameters were not zeroed");
    const bool is_conditional = given->type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
    require(is_conditional || given->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC, "the stand-in lacks this type of node");
    *node = add(graph, after, count,
                is_conditional ? conditional_node(graph, given->conditional) : CUgraphNode_st{given->type});
    if (is_conditional) given->conditional.phGraph_out = &(*node)->body_handle;
  });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
  return call([&] {
    for (std::size_t i = 0; nodes != nullptr && i < std::min(*count, graph->nodes.size()); ++i)
      nodes[i] = graph->nodes[i].get();
    *count = graph->nodes.size();
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return call([&] { *type = node->type; });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* /*outcome*/) {
  return call([&] {
    std::set<CUgraphConditionalHandle> handles;
    verify(*graph, false, handles);
    require(handles.empty() || graph->instance.expired(), "a graph with a conditional node is instantiated twice");
    *executable = new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)};
    graph->instance = (*executable)->graph;
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return call([&] { delete executable; });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream /*stream*/) {
  return call([&] {
    ++controls().launches;
    enqueue([graph = executable->graph] { Launch(*graph).run(*graph); });
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  return call([&] {
    require(stream->capture == nullptr, "the stream is being captured already");
    stream->capture = new CUgraph_st;
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return call([&] {
    require(stream->capture != nullptr, "the stream is not being captured");
    *graph = std::exchange(stream->capture, nullptr);
  });
}
