"""Begin a login, prove the launch that ends it, and answer a deep-linking request.

The browser keeps a secret, and the login's state and nonce are that secret's hash. So a login
stores nothing here, and a launch is of no use in any browser but the one that began it.
"""

import secrets
import time
from collections.abc import Mapping, Sequence
from hashlib import sha256

from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

from autograder.gradebook.lms_courses import Platform
from autograder.integrations.lti.messages import DeepLinking, Launch
from autograder.integrations.lti.tool import CLAIM, SPEC, LtiError, Tool, read

CLOCK_SKEW_SECONDS = 60
MAX_AGE_SECONDS = 600
KEYS_KEPT_SECONDS = 3600
KEYS_REFETCH_SECONDS = 10
AGAIN = "Open the assignment from your LMS again."


def new_secret() -> str:
    return secrets.token_urlsafe()


def state_of(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def platform_of(login: Mapping[str, str], platforms: Sequence[Platform]) -> Platform:
    found = [
        platform
        for platform in platforms
        if platform.issuer == login.get("iss")
        and login.get("client_id") in (None, platform.client_id)
    ]
    if len(found) != 1 or not login.get("login_hint"):
        raise LtiError("This login is not from a registered LMS. Staff can register one in /staff.")
    return found[0]


def authorization_url(tool: Tool, platform: Platform, login: Mapping[str, str], state: str) -> str:
    hints = {name: login[name] for name in ("login_hint", "lti_message_hint") if name in login}
    query = hints | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": tool.launch_url,
        "state": state,
        "nonce": state,
    }
    return str(tool.checked(platform.authorization_endpoint).copy_merge_params(query))


class LaunchVerifier:
    """The caller must still match the state to the browser, and spend the nonce."""

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._keys: dict[str, tuple[float, KeySet]] = {}

    def verify(
        self, token: str, state: str, platforms: Sequence[Platform]
    ) -> tuple[Platform, Launch]:
        # An LMS may add fields to the header, and a launch may hold long descriptions.
        rules = jws.JWSRegistry(algorithms=["RS256"], strict_check_header=False)
        try:
            signed = jws.extract_compact(token.encode(), registry=rules)
            launch = read(signed.payload, Launch)
            platform = _addressee(launch, platforms)
            keys = self._keys_of(platform, signed.headers().get("kid"))
            genuine = jws.validate_compact(signed, keys, registry=rules)
        except (JoseError, ValueError, TypeError, KeyError):
            genuine = False
        if not genuine:
            raise LtiError(f"The launch does not carry the LMS's signature. {AGAIN}")
        now = time.time()
        fresh = now - MAX_AGE_SECONDS < launch.iat < now + CLOCK_SKEW_SECONDS
        if not fresh or launch.exp < now - CLOCK_SKEW_SECONDS:
            raise LtiError(f"The launch has expired, or a server's clock is wrong. {AGAIN}")
        if launch.nonce != state:
            raise LtiError(f"The launch belongs to another login. {AGAIN}")
        return platform, launch

    def _keys_of(self, platform: Platform, key_id: str | None) -> KeySet:
        """An unknown key means that the LMS has changed keys, or that someone is guessing."""
        if cached := self._keys.get(platform.jwks_uri):
            fetched, keys = cached
            known = any(key.kid == key_id for key in keys)
            if time.monotonic() - fetched < (KEYS_KEPT_SECONDS if known else KEYS_REFETCH_SECONDS):
                return keys
        keys = KeySet.import_key_set(self._tool.call("GET", platform.jwks_uri).json())
        self._keys[platform.jwks_uri] = time.monotonic(), keys
        return keys


def _addressee(launch: Launch, platforms: Sequence[Platform]) -> Platform:
    for platform in platforms:
        ours = platform.client_id
        if (
            platform.issuer == launch.iss
            and launch.aud in (ours, [ours])
            and launch.azp in (None, ours)
        ):
            return platform
    raise LtiError(
        "The launch is meant for another tool, or is from an LMS that is not registered."
    )


def deep_link_reply(
    tool: Tool,
    platform: Platform,
    deployment: str,
    request: DeepLinking,
    *,
    assignment: str,
    title: str,
    points: float,
) -> str:
    item = {
        "type": "ltiResourceLink",
        "url": tool.launch_url,
        "title": title,
        "custom": {"assignment": assignment},
        "lineItem": {"scoreMaximum": points, "label": title, "resourceId": assignment},
    }
    claims = {
        CLAIM + "deployment_id": deployment,
        CLAIM + "version": "1.3.0",
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        SPEC + "lti-dl/claim/content_items": [item],
    }
    echo = {} if request.data is None else {SPEC + "lti-dl/claim/data": request.data}
    return tool.sign(platform, platform.issuer, claims | echo)
