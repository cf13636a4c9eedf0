"""The words that say what a value is. `_` stands for any spelling of a gap, or none."""

from __future__ import annotations

_PERSON = (
    "customer|patient|employee|passenger|guest|recipient|sender|applicant|candidate|student|buyer"
    "|beneficiary|payee|payer|holder|insured|tenant|traveller|traveler|caller|subscriber|spouse"
    "|person|contact|member"
)
_VENDOR = (
    "openai|anthropic|azure|gemini|google|mistral|cohere|groq|together|deepseek|stripe|aws|datadog"
)

# Each pattern matches the end of a label. The first kind that matches is the label's.
LABELS = {
    "organisation": "openai_(?:organization|project)|anthropic_organization_id|goog_user_project",
    "authorization": "authori[sz]ation|authentication",
    "cookie": "cookie2?",
    "password": (
        r"pass(?:word|wd|phrase|code|wort)|\bpwd|(?:db|smtp|admin|user|mail)_pass|mot_de_passe"
    ),
    "credential": (
        r"secret(?:_key_base)?|token|credential|\bauth|\bbearer|(?:api|secret|access|private|auth"
        "|subscription|account|app|application|licen[cs]e|master|admin|signing|encryption|consumer"
        f"|client|service|role|functions|team|{_VENDOR})_key"
    ),
    "name": (
        "(?:first|last|full|given|family|middle|maiden|legal|real|sur|fore|billing|shipping"
        rf"|client|owner|user|display|{_PERSON})_name|\b[fl]name|name_on_(?:card|account)"
        "|(?:vor|nach)name|apellido|nombre_completo|pr[^ ]{1,2}nom"
    ),
    "birth-date": (
        r"birth_(?:date|day)|(?:date|day)_(?:of_)?birth|\bd_o_b|\bborn(?:_on)?|geburtsdatum"
        "|naissance|nacimiento"
    ),
    "address": r"address(?:e|_line)?|\baddr|street(?:_name)?|adresse|anschrift|(?:ship|bill)_to",
    "phone": (
        r"phone|mobile|\bcell|\btel|\bfax|msisdn|whatsapp|telefono?|contact_n(?:umber|o)"
        "|(?:call|text|reach)_me_(?:at|on)"
    ),
    "national-id": (
        r"\b(?:ssn|sin|nino|nin|bsn|cpf|dni|nie|nif|nir|tfn|itin|nric|curp|cpr|ahv|pps|nhs|rut)"
        "|social_(?:security|insurance)|national_(?:id|identity|insurance)|passport|aadh?aa?r|pesel"
        "|person_nummer|codice_fiscale|steuer_id|tax_(?:payer_)?id|(?:id|identity|pan)_card"
        "|(?:personal|citizen|government|resident)_id|driv(?:er'?s?|ing)_licen[cs]e"
    ),
}
SUFFIX = "(?:s|es)?(?:_(?:number|num|no|nr|value|confirmation|e164|prod|live))?"

OWNER = f"{_PERSON}|user|client|owner|profile|people|billing|shipping"
"""What a bare `name` must belong to for it to be a person's."""
PERSON = _PERSON
"""Labels whose own value may be a name."""


def spelt(pattern: str, gap: str) -> str:
    return pattern.replace("_", gap)
