import subprocess
import sys

INNER = "from bionic_arm_transfer.kernel import kernel\n@kernel\ndef inner():\n    return {}\n"
CALLER = """\
from bionic_arm_transfer.kernel import kernel
from {0} import {0}
@kernel
def {1}():
    return {0}()
"""


def test_a_cached_kernel_follows_a_change_in_a_file_that_it_calls(tmp_path):
    (tmp_path / "middle.py").write_text(CALLER.format("inner", "middle"))
    (tmp_path / "outer.py").write_text(CALLER.format("middle", "outer"))

    def run(value):
        (tmp_path / "inner.py").write_text(INNER.format(value))
        program = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
        line = [sys.executable, "-c", f"import sys; sys.path.append({str(tmp_path)!r}); {program}"]
        return subprocess.check_output(line, text=True).split()

    assert [run(1), run(1), run(22)] == [["1", "0"], ["1", "1"], ["22", "0"]]
