# Builds and tests the package in the official ROS images. This workflow has not been run yet.
name: ROS 2

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        distro: [jazzy, kilted]
    container: ros:${{ matrix.distro }}
    defaults:
      run:
        shell: bash
    env:
      ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/bionic_arm_transfer
      - name: Install
        run: |
          apt-get update
          apt-get install -y python3-venv
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y
          python3 -m venv --system-site-packages .venv
          .venv/bin/pip install "src/bionic_arm_transfer[dev]"
      - name: Build and test
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          source .venv/bin/activate
          python -m colcon build
          source install/setup.bash
          python -m colcon test --event-handlers console_direct+ --return-code-on-test-failure
