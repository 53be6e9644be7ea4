import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.marker_sets import match_markers
from bionic_arm_transfer.names import ROLES


def both_sides(names):
    return [name.replace("*", side) for name in names.split() for side in "RL"[: 1 + ("*" in name)]]


GAIT = both_sides("C7 CLAV STRN *ASI *SHO *UPA *ELB *WRA *WRB *FIN")


def matched(names, side="right", **options):
    match = match_markers(names, side, **options)
    return " ".join("+".join(names[at] for at in indices) for indices in match.roles.values())


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (list(ROLES), " ".join(ROLES)),
        (GAIT, "RASI RSHO RELB RWRA+RWRB RWRA RFIN RWRB STRN LSHO"),
        (
            both_sides("*FWT *BWT *SHO *ELB *WRA *WRB *FIN STRN"),
            "RFWT RSHO RELB RWRA+RWRB RWRA RFIN RWRB STRN LSHO",
        ),
        (
            both_sides("Waist*Front Chest *ShoulderTop *ElbowOut *WristIn *WristOut *HandOut"),
            "WaistRFront RShoulderTop RElbowOut RWristIn+RWristOut RWristIn RHandOut RWristOut "
            "Chest LShoulderTop",
        ),
        (
            both_sides("Waist*Front *ShoulderTop *ElbowOut *ElbowIn *WristIn *WristOut *Hand2"),
            "WaistRFront RShoulderTop RElbowOut+RElbowIn RWristIn+RWristOut RWristIn RHand2 "
            "RWristOut LShoulderTop",
        ),
        (
            both_sides("*_IAS *_SAE *_HLE *_HME *_RSP *_USP *_HM2 SJN"),
            "R_IAS R_SAE R_HLE+R_HME R_RSP+R_USP R_RSP R_HM2 R_USP SJN L_SAE",
        ),
    ],
)
def test_common_sets_are_recognised(names, expected):
    assert matched(names) == expected


def test_the_left_arm_has_the_right_shoulder_as_its_other():
    assert matched(GAIT, "left") == "LASI LSHO LELB LWRA+LWRB LWRA LFIN LWRB STRN RSHO"


@pytest.mark.parametrize("prefix", ["Zoé:", "Skeleton 001_", "s_01:", "/vrpn_mocap/Arm_", "RCalc_"])
def test_prefixes_and_letter_case_do_not_matter(prefix):
    names = [prefix + name.lower() for name in GAIT] + ["box:top", "box:side"]
    assert match_markers(names).roles == match_markers(GAIT).roles


def test_a_measured_marker_comes_before_its_reconstruction():
    assert matched([f"RCalc_{role}" for role in ROLES] + list(ROLES)) == " ".join(ROLES)


def test_left_and_right_are_sides_and_not_people():
    names = [f"{side}_{role}" for side in ("Left", "Right") for role in ROLES[:7]]
    assert matched(names).split() == [*names[7:], "Left_Shoulder"]
    with pytest.raises(InputError, match="no marker was recognised for Hip, Shoulder"):
        match_markers(names[:7], "right")


def test_two_people_are_named_and_one_must_be_chosen():
    names = [f"{who}:{name}" for who in ("Ann", "Bo") for name in GAIT]
    with pytest.raises(InputError, match=r"2 people: Ann, Bo\. Which one\?"):
        match_markers(names)
    with pytest.raises(InputError, match="2 people"):
        match_markers(names, given={"Sternum": "CLAV"})
    with pytest.raises(InputError, match=r"no subject 'Anne'. Did you mean 'Ann'"):
        match_markers(names, subject="Anne")
    assert matched(names, subject="bo").startswith("Bo:RASI Bo:RSHO")
    assert matched(names, given={"Elbow": "Bo:RUPA"}).startswith("Bo:RASI Bo:RSHO Bo:RUPA")


def test_the_users_names_override_a_set_and_may_stand_alone():
    assert matched(GAIT, given={"elbow": "rupa + RELB", "Sternum": ""}).split()[2:] == [
        "RUPA+RELB",
        "RWRA+RWRB",
        "RWRA",
        "RFIN",
        "RWRB",
        "LSHO",
    ]
    names = [f"Zoé:m{number}" for number in range(7)]
    given = {role: f"M{number}" for number, role in enumerate(ROLES[:7])}
    assert matched(names, given=given) == " ".join(names)


def test_the_hip_is_optional_and_the_hand_only_on_request():
    names = ["Shoulder", "Elbow", "Wrist"]
    with pytest.raises(InputError, match=r"Hip, Palm1, Palm2, Palm3 .* Shoulder, Elbow, Wrist"):
        match_markers(names)
    assert matched(names, given=dict.fromkeys(ROLES[4:7], "")) == "Shoulder Elbow Wrist"


@pytest.mark.parametrize(
    ("names", "given", "message"),
    [
        (GAIT, {"Elbow": "RELBOW"}, "no marker 'RELBOW', which is given for Elbow. Did you mean"),
        (GAIT, {"Elbo": "RELB"}, "unknown role 'Elbo'. Did you mean 'Elbow'"),
        (GAIT, {"Elbow": "RSHO"}, "'RSHO' stands for both Shoulder and Elbow"),
        (GAIT + GAIT, {}, "several markers are called 'RASI'"),
        (["x"] * 6000, {}, "the limit is 5000"),
    ],
)
def test_a_wrong_mapping_is_refused(names, given, message):
    with pytest.raises(InputError, match=message):
        match_markers(names, given=given)
