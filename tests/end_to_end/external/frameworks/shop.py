"""The application that the recipes in docs/frameworks.md take for granted."""

import os
import re
import uuid
from datetime import UTC, datetime

import requests


class ShopError(Exception):
    pass


def _ask(method, path, **options):
    try:
        return requests.request(method, os.environ["SHOP_URL"] + path, timeout=10, **options).json()
    except requests.ConnectionError as error:
        raise ShopError("the shop is down") from error


def fetch_order(number: str) -> dict:
    return _ask("GET", f"/orders/{number}") | {"fetched_at": datetime.now(UTC)}


def post_refund(number: str, cents: int) -> dict:
    body = {"order": number, "cents": cents, "idempotency_key": str(uuid.uuid4())}
    return _ask("POST", "/refunds", json=body)


def without_keys(order):
    return order | {"note": re.sub(r"ghp_\w+", "[key]", order["note"])}
