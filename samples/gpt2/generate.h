#pragma once

#include "model.h"

/// The likeliest tokens after the prompt, one by one: `limit` of them, or fewer when the last is the end token.
[[graph::function]] graph::Tensor generate(const Model& model, const graph::Tensor& prompt, int limit);
