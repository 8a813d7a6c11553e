"""Texts that wake a masking rule at every few characters, or make it look far ahead."""

from tests.support.made_up_secrets import key_lines, read_cases

UNITS = (
    *("a", "A1b", "=", '"', "\\", "-", " ", "\n", "@", "$2", "0:", "a_", "aB3_", "sk-", "eyJ", "SG.", "ghp_", "pat"),
    *("password", "password=", "password: ", 'password="', "password='a ", "password ", "--password ", "token:\n"),
    *("password: |\n ", "<password>", "password\n", "password,a\n", "key=a&", 'key="""', "password is ", "key: \\"),
    *("://", "://a:", "://a:b@", "?sig=", "a@b.c:", "@tcp(", "Authorization: ", "Authorization: a b=", "cookie: a=b; "),
    *("Bearer ", "mysql ", "mysql -p", "curl -u ", "curl '", "htpasswd -b a ", "redis-cli a ", " -u a -p ", "net a;"),
    *("echo ", "echo a|", "echo a|sudo -a ", "<<", "sudo -S <<<", "chpasswd <<A\n", "identified by '", "password('"),
    *("insert into a(password) values('", "kind: Secret\ndata:\n", "data: {", ":5432:a:b:", '"keyname" value'),
    *("-" * 5 + "BEGIN PRIVATE KEY" + "-" * 5 + end for end in ("", "\n", "A" * 20)),
    *("-" * 5 + "END PRIVATE KEY" + "-" * 5 + end for end in ("", "\n")),
    *("api_key:", "key=", "MHcCAQEE", "Private-Lines: 1\n", "[masked:token]", "password=[masked:token]a "),
)


def hostile(unit, size):
    return unit * (size // len(unit))


def mutated_cases(rng, count):
    """The case files cut, spliced and salted with awkward characters, each with whether it is a command."""
    texts = [case.text for name in ("secrets.txt", "harmless.txt") for case in read_cases(name)]
    texts += ["\n".join(key_lines(rng, size=100)), *UNITS]
    for _ in range(count):
        text = rng.choice(texts)
        for _ in range(rng.randrange(1, 5)):
            at = rng.randrange(len(text) + 1)
            other = rng.choice(texts)
            insert = rng.choice(
                [other, other[rng.randrange(len(other)) :], rng.choice("\"'\\\n\t\r:=|<>[]()İß😀\0 "), ""]
            )
            text = text[:at] + insert + text[at + rng.choice([0, 0, 1, 5, 1000]) :]
        yield text, rng.random() < 0.5
