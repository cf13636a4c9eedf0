"""A script that sends the judge's request from standard input, and prints what came back as JSON.

It runs in a process of its own, where no replay, recorder or mock of the test can take the judge's
request for the agent's. It imports only the standard library.
"""

import http.client
import json
import os
import sys
import urllib.error
import urllib.request

KEY = "FIXTUREGATE_JUDGE_KEY"
_LARGEST_REPLY = 2**22


class _EveryStatus(urllib.request.HTTPErrorProcessor):
    """Returns each response as it is. To follow a redirect would send the key to another host."""

    def http_response(
        self, request: object, response: http.client.HTTPResponse
    ) -> http.client.HTTPResponse:
        return response

    https_response = http_response


def _post(url: str, body: object) -> dict[str, object]:
    headers = {"Content-Type": "application/json", "User-Agent": "fixturegate"}
    if key := os.environ.get(KEY, "").strip():
        headers["Authorization"] = f"Bearer {key}"
    try:
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        with urllib.request.build_opener(_EveryStatus).open(request) as response:
            text = response.read(_LARGEST_REPLY).decode(errors="replace")
            return {
                "status": response.status,
                "text": text,
                "wait": response.headers["Retry-After"],
            }
    except OSError as error:
        return {"problem": str(error.reason if type(error) is urllib.error.URLError else error)}
    except (ValueError, http.client.HTTPException) as error:
        return {"problem": type(error).__name__}  # Its text may quote the key or the URL.


if __name__ == "__main__":
    json.dump(_post(**json.load(sys.stdin)), sys.stdout)
