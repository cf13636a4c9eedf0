"""Set before any framework is imported: no tracing, no telemetry, and no address but loopback."""

import os
import subprocess

import pytest

from tests.end_to_end.external.frameworks.servers import Model

NOWHERE = "http://127.0.0.1:9"

for name in list(os.environ):
    if name.startswith(("OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_", "LOGFIRE_", "OTEL_")):
        del os.environ[name]

os.environ.update(
    ANTHROPIC_API_KEY="unused",
    ANTHROPIC_BASE_URL=NOWHERE,
    LANGSMITH_ENDPOINT=NOWHERE,
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OPENAI_API_KEY="unused",
    OPENAI_BASE_URL=NOWHERE,
    OTEL_SDK_DISABLED="true",
    PYDANTIC_AI_NO_BANNER="1",
)


@pytest.fixture(scope="session")
def _model():
    with Model() as model:
        os.environ.update(model.environment)
        yield model


@pytest.fixture
def model(_model, tmp_path, monkeypatch):
    """The provider that every client is pointed at. The test runs in a new repository."""
    subprocess.run(["git", "init", "-q", tmp_path], check=True, timeout=30)
    monkeypatch.chdir(tmp_path)
    _model.reset()
    return _model
