"""What Streamlit would do with the network that no configuration option turns off."""

from streamlit import net_util


def keep_server_offline() -> None:
    """Streamlit asks a web service for this machine's address when a page from elsewhere tries to connect."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None
