"""The container and the provider on the contributor page work as that page says."""

import re
import sys
from types import ModuleType

from fixturegate.read import containers, open_recording, providers
from tests.support import ROOT


def test_one_module_and_one_line_each(monkeypatch):
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    tape, tape_line, parrot, parrot_line = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    for package, registry, source, line in (
        (containers, containers.CONTAINERS, tape, tape_line),
        (providers, providers.PROVIDERS, parrot, parrot_line),
    ):
        [(name, entry)] = eval(f"{{{line}}}").items()
        module = ModuleType(f"{package.__name__}.{name}")
        module.__package__ = package.__name__
        exec(source, vars(module))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        monkeypatch.setitem(registry, name, entry)

    track = {
        "url": "https://llm.example/v1/squawk",
        "status": 200,
        "sent": {"model": "m-1", "lines": [{"who": "user", "said": "Hi."}], "volume": 3},
        "received": 'data: {"squawk": "Hel"}\n\ndata: {"squawk": "lo.", "why": "stop"}\n\n',
    }
    assert open_recording({"tracks": [track]}).conversations == [
        {
            "meta": {"provider": "parrot", "model": "m-1"},
            "params": {"volume": 3},
            "turns": [{"from": "user", "text": "Hi."}, {"from": "assistant", "text": "Hello."}],
        }
    ]
