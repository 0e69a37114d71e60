import time
from contextlib import closing

import httpx
import jwt
import pytest

from autograder.gradebook.lms_courses import Platform
from autograder.integrations.lti import launch
from autograder.integrations.lti.messages import DeepLinking, role_in_course
from autograder.integrations.lti.registration import register
from autograder.integrations.lti.tool import LtiError, Tool, new_key
from tests.integrations.lti.stand_ins import (
    CLAIM,
    LEARNER,
    RESULT,
    ROSTER,
    SCORE,
    SPEC,
    TEACHER,
    TEST_USER,
)

VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"


def verify(tool, lms, token, verifier=None):
    return (verifier or launch.LaunchVerifier(tool)).verify(token, "n", [Platform(**lms.settings)])[
        1
    ]


def test_a_login_passes_both_hints_on_unchanged(tool, canvas):
    ours, theirs = (Platform(**canvas.settings | {"client_id": id}) for id in ("a", "b"))
    login = {
        "iss": canvas.issuer,
        "client_id": "a",
        "login_hint": "x&y",
        "lti_message_hint": '{"é"}',
    }

    platform = launch.platform_of(login, [theirs, ours])

    assert dict(httpx.URL(launch.authorization_url(tool, platform, login, "s")).params) == {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": "a",
        "redirect_uri": tool.launch_url,
        "state": "s",
        "nonce": "s",
        "login_hint": "x&y",
        "lti_message_hint": '{"é"}',
    }
    with pytest.raises(LtiError, match="not from a registered"):
        launch.platform_of({"iss": canvas.issuer, "login_hint": "x"}, [theirs, ours])


@pytest.mark.parametrize(
    "changes", [{}, {"aud": ["tool-1"], "azp": None}, {"name": None, "lis": None}]
)
def test_a_genuine_launch_is_read(tool, lms, changes):
    read = verify(tool, lms, lms.id_token("n", **changes))

    assert (read.sub, read.member.role, read.assignment) == ("u1", "student", "logistic")
    assert read.grades.lineitem == lms.line_item


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"key": "forger"}, "signature"),
        ({"exp": -300}, "expired"),
        ({"iat": -7200}, "expired"),
        ({"iat": 7200}, "clock"),
        ({"exp": None}, "exp"),
        ({"aud": "other"}, "another tool"),
        ({"aud": ["tool-1", "other"]}, "another tool"),
        ({"azp": "other"}, "another tool"),
        ({"iss": "https://lms.invalid"}, "not registered"),
        ({"version": "1.1"}, "version"),
        ({"message_type": "LtiOther"}, "message_type"),
        ({"message_type": "LtiDeepLinkingRequest"}, "missing"),
        ({"resource_link": None}, "missing"),
        ({"deployment_id": None}, "deployment_id"),
        ({"sub": None}, "sub"),
    ],
)
def test_a_bad_launch_is_refused(tool, canvas, changes, why):
    times = {name: time.time() + by for name, by in changes.items() if isinstance(by, int)}

    with pytest.raises(LtiError, match=why):
        verify(tool, canvas, canvas.id_token("n", **changes | times))


def test_only_rs256_and_this_logins_nonce_will_do(tool, canvas):
    claims = jwt.decode(canvas.id_token("n"), options={"verify_signature": False})
    unsigned = jwt.encode(claims, None, "none", {"kid": "lms"})
    shared_secret = jwt.encode(claims, "k" * 32, "HS256", {"kid": "lms"})

    for token in unsigned, shared_secret, "", "a.b.c", "é.é.é", canvas.id_token("another"):
        with pytest.raises(LtiError):
            verify(tool, canvas, token)


def test_the_lms_may_change_its_key(tool, canvas, monkeypatch):
    monkeypatch.setattr(launch, "KEYS_REFETCH_SECONDS", 0)
    verifier = launch.LaunchVerifier(tool)
    verify(tool, canvas, canvas.id_token("n"), verifier)
    canvas.key_id = "forger"

    assert verify(tool, canvas, canvas.id_token("n"), verifier).sub == "u1"


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([LEARNER, VOCABULARY + "institution/person#Instructor"], "student"),
        ([LEARNER, VOCABULARY + "system/person#Administrator"], "student"),
        ([VOCABULARY + "membership/Instructor#TeachingAssistant"], "staff"),
        ([VOCABULARY + "membership#Mentor"], None),
        ([TEACHER], "staff"),
        ([LEARNER, TEST_USER], None),
        (["Learner"], "student"),
        ([], None),
    ],
)
def test_only_roles_in_the_course_count(roles, role):
    assert role_in_course(roles) == role


def test_a_deep_link_echoes_the_request(tool, canvas):
    asked, platform = DeepLinking(f"{canvas.url}/return", "opaque"), Platform(**canvas.settings)

    reply = launch.deep_link_reply(tool, platform, "d1", asked, assignment="a", title="A", points=9)

    claims = canvas.from_tool(reply, canvas.issuer)
    [item] = claims[SPEC + "lti-dl/claim/content_items"]
    assert (claims[SPEC + "lti-dl/claim/data"], claims[CLAIM + "deployment_id"]) == ("opaque", "d1")
    assert (item["custom"], item["lineItem"]["scoreMaximum"]) == ({"assignment": "a"}, 9)


def test_registration(tool, lms):
    platform = register(tool, "Course", f"{lms.url}/configuration", "registration-token")

    assert platform == Platform(**lms.settings)
    assert lms.registration["scope"].split() == [SCORE, RESULT, ROSTER]
    assert "d" not in tool.public_keys()["keys"][0]


def test_a_public_tool_speaks_only_https(canvas):
    with (
        closing(Tool("https://grader.invalid", new_key())) as public,
        pytest.raises(LtiError, match="https"),
    ):
        register(public, "Course", f"{canvas.url}/configuration", "registration-token")
    assert canvas.registration is None
