"""From a checkpoint to the ONNX graph that the server runs."""

from pathlib import Path

import onnx
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from bot.models import specs
from bot.models.preparation import head, networks
from bot.models.preparation.quantize import quantize
from bot.reader.features import FLAGS, MIXED_LAYERS

ANY = torch.export.Dim.DYNAMIC


def export(spec: specs.ModelSpec, checkpoint: Path) -> onnx.ModelProto:
    ids = torch.full((2, 12), 5)
    match spec:
        case specs.EMBEDDER:
            return quantize(_traced(networks.Embedding(checkpoint), ids=(ids, (0, 1))))
        case specs.RERANKER:
            one = ids[:1]
            return quantize(_traced(networks.Reranking(checkpoint), ids=(one, (1,)), segments=(one * 0, (1,))))
        case specs.READER_ENCODER:
            return quantize(_traced(networks.ReaderEncoding(checkpoint), ids=(ids[:1], (1,))))
        case specs.READER_HEAD:
            return _committee([checkpoint / name for name in specs.READER_HEADS])
        case _:
            return _committee([specs.SHORTLIST_WEIGHTS])


def _committee(files: list[Path]) -> onnx.ModelProto:
    network = head.Committee(len(files))
    for member, file in zip(network.members, files, strict=True):
        member.load_state_dict(load_file(file))
    return _traced(
        network,
        states=(torch.ones(1, 12, len(MIXED_LAYERS), head.STATE_SIZE), (1,)),
        pointers=(torch.ones(1, 12, head.POINTER_SIZE), (1,)),
        summary=(torch.ones(1, head.STATE_SIZE + head.VERDICT_SIZE), ()),
        flags=(torch.ones(1, 12, FLAGS), (1,)),
    )


def _traced(network: nn.Module, **inputs: tuple[Tensor, tuple[int, ...]]) -> onnx.ModelProto:
    """Each input is an example and the axes on which its size varies."""
    program = torch.onnx.export(
        network.eval(),
        tuple(example for example, _ in inputs.values()),
        input_names=list(inputs),
        dynamic_shapes=tuple(dict.fromkeys(axes, ANY) for _, axes in inputs.values()),
        verbose=False,
    )
    assert program is not None
    return program.model_proto
