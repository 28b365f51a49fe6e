#include <optional>

#include "call/capture.h"
#include "call/detach.h"
#include "call/identity.h"
#include "formats/file.h"
#include "formats/onnx/export.h"
#include "formats/saved/format.h"
#include "formats/saved/program.h"
#include "graph/error.hpp"
#include "graph/saved.hpp"
#include "ir/text.h"
#include "operands/interceptor.h"
#include "operands/operand.h"
#include "operands/recorder.h"

namespace graph {

struct Graph::Instance {
  std::vector<ir::Array> current_variables() {
    const std::scoped_lock lock(mutex);
    return variables;
  }

  std::shared_ptr<const saved::Program> program;
  std::vector<ir::Array> variables;
  std::mutex mutex{};
};

struct detail::GraphAccess {
  static Graph make(saved::Snapshot snapshot) {
    Graph made;
    made.instance_ = new Graph::Instance{std::make_shared<const saved::Program>(std::move(snapshot.model)),
                                         std::move(snapshot.values)};
    return made;
  }

  static Graph::Instance& instance(const Graph& graph) {
    if (graph.instance_ == nullptr) raise("the Graph is empty: it was never traced or loaded, or was moved from");
    return *graph.instance_;
  }
};

using detail::GraphAccess;

Graph::Graph(const Graph& other) {
  if (other.instance_ != nullptr)
    instance_ = new Instance{other.instance_->program, other.instance_->current_variables()};
}

Graph::~Graph() { delete instance_; }

std::vector<Tensor> Graph::operator()(const std::vector<Tensor>& inputs) const {
  Instance& own = GraphAccess::instance(*this);
  // On a device, a run also moves the variables there.
  if (own.program->writes_variables() || detail::devices_in_use()) {
    const std::scoped_lock lock(own.mutex);
    return own.program->run(inputs, own.variables);
  }
  std::vector<ir::Array> variables = own.current_variables();
  return own.program->run(inputs, variables);
}

std::string Graph::dump() const { return ir::to_text(*GraphAccess::instance(*this).program->model.graph); }

void Graph::save(const std::string& path) const {
  Instance& own = GraphAccess::instance(*this);
  saved::save_file(path, own.program->model, own.current_variables());
}

void Graph::export_onnx(const std::string& path) const {
  Instance& own = GraphAccess::instance(*this);
  io::replace_file("export_onnx", path, {onnx::export_model(own.program->model, own.current_variables())});
}

Graph load(const std::string& path) { return GraphAccess::make(saved::load_file(path)); }

Graph detail::trace_call(const Callable& callable, void (*call)(const void* context), const void* context,
                         const std::vector<Tensor>& given) {
  // An op outside the graph function, as in the conversion of an argument, would be missing from the graph.
  struct Taker final : trace::Capture, ops::Interceptor {
    Taker(const Callable& called, std::span<const Tensor> values) : callable(called), given(values) {
      trace::capture = this;
    }
    Taker(const Taker&) = delete;
    Taker& operator=(const Taker&) = delete;
    ~Taker() override { trace::capture = nullptr; }

    void take(std::unique_ptr<ir::Graph> graph, const trace::TracedCall& traced, const trace::Signature& signature,
              std::span<const staging::Root> arguments, const staging::Definition& function) override {
      if (has_outside_op || !identities.is_same(callable, function)) {
        raise(function.file, ':', function.line, ": trace: ", graph->name,
              " cannot become a graph of its own: ", saved::kReachedIndirectly);
      }
      snapshot = saved::detach(std::move(graph), traced, signature, arguments, given, function);
    }

    Contents apply(ir::Op op, std::span<Contents> operands, const ir::Attributes& attributes) override {
      has_outside_op = true;
      return ops::compute(op, operands, attributes);
    }

    bool has_outside_op = false;
    const Callable& callable;
    trace::Identities identities;
    std::span<const Tensor> given;
    std::optional<saved::Snapshot> snapshot;
  };
  if (recorder != nullptr) raise("trace: it cannot be called inside a graph function");
  Taker taker(callable, given);
  {
    const ops::Interception watching(&taker);
    call(context);
  }
  if (!taker.snapshot) raise("trace: the function ran eagerly; give it [[graph::function]], and transpile its source");
  // By way of the file's format, so that the graph holds its own text, and is what a file would give.
  return GraphAccess::make(saved::decode(saved::encode(taker.snapshot->model, taker.snapshot->values), "trace: "));
}

}  // namespace graph
