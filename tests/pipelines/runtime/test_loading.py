"""Loading the tracker. Each test needs a process in which nothing is imported or compiled yet."""

import subprocess
import sys
from textwrap import dedent

from benchmarks.data import CHECKOUT


def run(program):
    return subprocess.run(
        [sys.executable, "-c", dedent(program)], cwd=CHECKOUT, capture_output=True, text=True
    )


def test_other_threads_find_scipy_and_the_interpreter_as_they_are_while_the_tracker_loads():
    done = run("""
        import sys
        from pipelines.runtime.loading import loading_tracker

        interval = sys.getswitchinterval()
        with loading_tracker(print):
            import scipy.linalg

            assert issubclass(scipy.linalg.LinAlgError, Exception)
            assert sys.getswitchinterval() == interval
    """)
    assert done.returncode == 0, done.stderr


def test_precompiling_compiles_the_very_kernels_that_a_run_calls(tmp_path):
    done = run(f"""
        from pathlib import Path
        from pipelines.runtime import precompile
        from pipelines.config.settings import Settings
        from pipelines.stream.track_files import track_files
        from pipelines.drawing.lines import draw_lines
        from tracker.contours import cem
        from tracker.tracking import occlusion

        kernels = cem._link, cem.sweep, cem.sweep_poses, occlusion._join_arcs, draw_lines
        precompile.precompile()
        assert all(kernel.signatures for kernel in kernels)
        track_files([Path("videos/sample.mp4")], Path({str(tmp_path)!r}), Settings())
        assert all(len(kernel.signatures) == 1 for kernel in kernels)
    """)
    assert done.returncode == 0, done.stderr
