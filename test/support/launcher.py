"""Starts jobs of Open MPI that stay on this machine."""

SHARED_MEMORY = {"btl": "self,vader"}
LOOPBACK = {"btl": "self,tcp", "btl_tcp_if_include": "lo"}


def mpirun(ranks: int, transport: dict[str, str] = SHARED_MEMORY) -> list[str]:
    """The start of a command. A job that hangs ends after five minutes, with status 110."""
    settings = {"pml": "ob1", "plm": "isolated", "oob_tcp_if_include": "lo", **transport}
    options = [word for name, value in settings.items() for word in ("--mca", name, value)]
    placement = ["--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    return ["mpirun", "--allow-run-as-root", "--timeout", "300", *options, *placement]
