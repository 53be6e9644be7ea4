import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.settings.mocap_source import MocapSourceSettings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"host": "239.255.42.99"}, "multicast.*own address"),
        ({"host": "255.255.255.255"}, "broadcast"),
        ({"host": "Arm@localhost:3883"}, "settings of their own"),
        ({"markers": {"Elbo": "E"}}, "Did you mean 'Elbow'"),
        ({"markers": {"Elbow": ""}}, "Elbow needs a sender"),
        ({"markers": {"Elbow": "Arm_Wrist"}}, "both Elbow and Wrist"),
        ({"bodies": {"hand": "Hand"}}, "all of upper_arm, forearm and hand"),
    ],
)
def test_settings_that_cannot_work_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        MocapSourceSettings(**values)
