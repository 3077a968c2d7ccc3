import numpy as np
import pytest

from tracker.analytics.heat import heat_cells, heat_map


def test_heat_is_the_time_spent_at_each_place():
    feet = np.array([[100, 50], [100, 50], [400, 200], [-5, 50], [100, 256]], np.float32)
    heat = heat_map(heat_cells(feet, np.array([2.0, 4.0, 1.0, 9.0, 9.0]), (512, 256)), (512, 256), spread=6)
    assert heat.shape == (128, 256)
    assert np.unravel_index(heat.argmax(), heat.shape) == (25, 50)
    assert [heat[:, :128].sum(), heat[:, 128:].sum()] == pytest.approx([6, 1])
