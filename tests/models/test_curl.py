import json
import random
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from yarl import URL

from proofboard.engine import limits
from proofboard.engine.errors import UserError
from proofboard.engine.models.curl import read_curl
from proofboard.engine.models.shell_words import shell_words

SAME_REQUEST = [
    """curl https://bot.example/chat -H 'Authorization: Bearer k' -d '{"message": "It'\\''s 5 €"}'""",
    """$ curl -sSLXPOST --url https://bot.example/chat \\ \r\n"""
    """ --oauth2-bearer k --json "{\\"message\\": \\"It's 5 €\\"}" | jq""",
    """curl 'https://bot.example/chat' \\\n  -H 'authorization: Bearer k' \\\n  -H 'accept-encoding: zstd' \\\n"""
    """  -H 'content-type: application/json' --data-raw $'{"message":"It\\'s 5 \\u20ac"}' --compressed""",
    """curl ^"https://bot.example/chat^" ^\r\n  -H ^"authorization: Bearer k^" ^\r\n"""
    """  --data-raw ^"^{^\\^"message^\\^":^\\^"It's 5 €^\\^"^}^\"""",
    """curl.exe -m 30 https://bot.example/chat `\n -H "Authorization: Bearer k" `\n"""
    """ -d "{\\"message\\":\\"It's 5 €\\"}\"""",
    # Postman, for bash and for Windows.
    """curl --location 'https://bot.example/chat' \\\n--header 'Content-Type: application/json' \\\n"""
    """--header 'Authorization: Bearer k' \\\n--data '{\n    "message": "It'\\''s 5 €"\n}'""",
    """curl --location "https://bot.example/chat" ^\r\n--header "Authorization: Bearer k" ^\r\n"""
    """--data "{\r\n    \\"message\\": \\"It's 5 €\\"\r\n}\"""",
    # Firefox on Windows, older and newer.
    'curl "https://bot.example/chat" --compressed -X POST -H "Authorization: Bearer k" '
    '--data-raw "{""message"":""It\'s 5 €""}"',
    """curl.exe ^"https://bot.example/chat^" ^\n  -X POST ^\n  -H ^"Authorization: Bearer k^" ^\n"""
    """  --data-raw ^"^{^\\^"message^\\^":^\\^"It's 5 ^€^\\^"^}^\"""",
    """```bash\ncurl https://bot.example/chat -H "Authorization: Bearer k" -d "{\\"message\\":\\"It's 5 €\\"}"\n```""",
]


@pytest.mark.parametrize("command", SAME_REQUEST)
def test_a_command_reads_the_same_from_any_shell_or_browser(command):
    captured = read_curl(command)
    connection = captured.connection
    assert (connection.method, connection.url) == ("POST", "https://bot.example/chat")
    assert (connection.headers, captured.body) == ({"authorization": "Bearer k"}, {"message": "It's 5 €"})


def test_a_caret_inside_plain_quotation_marks_is_kept():
    command = 'curl "https://bot.example" ^\n-H "x-key: a^b" ^\n-H "content-type: application/vnd.api+json" -d \'"Hi"\''
    assert read_curl(command).connection.headers == {"x-key": "a^b", "content-type": "application/vnd.api+json"}


def test_the_last_user_message_is_taken_for_the_question():
    turns = [{"role": "system", "content": "A long system prompt"}, {"role": "user", "content": "Hi"}]
    captured = read_curl(f"curl localhost:9/v1 -d '{json.dumps({'model': 'a-long-model-name', 'messages': turns})}'")
    template = json.loads(captured.asking_at(next(iter(captured.questions()))).body)
    assert [turn["content"] for turn in template["messages"]] == ["A long system prompt", "{{prompt}}"]


def test_secrets_leave_the_address_and_the_body():
    captured = read_curl(
        """curl 'https://me:pw@bot.example/c?v=2&api_key=a' -d '{"q": "Hi", "auth": {"token": "b"}}'"""
    )
    connection = captured.asking_at(("q",))
    assert connection.url == "https://bot.example/c?v=2"
    assert json.loads(connection.body) == {"q": "{{prompt}}", "auth": {"token": "[hidden]"}}
    assert (connection.secret_query, connection.secret_fields) == ({"api_key": "a"}, [(["auth", "token"], "b")])
    assert connection.headers == {"authorization": "Basic bWU6cHc="}


def test_cases_do_not_share_the_captured_conversation():
    captured = read_curl("""curl bot.example -d '{"sessionId": "abc", "chatInput": "Hi"}'""")
    [question, _] = captured.questions()
    assert json.loads(captured.asking_at(question).body) == {
        "sessionId": "{{conversation id}}",
        "chatInput": "{{prompt}}",
    }
    assert '"abc"' in captured.asking_at(question, new_conversations=False).body


def test_nothing_is_run(tmp_path):
    text = f"$(touch {tmp_path.as_posix()}/ran) `touch {tmp_path.as_posix()}/ran`"
    captured = read_curl(f'curl https://bot.example -d "q={text}"; touch {tmp_path}/ran')
    assert captured.body == {"q": text}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "not a curl command"),
        ("wget https://bot.example", "not a curl command"),
        ("curl -d q=a", "no address"),
        ("curl ftp://bot.example -d q=a", "must start with"),
        ('curl https://bot.example -d \'{"q": ', "never closed"),
        ("curl https://bot.example -d '{\"q\": }'", "neither JSON nor a form"),
        ("curl https://bot.example -d @body.json", "sends a file"),
        ("curl https://bot.example", "no text"),
        ('curl https://bot.example -H "Authorization: Bearer $OPENAI_API_KEY" -d q=a', r"variable \$OPENAI_API_KEY"),
        pytest.param(f"curl https://bot.example -d '{'[' * 99}{']' * 99}'", "nested", id="deep"),
        pytest.param("curl " + "x" * limits.CURL_CHARACTERS, "longer than", id="long"),
    ],
)
def test_a_command_that_cannot_be_used_says_why(command, message):
    with pytest.raises(UserError, match=message):
        read_curl(command)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text(" \n'\"\\$`|;&^a{}é"), max_size=4))
def test_any_quoted_words_come_back(words):
    assert shell_words(shlex.join(["curl", *words])) == ["curl", *words]


def test_a_mangled_command_is_read_or_refused_and_never_crashes():
    chance = random.Random(4)
    pieces = [
        *"'\"\\$^`|&=@:/[]{}%?#- \n\0\ud83d",
        "$'",
        "\\x",
        "\\ud83d",
        " -G ",
        " -H ",
        " -d ",
        " -u ",
        " -X ",
        "://[",
    ]
    read = 0
    for _ in range(3000):
        command = chance.choice(SAME_REQUEST)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(command) + 1)
            command = command[:at] + chance.choice(pieces) + command[at + chance.choice([0, 0, 1, 9]) :]
        try:
            captured = read_curl(command)
        except UserError:
            continue
        read += 1
        assert URL(captured.connection.url).origin()
        assert "{{prompt}}" in captured.asking_at(next(iter(captured.questions()))).body
    assert read > 300
