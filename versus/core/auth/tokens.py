"""JSON Web Tokens that end with a logout, a new password or a deactivated user."""

import functools
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.exceptions import AuthenticationFailed
from rest_framework_simplejwt.authentication import JWTAuthentication
from rest_framework_simplejwt.exceptions import TokenError
from rest_framework_simplejwt.settings import api_settings
from rest_framework_simplejwt.tokens import RefreshToken, Token

from versus.core.models import User

_STAMP_CLAIM = "stamp"
# In the model's order. Django reads a user's other fields if a route asks for them.
_FIELDS = ("password", "username", "is_active", "id", "role", "token_generation")
_ROW = "SELECT password, username, role, token_generation FROM users WHERE id = %s AND is_active"


@functools.lru_cache(maxsize=4096)
def _stamp(generation: int, password: str) -> str:
    return salted_hmac("token", f"{generation}:{password}", algorithm="sha256").hexdigest()[:32]


def issue(user: User) -> RefreshToken:
    """A refresh token; its `access_token` goes with it."""
    token = RefreshToken.for_user(user)
    token[_STAMP_CLAIM] = _stamp(user.token_generation, user.password)
    return token


def owner_of(refresh_token: str) -> User:
    try:
        return BearerAuthentication().get_user(RefreshToken(refresh_token))  # type: ignore[arg-type]
    except TokenError as error:
        raise AuthenticationFailed(str(error)) from None


@functools.lru_cache(maxsize=4096)
def _verified(raw_token: bytes) -> Token:
    """A player sends the same token with every request, and its signature stays as true as it was."""
    return JWTAuthentication().get_validated_token(raw_token)


class BearerAuthentication(JWTAuthentication):
    def get_validated_token(self, raw_token: bytes) -> Token:
        token = _verified(raw_token)
        try:
            token.check_exp(current_time=timezone.now())
        except TokenError as error:
            raise AuthenticationFailed(str(error)) from None
        return token

    def get_user(self, validated_token: Token) -> Any:
        pk = UUID(validated_token[api_settings.USER_ID_CLAIM])
        with connection.cursor() as cursor:  # Read each time, so that a revocation holds at once.
            cursor.execute(_ROW, [pk.hex])
            row = cursor.fetchone()
        if not row:
            raise AuthenticationFailed("The user is gone, or was deactivated.")
        password, name, role, generation = row
        if not constant_time_compare(validated_token.get(_STAMP_CLAIM, ""), _stamp(generation, password)):
            raise AuthenticationFailed("The token was revoked; log in again.")
        return User.from_db(DEFAULT_DB_ALIAS, _FIELDS, (password, name, True, pk, role, generation))
