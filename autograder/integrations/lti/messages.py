"""What an LMS says in a launch or a class list."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from autograder.integrations.lti.tool import CLAIM, SPEC

Role = Literal["staff", "student"]
Identifier = Annotated[str, Meta(min_length=1, max_length=255)]
COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
ASSISTANT = "/Instructor#TeachingAssistant"
STAFF_ROLES = {"#Instructor", "#Administrator", ASSISTANT}
# A teacher who is looking at the course as a student would, as in Canvas's Student View.
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


def role_in_course(roles: list[str]) -> Role | None:
    """Roles in the institution say nothing of this course: its teacher may be a student here."""
    if TEST_USER in roles:
        return None
    held = _held(roles)
    return "staff" if held & STAFF_ROLES else "student" if "#Learner" in held else None


def is_instructor(roles: list[str], product: str) -> bool:
    """Canvas gives a TA the instructor's role and their own. Moodle gives only the first."""
    is_teacher = role_in_course(roles) == "staff" and ASSISTANT not in _held(roles)
    return is_teacher and product != "moodle"


def _held(roles: list[str]) -> set[str]:
    return {role.removeprefix(COURSE_ROLE) if ":" in role else f"#{role}" for role in roles}


class Named(Struct, frozen=True):
    id: Identifier
    title: str | None = None


class Details(Struct, frozen=True):
    """The few fields that are used, of several optional claims."""

    lineitem: str | None = None
    scope: list[str] | None = None
    context_memberships_url: str | None = None
    product_family_code: str | None = None
    person_sourcedid: str | None = None
    user_username: str | None = None


class DeepLinking(Struct, frozen=True):
    deep_link_return_url: str
    data: Any = None


class Launch(Struct, frozen=True, kw_only=True):
    iss: str
    aud: str | list[str]
    azp: str | None = None
    exp: float
    iat: float
    nonce: str
    sub: Identifier
    name: str | None = None
    email: str | None = None
    version: Literal["1.3.0"] = field(name=CLAIM + "version")
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = field(
        name=CLAIM + "message_type"
    )
    deployment: Identifier = field(name=CLAIM + "deployment_id")
    roles: list[str] = field(name=CLAIM + "roles")
    context: Named = field(name=CLAIM + "context")
    resource_link: Named | None = field(name=CLAIM + "resource_link", default=None)
    # PHP writes an empty mapping as a list.
    custom: dict[str, Any] | list[Any] | None = field(name=CLAIM + "custom", default=None)
    lis: Details = field(name=CLAIM + "lis", default=Details())
    extensions: Details = field(name=CLAIM + "ext", default=Details())
    product: Details = field(name=CLAIM + "tool_platform", default=Details())
    grades: Details = field(name=SPEC + "lti-ags/claim/endpoint", default=Details())
    roster: Details = field(name=SPEC + "lti-nrps/claim/namesroleservice", default=Details())
    deep_linking: DeepLinking | None = field(
        name=SPEC + "lti-dl/claim/deep_linking_settings", default=None
    )

    def __post_init__(self) -> None:
        if not (self.deep_linking if self.is_deep_linking else self.resource_link):
            raise ValueError(f"A claim that {self.kind} requires is missing")

    @property
    def is_deep_linking(self) -> bool:
        return self.kind == "LtiDeepLinkingRequest"

    @property
    def assignment(self) -> str:
        return str(self.custom.get("assignment", "")) if isinstance(self.custom, dict) else ""

    @property
    def member(self) -> "Member":
        ids = self.email, self.lis.person_sourcedid, self.extensions.user_username
        return Member(self.sub, self.roles, self.name, *ids)


class Member(Struct, frozen=True):
    user_id: Identifier
    roles: list[str]
    # The LMS's privacy setting may hold these back.
    name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | None = None
    ext_user_username: str | None = None
    status: str = "Active"

    @property
    def role(self) -> Role | None:
        return role_in_course(self.roles) if self.status == "Active" else None

    @property
    def ids(self) -> dict[str, str]:
        """By the roster's kinds."""
        given = {
            "email": self.email,
            "id": self.lis_person_sourcedid,
            "login": self.ext_user_username,
        }
        # Where Canvas has no number to give, it may send the variable's name, $Person.sourcedId.
        values = {kind: storable(value) for kind, value in given.items()}
        return {kind: value for kind, value in values.items() if value[:1] not in ("", "$")}

    def proven_ids(self, product: str) -> dict[str, str]:
        """Moodle confirms an address, but lets users edit their number. Canvas does the reverse."""
        kinds = ("email", "login") if product == "moodle" else ("id",)
        return {kind: value for kind, value in self.ids.items() if kind in kinds}


def storable(text: str | None) -> str:
    return (text or "").replace("\0", "").strip()[:255]
