"""What an exchange is: a model call, one to ignore, or other traffic. Hosts rarely decide."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import unquote

from .exchange import Exchange, bare_url, first_object
from .providers import PROVIDERS, is_model_response, provider_of_url

_HOSTED_MODEL_PATHS = (
    r"rawpredict|/v\d\w*/embeddings$|/publishers/[^/]+/models/|/agentaliases/"
    r"|/openai/(?:deployments|v1)|:(?:batch)?embedcontents?$|/retrieveandgenerate"
)
"""Paths that are always model calls, but that belong to no one provider's format."""
_MODEL_HOST = (
    r"//(?:api\.(?:openai\.com|anthropic\.com|cohere\.(?:com|ai)|mistral\.ai|x\.ai)"
    r"|generativelanguage\.googleapis\.com|bedrock-(?:agent-)?runtime\.[^/]+)[:/]"
)
_NO_CONVERSATION = (
    r"(?i)(?:count[-_]?tokens|input_tokens|embed(?:dings?|contents?)?|rerank|moderations"
    r"|tokenize|realtime|bidigeneratecontent|cachedcontents|batches"
    r"|/(?:images|audio|videos)/\w+)(?::rawpredict)?$"
)
_OTHER_PROVIDER_URL = (
    r"(?i)//(?:[\w-]+\.)*(?:deepgram\.com|elevenlabs\.io|assemblyai\.com|voyageai\.com|groq\.com"
    r"|api\.jina\.ai|stability\.ai|replicate\.com|openrouter\.ai|together\.(?:xyz|ai)|fal\.run"
    r"|fireworks\.ai|deepseek\.com|openai\.azure\.com|(?:router|api-inference)\.huggingface\.co"
    r"|[\w-]*aiplatform\.googleapis\.com|bedrock\.[\w-]+\.amazonaws\.com)[:/]"
    r"|/(?:audio/(?:speech|transcriptions|translations)|images/(?:generations|edits|variations)"
    r"|v\d/(?:moderations|rerank|embed|messages/batches)|api/embed(?:dings)?)(?:$|[/?])"
)
"""With `_MODEL_HOST`, these are where models are served, whether or not they hold conversations."""
_MODEL_LIST = r"/(?:(?:foundation-)?models|api/(?:tags|ps))$"
_LISTED_MODEL_KEYS = frozenset({"owned_by", "digest", "context_length", "max_model_len"})
_MCP_METHOD = r"initialize$|(?:tools|resources|prompts|notifications|completion|tasks)/"
_SIGNING_IN = (
    r"oauth2\.googleapis\.com/token/",
    r"www\.googleapis\.com/oauth2/v\d/token/",
    r"accounts\.google\.com/o/oauth2/token/",
    r"(?:sts|iamcredentials)\.googleapis\.com/",
    r"login\.microsoftonline\.com/[^/]+/oauth2/",
    r"sts(?:\.[\w-]+)?\.amazonaws\.com/",
    r"iam\.cloud\.ibm\.com/identity/token/",
    r"(?:metadata\.google\.internal|169\.254\.169\.254)/",
)
_TELEMETRY = (
    r"(?:[\w-]+\.)*(?:i\.posthog\.com|ingest\.(?:\w+\.)?sentry\.io|api\.segment\.io|scarf\.sh)/",
    r"(?:eu\.)?api\.smith\.langchain\.com/(?:runs|info)/",
    r"telemetry\.crewai\.com[:/]|[^/]+/crewai_plus/api/v1/tracing/",
    r"(?:logfire-\w+\.pydantic\.dev|otlp\.agentops\.ai)/v1/(?:traces|metrics|logs)/",
    r"api\.openai\.com/v1/traces/ingest/",
    r"[^/]+/api/public/(?:ingestion|otel)/",
    r"[^/]+:4318/v1/(?:traces|metrics|logs)/",
)
_NOT_READ = {
    "OpenAI Assistants": r"/(?:v1|openai)/(?:assistants|threads)(?:/|$)",
}
_WEB_SOCKET = 101
_MODEL_IN_URL = (
    r"/(?:deployments|engines|endpoints)/([^/]+?)(?::[a-zA-Z]+$|/)|/model/(.+)/"
    r"|/(?:models|tunedModels|ai/run)/(?!chat/completions$)(.+?)"
    r"(?:(?::|%3A)[a-zA-Z]+|(?:/v\d)?(?:/chat)?/completions|/predictions)?$"
    r"|/agents/([^/]+)/agentAliases/"
)
_PROMPT_KEYS = frozenset({"messages", "input", "prompt", "contents", "message", "texts"})
_MODEL_KEY = r'"(?:model|modelId)"'


def is_model_call(exchange: Exchange) -> bool:
    """Tell whether an exchange calls a model, going by its URL and by both of its bodies."""
    if exchange.method in ("GET", "HEAD", "OPTIONS", "DELETE") and exchange.status != _WEB_SOCKET:
        return False
    request = first_object(exchange.request.body)
    if type(request.get("model")) is str and not _PROMPT_KEYS.isdisjoint(request):
        return True
    if _is_model_url(exchange.url):
        return True
    # Paths such as `/messages` and `/responses` are common, so they do not decide alone.
    if ("model" in request or exchange.request.problem) and provider_of_url(bare_url(exchange.url)):
        return True
    message = first_object(request.get("messages") or request.get("contents"))
    if "role" in message and ("content" in message or "parts" in message):
        return True
    return is_model_response(first_object(exchange.response.body))


def holds_turns(exchange: Exchange) -> bool:
    """Tell whether an exchange is a model call that belongs in a conversation."""
    return is_model_call(exchange) and not has_no_conversation(exchange.url)


def is_to_provider(exchange: Exchange) -> bool:
    """Tell whether a model provider answered, at any of its endpoints."""
    url = exchange.url
    if _is_model_url(url) or re.search(_OTHER_PROVIDER_URL, url):
        return not is_ignored(url)
    return is_model_call(exchange) or lists_models(exchange)


def lists_models(exchange: Exchange) -> bool:
    """Tell whether an exchange asks for a provider's models, rather than for a shop's."""
    if not re.search(_MODEL_LIST, bare_url(url := exchange.url)):
        return False
    top = first_object(exchange.response.body)
    first = first_object(top.get("data") or top.get("models")) or top
    is_listed = first.get("object") == "model" or not _LISTED_MODEL_KEYS.isdisjoint(first)
    is_idle_ollama = "/api/" in url and top == {"models": []}
    is_known = _is_model_url(url) or re.search(_OTHER_PROVIDER_URL, url) is not None
    return is_listed or is_idle_ollama or is_known


def recorded_tool(exchange: Exchange) -> str:
    """Return the name of the tool whose call llama-stack recorded with no URL, or else ""."""
    name = first_object(exchange.request.body).get("tool_name")
    return name if type(name) is str and not exchange.url else ""


def is_for_models(exchange: Exchange) -> bool:
    """Tell whether an exchange makes its cassette a recording: a provider's, MCP or a tool call."""
    request = first_object(exchange.request.body)
    is_mcp = "jsonrpc" in request and re.match(_MCP_METHOD, str(request.get("method")))
    return bool(is_mcp or is_to_provider(exchange) or recorded_tool(exchange))


def counts_tokens(url: str) -> bool:
    """Tell whether a URL's answer is a count of tokens, which elsewhere is only usage."""
    return re.search(r"(?i)count[-_]?tokens|input_tokens|tokeniz|/usage", bare_url(url)) is not None


@lru_cache(256)
def _is_model_url(url: str) -> bool:
    paths = "|".join(filter(None, [_HOSTED_MODEL_PATHS, *(p.url_proof for p in PROVIDERS)]))
    named = re.search(paths, bare_url(url), re.IGNORECASE) or re.search(_MODEL_HOST, url)
    return named is not None and not is_ignored(url)


def mentions_model_url(text: str) -> bool:
    """Tell whether text that cannot be read, such as a broken cassette, has a provider's URL."""
    hints = (provider.url_hint or provider.url_ending for provider in PROVIDERS)
    return any(re.search(hint, text, re.IGNORECASE) for hint in hints if hint)


def mentions_model(entry: str) -> bool:
    """Tell whether the JSON of an entry that could not be read names a model or its URL."""
    return re.search(_MODEL_KEY, entry) is not None or mentions_model_url(entry)


@lru_cache(256)
def has_no_conversation(url: str) -> bool:
    """Tell whether a URL is for a model call without turns, such as one for embeddings."""
    return re.search(_NO_CONVERSATION, bare_url(url)) is not None


@lru_cache(256)
def why_not_read(url: str) -> str:
    """Return why calls to a URL are never read into conversations, or "" if they are."""
    if has_no_conversation(url):
        return "a model call with no conversation"
    names = (name for name, pattern in _NOT_READ.items() if re.search(pattern, bare_url(url)))
    return next((f"a call to {name}, whose format is not read" for name in names), "")


@lru_cache(256)
def is_ignored(url: str) -> bool:
    """Tell whether a URL is for signing in or telemetry, which differ in every recording."""
    return _is_at(_SIGNING_IN + _TELEMETRY, url)


def signs_in(url: str) -> bool:
    """Tell whether a URL is one at which a cloud's clients get their tokens."""
    return _is_at(_SIGNING_IN, url)


def _is_at(places: tuple[str, ...], url: str) -> bool:
    place = bare_url(url).partition("//")[2].replace(":443/", "/", 1) + "/"
    return re.match("|".join(places), place) is not None


@lru_cache(256)
def model_in(url: str) -> str:
    """Return the name of the model that a URL holds, or "" if it holds none."""
    found = re.search(_MODEL_IN_URL, bare_url(url))
    return unquote(found[found.lastindex or 0]) if found else ""
