import subprocess
import sys

WITHOUT_ROS = (
    "import sys; sys.modules.update(rclpy=None); "
    "from bionic_arm_transfer.cli.main import main; sys.exit(main())"
)


def run(*words):
    line = [sys.executable, "-c", WITHOUT_ROS, *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, timeout=240)


def test_the_demo_says_in_one_line_what_to_install():
    result = run("demo", "--duration", 1)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert "ROS 2" in line and "[ros]" in line


def test_angles_are_written(trial, tmp_path):
    result = run("angles", trial.motion, "-o", tmp_path / "a.csv")
    assert result.returncode == 0, result.stderr
    assert len((tmp_path / "a.csv").read_text().splitlines()) == len(trial.angles) + 1
