"""Finds the markers of one arm among the names that a capture system uses."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from .errors import InputError, suggest
from .names import HIP, PALM1, PALM3, ROLES

ARM_ROLES = ROLES[: PALM3 + 1]
MAX_MARKERS = 5000

_GIVEN = "given"
_DELIMITER = re.compile(r"[:_ ./-]")
_LONGEST_NAME = 200
_MOST_LISTED = 150
_OTHER_SIDE = {"right": "left", "left": "right"}
# XINGYING's mark on a marker that it has reconstructed.
_RECONSTRUCTED = "RCalc_"
# Fewer markers than this with one prefix are a prop or a coincidence.
_ROLES_OF_A_PERSON = 4


def _marker_set(body: str, hand: str) -> dict[str, str]:
    """Return the pattern of each role.

    In a pattern, ``|`` parts alternatives, ``+`` gives a midpoint, ``<`` stands for the arm's side
    and ``>`` for the other side, each as its initial or as the word.

    Args:
        body: The patterns of Hip, Shoulder, Elbow, Sternum and OtherShoulder.
        hand: Those of Wrist and the palm markers; or of a hand with three markers, from the
            wrist's thumb side over the finger to the wrist's little-finger side.
    """
    hip, shoulder, elbow, sternum, other_shoulder = body.split()
    on_hand = hand.split()
    if len(on_hand) == 3:
        on_hand.insert(0, f"{on_hand[0]}+{on_hand[2]}")
    return dict(zip(ROLES, (hip, shoulder, elbow, *on_hand, sternum, other_shoulder), strict=True))


MARKER_SETS = {
    "roles": _marker_set(
        "<Hip|Hip<|Hip <Shoulder|Shoulder<|Shoulder <Elbow|Elbow<|Elbow Sternum "
        "OtherShoulder|>Shoulder|Shoulder>",
        "<Wrist|Wrist<|Wrist <Palm1|Palm1 <Palm2|Palm2 <Palm3|Palm3",
    ),
    "Plug-in Gait": _marker_set("<ASI <SHO <ELB STRN|CLAV >SHO", "<WRA <FIN <WRB"),
    "CMU": _marker_set("<FWT <SHO <ELB STRN|CLAV >SHO", "<WRA <FIN <WRB"),
    "Vicon Shogun": _marker_set(
        "<FWT <FSH+<BSH <ELB STRN|CLAV >FSH+>BSH", "<IWR <IHAND+<OHAND|<OHAND <OWR"
    ),
    "Motive Baseline, Qualisys Animation": _marker_set(
        "Waist<Front <ShoulderTop <ElbowOut Chest >ShoulderTop", "<WristIn <HandOut <WristOut"
    ),
    "Qualisys Sports": _marker_set(
        "Waist<Front <ShoulderTop <ElbowOut+<ElbowIn|<ElbowOut Chest >ShoulderTop",
        "<WristIn <Hand2 <WristOut",
    ),
    "Motive Biomech, Qualisys CAST": _marker_set(
        "<IAS <CAJ|<SAE|<SAJ <HLE+<HME|<HLE SJN|SXS >CAJ|>SAE|>SAJ", "<RSP <HM2|<HM <USP"
    ),
    "landmarks": _marker_set(
        "<ASIS <Acromion|<Acromium <ElbowLat+<ElbowMed|<ElbowLat Sternum >Acromion|>Acromium",
        "<WristLat <Finger <WristMed",
    ),
    "upper-limb landmarks": _marker_set(
        "ASIS< ACRO_tip EPICl+EPICm STER OtherShoulder", "STYLr+STYLu LATH INDEX LASTC"
    ),
}


class Match(NamedTuple):
    """The markers of one person's arm.

    Attributes:
        subject: The prefix of the person's markers, or "".
        marker_set: The name of the set that gave most roles, or "given" for the user's own.
        roles: For each role that was found, the indices of the names whose midpoint it is.
    """

    subject: str
    marker_set: str
    roles: dict[str, tuple[int, ...]]

    @property
    def missing(self) -> list[str]:
        """Those of the paper's seven roles that were not found."""
        return [role for role in ARM_ROLES if role not in self.roles]


def name_key(name: str) -> str:
    """Return a name without letter case, punctuation and spaces."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def role_named(word: str) -> str:
    """Return the role that a user wrote in any letter case."""
    for role in ROLES:
        if name_key(role) == name_key(word):
            return role
    raise InputError(f"unknown role '{word}'. {suggest(word, ROLES)}")


def listed(names: Sequence[str]) -> str:
    """Return names for a message."""
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    text = ", ".join(name[:_LONGEST_NAME] for name in names[:_MOST_LISTED])
    return printable(text) + more or "none"


def printable(text: str) -> str:
    """Return text from a file without the characters that would steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def match_markers(
    names: Sequence[str],
    side: str = "right",
    given: Mapping[str, str] = MappingProxyType({}),
    subject: str = "",
) -> Match:
    """Return the markers of the one whole arm among ``names``.

    Args:
        names: Marker names, with or without a subject's prefix, in any letter case.
        side: "right" or "left".
        given: The user's own NAME or NAME+NAME of some roles. "" leaves a role out.
        subject: Whose arm, where there are several people.

    Raises:
        InputError: There are several people, or a marker is missing or has no clear name.
    """
    given = {role_named(role): text for role, text in given.items()}
    match = _choose(find_people(names, side, given), subject, given)
    for role, text in given.items():
        if text and role not in match.roles:
            nearest = suggest(text[:_LONGEST_NAME], names[:_MOST_LISTED])
            raise InputError(f"there is no marker '{text}', which is given for {role}. {nearest}")
    # Only the paper's own angles need the hip, and the user may do without the hand.
    spared = {ROLES[HIP], *(role for role in ARM_ROLES[PALM1:] if role in given)}
    if set(match.missing) - spared:
        raise InputError(
            f"no marker was recognised for {', '.join(match.missing)} of the {side} arm. The "
            f"markers are: {listed(names)}. Name each with --marker ROLE=NAME, or in a marker set."
        )
    _check_distinct(match, names)
    return match


def find_people(names: Sequence[str], side: str, given: Mapping[str, str]) -> list[Match]:
    """Return the arm of each person, whole or not; if there is nobody, the nearest to an arm."""
    if len(names) > MAX_MARKERS:
        raise InputError(f"there are {len(names)} markers; the limit is {MAX_MARKERS}.")
    groups = _by_subject(names)
    matches = [_match(who, keys, groups[""], side, given) for who, keys in groups.items()]
    matches.sort(key=lambda match: (len(match.missing), -len(match.roles)))
    people: list[Match] = []
    for match in matches:
        own = [role for role in ARM_ROLES if _is_among(match, role, groups[match.subject])]
        repeats = any(_arm(match).items() <= _arm(person).items() for person in people)
        if len(own) >= _ROLES_OF_A_PERSON and not repeats:
            people.append(match)
    return people or matches[:1]


def _by_subject(names: Sequence[str]) -> dict[str, dict[str, int]]:
    """Return, for every prefix that names have, the index of each name by the rest of it."""
    groups: dict[str, dict[str, int]] = defaultdict(dict, {"": {}})
    for index, name in sorted(enumerate(names), key=lambda pair: _RECONSTRUCTED in pair[1]):
        name = name[:_LONGEST_NAME].replace(_RECONSTRUCTED, "")
        for cut in (0, *(found.end() for found in _DELIMITER.finditer(name))):
            prefix = name[:cut].strip(":_ ./-")
            # "Left_Elbow" is not the elbow of somebody called Left.
            if _DELIMITER.split(prefix)[-1].casefold() not in ("r", "l", *_OTHER_SIDE, "other"):
                groups[prefix].setdefault(name_key(name[cut:]), index)
    return {who: keys for who, keys in groups.items() if len(keys) > 1 or not who}


def _match(
    subject: str,
    keys: Mapping[str, int],
    whole_names: Mapping[str, int],
    side: str,
    given: Mapping[str, str],
) -> Match:
    found = {
        name: {role: at for role, text in patterns.items() if (at := _look_up(text, keys, side))}
        for name, patterns in MARKER_SETS.items()
    }
    ranked = sorted(found, key=lambda name: -len(found[name]))
    roles = {role: at for name in reversed(ranked) for role, at in found[name].items()}
    known = {**whole_names, **keys}
    for role, text in given.items():
        roles.pop(role, None)
        if text and (at := _indices([text], known) or _indices(text.split("+"), known)):
            roles[role] = at
    own = len(given) > len(found[ranked[0]].keys() - given.keys())
    ordered = {role: roles[role] for role in ROLES if role in roles}
    return Match(subject, _GIVEN if own else ranked[0], ordered)


def _look_up(pattern: str, keys: Mapping[str, int], side: str) -> tuple[int, ...]:
    other = _OTHER_SIDE[side]
    for alternative in pattern.split("|"):
        for this, that in (side[0], other[0]), (side, other):
            parts = alternative.replace("<", this).replace(">", that).split("+")
            if found := _indices(parts, keys):
                return found
    return ()


def _indices(parts: Sequence[str], keys: Mapping[str, int]) -> tuple[int, ...]:
    found = tuple(keys.get(name_key(part), -1) for part in parts)
    return () if -1 in found else found


def _is_among(match: Match, role: str, keys: Mapping[str, int]) -> bool:
    return role in match.roles and match.roles[role][0] in keys.values()


def _arm(match: Match) -> dict[str, tuple[int, ...]]:
    return {role: at for role, at in match.roles.items() if role in ARM_ROLES}


def _choose(people: Sequence[Match], subject: str, given: Mapping[str, str]) -> Match:
    subjects = [person.subject or "(no prefix)" for person in people]
    if subject:
        # A prefix may be a topic's path, of which the user gives the end.
        for names in subjects, [name.rpartition("/")[2] for name in subjects]:
            chosen = [at for at, name in enumerate(names) if name_key(name) == name_key(subject)]
            if len(chosen) == 1:
                return people[chosen[0]]
        raise InputError(f"there is no subject '{subject}'. {suggest(subject, subjects)}")
    named = [
        person
        for person in people
        if person.subject and any(text.startswith(person.subject) for text in given.values())
    ]
    if len(people) > 1 and len(named) != 1:
        raise InputError(
            f"there are {len(people)} people: {listed(sorted(subjects))}. Which one? "
            "Choose with --subject NAME."
        )
    return (named or people)[0]


def _check_distinct(match: Match, names: Sequence[str]) -> None:
    keys = [name_key(name) for name in names]
    taken: dict[frozenset[int], str] = {}
    for role, indices in match.roles.items():
        for index in indices:
            if keys.count(keys[index]) > 1:
                raise InputError(f"several markers are called '{names[index]}'. Rename them.")
        if taken.setdefault(frozenset(indices), role) != role:
            name = "+".join(names[index] for index in indices)
            raise InputError(f"'{name}' stands for both {taken[frozenset(indices)]} and {role}.")
