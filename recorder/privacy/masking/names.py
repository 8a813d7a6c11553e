"""What the name of a variable, key, flag or column says about its value."""

from functools import lru_cache

from recorder.privacy.masking.scan import Meaning, Scan, compiled, word_set

_KEYWORDS = word_set(
    """pass pw psw pasw secr secer serc tok toek key auth cred psk jwt bearer cookie sess salt pepper mnemonic seed
    otp hmac signature pin _pat -pat pat= pat: pat" _sk licen _code -code accesscode backupcode devicecode recovery
    sonar"""
)
"""In a text, only names that hold one of these are looked at. shell/common.sh has a wider sieve for variables."""

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 100
_SOURCE_FILES = (".c", ".cc", ".cpp", ".h", ".o", ".py", ".js", ".ts", ".rs", ".go", ".java", ".rb", ".whl")

_PASSWORD_ENDINGS = ("password", "passwd", "passwort", "pasword", "passphrase", "passcode", "pwd", "pswd")
_PASSWORD_WORDS = word_set("pass pw psw passwords psk mnemonic")
_GLUED_PASSWORD = (
    r"(?:db|pg|ssh|store|key|root|admin|user|bind|smtp|mail|ftp|sql|require|proxy|vnc|my|new|old)p(?:ass|w)"
)
_SECRET_ENDINGS = ("secret", "secrect")
_BY_LETTERS = {"".join(sorted(word)): word for word in ("password", "secret", "token")}
_KEY_PURPOSES = word_set(
    """api access secret secert private priv encryption encrypt decryption crypt crypto signing master account app
    application auth license licence shared preshared subscription admin service role client consumer session hmac jwt
    aes cipher unseal recovery root deploy write ingest integration routing server storage functions sdk stream tls"""
)
_PURPOSE_BEFORE = r"\b(?:api|access|secret|private|license|licence|encryption|recovery|unseal|master|signing) $"
_AMBIGUOUS_KEY_PURPOSES = word_set(
    "app application service role client session root write routing server storage stream tls shared signing deploy"
)
_NOT_SECRET_KEYS = word_set(
    """public pub publishable cache foreign sort partition hash range row idempotency object s3 gpg pgp host
    unique index lookup map dedup restore project issue group site translation i18n message lock trace websocket"""
)
_NOT_SECRET_TOKENS = word_set(
    """next page continuation pagination cancel cancellation eos bos pad unk sep cls mask start end stop unexpected last
    prev previous current first per max min num idempotency sync change lookahead input output total"""
)
_NOT_PASSWORDS = word_set(
    "no ask prompt show skip use allow require has with without first second last one two single multi render proxy"
    " fastcgi uwsgi grpc scgi test tests compiler llvm low high band lint"
)
_DOUBTFUL_WORDS = {
    **dict.fromkeys(
        ("auth", "auths", "authorization", "authentication", "oauth", "bearer", "jwt", "pat", "sk", "tokens"), "token"
    ),
    **dict.fromkeys(("session", "sessionid", "sessid", "jsessionid", "phpsessid", "cookie"), "session"),
    **dict.fromkeys(("salt", "pepper", "seed", "hmac", "secrets", "license"), "secret"),
}
_VARIANTS = word_set(
    """prod production dev development staging stage test live local ci old new current default value val plain
    plaintext text string str raw b64 base64 hex data pem json encoded confirm confirmation again base ro rw v"""
)
_DESCRIBING = word_set(
    """file files filename path paths dir directory folder name names id ids arn ref reference url uri endpoint host
    port type types kind length len size min max count limit ttl timeout expiry expires expiration expire lifetime age
    at time date days seconds ms policy enabled enable disabled required stdin fd env var variable command cmd helper
    prompt label field header prefix suffix format algorithm alg method mode provider backend store source sock socket
    version user username email domain issuer audience scope scopes regex pattern fingerprint thumbprint digest sha
    sha1 sha256 md5 checksum commit revision rev error errors message hint reset changed authentication usage index
    manager service server address addr location encoding strength rotation hasher encoder validator class uuid tag
    image bucket region namespace alias uid etag rounds iterations cost complexity history attempts retries encryption
    scheme interval"""
)


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name may hold a secret."""
    if name.upper() in ("PWD", "OLDPWD"):
        return False
    meaning = meaning_of(name)
    return meaning is not None and (meaning.certain or meaning.kind in ("key", "token", "password", "credentials"))


def secret_names(scan: Scan) -> list[tuple[int, int, Meaning]]:
    """Where the text has a secret's name, and what it means."""
    if scan.names is None:
        scan.names = []
        end = 0
        for at in scan.places_of_any(_KEYWORDS):
            if at >= end:
                before = scan.folded[max(end, at - _LONGEST_NAME) : at]
                start = at - len(before) + len(before.rstrip(_NAME_CHARACTERS))
                after = scan.folded[at : at + _LONGEST_NAME]
                end = at + len(after) - len(after.lstrip(_NAME_CHARACTERS))
                is_directory = scan.text.startswith("/", end)
                if not is_directory and (meaning := meaning_of(scan.text[start:end])):
                    scan.names.append((start, end, meaning))
    return scan.names


def in_context(scan: Scan, start: int, meaning: Meaning) -> Meaning:
    """``key`` is vague, but not in "API key"."""
    if meaning.kind == "key" and compiled(_PURPOSE_BEFORE).search(scan.folded, max(0, start - 12), start):
        return Meaning("key", True)
    return meaning


def words_of(name: str) -> list[str]:
    return [word.lower() for word in compiled(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+").findall(name)]


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    if name.endswith(_SOURCE_FILES):
        return None
    words = [_BY_LETTERS.get("".join(sorted(word)), word) for word in words_of(name)]  # Swapped letters: SECERT.
    while len(words) > 1 and (words[-1].isdigit() or words[-1] in _VARIANTS or words[-1].rstrip("123") == "v"):
        words.pop()
    if not words:
        return None
    if meaning := _meaning_of_ending(words):
        return meaning
    if _DESCRIBING.isdisjoint(words[-2:]):
        # As in TOKEN_GITHUB and DB_PASSWORD_REPLICA, but also in token_bucket_rate.
        for length in range(len(words) - 1, max(0, len(words) - 3), -1):
            if (meaning := _meaning_of_ending(words[:length])) and meaning.certain:
                return Meaning(meaning.kind, name.isupper() and words[length - 1] in ("password", "passwd"))
    return None


def _meaning_of_ending(words: list[str]) -> Meaning | None:
    last = words[-1].rstrip("0123456789")
    before = words[-2] if len(words) > 1 else ""
    if last.endswith(_PASSWORD_ENDINGS) or last in _PASSWORD_WORDS or compiled(_GLUED_PASSWORD).fullmatch(last):
        if last in ("nopasswd", "oldpwd") or before == "no":
            return None
        if before in _NOT_PASSWORDS and (last == "pass" or before in ("ask", "prompt", "show", "skip", "use", "has")):
            return Meaning("password", False)
        return Meaning("password", True)
    if last.endswith(_SECRET_ENDINGS):
        return Meaning("secret", before not in ("existing", "pull", "tls"))
    if last.endswith("token"):
        return None if before in _NOT_SECRET_TOKENS else Meaning("token", True)
    if last.endswith("key"):
        return _meaning_of_key(last.removesuffix("key") or before, words)
    if last == "keys" and before in _KEY_PURPOSES:
        return Meaning("key", False)
    if last in ("credential", "credentials", "creds", "cred"):
        return Meaning("credentials", False)
    if last == "signature" and words[0] == "x":  # A header that signs a webhook.
        return Meaning("signature", False)
    if last in ("pin", "otp", "totp"):
        return Meaning("pin", False)
    match before, last:
        case ("pass" | "seed" | "recovery" | "secret" | "mnemonic", "phrase" | "words") | ("pass", "word"):
            return Meaning("password", True)
        case ("secret", "id") if len(words) == 2 or "role" in words or "vault" in words:
            return Meaning("secret-id", False)
        case ("password" | "passwd", "hash"):
            return Meaning("password-hash", False)
        case ("auth" | "authorization" | "access" | "recovery" | "backup" | "device", "code"):
            return Meaning("token", False)
        case (_, "login") if before.endswith("sonar"):
            return Meaning("token", False)
        case ("master" | "basic" | "http" | "redis" | "rediscli", "auth") | ("", "masterauth"):
            return Meaning("password", True)
    return Meaning(_DOUBTFUL_WORDS[last], False) if last in _DOUBTFUL_WORDS else None


def _meaning_of_key(purpose: str, words: list[str]) -> Meaning | None:
    if purpose in _NOT_SECRET_KEYS or "public" in words[-3:] or "socket" in words[-2:]:
        return None
    if purpose in _KEY_PURPOSES or purpose.endswith(("api", "secret")):
        return Meaning("api-key" if purpose.endswith("api") else "key", purpose not in _AMBIGUOUS_KEY_PURPOSES)
    return Meaning("key", False)
