import pytest

from pliantd.config import parse_settings
from pliantd.daemon.mirror import Mirror
from tests.mirror.helpers import NOW


@pytest.fixture
def connect(tmp_path):
    """Opens a Mirror of Alice's account. All of a test's mirrors share one cache."""
    mirrors = []

    def connect_(server, config="", *, zone="UTC", refresh=True, transport=None, **account):
        settings = parse_settings(f'timezone = "{zone}"\n{server.account(**account)}{config}')
        mirrors.append(Mirror(settings, tmp_path, transport=transport or server.transport))
        if refresh:
            mirrors[-1].refresh(NOW)
        return mirrors[-1]

    yield connect_
    for mirror in mirrors:
        mirror.close()
