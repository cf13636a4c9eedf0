"""Random values of the right shape, built at test time so that no file here holds one."""

import base64
import json
import random
import string
import textwrap
import uuid

from stdnum import iban, luhn, verhoeff
from stdnum.es import dni
from stdnum.fr import nir
from stdnum.it import codicefiscale

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "s": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": "123456789",
}

# `{a40}` is 40 characters of alphabet `a`.
ISSUED = {
    "openai": "sk-proj-{s156}", "anthropic": "sk-ant-api03-{s93}AA", "google-api": "AIzaSy{s32}Q",
    "bedrock": "ABSK{b128}", "openrouter": "sk-or-v1-{h64}", "groq": "gsk_{a52}",
    "xai": "xai-{a80}", "perplexity": "pplx-{a48}", "hugging-face": "hf_{a34}",
    "replicate": "r8_{a37}", "fireworks": "fw_{a24}", "together": "tgp_v1_{s43}",
    "cerebras": "csk-{l48}", "nvidia": "nvapi-{s64}", "anyscale": "esecret_{l26}",
    "voyage": "pa-{s42}k", "jina": "jina_{a60}", "elevenlabs": "sk_{h48}",
    "cartesia": "sk_car_{a22}", "runpod": "rpa_{a46}", "llama-cloud": "llx-{a48}",
    "databricks": "dapi{h32}", "model-provider": "sk-{h32}", "langsmith": "lsv2_pt_{h32}_{h10}",
    "langfuse": "sk-lf-{uuid}", "helicone": "sk-helicone-{l7}-{l7}-{l7}-{l7}",
    "logfire": "pylf_v1_us_{a44}", "wandb": "wandb_v1_{a77}", "pinecone": "pcsk_{a6}_{a63}",
    "tavily": "tvly-dev-{a32}", "firecrawl": "fc-{h32}", "apify": "apify_api_{a36}",
    "e2b": "e2b_{h40}", "browserbase": "bb_live_{a27}", "sentry": "sntryu_{h64}",
    "grafana": "glsa_{a32}_{h8}", "new-relic": "NRAK-{u27}", "posthog": "phx_{a47}",
    "dynatrace": "dt0c01.{u24}.{u64}", "aws": "AKIA{u16}", "google-oauth": "ya29.a0{s140}z",
    "alibaba": "LTAI{a20}", "tencent": "AKID{a32}", "digitalocean": "dop_v1_{h64}",
    "cloudflare": "cfut_{a48}", "heroku": "HRKU-{s60}", "fly": "fo1_{s43}", "vercel": "vck_{a56}",
    "netlify": "nfp_{a36}", "render": "rnd_{a28}", "supabase": "sbp_{h40}", "neon": "napi_{l64}",
    "planetscale": "pscale_tkn_{s43}", "vault": "hvs.{s90}", "doppler": "dp.st.prd.{a43}",
    "pulumi": "pul-{h40}", "tailscale": "tskey-auth-{a12}-{a33}", "1password": "ops_eyJ{a260}",
    "age": "AGE-SECRET-KEY-1{u58}", "github": "github_pat_{a22}_{a59}", "gitlab": "glpat-{a20}",
    "atlassian": "ATATT3{s170}={h8}", "npm": "npm_{a36}", "pypi": "pypi-AgEI{s160}",
    "rubygems": "rubygems_{h48}", "docker": "dckr_pat_{a27}", "circleci": "CCIPAT_{a22}_{h40}",
    "buildkite": "bkua_{h40}", "sourcegraph": "sgp_{h16}_{h40}", "postman": "PMAK-{h24}-{h34}",
    "slack": "xoxp-{d12}-{d12}-{d13}-{h32}",
    "slack-webhook": "hooks.slack.com/services/T{u10}/B{u10}/{a24}",
    "discord-webhook": "discord.com/api/webhooks/{d19}/{s68}",
    "teams-webhook": "webhook.office.com/webhookb2/{uuid}@{uuid}/IncomingWebhook/{h32}/{uuid}",
    "notion": "ntn_{d11}{a35}", "linear": "lin_api_{a40}", "figma": "figd_{s40}",
    "hubspot": "pat-na1-{uuid}", "mapbox": "sk.eyJ{a70}.{a22}", "stripe": "rk_live_{a99}",
    "stripe-webhook": "whsec_{a32}", "square": "sq0csp-{s43}",
    "braintree": "access_token$production${l16}${h32}", "plaid": "access-production-{uuid}",
    "paddle": "pdl_live_apikey_{l26}_{a22}_{a3}", "shopify": "shpat_{h32}",
    "sendgrid": "SG.{s22}.{s43}", "mailgun": "key-{h32}", "resend": "re_{a8}_{a24}",
    "brevo": "xkeysib-{h64}-{a16}", "mailersend": "mlsn.{h64}", "twilio": "SK{h32}",
    "azure-ai": "{a52}JQQJ99{a26}", "azure-client": "{a3}8Q~{a34}",
    "terraform": "{a14}.atlasv1.{a67}", "telegram": "{d10}:AA{a33}", "mailchimp": "{h32}-us14",
    "airtable": "pat{a14}.{h64}", "discord": "M{a25}.G{a5}.{a38}",
    "astra": "AstraCS:{a24}:{h64}", "jfrog": "AKCp{a69}", "dropbox": "sl.u.{s300}",
    "contentful": "CFPAT-{s43}", "meta": "EAAG{a190}",
}  # fmt: skip


def b64(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


def b64url(data):
    return b64(data).translate(str.maketrans("+/", "-_", "="))


class Fakes(random.Random):
    def fill(self, template):
        pieces = []
        for literal, field, _, _ in string.Formatter().parse(template):
            pieces.append(literal)
            if field == "uuid":
                pieces.append(str(uuid.UUID(bytes=self.randbytes(16), version=4)))
            elif field:
                pieces += self.choices(ALPHABETS[field[0]], k=int(field[1:]))
        return "".join(pieces)

    def key(self, issuer="anthropic"):
        return self.fill(ISSUED[issuer])

    def jwt(self):
        parts = json.dumps({"alg": "RS256"}), json.dumps({"sub": self.fill("{a9}")})
        return ".".join(map(b64url, (*parts, self.randbytes(64))))

    def pem(self, kind="OPENSSH "):
        label = f"{kind}PRIVATE" + " KEY-----"
        lines = textwrap.wrap(b64(self.randbytes(300)), 64)
        return "\n".join([f"-----BEGIN {label}", *lines, f"-----END {label}"])

    def word(self):
        syllables = (self.choice("bdfklmrvz") + self.choice("aeiou") for _ in range(4))
        return "".join(syllables).title()

    def name(self):
        return f"{self.word()} {self.word()}"

    def email(self):
        return f"{self.word()}.{self.word()}@{self.word()}.net".lower()

    def phone(self):
        layouts = ("+44 20 83{d2} {d4}", "+49 30 2{d7}", "+33 6 12 {d2} {d2} {d2}", "+9198{d8}")
        return self.fill(self.choice((*layouts, "(206) 7{d2}-{d4}", "503-2{d2}-{d4}")))

    def card(self):
        body = self.fill(self.choice(("4{d14}", "53{d13}", "37{d12}")))
        number = body + luhn.calc_check_digit(body)
        groups = [number[:4], number[4:10], number[10:]] if len(number) == 15 else None
        return self.choice(("", " ", "-")).join(groups or textwrap.wrap(number, 4))

    def iban(self):
        start = self.fill(self.choice(("GB00LOYD{d14}", "FR00{d23}", "NL00RABO{d10}", "NO00{d11}")))
        number = start[:2] + iban.calc_check_digits(start) + start[4:]
        return self.choice((number, iban.format(number)))

    def national_id(self):
        spanish, indian = self.fill("{d8}"), self.fill("7{d10}")
        french, italian = self.fill("1 84 03 75 {d3} {d3}"), self.fill("BRNLCU8{d1}T12F{d3}")
        return self.choice(
            (
                self.fill("4{d2}-{d2}-{d4}"),
                self.fill("JK {d2} {d2} {d2} B"),
                spanish + dni.calc_check_digit(spanish),
                " ".join(textwrap.wrap(indian + verhoeff.calc_check_digit(indian), 4)),
                f"{french} {nir.calc_check_digits(french.replace(' ', ''))}",
                italian + codicefiscale.calc_check_digit(italian),
            )
        )

    def ip(self):
        return self.fill(self.choice(("81.1{d2}.{d2}.{d2}", "2a02:{h4}:{h3}::{h4}")))

    def address(self):
        street, town = self.word(), self.word()
        layouts = (
            f"{{d2}} {street} Avenue, Apt 4, {town}, WA 98{{d3}}",
            f"{{d2}} {street} Road, {town} LS{{d1}} {{d1}}JT",
            f"{street}straße {{d2}}, 5{{d4}} {town}",
            f"{{d2}} rue {street}, 69{{d3}} {town}",
        )
        return self.fill(self.choice(layouts))

    def secrets(self):
        """(rule, key, text, the part of the text that must never be printed)"""
        token, password, pem = self.fill("{a36}"), self.fill("{a6}7!{a6}"), self.pem()
        issuer = self.choice(list(ISSUED))
        key, jwt = self.key(issuer), self.jwt()
        return [
            (f"secret/{issuer}", "detail", key, key),
            ("secret/jwt", "detail", jwt, jwt),
            ("secret/private-key", "detail", pem, pem.split("\n")[2]),
            ("secret/url-password", "detail", f"amqps://app:{token}@mq.internal/", token),
            ("secret/authorization", "Proxy-Authorization", f"Bearer {token}", token),
            ("secret/credential", self.choice(("x-api-key", "clientSecret")), token, token),
            ("secret/password", self.choice(("DB_PASSWORD", "newPassword")), password, password),
            ("secret/session-cookie", "Cookie", f"theme=dark; connect.sid={token}", token),
        ]

    def personal(self):
        rows = [
            ("pii/email", "detail", self.email()),
            ("pii/phone", "detail", self.phone()),
            ("pii/card", "detail", self.card()),
            ("pii/iban", "detail", self.iban()),
            ("pii/national-id", "detail", self.national_id()),
            ("pii/ip-address", "detail", self.ip()),
            ("pii/address", "detail", self.address()),
            ("pii/name", self.choice(("fullName", "PATIENT_NAME", "cardholder-name")), self.name()),
            (
                "pii/birth-date",
                self.choice(("dob", "dateOfBirth")),
                self.fill("198{d1}-0{d1}-1{d1}"),
            ),
        ]
        return [(*row, row[2]) for row in rows]
