import importlib.util
import sys
from pathlib import Path

import pytest

from tracker import kernel


def load(path, monkeypatch):
    """As a new process would."""
    kernel._discard_damaged.cache_clear()
    spec = importlib.util.spec_from_file_location("doubling", path)
    monkeypatch.setitem(sys.modules, "doubling", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return module.double


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("harm", [lambda _: b"", lambda old: old[:-40], lambda old: bytes(len(old))])
def test_a_cache_file_that_a_power_cut_damaged_is_made_again(tmp_path, monkeypatch, suffix, harm):
    source = tmp_path / "doubling.py"
    source.write_text("from tracker.kernel import kernel\n@kernel\ndef double(x): return 2 * x\n")
    first = load(source, monkeypatch)
    first(1)
    (file,) = Path(first.stats.cache_path).glob(f"*.{suffix}")
    file.write_bytes(harm(file.read_bytes()))
    assert load(source, monkeypatch)(21) == 42
    mended = load(source, monkeypatch)
    assert (mended(2), mended.stats.cache_hits.total()) == (4, 1)
