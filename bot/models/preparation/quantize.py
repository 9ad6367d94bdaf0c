"""Rewrites an ONNX graph to multiply in 8-bit integers.

ONNX Runtime's own `quantize_dynamic` uses one scale for a whole activation tensor. A few tokens
have huge activations, so the rest round to nothing: T5's output came out 70% off. Scaling each
token first brings that to 5%, and makes a text's result independent of its batch.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Seven bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, which would overflow.
WEIGHT_RANGE = 63
# Smaller tables are left alone; the large ones are vocabularies.
LARGE_TABLE = 1_000_000


def quantize(model: onnx.ModelProto) -> onnx.ModelProto:
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    added = {"last_axis": np.array([-1]), "tiny": np.array(1e-6, np.float32)}
    nodes: dict[str, onnx.NodeProto] = {}  # By output: products that share an input scale it once.
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights:
            replacement = _integer_product(node, weights[node.input[1]], added)
        elif node.op_type == "Gather" and np.size(weights.get(node.input[0], ())) > LARGE_TABLE:
            replacement = _half_size_lookup(node, weights[node.input[0]], added)
        else:
            replacement = [node]
        for each in replacement:
            nodes.setdefault(each.output[0], each)
    used = {name for node in nodes.values() for name in node.input}
    tensors = [numpy_helper.from_array(array, name) for name, array in (weights | added).items() if name in used]
    graph = helper.make_graph(list(nodes.values()), "int8", model.graph.input, model.graph.output, tensors)
    operators = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=model.ir_version)


def _integer_product(node: onnx.NodeProto, weight: np.ndarray, added: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    (tokens, name), result = node.input, node.output[0]
    scale = np.abs(weight).max(axis=0) / WEIGHT_RANGE + 1e-12
    added[f"{name}.int8"], added[f"{name}.scale"] = np.round(weight / scale).astype(np.int8), scale
    return [
        helper.make_node("Abs", [tokens], [f"{tokens}.abs"]),
        helper.make_node("ReduceMax", [f"{tokens}.abs", "last_axis"], [f"{tokens}.max"]),
        helper.make_node("Add", [f"{tokens}.max", "tiny"], [f"{tokens}.peak"]),
        helper.make_node("Div", [tokens, f"{tokens}.peak"], [f"{tokens}.unit"]),
        helper.make_node(
            "DynamicQuantizeMatMul",
            [f"{tokens}.unit", f"{name}.int8", f"{name}.scale"],
            [f"{result}.product"],
            domain="com.microsoft",
        ),
        helper.make_node("Mul", [f"{result}.product", f"{tokens}.peak"], [result]),
    ]


def _half_size_lookup(node: onnx.NodeProto, table: np.ndarray, added: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    (name, indices), result = node.input, node.output[0]
    added[f"{name}.half"] = table.astype(np.float16)
    return [
        helper.make_node("Gather", [f"{name}.half", indices], [f"{result}.half"]),
        helper.make_node("Cast", [f"{result}.half"], [result], to=onnx.TensorProto.FLOAT),
    ]
