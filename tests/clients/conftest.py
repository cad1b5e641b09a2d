from tests.loop.conftest import any_fake_desk, desk, live_desk  # noqa: F401
