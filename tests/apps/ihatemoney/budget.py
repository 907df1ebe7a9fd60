"""I Hate Money, a shared budget, with its own captcha switched on."""

import os
from types import SimpleNamespace

from ihatemoney.run import create_app

application = create_app(
    SimpleNamespace(
        SQLALCHEMY_DATABASE_URI=f"sqlite:///{os.environ['DATABASE']}",
        SECRET_KEY="for-tests-only",
        SESSION_COOKIE_SECURE=False,
        ENABLE_CAPTCHA=True,
        MAIL_SUPPRESS_SEND=True,
        PASSWORD_HASH_METHOD="pbkdf2:sha256:1",
        ACTIVATE_ADMIN_DASHBOARD=True,
    )
)
