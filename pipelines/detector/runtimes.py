"""ONNX and TFLite files behind one interface. Each call runs on one thread, without the GIL."""

import ast
import io
import json
import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[np.float32]

_STDERR = 2
_stderr_lock = threading.Lock()


class Network(Protocol):
    shape: tuple[int | None, ...]
    """Of the input, with None where any size will do."""
    metadata: dict[str, Any]
    """What Ultralytics wrote into the file, if it is still there."""

    def __call__(self, batch: Tensor) -> list[Tensor]: ...


class Onnx:
    def __init__(self, content: bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised as well
        self._session = onnxruntime.InferenceSession(
            content, options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
        (self._input,) = self._session.get_inputs()
        self._type = np.float16 if self._input.type == "tensor(float16)" else np.float32
        self.shape = tuple(size if isinstance(size, int) else None for size in self._input.shape)
        written = self._session.get_modelmeta().custom_metadata_map
        self.metadata = {key: _literal(text) for key, text in written.items()}

    def __call__(self, batch: Tensor) -> list[Tensor]:
        outputs = self._session.run(None, {self._input.name: batch.astype(self._type, copy=False)})
        return [np.asarray(output, np.float32) for output in outputs]


class TfLite:
    def __init__(self, content: bytes) -> None:
        self._content = content
        interpreter = self._load()
        (self._input,) = interpreter.get_input_details()
        self._outputs = interpreter.get_output_details()
        self.shape: tuple[int | None, ...] = tuple(self._input["shape"].tolist())
        self.metadata = _appended_metadata(content)
        self._idle = [interpreter]
        """Each has one set of tensors, so calls that overlap need one each."""

    def __call__(self, batch: Tensor) -> list[Tensor]:
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = self._load()
        interpreter.set_tensor(self._input["index"], _quantised(batch, self._input))
        interpreter.invoke()
        outputs = [_real(interpreter.get_tensor(output["index"]), output) for output in self._outputs]
        self._idle.append(interpreter)
        return outputs

    def _load(self) -> Any:
        from ai_edge_litert.interpreter import Interpreter

        with _stderr_muted():
            interpreter = cast(Any, Interpreter)(model_content=self._content, num_threads=1)
            interpreter.allocate_tensors()
        return interpreter


def _quantised(values: Tensor, details: dict[str, Any]) -> NDArray[Any]:
    scale, zero = details["quantization"]
    if scale:
        limits = np.iinfo(details["dtype"])
        values = np.rint(values / scale + zero).clip(limits.min, limits.max)
    return np.asarray(values, details["dtype"])


def _real(values: NDArray[Any], details: dict[str, Any]) -> Tensor:
    scale, zero = details["quantization"]
    real = values.astype(np.float32)
    return (real - zero) * scale if scale else real


def _appended_metadata(content: bytes) -> dict[str, Any]:
    """A zip archive follows the network. Its one member is JSON, or a Python literal in older exports."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        name = archive.namelist()[0]
        text = archive.read(name).decode()
    metadata = json.loads(text) if name.endswith(".json") else _literal(text)
    return metadata if isinstance(metadata, dict) else {}


def _literal(text: str) -> Any:
    """Numbers, lists and dictionaries are parsed, never run. Anything else stays text."""
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return text


@contextmanager
def _stderr_muted() -> Iterator[None]:
    """LiteRT's interpreter writes notes straight to the descriptor as it loads, whatever its log level."""
    with _stderr_lock, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        kept = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(kept, _STDERR)
            os.close(kept)
