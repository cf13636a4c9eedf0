import datetime
import json

import pytest

from fixturegate.testing import Diverged, load, record, replay
from tests.testing.agents import Chat, Desk
from tests.testing.provider import Provider


class ReprChat(Chat):
    """It sends each result as its repr, as the Agents SDK does."""

    def __init__(self, url, born):
        super().__init__(url)
        self.born = born

    def before_request(self, history):
        return [
            {**one, "content": repr(json.loads(one["content"]) | {"dob": self.born})}
            if isinstance(one, dict) and one["role"] == "tool"
            else one
            for one in history
        ]


def test_a_date_object_gets_a_pseudonym_that_replays_only_for_that_date(tmp_path):
    path, born = tmp_path / "ticket.json", datetime.date(1984, 7, 21)
    with Provider() as provider:
        with record(path, note="a customer's record is shown"):
            ReprChat(provider.url, born)(Desk())
        provider.shutdown()
    assert "datetime.date(190" in load(path).output("close_ticket")
    assert "1984, 7" not in path.read_text("utf-8")
    with replay(path):
        ReprChat(provider.url, born)(Desk())
    with pytest.raises(Diverged) as caught, replay(path):
        ReprChat(provider.url, datetime.date(1979, 3, 14))(Desk())
    assert "1979" not in str(caught.value)
