"""What a contract forbids, with people's names and details as one answer writes them."""

from __future__ import annotations

from ..core.json_values import Json, map_json
from ..scan.masker import ScannedProject
from .answer import Answer
from .contract import Contract, expected_calls
from .equality import spelt_values


def as_the_answer_spells(
    contract: Contract, answer: Answer, project: ScannedProject, *, is_live: bool
) -> Contract:
    """Return the contract with the answer's real value, or pseudonym, for each that it forbids.

    A pseudonym has few bits and can match by chance, so it never satisfies what is required.
    """
    oracle = contract.oracle
    phrases, pairs = oracle.get("must_not_include", []), oracle.get("must_precede", [])
    banned = oracle.get("must_not_call", [])
    calls = expected_calls([*banned, *(pair["then"] for pair in pairs)])
    if not phrases and not any(call.args for call in calls):
        return contract
    from .respelling import Respeller  # Pseudonyms take 10 ms to load.

    said, arguments = [answer.wording, *answer.earlier], [one.args for one in answer.calls or ()]
    respeller = Respeller(oracle, [said, arguments], project, is_live)
    values = list(spelt_values(arguments))

    def respelt(call: Json) -> Json:
        if not isinstance(call, dict) or "args" not in call:
            return call
        return call | {"args": map_json(call["args"], lambda one: respeller.value(one, values))}

    entries = {
        "must_not_include": [respeller.phrase(phrase, said) for phrase in phrases],
        "must_not_call": list(map(respelt, banned)),
        "must_precede": [pair | {"then": respelt(pair["then"])} for pair in pairs],
    }
    oracle = {name: entries.get(name, entry) for name, entry in oracle.items()}
    return Contract(contract.data | {"oracle": oracle}, contract.path)
