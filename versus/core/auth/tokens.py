"""JSON Web Tokens that end with a logout, a new password or a deactivated user."""

import copy
import functools
from typing import Any
from uuid import UUID

from django.db import connection
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.exceptions import AuthenticationFailed
from rest_framework_simplejwt.authentication import JWTAuthentication
from rest_framework_simplejwt.exceptions import TokenError
from rest_framework_simplejwt.settings import api_settings
from rest_framework_simplejwt.tokens import RefreshToken, Token

from versus.core.models import User

_STAMP_CLAIM = "stamp"
_FIELDS = User._meta.concrete_fields
_ROW = f"SELECT {', '.join(str(field.column) for field in _FIELDS)} FROM users WHERE id = %s"


def _stamp(user: User) -> str:
    return salted_hmac("token", f"{user.token_generation}:{user.password}", algorithm="sha256").hexdigest()[
        :32
    ]


def issue(user: User) -> RefreshToken:
    """A refresh token; its `access_token` goes with it."""
    token = RefreshToken.for_user(user)
    token[_STAMP_CLAIM] = _stamp(user)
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


@functools.lru_cache(maxsize=4096)
def _from_row(row: tuple[Any, ...]) -> tuple[User, str]:
    """The user and its stamp, which cost more than the query. Any change to the user makes another row."""
    compiler = User.objects.all().query.get_compiler(connection=connection)
    converters = compiler.get_converters([field.cached_col for field in _FIELDS])
    (values,) = compiler.apply_converters([row], converters)
    user = User.from_db(connection.alias, [field.attname for field in _FIELDS], values)
    return user, _stamp(user)


class BearerAuthentication(JWTAuthentication):
    def get_validated_token(self, raw_token: bytes) -> Token:
        token = _verified(raw_token)
        try:
            token.check_exp(current_time=timezone.now())
        except TokenError as error:
            raise AuthenticationFailed(str(error)) from None
        return token

    def get_user(self, validated_token: Token) -> Any:
        # Read each time, so that a revocation holds at once.
        with connection.cursor() as cursor:
            cursor.execute(_ROW, [UUID(validated_token[api_settings.USER_ID_CLAIM]).hex])
            row = cursor.fetchone()
        user, stamp = _from_row(row) if row else (None, "")
        if user is None or not user.is_active:
            raise AuthenticationFailed("The user is gone, or was deactivated.")
        if not constant_time_compare(validated_token.get(_STAMP_CLAIM, ""), stamp):
            raise AuthenticationFailed("The token was revoked; log in again.")
        return copy.copy(user)
